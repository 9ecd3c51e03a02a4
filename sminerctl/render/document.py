"""A page as a list of blocks, which `markdown` and `terminal` each know how to draw.

All text in a block is plain, whatever its source. The one exception is that a short `span in backticks` is code.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

_CODE = re.compile(r"(?<!`)`([^`<>|\[\]\n]{1,200})`(?!`)")


class Heading(Struct, frozen=True):
    level: int
    text: str


class Paragraph(Struct, frozen=True):
    text: str
    label: str = ""  # shown in bold before the text
    faint: bool = False


class Quotation(Struct, frozen=True):
    text: str
    source: tuple[str, ...]  # lines that say where it is from


class Bullets(Struct, frozen=True):
    items: Sequence[str]


class Diff(Struct, frozen=True):
    lines: Sequence[str]


class Table(Struct, frozen=True):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Paragraph | Quotation | Bullets | Diff | Table


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a text, each with whether it is code."""
    for number, part in enumerate(_CODE.split(text)):
        if part:
            yield part, number % 2 == 1
