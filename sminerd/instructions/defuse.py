"""Text from a transcript, made safe for a file that an agent interprets.

There `@path` imports a file, `!` before a backtick runs a command, `$1` takes an argument, an HTML comment hides
text from the reader, and a new line can open front matter or a code fence.
"""

import re
import unicodedata

from sminerd.instructions.markdown import BULLET, blocks

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_FENCE = re.compile(r"\s*(?:`{3,}[^`]*$|~{3,})")
_RUNS = re.compile(r"(?<=!)(?=`)|(?<=```|~~~)(?=!)")  # in a skill, a `!` next to code runs it
_AGENT = re.compile(r'@"([^"`]{1,80}?) \(agent\)"(?: agent\b)?')
_MENTION = re.compile(r"(?<![A-Za-z0-9])@+([^\s`]*[^\s`*.,;:!?)\]\"'])?")
# An open tag or link would take the backtick after it for its own, and so turn code back into text.
_LEFT_OPEN = re.compile(r"<(?=\S[^>]*$|[^>]*[\"'][^>]*>)|\](?=\([^)]*$)")
# In a list item, Claude Code imports even from within backticks, where a space comes before the `@` and the name
# isn't the last word. A package such as `@types/node` names no file, and is left in one piece with its command.
_MENTION_IN_CODE = re.compile(r"(?<=\S) (?=@(?![\w-]+/[\w*-]+(?:@\S+)? )(?:\S+ |\S*#))")
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of some scripts


def plain(text: str) -> str:
    """One line, with nothing invisible in it."""
    text = " ".join(_ESCAPE_SEQUENCE.sub("", text).split())
    if text.isprintable():
        return text
    return "".join(char for char in text if char in _JOINERS or unicodedata.category(char) not in ("Cc", "Cf", "Cs"))


def defuse(text: str) -> str:
    """One line of Markdown that only says what it says."""
    pieces = re.sub("`+", "`", _AGENT.sub(r"the `\1` agent", plain(text))).split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["".join(pieces[-2:])]  # the last backtick closes nothing
    parts = [_defuse_code(piece) if n % 2 else _defuse_prose(piece) for n, piece in enumerate(pieces)]
    text = re.sub(r"(?<=[!`\\])(?=`)", " ", "".join(parts))
    return re.sub(r"\b([Tt]he|[Aa]n?) the `", r"\1 `", text.replace("<!--", "<! --"))


def defuse_for_skill(text: str) -> str:
    """A backslash stops `$1`, but not `${CLAUDE_…}`."""
    return re.sub(r"\\*\$(?=\d|ARGUMENTS)", r"\\$", defuse(text)).replace("${CLAUDE_", "$ {CLAUDE_")


def defuse_item(text: str, *, for_skill: bool = False) -> str:
    """One list item. Further lines of the text continue it, or are items within it if they have a bullet."""
    safe = defuse_for_skill if for_skill else defuse
    rows = [(BULLET.match(row), row) for row in text.split("\n") if plain(row) and not _FENCE.match(row)]
    lines = [("  - " if bullet else "  ", _as_text(safe(row[bullet.end() if bullet else 0 :]))) for bullet, row in rows]
    return "\n".join((marker if n else "- ") + line for n, (marker, line) in enumerate(lines))


def defuse_body(text: str) -> str:
    """The Markdown of a skill. It keeps its headings, lists, code blocks and `$ARGUMENTS`, and runs nothing."""
    rows = [row.expandtabs(4) for row in text.strip("\n").split("\n")]
    fenced = (one for one in blocks(rows) if one.kind == "code" or (one.kind == "unclosed" and not one.text))
    in_code = {at for block in fenced for at in range(block.start, block.end)}
    lines = []
    for at, row in enumerate(rows):
        indent = row[: len(row) - len(row.lstrip(" "))]
        line = _RUNS.sub(" ", plain(row)) if at in in_code else defuse(row)
        lines.append((indent + line.replace("${CLAUDE_", "$ {CLAUDE_")).rstrip())
    return "\n".join(lines)


def code(text: str, limit: int = 120) -> str:
    return f"`{short(text, limit).replace('`', chr(39))}`"


def short(text: str, limit: int = 80) -> str:
    text = plain(text)
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"


def _as_text(line: str) -> str:
    """At the start of a line these marks would make a heading, a ruled line or a fence."""
    return re.sub(r"^(?=#+ |[-=_*]+$|~~~)", r"\\", line)


def _defuse_code(text: str) -> str:
    return f"`{_MENTION_IN_CODE.sub('` `', text.strip() or text)}`"


def _defuse_prose(text: str) -> str:
    return _LEFT_OPEN.sub(r"\g<0> ", _MENTION.sub(r"`\g<0>`", text))
