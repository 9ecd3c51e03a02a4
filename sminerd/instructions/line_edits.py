"""Put single lines into a Markdown file and take them out again, leaving every other byte as it is."""

import re
from collections.abc import Sequence

from sminerd.instructions.markdown import BULLET, MarkdownBlock, blocks

OWN_HEADING = "Working rules"
_GENERAL = re.compile(
    r"\W*(?:(?:general|working|important|project|core|key|critical|global|my|personal|ground)\s+)?"
    r"(?:rules|conventions|guidelines|instructions|preferences)\W*",
    re.IGNORECASE,
)


class Page:
    """A text as lines. It keeps each line's own ending, and a missing final one."""

    def __init__(self, text: str) -> None:
        self._ending = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self._unfinished = bool(text) and not text.endswith("\n")
        self.lines = [line + "\n" for line in (text + self._ending * self._unfinished).split("\n")[:-1]]

    def text(self) -> str:
        text = "".join(self.lines)
        return text.removesuffix("\n").removesuffix("\r") if self._unfinished else text

    def find(self, line: str) -> int | None:
        """Where a line stands, outside code and comments. List markers and outer spaces may differ."""
        starts = (block.start for block in blocks(self.lines) if block.text)
        return next((at for at in starts if _key(self.lines[at]) == _key(line)), None)

    def copies(self, item: str) -> list[MarkdownBlock]:
        """The list items and paragraphs that are this one, which may span lines."""
        keys = [_key(line) for line in item.split("\n")]
        return [b for b in blocks(self.lines) if b.text and list(map(_key, self.lines[b.start : b.end])) == keys]

    def splice(self, start: int, count: int, items: Sequence[str]) -> None:
        self.lines[start : start + count] = [line + self._ending for item in items for line in item.split("\n")]

    def is_blank(self, at: int) -> bool:
        """The places before the first line and after the last count as blank."""
        return not 0 <= at < len(self.lines) or not self.lines[at].strip()


def add_line(text: str, line: str, heading: str = "") -> str:
    """At the end of the file a line would fall under whatever topic comes last, so it goes into a fitting section."""
    page = Page(text)
    if page.find(line) is not None:
        return text
    outline = list(blocks(page.lines))
    end = outline.pop().start if outline and outline[-1].kind == "unclosed" else len(page.lines)
    section = _section(outline, heading)
    if section is None:
        gap = [] if page.is_blank(end - 1) else [""]
        page.splice(end, 0, [*gap, f"## {heading or OWN_HEADING}", "", line])
    elif section and section[-1].kind == "item":
        page.splice(section[-1].end, 0, [_marked_like(line, page.lines[section[-1].start])])
    else:
        page.splice(section[-1].end if section else 0, 0, ["", line] if section else [line])
    return page.text()


def remove_line(text: str, line: str, heading: str = "") -> str:
    """The blank line and the heading that came with a line go with the last line that needs them."""
    page = Page(text)
    at = page.find(line)
    if at is None:
        return text
    page.splice(at, 1, [])
    following = next((line for line in page.lines[at:] if line.strip()), "#")
    is_last = following.lstrip().startswith(("#", "```", "~~~", "<!--"))
    if at and page.is_blank(at - 1) and (is_last or page.is_blank(at)):
        at -= 1
        page.splice(at, 1, [])
    if at and is_last and page.lines[at - 1].strip() == f"## {heading or OWN_HEADING}":
        gap = at > 1 and page.is_blank(at - 2)
        page.splice(at - 1 - gap, 1 + gap, [])
    return page.text()


def replace_item(text: str, old: str, new: Sequence[str]) -> str | None:
    """None if neither the old item nor the new ones are there."""
    page = Page(text)
    copies = page.copies(old)
    if not copies:
        return text if all(page.find(item.split("\n")[0]) is not None for item in new) else None
    for block in reversed(copies):
        page.splice(block.start, block.end - block.start, new)
    return page.text()


def restore_item(text: str, old: str, new: Sequence[str], earlier: str) -> str:
    """Take a replacement back. `earlier` is the text that it was made in, which tells where a deleted item stood."""
    page = Page(text)
    found = sorted({block for item in new for block in page.copies(item)[:1]}, key=lambda block: block.start)
    if page.copies(old) or (new and not found):
        return text  # the user has since put it back or reworded it, and their words stay
    for block in reversed(found):
        page.splice(block.start, block.end - block.start, [])
    page.splice(found[0].start if found else _former_place(page, Page(earlier), old), 0, [old])
    return page.text()


def _former_place(page: Page, earlier: Page, old: str) -> int:
    """Beside the nearest of its former neighbours that is still there."""
    was = earlier.find(old.split("\n")[0]) or 0
    for neighbour in sorted(range(len(earlier.lines)), key=lambda at: abs(at - was)):
        if not earlier.is_blank(neighbour) and earlier.lines[neighbour] in page.lines:
            at = page.lines.index(earlier.lines[neighbour])
            if neighbour > was:
                return at
            return min(at + 1 + (earlier.is_blank(was - 1) and page.is_blank(at + 1)), len(page.lines))
    return len(page.lines)


def _section(outline: list[MarkdownBlock], heading: str) -> list[MarkdownBlock] | None:
    """The blocks that a new line should follow; None if it needs a section of its own."""
    starts = [n for n, block in enumerate(outline) if block.kind == "heading"]
    if not heading and starts in ([], [0]):
        return outline
    for start, end in zip(starts, [*starts[1:], len(outline)], strict=False):
        title = outline[start].text
        is_general_list = not heading and _GENERAL.fullmatch(title) and outline[end - 1].kind == "item"
        if title == (heading or OWN_HEADING) or is_general_list:
            return outline[start:end]
    return None


def _marked_like(line: str, neighbour: str) -> str:
    if not line.startswith("- "):
        return line
    if number := re.match(r"(\d+)([.)]) ", neighbour):
        return f"{int(number[1]) + 1}{number[2]}{line[1:]}"
    return neighbour[0] + line[1:] if neighbour[0] in "*+" else line


def _key(line: str) -> str:
    bullet = BULLET.match(line)
    return line[bullet.end() if bullet else 0 :].strip()
