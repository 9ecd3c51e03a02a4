"""Put single lines into a Markdown file and take them out again, leaving every other byte as it is."""

import re
from collections.abc import Sequence

from sminerd.instructions.markdown import BULLET, MarkdownBlock, blocks
from sminerd.instructions.sections import OWN_HEADING, Spot, end_of_own_text, spot_after, spot_for


class EditedText:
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
        starts = (block.start for block in blocks(self.lines) if block.is_prose)
        return next((at for at in starts if _key(self.lines[at]) == _key(line)), None)

    def copies(self, item: str) -> list[MarkdownBlock]:
        """The list items and paragraphs that are this one, which may span lines and have items nested in it."""
        keys = [_key(line) for line in item.split("\n")]
        prose = [block for block in blocks(self.lines) if block.is_prose]
        spans = prose + [block._replace(end=block.whole_end) for block in prose if block.whole_end > block.end]
        return [span for span in spans if list(map(_key, self.lines[span.start : span.end])) == keys]

    def splice(self, start: int, count: int, items: Sequence[str]) -> None:
        self.lines[start : start + count] = [line + self._ending for item in items for line in item.split("\n")]

    def is_blank(self, at: int) -> bool:
        """The places before the first line and after the last count as blank."""
        return not 0 <= at < len(self.lines) or not self.lines[at].strip()


def add_line(text: str, line: str, heading: str = "", after: str = "") -> str:
    """A list item goes into a fitting section. Any other line, such as an import, goes at the end."""
    page = EditedText(text)
    if page.copies(line):
        return text
    outline = blocks(page.lines)
    if BULLET.match(line):
        anchors = (spot_after(outline, block.start) for block in (page.copies(after) if after else ()))
        spot = next(filter(None, anchors), None)
        if spot is None:
            spot = spot_for(outline, len(page.lines), _title(heading))
            if spot.joins and _title(heading) and page.lines[spot.joins.start].lstrip()[0].isdigit():
                spot = Spot(spot.at)  # under a topic a numbered list is a procedure, and the rule isn't its last step
    else:
        spot = Spot(end_of_own_text(outline, len(page.lines)))
    if spot.joins:
        new = [_marked_like(line, page.lines[spot.joins.start])]
    else:
        new = [""] * (not page.is_blank(spot.at - 1)) + [spot.new_heading, ""] * bool(spot.new_heading)
        new.append(line.removeprefix("- ") if spot.as_paragraph else line)
        new += [""] * (not page.is_blank(spot.at))
    page.splice(spot.at, 0, new)
    return page.text()


def remove_line(text: str, line: str, heading: str = "") -> str:
    """The blank line and the heading that came with a line go with the last line that needs them."""
    page = EditedText(text)
    copies = page.copies(line)
    if not copies:
        return text
    at = copies[0].start
    page.splice(at, copies[0].end - at, [])
    following = next((line for line in page.lines[at:] if line.strip()), "#")
    is_last = following.lstrip().startswith(("#", "```", "~~~", "<!--"))
    if at and page.is_blank(at - 1) and (is_last or page.is_blank(at)):
        at -= 1
        page.splice(at, 1, [])
    above = page.lines[at - 1] if at else ""
    if is_last and above.startswith("#") and _title(above) in (_title(heading), OWN_HEADING):
        gap = at > 1 and page.is_blank(at - 2)
        page.splice(at - 1 - gap, 1 + gap, [])
    return page.text()


def replace_item(text: str, old: str, new: Sequence[str]) -> str | None:
    """None if neither the old item nor the new ones are there."""
    page = EditedText(text)
    copies = page.copies(old)
    if not copies:
        return text if all(page.find(item.split("\n")[0]) is not None for item in new) else None
    for block in reversed(copies):
        page.splice(block.start, block.end - block.start, new)
    return page.text()


def restore_item(text: str, old: str, new: Sequence[str], earlier: str) -> str:
    """Take a replacement back. `earlier` is the text that it was made in, which tells where a deleted item stood."""
    page = EditedText(text)
    found = sorted({block for item in new for block in page.copies(item)[:1]}, key=lambda block: block.start)
    if page.copies(old) or (new and not found):
        return text  # the user has since put it back or reworded it, and their words stay
    for block in reversed(found):
        page.splice(block.start, block.end - block.start, [])
    page.splice(found[0].start if found else _former_place(page, EditedText(earlier), old), 0, [old])
    return page.text()


def _former_place(page: EditedText, earlier: EditedText, old: str) -> int:
    """Beside the nearest of its former neighbours that is still there."""
    was = earlier.find(old.split("\n")[0]) or 0
    for neighbour in sorted(range(len(earlier.lines)), key=lambda at: abs(at - was)):
        if not earlier.is_blank(neighbour) and earlier.lines[neighbour] in page.lines:
            at = page.lines.index(earlier.lines[neighbour])
            if neighbour > was:
                return at
            return min(at + 1 + (earlier.is_blank(was - 1) and page.is_blank(at + 1)), len(page.lines))
    return len(page.lines)


def _title(heading: str) -> str:
    return " ".join(heading.split()).strip("# ")


def _marked_like(item: str, neighbour: str) -> str:
    """With the indentation and bullet of its neighbour, or with the next number."""
    found = re.match(r"( *)(?:(\d+)([.)])|([-*+]))", neighbour)
    if found is None or not item.startswith("- "):
        return item
    marker = f"{found[1]}{found[4] or f'{int(found[2]) + 1}{found[3]}'} "
    return marker + item[2:].replace("\n  ", "\n" + " " * len(marker))


def _key(line: str) -> str:
    bullet = BULLET.match(line)
    return line[bullet.end() if bullet else 0 :].strip()
