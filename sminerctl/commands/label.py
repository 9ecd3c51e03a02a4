"""`label`."""

import click
from msgspec.structs import replace

from sminerctl import output
from sminerctl.keys import read_key
from sminerctl.options import Options, with_options
from sminerctl.render.clean import counted, one_line, printable, short_path
from sminerd.model.labels import LabelRow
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
