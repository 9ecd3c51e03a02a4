"""The directory trees that an instruction file draws in its code blocks, with lines or by indentation.

src/
├── main.py      # the entry point          src/main.py
└── pay/         # card.py, refund.py       src/pay, src/pay/card.py and src/pay/refund.py
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.audit.file_lines import FileLine
from sminerd.instructions.markdown import blocks

_ROW = re.compile(r"((?:[\s│├└─|]|[`+\\]?--)*)(\S*)\s*(?:#|//|<-|←|—|-)?\s*(.*)")
_FILE_OR_FOLDER = re.compile(r"[\w-][\w.-]*(?:\.[a-z]\w*|/)")


class DrawnPath(Struct, frozen=True):
    line: FileLine  # its `lead_in` is the paragraph above the tree, and its `group` the tree
    path: str  # from the top of the drawing
    remarks: str  # the comments on its row and on the folders above it
    is_folder: bool = False


def drawn_paths(path: Path, text: str) -> Iterator[DrawnPath]:
    rows = [row.removesuffix("\r") for row in text.split("\n")]
    heading = above = ""
    for block in blocks(rows):
        if block.kind == "code":
            inside = ((at, rows[at]) for at in range(block.start + 1, block.end - 1))
            yield from _tree(
                [FileLine(path, at + 1, row, row.strip(), heading, above, -block.end) for at, row in inside]
            )
        heading, above = block.text if block.kind == "heading" else heading, block.text if block.is_prose else ""


def _tree(lines: Sequence[FileLine]) -> Iterator[DrawnPath]:
    """A name needs a final slash or an extension, which tells it from code and from a comment that runs on."""
    parents: list[tuple[int, DrawnPath]] = []  # each with its indentation
    for line in lines:
        row = _ROW.match(line.source)
        if not row or not row[2] or row[2].startswith(("#", "//")):
            continue
        depth, name, comment = len(row[1]), row[2], row[3]
        parents = [one for one in parents if one[0] < depth]
        is_folder = name.endswith("/") or not posixpath.splitext(name)[1]
        folder, remarks = (parents[-1][1].path, parents[-1][1].remarks) if parents else ("", "")
        is_inside = parents[-1][1].is_folder if parents else "─" in row[1]
        drawn = DrawnPath(line, posixpath.normpath(posixpath.join(folder, name)), f"{remarks} {comment}", is_folder)
        if name.endswith("/") or (is_inside and _FILE_OR_FOLDER.fullmatch(name.rpartition("/")[2])):
            yield drawn
        listed = comment.split(", ")
        if name.endswith("/") and listed[1:] and all(map(_FILE_OR_FOLDER.fullmatch, listed)):
            yield from (DrawnPath(line, f"{drawn.path}/{one.rstrip('/')}", remarks) for one in listed)
        parents.append((depth, drawn))
