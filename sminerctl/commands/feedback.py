"""`feedback`: classifying from inside Claude Code, with no API key."""

from pathlib import Path

import click

from sminerctl import output
from sminerctl.apply import apply
from sminerctl.options import Options, common_options, with_json, with_options
from sminerctl.render.clean import counted, one_line, short_path
from sminerctl.uploads import FILE, upload
from sminerd.model.remedies import FileChange
from sminerd.paths import DataDir, claude_dir


@click.group()
@common_options
def feedback() -> None:
    """Let Claude Code judge your messages, with no API key.

    \b
    Example:
      sminerctl feedback install-skill
    """


@feedback.command()
@click.option(
    "--limit", type=click.IntRange(min=1), default=8, show_default=True, metavar="N", help="Sessions to print."
)
@with_options
def export(options: Options, limit: int) -> None:
    """Print the redacted messages of sessions not yet reviewed, as JSON.

    \b
    Example:
      sminerctl feedback export --limit 8
    """
    with options.client() as client:
        output.json(client.export_feedback(limit))


@feedback.command("import")
@click.argument("file", type=FILE, default="-", required=False)
@with_options
def take_in(options: Options, file: Path) -> None:
    """Store a JSON list of corrections, from FILE or stdin.

    Each has quote, durable_rule, applicability_condition, confidence and session_id. The other messages of the latest
    export then count as reviewed, and not lasting.

    \b
    Example:
      sminerctl feedback import corrections.json
    """
    corrections = upload(file)
    with options.client() as client:
        done = client.import_feedback(corrections)
    if options.json:
        output.json(done)
        return
    for one in done.rejected:
        output.note(one_line(f'Rejected "{one.quote}" (session {one.session_id}): {one.reason}.'))
    output.text(f"Imported {counted(done.imported, 'correction')}; {counted(done.reviewed, 'other message')} reviewed.")


@feedback.command("install-skill")
@with_json
def install_skill(options: Options) -> None:
    """Install the skill that does the round trip inside Claude Code.

    \b
    Example:
      sminerctl feedback install-skill
    """
    with options.client() as client:
        skill = client.feedback_skill()
    path = claude_dir() / "skills" / skill.name / "SKILL.md"
    before, after = path.read_bytes() if path.exists() else None, skill.text.encode()
    backups = DataDir().backups / skill.name
    apply([FileChange(str(path), before, after)] if before != after else [], backups)
    if options.json:
        output.json({"path": str(path), "changed": before != after})
        return
    output.text(f"Installed {short_path(str(path))}. In Claude Code, type /{skill.name}.")
    if before not in (None, after):
        output.note(f"The version that was there is in {short_path(str(backups))}.")
