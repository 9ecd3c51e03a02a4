"""Text from a transcript, made safe for a file that Claude Code interprets.

There `@path` imports a file, `!` before a backtick runs a command, `$1` takes an argument, an HTML comment hides
text from the reader, and a new line can open front matter or a code fence.
"""

import re
import unicodedata

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_AGENT = re.compile(r'@"([^"`]{1,80}?) \(agent\)"(?: agent\b)?')
_MENTION = re.compile(r"(?<![A-Za-z0-9])@+([^\s`]*[^\s`*.,;:!?)\]\"'])?")
# An open tag or link would take the backtick after it for its own, and so turn code back into text.
_LEFT_OPEN = re.compile(r"<(?=\S[^>]*$|[^>]*[\"'][^>]*>)|\](?=\([^)]*$)")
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
    parts = [f"`{piece}`" if n % 2 else _defuse_prose(piece) for n, piece in enumerate(pieces)]
    text = re.sub(r"(?<=[!`\\])(?=`)", " ", "".join(parts))
    return re.sub(r"\b([Tt]he|[Aa]n?) the `", r"\1 `", text.replace("<!--", "<! --"))


def defuse_for_skill(text: str) -> str:
    return re.sub(r"\\*\$(?=\d|ARGUMENTS|\{CLAUDE_)", r"\\$", defuse(text))


def code(text: str, limit: int = 120) -> str:
    return f"`{short(text, limit).replace('`', chr(39))}`"


def short(text: str, limit: int = 80) -> str:
    text = plain(text)
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"


def _defuse_prose(text: str) -> str:
    return _LEFT_OPEN.sub(r"\g<0> ", _MENTION.sub(r"`\g<0>`", text))
