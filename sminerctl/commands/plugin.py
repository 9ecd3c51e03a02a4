"""`plugin`: sminer inside Claude Code. The hidden commands are the plugin's own."""

import click

from sminerctl import output
from sminerctl.apply import apply
from sminerctl.client import Client
from sminerctl.distill import claude, consent
from sminerctl.distill.choice import check_offline
from sminerctl.options import Options, common_options, with_json, with_options
from sminerctl.plugin import files, fixes, reminder, task_files
from sminerctl.render.clean import short_path
from sminerd.model.consent import WayName
from sminerd.model.errors import PreconditionError
from sminerd.paths import DataDir


@click.group()
@common_options
def plugin() -> None:
    """Distill and review in Claude Code, with /sminer:review.

    \b
    Example:
      sminerctl plugin install
    """


@plugin.command()
@with_json
def install(options: Options) -> None:
    """Add /sminer:review, and a daily word on waiting fixes. Safe to repeat.

    It writes one folder among Claude Code's skills, changes no setting, and sends nothing.

    \b
    Example:
      sminerctl plugin install
    """
    changes = files.installation()
    apply(changes, DataDir().backups / "plugin")
    files.launcher().chmod(0o755)
    if options.json:
        output.json({"path": str(files.folder()), "installed": True, "changed": bool(changes)})
    else:
        output.text(
            f"Installed {short_path(str(files.folder()))}. In a new session of Claude Code, type /sminer:review."
        )


@plugin.command()
@with_json
def uninstall(options: Options) -> None:
    """Remove the plugin, and your consent to it. Your findings stay.

    \b
    Example:
      sminerctl plugin uninstall
    """
    changes = files.removal()
    apply(changes, DataDir().backups / "plugin")
    consent.withdraw(WayName.PLUGIN)
    task_files.clear()
    if options.json:
        output.json({"path": str(files.folder()), "installed": False, "changed": bool(changes)})
    else:
        output.text(f"Removed {short_path(str(files.folder()))}." if changes else "The plugin is not installed.")


@plugin.command(hidden=True)
@with_json
def agree(options: Options) -> None:
    """Record that the user lets /sminer:review read the tasks.

    \b
    Example:
      sminerctl plugin agree
    """
    consent.give(WayName.PLUGIN, claude.recipient())
    output.json({"agreed": True, "recipient": claude.recipient()})


@plugin.command(hidden=True)
@with_options
def tasks(options: Options) -> None:
    """Store the answers that subagents have written, and write out the next tasks.

    \b
    Example:
      sminerctl plugin tasks
    """
    with Client(options.query) as client:
        _require_consent(options, client)
        output.json(task_files.next_round(client, consent.agents_covered(WayName.PLUGIN, claude.recipient())))


@plugin.command("fixes", hidden=True)
@with_options
def list_fixes(options: Options) -> None:
    """Print the fixes that are ready, briefly enough for a tool's output.

    \b
    Example:
      sminerctl plugin fixes
    """
    with Client(options.query) as client:
        _require_consent(options, client)
        output.json(fixes.table(client.report()))


@plugin.command(hidden=True)
@with_options
def remind(options: Options) -> None:
    """The SessionStart hook: say that fixes are waiting, at most once a day.

    \b
    Example:
      sminerctl plugin remind
    """
    if message := reminder.due(options.query):
        output.json({"systemMessage": message})  # which is shown to the user, and never sent to the model


def _require_consent(options: Options, client: Client) -> None:
    check_offline(WayName.PLUGIN, options.settings, client)
    way = WayName.PLUGIN, claude.recipient()
    if not consent.is_on_record(*way) or consent.agents_left_out(*way):  # the fixes quote every agent's messages
        whom = f"{claude.recipient()}, as part of this session and at its cost, and stay in its transcripts"
        notice = consent.notice(whom, client.next_tasks(1))
        raise PreconditionError(
            f"Consent is needed.\n\n{notice}\n", "Ask the user. On a yes, run `sminerctl plugin agree`."
        )
