"""Files, and parts of files, that belong to a tool or to someone else. A fix leaves them alone."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from sminerd.instructions.disk import VENDOR_FOLDERS, Disk
from sminerd.instructions.markdown import MarkdownBlock, blocks, front_matter_end

HEADER_BLOCKS = 4  # a generator signs a file at its top

_OPENS = frozenset(["begin", "start", "open"])
_CLOSES = frozenset(["end", "stop", "finish", "close"])
_WARNING = re.compile(
    r"(?:auto\w*[ -]?|@|^\W*|is )generated|\bgenerated (?:by|from|with|below|section|content)"
    r"|\bmanaged (?:by|block|section)|\b(?:synced|compiled|rendered|built) (?:by|from)\b|overwritten"
    r"|(?:do not|don'?t|never) (?:\w+[ -])?(?:edit|modify)",
    re.IGNORECASE,
)
# In visible text, "Do not edit generated files" is a rule. Only words about this very file count.
_SIGNATURE = re.compile(
    r"^\W*(?:code |file )?(?:auto-?|automatically )?generated(?: file)?(?: by | from | with |\W*$|\W+do not)"
    r"|^\W*do not (?:edit|modify)(?: (?:by hand|manually|directly))?\W*(?:$|[—–:-] |generated (?:by|from))"
    r"|\bthis (?:file|document) (?:is|was|has been|gets|will be) (?:\w+[ -]?)?(?:generated|overwritten|managed by)"
    r"|(?:do not|don'?t|never) (?:\w+[ -])?(?:edit|modify) this (?:file|document)(?! (?:without|unless))",
    re.IGNORECASE,
)


def why_left_alone(disk: Disk, path: Path, repo: str) -> str:
    """Why no fix may change this file, as a clause; empty if one may. The file need not exist."""
    real = Path(os.path.realpath(path))
    top = Path(os.path.realpath(repo or Path.home()))
    if repo and not real.is_relative_to(top):
        return "other projects share it"
    inner = real.relative_to(top).parents[:-1] if real.is_relative_to(top) else ()
    if any(folder.name in VENDOR_FOLDERS or (repo and disk.exists(top / folder / ".git")) for folder in inner):
        return "it is vendored"
    if is_generated(disk.text(path).split("\n")):
        return "it is generated, so a change would be overwritten"
    return "it is read-only" if disk.is_read_only(real) else ""


def is_generated(lines: Sequence[str]) -> bool:
    """Whether the top of a file says that a tool writes all of it."""
    outline = blocks(lines)
    if any(
        re.match(r"#|\w*generated\w*:", line) and _WARNING.search(line) for line in lines[: front_matter_end(lines)]
    ):
        return True
    paired = _paired(outline)
    header = (block for block in outline[:HEADER_BLOCKS] if not any(block.start in span for span in paired))
    return any((_WARNING if block.kind == "comment" else _SIGNATURE).search(block.text) for block in header)


def managed_spans(outline: Sequence[MarkdownBlock]) -> list[range]:
    """The lines between two markers, such as `<!-- nx:start -->` and `<!-- nx:end -->`, or below a lone warning."""
    spans = _paired(outline)
    for block in outline:
        is_warning = block.kind == "comment" and not block.level and _WARNING.search(block.text)
        if is_warning and not any(block.start in span for span in spans):
            spans.append(range(block.start, sys.maxsize))
    return sorted(spans, key=lambda span: span.start)


def _paired(outline: Sequence[MarkdownBlock]) -> list[range]:
    """Each closing marker goes with the earlier marker whose name is most like its own."""
    spans = []
    earlier: list[MarkdownBlock] = []
    for marker in filter(_is_marker, outline):
        if not _is_closing(marker):
            earlier.append(marker)
            continue
        name = _words(marker) - _CLOSES
        fitting = [one for one in earlier if one.kind == marker.kind and _words(one) & (name or _OPENS)]
        if fitting:
            opening = max(reversed(fitting), key=lambda one: len(_words(one) & name) / len(_words(one) | name))
            opening = next((one for one in reversed(fitting) if _words(one) >= name and _words(one) & _OPENS), opening)
            earlier.remove(opening)
            spans.append(range(opening.start, marker.end))
    return spans


def _is_marker(block: MarkdownBlock) -> bool:
    is_shell_style = block.kind == "heading" and re.match(r"(?:BEGIN|START|END)\b|>>>|<<<", block.text)
    return block.kind in ("comment", "tag") or bool(is_shell_style)


def _is_closing(marker: MarkdownBlock) -> bool:
    words = _words(marker) if marker.kind != "tag" else set()
    return bool(re.match(r"</|<!--\s*/|(?:<!--\s*)?<<<", marker.text) or (words & _CLOSES and not words & _OPENS))


def _words(marker: MarkdownBlock) -> set[str]:
    return set(re.findall(r"[^\W_]+", marker.text.lower()))
