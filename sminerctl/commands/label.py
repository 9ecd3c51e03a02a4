"""`label` and `eval`."""

from pathlib import Path

import click
from msgspec.structs import replace

from sminerctl import output
from sminerctl.commands.classifier import summary
from sminerctl.keys import read_key
from sminerctl.options import Options, with_options
from sminerctl.render.clean import counted, one_line, printable, short_path
from sminerctl.uploads import FILE, upload
from sminerd.model.classifier import Preview
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.labels import Evaluation, LabelRow
from sminerd.paths import DataDir, decode_saved, write_private

# key -> correction, durable
_ANSWERS = {"y": (True, True), "o": (True, False), "g": (False, True), "n": (False, False), "s": (None, None)}
_LEGEND = """Does the message push back on what the agent did?
  y  yes, and it would apply again      n  no
  o  yes, but only this once            g  no, but it is standing guidance
  s  skip                               q  quit"""
_SHOWN = 700


@click.command()
@click.option(
    "--limit", type=click.IntRange(min=1), default=50, show_default=True, metavar="N", help="Messages to show."
)
@click.option(
    "--export", is_flag=True, help='Print the sample as JSON lines with "correction": null, to fill in by hand.'
)
@with_options
def label(options: Options, limit: int, export: bool) -> None:
    """Label your own messages, to check sminer and to overrule it.

    Half of the messages are ones that sminer flagged, and you aren't told which. Each answer is saved at once.

    \b
    Example:
      sminerctl label --limit 20
      sminerctl label --export > sample.jsonl
    """
    with options.client() as client:
        sample = client.label_sample(limit)
    if not sample.rows:
        output.note("No message is left to label in this window. `--since all` looks further back.")
    if export:
        for row in sample.rows:
            output.text(output.as_json(row))
        return
    answered = _ask_each(sample.rows) if sample.rows else 0
    if options.json:
        output.json({"labelled": answered, "path": str(DataDir().labels)})
    elif answered:
        output.text(
            f"Saved {counted(answered, 'label')} in {short_path(str(DataDir().labels))}. `sminerctl eval` scores them."
        )


def _ask_each(rows: tuple[LabelRow, ...]) -> int:
    output.note(_LEGEND)
    answered = 0
    for number, row in enumerate(rows, 1):
        said = f"Agent said:   …{one_line(row.assistant)[-200:]}\n" if row.assistant else ""
        message = printable(row.message[:_SHOWN]).replace("\n", "\n" + " " * 14) + ("…" if row.message[_SHOWN:] else "")
        output.note(
            f"\n({number}/{len(rows)})\nAgent did:    {one_line(row.action, 200)}\n{said}You said:     {message}"
        )
        key = read_key("Pushback?", "yongsq")
        if key == "q":
            break
        correction, durable = _ANSWERS[key]
        _append(replace(row, correction=correction, durable=durable))
        answered += correction is not None
    return answered


def _append(row: LabelRow) -> None:
    """The file is written anew, since an editor may have left it in UTF-16 or without its last newline."""
    path = DataDir().labels
    earlier = decode_saved(path.read_bytes(), "replace").removesuffix("\n") if path.exists() else ""
    write_private(path, "".join(f"{lines}\n" for lines in (earlier, output.as_json(row)) if lines).encode())


@click.command("eval")
@click.option("--labels", type=FILE, help="JSON lines with action, message and correction. By default, your own.")
@click.option("--pairs", type=FILE, help="JSON lines with a, b and same, to score the clustering.")
@click.option("--live", is_flag=True, help="Also score the classifier and the whole pipeline. This sends the rows.")
@with_options
def evaluate(options: Options, labels: Path | None, pairs: Path | None, live: bool) -> None:
    """Score the cues, the judge and the clustering on labels.

    \b
    Example:
      sminerctl eval
      sminerctl eval --labels sample.jsonl --pairs pairs.jsonl
    """
    files = upload(labels) if labels else None, upload(pairs) if pairs else None
    with options.client() as client:
        if live:
            _announce(client.evaluation_preview(*files))
        scores = client.evaluate(*files, live=live)
    if options.json:
        output.json(scores)
    else:
        output.text(_table(scores))


def _announce(planned: Preview) -> None:
    if planned.idle_because:
        raise PreconditionError(
            f"--live needs the classifier, which is {planned.idle_because}.", "Or leave --live out."
        )
    if not planned.calls:
        raise UsageError("--live has no labelled messages to send.", "Give --labels, or run `sminerctl label` first.")
    output.note(f"Sending each row's redacted message and action. {summary(planned)}")


def _table(scores: Evaluation) -> str:
    rows = {f"corrections: {method}": score for method, score in (scores.corrections or {}).items()}
    rows |= {"pairs": scores.pairs} if scores.pairs else {}
    lines = [f"{'':24}{'precision':>18}{'recall':>18}{'rows':>8}"]
    for name, score in rows.items():
        precision = f"{score.precision:.0%} ({score.right}/{score.flagged})"
        recall = f"{score.recall:.0%} ({score.right}/{score.positives})"
        lines.append(f"{name:24}{precision:>18}{recall:>18}{score.total:>8}")
    return "\n".join(lines)
