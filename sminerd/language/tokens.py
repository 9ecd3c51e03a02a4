"""The one tokeniser."""

import re
import unicodedata
from functools import cache

_PAIRED = "\u3005\u3041-\u309f\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"  # hiragana, Han and Hangul
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
_ELISION = re.compile(r"'(?:(?<=\b[cdjlmnst]')|(?<=\bqu'))(?=\w\w|[ayà]\b)")
_APOSTROPHES = str.maketrans("’‘ʼ´", "''''")


def tokens(text: str) -> list[str]:
    """The casefolded words of `text`, in order.

    Identifiers stay whole (`go.sum`, `--no-verify`, `.env`, `src/app.py`), "don't" is `dont`, and French "l'API" is
    `l` and `api`. Chinese and Japanese have no spaces, and Korean joins its particles to the word, so all three give
    overlapping pairs of characters; a run of katakana is one word.
    """
    text = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    if "'" in text:
        text = _ELISION.sub(" ", text).replace("'", "")
    if not may_be_unspaced(text):
        return _spaced().findall(text)
    return [piece for word, run in _mixed().findall(text) for piece in ([word] if word else _pairs(run))]


def lowered(text: str) -> str:
    """In lower case, each character in its place. Searching this is twice as fast as a pattern that ignores case."""
    return text.replace("İ", "I").lower()  # the one letter that grows longer in lower case


def may_be_unspaced(text: str) -> bool:
    """True for any Chinese, Japanese or Korean. A pattern for those is slow to compile, so it waits for such text."""
    return not text.isascii() and any("\u3005" <= char <= "\ud7a3" for char in set(text))


@cache
def _spaced() -> re.Pattern[str]:
    return re.compile(_word(r"\w"))


@cache
def _mixed() -> re.Pattern[str]:
    word = _word(rf"[^\W{_PAIRED}{_KATAKANA}]")
    return re.compile(f"({word}|[{_KATAKANA}]+)|([{_PAIRED}]+)")


def _word(letter: str) -> str:
    start = rf"(?:{letter}+|(?<![\w.-])(?:--?|\.)(?=[a-z]){letter}+)"
    return rf"{start}(?:[./-]{letter}+)*(?:\+\+(?!\w)|#(?<=\b[cf]#)(?!\w)|)"


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
