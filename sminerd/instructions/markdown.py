"""The structure of a Markdown instruction file: its headings, list items and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_LINES = 200  # of an instruction file; an agent follows a longer one less well
BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
# Prompts are often wrapped in tags such as <rules>. Markdown would take all that follows one for HTML.
_LONE_TAG = re.compile(r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?>\s*")

BlockKind = Literal["heading", "item", "paragraph", "row", "code", "comment", "tag", "other", "unclosed"]


class MarkdownBlock(NamedTuple):
    """Lines `start` up to `end`, counted from 0. An "unclosed" fence or comment swallows the rest of the file."""

    kind: BlockKind
    start: int
    end: int
    text: str = ""  # on one line, without its marker
    level: int = 0  # of a heading, 1 to 6; otherwise how many list items and quotations it is inside
    whole_end: int = 0  # where a list item ends, with all that is nested in it

    @property
    def is_prose(self) -> bool:
        return self.kind in ("item", "paragraph", "row")


def blocks(lines: Sequence[str]) -> tuple[MarkdownBlock, ...]:
    """In the order of the file. `lines` may keep their line ends."""
    return _blocks(tuple(line.rstrip("\r\n").replace("\r", " ") for line in lines))


def prose_pieces(text: str) -> Iterator[str]:
    """The stretches of a block's text that are neither code nor markup."""
    for inline in _parser().parseInline(text):
        yield from (token.content for token in inline.children or () if token.type == "text")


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


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # the idle daemon never parses Markdown

    return MarkdownIt("commonmark").enable("table")


@cache
def _block_parser() -> "MarkdownIt":
    return type(_parser())("commonmark").enable("table").disable("inline")


@lru_cache(maxsize=64)
def _blocks(rows: tuple[str, ...]) -> tuple[MarkdownBlock, ...]:
    body = front_matter_end(rows)
    tags = {at for at, row in enumerate(rows) if at >= body and _LONE_TAG.fullmatch(row)}
    source = "".join("\n" if at < body or at in tags else f"{row}\n" for at, row in enumerate(rows))
    found = list(_from_tokens(_block_parser().parse(source), rows))
    tags -= {at for block in found for at in range(block.start, block.end)}  # those in code or a comment
    found += [MarkdownBlock("tag", at, at + 1, rows[at].strip()) for at in tags]
    if body:
        found.append(MarkdownBlock("other", 0, body))
    return tuple(sorted(found, key=lambda block: block.start))


def _from_tokens(tokens: Sequence["Token"], rows: Sequence[str]) -> Iterator[MarkdownBlock]:
    depth = 0
    for n, token in enumerate(tokens):
        if token.type.startswith(("list_item_", "blockquote_")):
            depth += token.nesting
        if token.map is None:
            continue
        start, end = token.map
        if token.type == "heading_open" and not depth:
            yield MarkdownBlock("heading", start, end, _one_line(tokens[n + 1].content), int(token.tag[1]))
        elif token.type == "list_item_open":
            opening = tokens[n + 1].map if tokens[n + 1].type == "paragraph_open" else None
            text = re.sub(r"^\[[ xX]\] ", "", _one_line(tokens[n + 2].content)) if opening else ""
            whole_end = next((at for at in range(end, start, -1) if rows[at - 1].strip()), end)
            yield MarkdownBlock("item", start, opening[1] if opening else start + 1, text, depth - 1, whole_end)
        elif token.type in ("paragraph_open", "heading_open") and not (n and tokens[n - 1].type == "list_item_open"):
            yield MarkdownBlock("paragraph", start, end, _one_line(tokens[n + 1].content), depth)
        elif token.type == "tr_open":
            yield MarkdownBlock("row", start, end, rows[start].strip().strip("|").strip(), depth)
        elif token.type == "table_open":
            yield MarkdownBlock("other", start + 1, start + 2, level=depth)  # the dashes under its header
        elif token.type in ("fence", "code_block", "html_block", "hr"):
            yield _verbatim(token, start, end, depth)


def _verbatim(token: "Token", start: int, end: int, depth: int) -> MarkdownBlock:
    text = _one_line(token.content)
    if token.type == "html_block":
        if not text.startswith("<!--"):
            return MarkdownBlock("paragraph", start, end, text, depth)
        return MarkdownBlock("comment" if "-->" in text or depth else "unclosed", start, end, text, depth)
    is_unclosed = token.type == "fence" and not depth and token.content.count("\n") == end - start - 1
    return MarkdownBlock(
        "unclosed" if is_unclosed else "other" if token.type == "hr" else "code", start, end, "", depth
    )


def _one_line(text: str) -> str:
    return " ".join(part.strip() for part in text.strip().split("\n"))
