"""`status`."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import click

from sminerctl import output
from sminerctl.client import Client
from sminerctl.options import Options, with_options
from sminerctl.render.agents import reach
from sminerctl.render.clean import counted, printable, short_path
from sminerd import __version__
from sminerd.model.consent import HOW_TO_WIDEN, MESSAGES_ONLY
from sminerd.model.errors import SminerError, UsageError
from sminerd.model.requests import Query
from sminerd.model.status import ClassifierStatus, DaemonStatus

_LINE_SECONDS = 0.5


@click.command()
@click.option("--line", is_flag=True, help="One short line for a status line or a prompt, or nothing.")
@with_options
def status(options: Options, line: bool) -> None:
    """Say whether the daemon is up and caught up. Starts none.

    \b
    Example:
      sminerctl status
      PS1='$(sminerctl status --line) \\w \\$ '
    """
    if line and options.json:
        raise UsageError("--line and --json both say what to print.", "Give one; the JSON has `new_findings`.")
    query, complaint = _query(options)
    if line:
        with suppress(SminerError), Client(query) as client:  # a prompt is no place for an error
            if new := client.status(_LINE_SECONDS).new_findings:
                output.text(f"sminer: {new} new")
        return
    with Client(query) as client:
        state = client.status()
    if complaint and not state.running:
        raise complaint
    if options.json:
        output.json(state)
    else:
        output.text(printable("\n".join(_lines(state))))


def _query(options: Options) -> tuple[Query, UsageError | None]:
    """A running daemon keeps its old settings while the file is bad, and this is the command that says so."""
    try:
        return options.query, None
    except UsageError as error:
        if options.flags:
            raise
        return Query(), error


def _lines(state: DaemonStatus) -> Iterator[str]:
    if not state.running:
        yield "sminerd is not running. Commands start it for as long as they need it."
        yield "`sminerctl service install` keeps it on, and tells you of new findings."
        return
    pace = "caught up" if state.caught_up else f"catching up ({counted(state.files_behind, 'file')} to go)"
    yield f"sminerd {state.version} is running{' for a command' if state.temporary else ''} (pid {state.pid}), {pace}."
    if state.version != __version__:
        yield f"This client is {__version__}. `sminerctl service restart` starts the installed version."
    yield f"{'Roots':12}{', '.join(map(short_path, state.roots))}"
    sizes = (("session", state.sessions), ("turn", state.turns), ("signal", state.signals))
    yield f"{'Covers':12}{', '.join(counted(number or 0, noun) for noun, number in sizes)}"
    yield from (f"{'':12}{reach(seen)}" for seen in state.agents)
    yield f"{'Findings':12}{state.findings} open, {state.new_findings} of them new"
    for job in state.jobs:
        last, due = _local(job.last_run) or "never", _local(job.next_run) or "on demand"
        yield f"{job.name.capitalize():12}last {last}, next {due}"
    if state.classifier:
        yield from _classifier(state.classifier)
    for problem in state.problems:
        yield f"{'Problem':12}{problem.message}\n{'':12}{problem.hint}"


def _classifier(state: ClassifierStatus) -> Iterator[str]:
    doing = f"{state.model}, {state.idle_because or 'on'}" if state.enabled else "off"
    yield f"{'Classifier':12}{doing}"
    if state.enabled or state.calls:
        yield f"{'':12}{counted(state.calls_today, 'call')} today, {state.calls:,} in all; backlog {state.backlog:,}"
        yield f"{'':12}{state.input_tokens:,} tokens in, {state.output_tokens:,} out"
    if state.enabled and state.messages_only:
        yield f"{'':12}{MESSAGES_ONLY}\n{'':12}{HOW_TO_WIDEN}"
    if state.last_error:
        yield f"{'':12}last error: {state.last_error}"


def _local(moment: str | None) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S") if moment else ""
