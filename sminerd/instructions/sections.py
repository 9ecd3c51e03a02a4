"""Where in a Markdown file a new rule can stand, and mean only what it says.

Under "Don't:" a rule means its opposite, among examples it is one more example, and at the end of a file it falls
under whatever topic comes last.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from sminerd.instructions.managed import managed_spans
from sminerd.instructions.markdown import MarkdownBlock
from sminerd.language.grammar import is_directive

OWN_HEADING = "Working rules"
_GENERAL = re.compile(
    r"\W*(?:\d+\W+)?(?:(?:general|working|important|project|core|key|critical|global|my|personal|ground|agent)\s+)?"
    r"(?:rules|conventions|guidelines|instructions|preferences)\W*",
    re.IGNORECASE,
)
_PROHIBITIONS = re.compile(
    r"\b(?:never|don['’]?ts?|not|avoid\w*|forbidden|prohibit\w*|banned|disallowed|anti-?patterns?|bad|wrong)\b"
    r"|[❌🚫⛔]|禁止|不要|금지",
    re.IGNORECASE,
)
_THING = re.compile(r"[*_]*(?:[`\[@]|\S*[/.]\w)|[^:]{1,30}:[*_]* (?:`|\S+(?: \S+){0,2}$)")
_EXAMPLES = re.compile(r"\b(?:examples?|samples?|mistakes|pitfalls|contents)\b", re.IGNORECASE)


class Spot(NamedTuple):
    """Where a new line goes."""

    at: int  # the number of lines above it
    joins: MarkdownBlock | None = None  # the last item of the list that it continues
    as_paragraph: bool = False  # as an item it would continue a list that it doesn't belong in
    new_heading: str = ""  # a heading line that comes with it


def spot_for(outline: Sequence[MarkdownBlock], length: int, heading: str = "") -> Spot:
    """Under the given heading, or else among the file's general rules. `length` is the file's, in lines."""
    managed = managed_spans(outline)
    heading = OWN_HEADING if changes_meaning(heading) else heading
    sections = list(_sections(outline, managed))
    for title, above, body in sections:
        if _same_title(title.text, heading or OWN_HEADING) and not any(map(changes_meaning, above)):
            return _under(title, body, is_ours=_same_title(title.text, OWN_HEADING))
    if not heading:
        general = [body for title, above, body in sections if all(map(_GENERAL.fullmatch, [title.text, *above]))]
        lists = [items for body in general for items in _lists(_opening(body)) if not _is_catalogue(items)]
        lists += filter(_are_orders, _lists(_opening(_only_section(outline, managed))))
        if lists:
            return Spot(lists[0][-1].whole_end, lists[0][-1])
        if not outline:
            return Spot(length)
    return _new_section(outline, managed, length, heading or OWN_HEADING)


def spot_after(outline: Sequence[MarkdownBlock], start: int) -> Spot | None:
    """After the block at line `start` and all that it introduces. None if a rule can't safely stand there."""
    n, anchor = next((n, block) for n, block in enumerate(outline) if block.start == start and block.is_prose)
    if any(start in span for span in managed_spans(outline)) or any(map(changes_meaning, _introductions(outline, n))):
        return None
    if anchor.kind == "item":
        return Spot(anchor.whole_end, anchor)
    following = outline[n + 1] if n + 1 < len(outline) else None
    if anchor.kind == "row" or anchor.level or (is_lead_in(anchor) and changes_meaning(anchor.text)):
        return None
    if following and following.kind == "item":
        items = _lists(list(takewhile(lambda block: block.kind == "item" or block.level, outline[n + 1 :])))[0]
        return None if changes_meaning(anchor.text) else Spot(items[-1].whole_end, items[-1])
    return Spot(following.end if following and following.kind == "code" else anchor.end)


def _introductions(outline: Sequence[MarkdownBlock], n: int) -> Iterator[str]:
    """What a block stands under: its parent items, the paragraph before its list, and its headings."""
    depth, rank, in_list = outline[n].level, 7, outline[n].kind == "item"
    for block in reversed(outline[:n]):
        if block.kind == "heading" and block.level < rank:
            rank, depth, in_list = block.level, 0, False
            yield block.text
        elif block.kind == "item" and block.level < depth:
            depth = block.level
            yield block.text
        elif block.kind == "paragraph" and not block.level and in_list:
            in_list = False
            yield block.text


def end_of_own_text(outline: Sequence[MarkdownBlock], length: int) -> int:
    """The end of the file, unless a fence, a comment or a managed block is still open there."""
    unclosed = [block.start for block in outline if block.kind == "unclosed"]
    return min([length, *unclosed, *(span.start for span in managed_spans(outline) if span.stop > length)])


def forbids(introduction: str) -> bool:
    """Whether the items under this heading or lead-in are things not to do."""
    return bool(_PROHIBITIONS.search(introduction))


def changes_meaning(introduction: str) -> bool:
    return forbids(introduction) or bool(_EXAMPLES.search(introduction))


