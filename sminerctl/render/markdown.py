"""Draws a document as Markdown, in which no text can become markup."""

import re
from collections.abc import Iterable

from sminerctl.render.clean import one_line, printable
from sminerctl.render.document import Block, Bullets, Diff, Heading, Paragraph, Quotation, Table, Title, spans

# An underscore inside a word and a lone ampersand are harmless, and read better as they are.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def _escaped(text: str) -> str:
    marked = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    return marked.replace("<", "&lt;").replace(">", "&gt;")


def _inline(text: str) -> str:
    return "".join(f"`{part}`" if is_code else _escaped(part) for part, is_code in spans(one_line(text)))


def _fence(body: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", body))])


def _code(command: str) -> str:
    line = one_line(command)
    if "<" in line:  # not every Markdown reader keeps a tag in a code span harmless
        return _escaped(line)
    return f"{_fence(line, 1)} {line} {_fence(line, 1)}" if "`" in line else f"`{line}`"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_inline, cells))} |"


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_inline(text)}"
        case Title(text, facts, aside, number):
            below = " · ".join(filter(None, [*facts, aside]))
            return f"### {number}{' ' if number else ''}{_inline(text)}\n\n{_inline(below)}"
        case Paragraph(text, label):
            return f"**{_inline(label)}** {_inline(text)}" if label else _inline(text)
        case Quotation(text, command=command):
            lines = [_inline(text), _inline(f"— {block.origin}"), _code(command) if command else ""]
            return "  \n".join(f"> {line}" for line in lines if line)
        case Bullets(items):
            return "\n".join(f"- {_inline(item)}" for item in items)
        case Diff(lines):
            body = printable("\n".join(lines))
            return f"{_fence(body, 3)}diff\n{body}\n{_fence(body, 3)}"
        case Table(headings, rows):
            return "\n".join([_row(headings), "|" + "---|" * len(headings), *map(_row, rows)])


def draw(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))
