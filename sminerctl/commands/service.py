"""`service`."""

from collections.abc import Iterator, Sequence

import click

from sminerctl import output
from sminerctl.client import Client
from sminerctl.options import Options, common_options, with_json, with_options
from sminerctl.render.clean import counted, one_line, printable, short_path
from sminerctl.service import launch, lifecycle
from sminerctl.service import logs as log
from sminerd.model.findings import Status
from sminerd.model.health import Checkup
from sminerd.model.status import DaemonStatus
from sminerd.model.views import FindingView
from sminerd.paths import DataDir

_SHOWN = 3


@click.group()
@common_options
def service() -> None:
    """Keep sminerd on, so that it tells you of new findings.

    \b
    Example:
      sminerctl service install
    """


@service.command()
@click.option("--print", "only_print", is_flag=True, help="Print the unit or agent, and change nothing.")
@click.option("--manager", "name", type=click.Choice(list(lifecycle.MANAGERS)), help="By default, this platform's.")
@with_options
def install(options: Options, only_print: bool, name: str | None) -> None:
    """Install and start a systemd user unit or a launchd agent. Safe to repeat.

    Settings that flags or SMINER_* variables give now are written into it.

    \b
    Example:
      sminerctl service install
      sminerctl service install --print --manager launchd
    """
    manager, wanted = lifecycle.MANAGERS[name or lifecycle.NATIVE], launch.from_here(options.flags)
    place = {"manager": manager.name, "path": str(manager.file)}
    if only_print:
        content = manager.render(wanted)
        _say(options, place | {"content": content}, content.rstrip("\n"))
        return
    dropped = lifecycle.dropped(manager, wanted)
    pid = lifecycle.install(manager, wanted).pid
    if dropped:
        output.note(f"The service no longer has {', '.join(dropped)}. A setting in the config file would stay.")
    if not options.json:  # now, since reading a long history takes a while, and Ctrl-C does the service no harm
        _print(f"sminerd is running (pid {pid}), and starts at each login: {short_path(str(manager.file))}")
        if wanted.environment:
            _print(f"It keeps these until the next install: {', '.join(wanted.environment)}")
    state, found, checkup = _first_results(options)
    facts = {"installed": True, "running": state.running, "pid": pid, "sessions": state.sessions}
    _say(options, place | facts | {"findings": len(found)}, "\n".join([*_found(state, found), _prospect(checkup)]))


def _first_results(options: Options) -> tuple[DaemonStatus, list[FindingView], Checkup]:
    with output.progress(quiet=options.json) as progress, Client(progress=progress) as client:
        client.findings("dismissed")  # which waits for the backfill, and leaves the open findings new
        known = client.known_findings().findings
        found = [one for one in known if one.status is Status.OPEN and not one.ignored]
        return client.status(), found, client.check()


def _found(state: DaemonStatus, found: Sequence[FindingView]) -> Iterator[str]:
    sessions = counted(state.sessions or 0, "session")
    if not state.sessions:
        yield f"No recent sessions in {', '.join(map(short_path, state.roots))} yet. New ones are read as they come."
    elif not found:
        yield f"Nothing recurs in {sessions} so far."
    else:
        yield f"\n{counted(len(found), 'finding')} in {sessions}:"
        yield from (f"  {one.id}  {one.count:3}×  {one_line(one.rule, 62)}" for one in found[:_SHOWN])
        yield "\n`sminerctl report` shows the findings, with their quotes and fixes."


def _prospect(checkup: Checkup) -> str:
    if not checkup.notifications_enabled:
        return "Notifications are turned off by `notifications.enabled`."
    if not checkup.desktop.delivered:
        return f"{checkup.desktop.message} `sminerctl doctor` says more."
    return "You will be notified of each new finding. `sminerctl doctor --notify` sends a test."


@service.command()
@with_json
def uninstall(options: Options) -> None:
    """Stop the service and remove it. Your data stays.

    \b
    Example:
      sminerctl service uninstall
    """
    manager, data = lifecycle.installed(), str(DataDir().root)
    if manager:
        lifecycle.uninstall(manager)
    done = f"Removed {short_path(str(manager.file))}." if manager else "The service is not installed."
    _say(
        options,
        {"installed": False, "removed": manager and str(manager.file), "data": data},
        f"{done}\nYour data stays in {short_path(data)}. Deleting that folder resets sminer.",
    )


@service.command()
@with_json
def start(options: Options) -> None:
    """Start the service, and wait until it answers.

    \b
    Example:
      sminerctl service start
    """
    _say_running(options, lifecycle.start(afresh=False))


@service.command()
@with_json
def stop(options: Options) -> None:
    """Stop the service until the next login.

    \b
    Example:
      sminerctl service stop
    """
    lifecycle.stop()
    _say(options, {"running": False}, "The service is stopped until the next login, or `sminerctl service start`.")


@service.command()
@with_json
def restart(options: Options) -> None:
    """Start the service afresh, as after an upgrade.

    \b
    Example:
      sminerctl service restart
    """
    _say_running(options, lifecycle.start(afresh=True))


@service.command()
@click.option("-n", "--lines", type=click.IntRange(1, 1_000_000), default=100, metavar="N", help="How many (100).")
@click.option("-f", "--follow", is_flag=True, help="Go on printing new lines.")
@with_json
def logs(options: Options, lines: int, follow: bool) -> None:
    """Print the end of the daemon's log, with or without a service.

    \b
    Example:
      sminerctl service logs -n 20 --follow
    """
    manager, own = lifecycle.installed(), DataDir().log
    command = log.source(manager, lines, follow=follow)
    if options.json and not follow:
        output.json({"lines": list(log.read(command))})
        return
    empty = True
    for line in log.read(command):
        output.text(output.as_json({"line": line}) if options.json else line)
        empty = False
    if empty:
        output.note("The log is empty. A `sminerd` that you start yourself logs to its terminal.")
    if command and str(own) not in command and own.exists() and own.stat().st_size:
        output.note(f"Commands that ran while the service was off logged to {short_path(str(own))}.")


def _say_running(options: Options, state: DaemonStatus) -> None:
    facts = {"running": True, "pid": state.pid, "version": state.version}
    _say(options, facts, f"sminerd {state.version} is running (pid {state.pid}).")


def _say(options: Options, facts: object, words: str) -> None:
    if options.json:
        output.json(facts)
    else:
        _print(words)


def _print(words: str) -> None:
    output.text(printable(words))
