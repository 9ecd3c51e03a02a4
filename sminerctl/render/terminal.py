"""Draws a document on a terminal, with rich. Text is passed as `Text`, so none of it is read as markup."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box, table
from rich.console import Console, Group, RenderableType
from rich.text import Text

from sminerctl.render.clean import one_line, printable, width
from sminerctl.render.document import Block, Bullets, Diff, Facts, Heading, Paragraph, Quotation, Table, spans

_WIDEST = 110  # longer lines are hard to read
_DIFF_STYLES = {"+": "green", "-": "red"}
_STACK_SHARES = (None, 3, 2)  # of the width; the first column takes what it needs


def _inline(text: str, style: str = "") -> Text:
    return Text.assemble(*((part, "cyan" if is_code else "") for part, is_code in spans(one_line(text))), style=style)


def _table(block: Table) -> RenderableType:
    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, border_style="dim")
    for number, heading in enumerate(block.headings):
        is_number = all(row[number].isdecimal() for row in block.rows)
        drawn.add_column(Text(heading), overflow="fold", no_wrap=number > 0, justify="right" if is_number else "left")
    for row in block.rows:
        drawn.add_row(*map(_inline, row))
    return drawn


def _stacked_table(block: Table) -> RenderableType:
    def stacked(row: Sequence[str]) -> Iterator[RenderableType]:
        for upper, lower in block.stacks:
            below = _inline(row[lower], "dim not bold")
            below.no_wrap, below.overflow = True, "ellipsis"
            yield Group(_inline(row[upper], "" if upper else "cyan"), below)

    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, expand=True)
    drawn.border_style = "dim"
    for heading, share in zip(stacked(block.headings), _STACK_SHARES, strict=True):
        drawn.add_column(heading, overflow="fold", ratio=share, no_wrap=share is None)
    for row in block.rows:
        drawn.add_row(*stacked(row))
    return drawn


class _Page:
    def __init__(self, *, styled: bool) -> None:
        self._console = Console(color_system="auto" if styled else None, highlight=False, markup=False, emoji=False)
        self._console.width = min(self._console.width, _WIDEST)
        self._margin = 0  # a numbered finding's text lines up under its title

    def gap(self) -> None:
        self._console.print()

    def draw(self, block: Block) -> None:
        match block:
            case Heading():
                self._heading(block)
            case Facts(items):
                for line in self._packed(items):
                    self._hang(_inline(line, "dim"))
            case Paragraph(text, label, faint):
                self._hang(_inline(text, "dim" if faint else ""), label, "bold")
            case Quotation():
                self._quotation(block)
            case Bullets(items):
                for item in items:
                    self._hang(_inline(item), "•", "dim")
            case Diff(lines):
                for line in map(printable, lines):
                    style = _DIFF_STYLES.get(line[:1], "dim")
                    self._hang(Text(line[1:], style), line[:1] or " ", style)
            case Table():
                self._console.print(_stacked_table(block) if block.stacks else _table(block))

    @property
    def _room(self) -> int:
        return self._console.width - self._margin

    def _hang(self, text: Text, mark: str = "", style: str = "") -> None:
        """Wrapped text, with a mark hanging to the left of its first line."""
        lead = f"{mark} " if mark else ""
        for line in text.wrap(self._console, max(self._room - width(lead), 8), overflow="fold"):
            line.rstrip()
            self._console.print(Text.assemble(" " * self._margin, (lead, style), line), soft_wrap=True)
            lead = " " * width(lead)

    def _heading(self, block: Heading) -> None:
        self._margin = 0
        title = _inline(block.text, "bold")
        if block.level == 3:
            self._hang(title, block.number, "bold yellow")
            self._margin = len(block.number) + 1 if block.number else 0
        else:
            self._hang(Text.assemble(title, " ", ("─" * (self._room - title.cell_len - 1), "dim")))

    def _packed(self, items: Sequence[str]) -> list[str]:
        lines: list[str] = []
        for item in items:
            if lines and _inline(f"{lines[-1]} · {item}").cell_len <= self._room:
                lines[-1] += f" · {item}"
            else:
                lines.append(item)
        return lines

    def _quotation(self, block: Quotation) -> None:
        """A bare source is set to the right, on the quote's last line if it fits there."""
        said, room = _inline(block.text), max(self._room - 2, 8)
        if block.after or block.command:
            self._hang(said, "❯", "yellow")
            self._hang(_inline(block.origin, "dim"), " ")
            if block.command:
                command = Text(" " * (self._margin + 2) + one_line(block.command), "dim cyan")
                self._console.print(command, soft_wrap=True)
            return
        source = _inline(block.source, "dim")
        spare = room - said.wrap(self._console, room, overflow="fold")[-1].cell_len - source.cell_len
        space = " " * spare if spare >= 2 else "\n" + " " * (room - source.cell_len)
        self._hang(Text.assemble(said, space, source), "❯", "yellow")


def _is_close(previous: Block, block: Block) -> bool:
    """Whether a block follows another with no empty line between."""
    if isinstance(previous, Heading):
        return previous.level == 3 or isinstance(block, Heading)
    if isinstance(block, Quotation):
        return isinstance(previous, Quotation) and not previous.command
    return isinstance(block, Diff | Bullets) and not isinstance(previous, Table)


def draw(blocks: Iterable[Block], *, styled: bool = True) -> None:
    page = _Page(styled=styled)
    previous: Block | None = None
    for block in blocks:
        if previous and not _is_close(previous, block):
            page.gap()
        page.draw(block)
        previous = block
