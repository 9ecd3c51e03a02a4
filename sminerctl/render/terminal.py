"""Draws a document on a terminal, with rich. Text is passed as `Text`, so none of it is read as markup."""

import io
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich import box, table
from rich.console import Console
from rich.text import Text

from sminerctl.render.clean import one_line, printable, width
from sminerctl.render.document import Block, Bullets, Diff, Heading, Paragraph, Quotation, Table, Title, spans

_WIDEST = 110  # longer lines are hard to read
_LONGEST_HANGING = 10  # a longer label, such as a file's name, would squeeze its text into a narrow column
_DIFF_STYLES = {"+": "green", "-": "red"}
_GLUE = "\ue000"  # stands for a space while lines are broken, so that a command stays in one piece


def _inline(text: str, style: str = "", *, glue: str = " ") -> Text:
    parts = [(part.replace(" ", glue), "cyan") if is_code else part for part, is_code in spans(one_line(text))]
    return Text.assemble(*parts, style=style)


def _table(block: Table) -> table.Table:
    drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, border_style="dim")
    for number, heading in enumerate(block.headings):
        is_number = all(row[number].isdecimal() for row in block.rows)
        drawn.add_column(Text(heading), overflow="fold", no_wrap=number > 0, justify="right" if is_number else "left")
    for row in block.rows:
        drawn.add_row(*map(_inline, row))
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
            case Heading(_, text):
                self._margin = 0
                title = _inline(text, "bold")
                self._hang(Text.assemble(title, " ", ("─" * (self._room - title.cell_len - 1), "dim")))
            case Title():
                self._title(block)
            case Paragraph(text, label) if width(label) > _LONGEST_HANGING:
                self._hang(Text.assemble(_inline(label, "bold"), " ", _inline(text, glue=_GLUE)))
            case Paragraph(text, label, faint):
                self._hang(_inline(text, "dim" if faint else "", glue=_GLUE), label, "bold")
            case Quotation():
                self._quotation(block)
            case Bullets(items):
                for item in items:
                    self._hang(_inline(item, glue=_GLUE), "•", "dim")
            case Diff(lines):
                for line in map(printable, lines):
                    style = _DIFF_STYLES.get(line[:1], "dim")
                    self._hang(Text(line[1:], style), line[:1] or " ", style)
            case Table(stacks=(left, right)):
                self._stacked(block, left, right)
            case Table():
                self._console.print(_table(block))

    @property
    def _room(self) -> int:
        return self._console.width - self._margin

    def _hang(self, text: Text, mark: str = "", style: str = "", aside: str = "") -> None:
        """Wrapped text, with a mark hanging to its left. An aside is set to the right, on the last line if it fits."""
        lead = f"{mark} " if mark else ""
        room = max(self._room - width(lead), 8)
        lines = list(text.wrap(self._console, room, overflow="fold"))
        for line in lines:
            line.plain = line.plain.replace(_GLUE, " ").rstrip()
        if aside:
            faint = _inline(one_line(aside, room), "dim")
            last = lines.pop() if lines[-1].cell_len + 2 + faint.cell_len <= room else Text()
            lines.append(Text.assemble(last, " " * (room - last.cell_len - faint.cell_len), faint))
        for line in lines:
            self._console.print(Text.assemble(" " * self._margin, (lead, style), line), soft_wrap=True)
            lead = " " * width(lead)

    def _title(self, block: Title) -> None:
        self._margin = 0
        self._hang(_inline(block.text, "bold"), block.number, "bold yellow", block.aside)
        self._margin = len(block.number) + 1 if block.number else 0
        lines: list[str] = []  # broken only between facts
        for fact in block.facts:
            if lines and _inline(f"{lines[-1]} · {fact}").cell_len <= self._room:
                lines[-1] += f" · {fact}"
            else:
                lines.append(fact)
        for line in lines:
            self._hang(_inline(line, "dim"))

    def _quotation(self, block: Quotation) -> None:
        if block.compact:
            self._hang(_inline(block.text), "❯", "yellow", block.source)
            return
        self._hang(_inline(block.text), "❯", "yellow")
        self._hang(_inline(block.origin, "dim"), " ")
        if block.command:
            self._console.print(Text(" " * (self._margin + 2) + one_line(block.command), "dim cyan"), soft_wrap=True)

    def _stacked(self, block: Table, left: Sequence[int], right: Sequence[int]) -> None:
        """Each row as a few lines, in two columns. Empty cells take no line."""
        size = max(width(row[column]) for row in (block.headings, *block.rows) for column in left) + 1
        headings = ", ".join(block.headings[column] for column in right).capitalize()
        self._hang(_inline(headings, "bold"), block.headings[left[0]].ljust(size), "bold")
        for row in block.rows:
            self.gap()
            marks = [one_line(row[column]) for column in left]
            cells = [row[column] for column in right if row[column]]
            for number, (mark, cell) in enumerate(zip_longest(marks, cells, fillvalue="")):
                self._hang(_inline(cell, "dim" if number else ""), mark.ljust(size), "dim" if number else "cyan")


def _is_close(previous: Block, block: Block) -> bool:
    """Whether a block follows another with no empty line between."""
    if isinstance(block, Quotation):
        return isinstance(previous, Quotation) and not previous.command
    if isinstance(block, Paragraph) and isinstance(previous, Paragraph):
        return (previous.label, block.label) == ("For:", "Fix:")
    return isinstance(block, Diff | Bullets) and isinstance(previous, Paragraph | Diff)


def draw(blocks: Iterable[Block], *, styled: bool = True) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal's encoding has every character
    page = _Page(styled=styled)
    previous: Block | None = None
    for block in blocks:
        if previous and not _is_close(previous, block):
            page.gap()
        page.draw(block)
        previous = block
