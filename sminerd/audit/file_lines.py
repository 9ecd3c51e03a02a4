"""An instruction file as the checks read it: its prose, and the rows of its shell examples, each with its context."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from sminerd.instructions.markdown import MarkdownBlock, blocks
from sminerd.instructions.sections import changes_meaning, is_lead_in

CODE_SPAN = re.compile(r"(?<!`)`([^`\n]{1,200})`(?!`)")
SECOND_NEGATION = re.compile(r"\b(?:without|skip|forget)")  # as in "never commit without", which asks for what follows
_SHELL_FENCE = re.compile(r"\s*(?:```+|~~~+)\s*(?:(?:ba|z)?sh|shell|console)?\s*", re.IGNORECASE)


class FileLine(Struct, frozen=True):
    path: Path
    number: int  # of its first row, from 1
    source: str  # verbatim; prose may be wrapped over several rows
    text: str  # on one line, without its list marker
    heading: str
    lead_in: str  # the paragraph or the parent item that introduces it, if any
    group: int  # shared by the items of one list, and by the rows of one example
    is_shell: bool = False

    @property
    def last(self) -> int:
        return self.number + self.source.count("\n")

    @property
    def prose(self) -> str:
        """Its words outside code, in lower case and without emphasis."""
        return without_code(self.text.partition(" #")[2] if self.is_shell else self.text)


def without_code(text: str) -> str:
    return CODE_SPAN.sub("`…`", text).replace("*", "").replace("’", "'").lower()


def may_mean_its_opposite(line: FileLine) -> bool:
    """As under "Common mistakes" or "Never:", after a ❌, or struck out. "Never skip these:" reverses nothing."""
    introductions = (without_code(line.heading), without_code(line.lead_in))
    is_listed = any(changes_meaning(text) and not SECOND_NEGATION.search(text) for text in introductions)
    return is_listed or line.text.lstrip("*").startswith(("❌", "🚫", "⛔", "~~"))


@lru_cache(maxsize=64)
def file_lines(path: Path, text: str) -> list[FileLine]:
    return list(_lines(path, [row.removesuffix("\r") for row in text.split("\n")]))


def _lines(path: Path, rows: Sequence[str]) -> Iterator[FileLine]:
    heading = lead_in = ""
    group = 0
    parents: dict[int, str] = {}  # the latest item of each depth
    for block in blocks(rows):
        under = parents.get(block.level - 1, "") or lead_in
        if block.kind == "heading":
            heading, lead_in, group = block.text, "", block.end
        elif block.kind == "code":
            yield from _shell_rows(path, rows, block, heading, under)
            lead_in = lead_in if block.level else ""
        elif block.is_prose and block.text:
            if block.kind == "item":
                parents[block.level] = block.text
            elif block.kind == "paragraph" and not block.level:
                lead_in, under, group = block.text if is_lead_in(block) else "", "", block.end
            source = "\n".join(rows[block.start : block.end])
            yield FileLine(path, block.start + 1, source, block.text, heading, under, group)


def _shell_rows(path: Path, rows: Sequence[str], code: MarkdownBlock, heading: str, lead_in: str) -> Iterator[FileLine]:
    if _SHELL_FENCE.fullmatch(rows[code.start]):
        for at in range(code.start + 1, code.end - 1):
            if text := rows[at].strip().removeprefix("$ "):
                yield FileLine(path, at + 1, rows[at], text, heading, lead_in, -code.end, is_shell=True)