def is_lead_in(block: MarkdownBlock) -> bool:
    """A paragraph that works as a heading: "Never do these:" or "**Examples**"."""
    is_bold = re.fullmatch(r"\W*(\*\*|__)[^*]+\1", block.text)
    return (
        block.kind == "paragraph" and not block.level and bool(is_bold or block.text.rstrip("*_").endswith((":", "：")))
    )


def _sections(
    outline: Sequence[MarkdownBlock], managed: Sequence[range]
) -> Iterator[tuple[MarkdownBlock, list[str], list[MarkdownBlock]]]:
    """Each heading, the headings that it is under (less the file's title), and the blocks up to the next one."""
    titles = [block for block in outline if block.kind == "heading"]
    has_title = [title.level for title in titles].count(1) == 1
    above: list[MarkdownBlock] = []
    for n, title in enumerate(outline):
        if title.kind != "heading":
            continue
        above = [one for one in above if one.level < title.level]
        if not any(title.start in span for span in managed):
            body = list(takewhile(lambda block: block.kind != "heading", outline[n + 1 :]))
            yield title, [one.text for one in above if one.level > 1 or not has_title], _until_managed(body, managed)
        above.append(title)


def _only_section(outline: Sequence[MarkdownBlock], managed: Sequence[range]) -> list[MarkdownBlock]:
    """The body of a file that has no heading but its title; nothing for any other."""
    titles = [block for block in outline if block.kind == "heading"]
    if titles[1:] or any(title.level > 1 or changes_meaning(title.text) for title in titles):
        return []
    return _until_managed([block for block in outline if block.kind != "heading"], managed)


def _until_managed(body: Sequence[MarkdownBlock], managed: Sequence[range]) -> list[MarkdownBlock]:
    return list(takewhile(lambda one: one.kind != "unclosed" and not any(one.start in span for span in managed), body))


def _opening(body: Sequence[MarkdownBlock]) -> Sequence[MarkdownBlock]:
    """The blocks that only the heading speaks for."""
    return body[: next(_lead_ins(body), len(body))]


def _lead_ins(body: Sequence[MarkdownBlock]) -> Iterator[int]:
    """Where the blocks are that introduce others. Any text just before a list may say what its items are."""
    list_end = 0
    for n, block in enumerate(body):
        is_before_list = n + 1 < len(body) and body[n + 1].kind == "item"
        if is_lead_in(block) or (block.kind == "paragraph" and block.start >= list_end and is_before_list):
            yield n
        elif block.kind == "item" and not block.level:
            list_end = block.whole_end
            if block.whole_end == block.end and block.text.rstrip("*_").endswith(":"):  # "- Never:" over its siblings
                yield n


def _lists(body: Sequence[MarkdownBlock]) -> list[list[MarkdownBlock]]:
    """The top-level items of each list, the last list first."""
    runs = groupby((block for block in body if not block.level), key=lambda block: block.kind == "item")
    return [list(run) for is_list, run in runs if is_list][::-1]


def _are_orders(items: Sequence[MarkdownBlock]) -> bool:
    return 2 * sum(is_directive(item.text) for item in items) >= len(items)


def _is_catalogue(items: Sequence[MarkdownBlock]) -> bool:
    """A list of things, such as files, commands or libraries, each perhaps with a few words about it."""
    things = [item for item in items if _THING.match(item.text) or len(item.text.split()) <= 3]
    return 2 * sum(not is_directive(item.text) for item in things) > len(items)


def _under(title: MarkdownBlock, body: Sequence[MarkdownBlock], *, is_ours: bool) -> Spot:
    cuts = [*_lead_ins(body), len(body)]
    # A section that was chosen by name may well open with a sentence of its own, such as "Before a release:".
    is_introduced = cuts[1:] and not (is_ours or _lists(body[: cuts[0]]) or changes_meaning(body[cuts[0]].text))
    opening = list(body[: cuts[1] if is_introduced else cuts[0]])
    for items in _lists(opening):
        if is_ours or not _is_catalogue(items):
            return Spot(items[-1].whole_end, items[-1])
    while (
        opening and opening[-1].kind == "other" and opening[-1].end - opening[-1].start == 1 and not opening[-1].level
    ):
        opening.pop()  # a ruled line closes the section
    outermost = [block.kind for block in opening if not block.level]
    end = max(max(block.end, block.whole_end) for block in (title, *opening))
    return Spot(end, as_paragraph=outermost[-1:] == ["item"])


def _new_section(outline: Sequence[MarkdownBlock], managed: Sequence[range], length: int, title: str) -> Spot:
    end = end_of_own_text(outline, length)
    top = [block for block in outline if block.kind == "heading" and block.level == 1 and block.start < end]
    is_file_title = len(top) == 1 and not changes_meaning(top[0].text) and not any(top[0].start in s for s in managed)
    return Spot(end, new_heading=f"{'##' if is_file_title or not top else '#'} {title}")


def _same_title(first: str, second: str) -> bool:
    return re.findall(r"\w+", first.casefold()) == re.findall(r"\w+", second.casefold())
