"""The structure of a Markdown instruction file: its headings, list items and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

MAX_LINES = 200  # of an instruction file; an agent follows a longer one less well
BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r" {0,3}#{1,6}\s+")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


class MarkdownBlock(NamedTuple):
    """Lines `start` up to `end`. "hidden" is front matter or a comment; "unclosed" swallows the rest of the file."""

    kind: Literal["heading", "item", "paragraph", "row", "code", "hidden", "unclosed"]
    start: int
    end: int
    text: str = ""  # on one line, without its marker


def blocks(lines: Sequence[str]) -> Iterator[MarkdownBlock]:
    """`lines` may keep their line ends."""
    at = front_matter_end(lines)
    if at:
        yield MarkdownBlock("hidden", 0, at)
    while at < len(lines):
        if not lines[at].strip():
            at += 1
            continue
        block = _block(lines, at)
        yield block
        at = block.end


def front_matter_end(lines: Sequence[str]) -> int:
    if not lines or lines[0].strip() != "---":
        return 0
    return next((at + 1 for at in range(1, len(lines)) if lines[at].strip() == "---"), 0)


def front_matter(lines: Sequence[str]) -> dict[str, str]:
    """The top-level keys, each with its value on one line. This reads what people write there, not all of YAML."""
    fields: dict[str, str] = {}
    key = ""
    for line in lines[1 : max(front_matter_end(lines) - 1, 0)]:
        if match := re.match(r"([\w-]+):(.*)", line):
            key = match[1]
            fields[key] = match[2].strip().lstrip(">|")
        elif key:
            fields[key] += " " + line.strip()
    return {key: value.strip().strip("\"'") for key, value in fields.items()}


def _block(lines: Sequence[str], at: int) -> MarkdownBlock:
    line = lines[at]
    rest = range(at + 1, len(lines))
    if fence := _FENCE.match(line):
        mark = fence[1]
        close = next((n for n in rest if lines[n].strip().startswith(mark) and not lines[n].strip().strip(mark)), None)
        return MarkdownBlock("unclosed", at, len(lines)) if close is None else MarkdownBlock("code", at, close + 1)
    if line.lstrip().startswith("<!--"):
        close = next((n for n in range(at, len(lines)) if "-->" in lines[n]), None)
        return MarkdownBlock("unclosed", at, len(lines)) if close is None else MarkdownBlock("hidden", at, close + 1)
    if heading := _HEADING.match(line):
        return MarkdownBlock("heading", at, at + 1, line[heading.end() :].strip().rstrip("#").strip())
    if line.lstrip().startswith("|"):
        return MarkdownBlock("row", at, at + 1, line.strip().strip("|").strip())
    bullet = BULLET.match(line)
    end = next((n for n in rest if _opens_block(lines[n])), len(lines))
    text = " ".join(part.strip() for part in [line[bullet.end() if bullet else 0 :], *lines[at + 1 : end]])
    return MarkdownBlock("item" if bullet else "paragraph", at, end, text)


def _opens_block(line: str) -> bool:
    bare = line.strip()
    if not bare or bare.startswith(("<!--", "|", "---")):
        return True
    return bool(BULLET.match(line) or _HEADING.match(line) or _FENCE.match(line))
