"""A page as a list of blocks, which `markdown` and `terminal` each know how to draw.

All text in a block is plain, whatever its source. The one exception is that a short `span in backticks` is code.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

# A span that holds a tag, a link or a table's bar stays text: not every Markdown reader would keep it harmless.
_CODE = re.compile(r"(?<!`)`((?:(?!\]\()[^`<>|\n]){1,200})`(?!`)")


class Heading(Struct, frozen=True):
    level: int
    text: str


class Title(Struct, frozen=True):
    """Opens a finding."""

    text: str
    facts: Sequence[str]
    aside: str  # set to the right on a terminal
    number: str = ""


class Paragraph(Struct, frozen=True):
    text: str
    label: str = ""  # shown in bold before the text
    faint: bool = False


class Quotation(Struct, frozen=True):
    text: str
    source: str
    after: str = ""  # what the agent had just done
    command: str = ""  # to be copied, so it is never broken over lines
    compact: bool = False  # on a terminal, its source is set to the right

    @property
    def origin(self) -> str:
        return f"{self.source}, after {self.after}" if self.after else self.source


class Bullets(Struct, frozen=True):
    items: Sequence[str]


class Diff(Struct, frozen=True):
    lines: Sequence[str]


class Table(Struct, frozen=True):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    # For a table too wide for a terminal: the columns to stack on the left, and those to stack on the right.
    stacks: tuple[Sequence[int], Sequence[int]] | None = None


Block = Heading | Title | Paragraph | Quotation | Bullets | Diff | Table


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a text, each with whether it is code."""
    for number, part in enumerate(_CODE.split(text)):
        if part:
            yield part, number % 2 == 1
