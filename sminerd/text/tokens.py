"""Split typed text into words."""

import re
import unicodedata

_HAN_AND_HIRAGANA = "\u3005\u3041-\u309f\u3400-\u4dbf\u4e00-\u9fff"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
_LETTER = rf"[^\W{_HAN_AND_HIRAGANA}{_KATAKANA}]"
_WORD = rf"(?:(?<![\w.-])(?:--?|\.)(?=[a-z]))?{_LETTER}+(?:[./-]{_LETTER}+)*(?:(?:\+\+|(?<=\b[cf])#)(?!\w))?"
_PLAIN = re.compile(rf"{_WORD}|[{_KATAKANA}]+|[{_HAN_AND_HIRAGANA}]+")
_UNSPACED = re.compile(f"[{_HAN_AND_HIRAGANA}]")
_ELISION = re.compile(r"\b([cdjlmnst]|qu)'(?=\w\w|[ayà]\b)")
_APOSTROPHES = str.maketrans("’‘ʼ´", "''''")


def tokens(text: str) -> list[str]:
    """The casefolded words of `text`, in order.

    Identifiers stay whole (`go.sum`, `--no-verify`, `.env`, `src/app.py`), "don't" is `dont`, and French "l'API" is
    `l` and `api`. Chinese and Japanese have no spaces, so they give overlapping pairs of characters; a run of katakana
    is one word.
    """
    plain = text.isascii()
    text = text.lower() if plain else unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    if "'" in text:
        text = _ELISION.sub(r"\1 ", text).replace("'", "")
    words: list[str] = _PLAIN.findall(text)
    if plain or not _UNSPACED.search(text):
        return words
    return [piece for word in words for piece in _pieces(word)]


def _pieces(word: str) -> list[str]:
    if len(word) <= 2 or not _UNSPACED.match(word):
        return [word]
    return [word[at : at + 2] for at in range(len(word) - 1)]
