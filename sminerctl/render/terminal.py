"""Draws a document on a terminal, with rich. Text is passed as `Text`, so none of it is read as markup."""

from collections.abc import Iterable

from rich import box, table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from sminerctl.render.clean import one_line, printable
from sminerctl.render.document import Block, Bullets, Diff, Heading, Paragraph, Quotation, Table, spans

_WIDEST = 110  # longer lines are hard to read
_DIFF_STYLES = {"+++": "bold", "---": "bold", "+": "green", "-": "red", "@@": "cyan"}


def _inline(text: str, style: str = "") -> Text:
    return Text.assemble(*((part, "cyan" if is_code else "") for part, is_code in spans(one_line(text))), style=style)


def _hanging(rows: Iterable[tuple[str, Text]]) -> RenderableType:
    grid = table.Table.grid(padding=(0, 1))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for mark, text in rows:
        grid.add_row(mark, text)
    return grid


def _table(block: Table) -> RenderableType:
    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in block.headings:
        drawn.add_column(Text(heading), overflow="fold", no_wrap=heading in ("#", "Id", "Action", "Last"))
    for row in block.rows:
        drawn.add_row(*map(_inline, row))
    return drawn


def _diff_line(line: str) -> Text:
    style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "dim")
    return Text(printable(line), style, overflow="fold")


def _block(block: Block) -> RenderableType:
    match block:
        case Heading(level, text):
            return Rule(_inline(text, "bold"), align="left", style="dim") if level < 3 else _inline(text, "bold yellow")
        case Paragraph(text, label, faint):
            return Text.assemble((f"{label} " if label else "", "bold"), _inline(text, "dim" if faint else ""))
        case Quotation(text, source):
            return _hanging([("  ❯", _inline(text, "italic")), *(("", _inline(line, "dim")) for line in source)])
        case Bullets(items):
            return _hanging(("  •", _inline(item)) for item in items)
        case Diff(lines):
            return Padding(Text("\n").join(map(_diff_line, lines)), (0, 0, 0, 2), expand=False)
        case Table():
            return _table(block)


def draw(blocks: Iterable[Block], *, styled: bool = True) -> None:
    console = Console(color_system="auto" if styled else None, highlight=False, markup=False, emoji=False)
    console.width = min(console.width, _WIDEST)
    previous: Block | None = None
    for block in blocks:
        close = isinstance(previous, Heading) and previous.level == 3
        close |= isinstance(block, Diff | Bullets) or (isinstance(block, Quotation) and isinstance(previous, Quotation))
        if previous and not close:
            console.print()
        console.print(_block(block))
        previous = block
