"""An instruction file as lines, each with an identity. `Disk.written` gives a line's date."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sminerd.instructions.disk import Disk, line_digest
from sminerd.instructions.markdown import BULLET, blocks
from sminerd.instructions.sections import is_lead_in


class InstructionLine(Struct, frozen=True):
    """A list item, paragraph or table row. It may be wrapped over several lines of the file."""

    digest: int  # its identity: the same wherever in its file it moves, and however it is wrapped or bulleted
    number: int  # of its first line in the file, from 1
    last: int
    source: str  # verbatim, without line ends
    text: str  # on one line, without its marker
    heading: str  # of its section
    introduction: str  # what it is listed under: its parent item, a lead-in such as "Never:", or else the heading
    is_whole: bool  # it can be taken out alone: it isn't a table row, and introduces nothing

    @property
    def marker(self) -> str:
        bullet = BULLET.match(self.source)
        return bullet[0] if bullet else ""


def read_lines(disk: Disk, path: Path) -> list[InstructionLine]:
    """Every line is noted as seen, so that a later change to the file doesn't make it look new."""
    lines = list(_lines(path, disk.text(path)))
    for line in lines:
        disk.note_seen(path, line.digest)
    return lines


def line_at(disk: Disk, path: Path, number: int) -> InstructionLine | None:
    return next((line for line in read_lines(disk, path) if line.number <= number <= line.last), None)


def lines_worded(disk: Disk, path: Path, words: str) -> list[InstructionLine]:
    """The lines that have just these words, with or without their marker, however they are wrapped."""
    return [line for line in read_lines(disk, path) if words.split() in (line.source.split(), line.text.split())]


def _lines(path: Path, text: str) -> Iterator[InstructionLine]:
    rows = [row.removesuffix("\r") for row in text.split("\n")]
    heading = lead_in = ""
    parents: dict[int, str] = {}  # the latest item of each depth
    for block in blocks(rows):
        if block.kind == "heading":
            heading, lead_in = block.text, ""
        elif block.kind != "item" and not block.level:
            lead_in = block.text if is_lead_in(block) else ""
        if not block.is_prose or not block.text:
            continue
        introduction = heading
        if block.kind == "item":
            parents[block.level] = block.text
            introduction = parents.get(block.level - 1) or lead_in or heading
        source = "\n".join(rows[block.start : block.end])
        is_whole = block.kind != "row" and block.whole_end <= block.end and not is_lead_in(block)
        yield InstructionLine(
            line_digest(path, source), block.start + 1, block.end, source, block.text, heading, introduction, is_whole
        )
