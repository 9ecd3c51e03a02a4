"""Find the word classes of lexicon.txt in a clause."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

from sminerd.language.tokens import may_be_unspaced, tokens

_ACCENTS = re.compile("[\u0300-\u036f]")
_SHORTEST_STEM = 3


def plain_words(text: str) -> list[str]:
    """The tokens of `text` without accents, which hurried typists drop."""
    return tokens(_unaccented(text))


class Lexicon:
    def __init__(self, source: str) -> None:
        self.families: dict[str, str] = {}  # by class
        self._phrases: dict[str, str] = {}  # the class of each phrase
        self._starts: set[str] = set()  # the first words of each, where more follow
        self._unspaced: dict[str, str] = {}  # the same for scripts with no spaces; "" for the mere start of a phrase
        for family, name, phrase in entries(source):
            if family:
                self.families[name] = family
            self._add(phrase, name)
        # It is taken from what was parsed, so that comments, layout and order don't count.
        tables = [sorted(table.items()) for table in (self.families, self._phrases, self._unspaced)]
        self.digest = zlib.crc32(ascii(tables).encode())
        self._words = {word for phrase in self._phrases for word in phrase.split()}
        self._stems: dict[str, list[str]] = {}  # by their first letters, the longest first
        for stem in sorted((word for word in self._words if word.endswith("*")), key=len, reverse=True):
            self._stems.setdefault(stem[:_SHORTEST_STEM], []).append(stem)
        self._spellings = lru_cache(4096)(self._find_spellings)

    def classes(self, clause: str, words: list[str], others: Mapping[str, str]) -> list[str]:
        """The class of each phrase in a clause and its `plain_words`, in order, with "" for a word that has none.

        `others` gives classes to words that are part of no phrase here.
        """
        if not may_be_unspaced(clause):
            return list(self._spaced_classes(words, others))
        spaced = self._spaced_classes([word for word in words if not may_be_unspaced(word)], others)
        return list(filter(None, [*spaced, *self._unspaced_classes(clause, others)]))

    def _add(self, phrase: str, name: str) -> None:
        if may_be_unspaced(phrase):
            self._unspaced[phrase] = name
            while phrase := phrase[:-1]:
                self._unspaced.setdefault(phrase, "")
            return
        phrase = _unaccented(phrase)
        self._phrases[phrase] = name
        while phrase := phrase.rpartition(" ")[0]:
            self._starts.add(phrase)

    def _spaced_classes(self, words: list[str], others: Mapping[str, str]) -> Iterator[str]:
        spellings = [*map(self._spellings, words), ("$",)]
        at = 0
        while at < len(words):
            name, after = self._longest("", spellings, at)
            yield name or others.get(words[at], "")
            at = after

    def _longest(self, start: str, words: list[tuple[str, ...]], at: int) -> tuple[str, int]:
        """The class of the longest phrase that goes on from `start` with `words[at]`, and where it ends."""
        for spelling in words[at]:
            phrase = start + spelling
            if phrase in self._starts and (longer := self._longest(f"{phrase} ", words, at + 1))[0]:
                return longer
            if phrase in self._phrases:
                return self._phrases[phrase], at + 1
        return "", at + 1

    def _find_spellings(self, word: str) -> tuple[str, ...]:
        """How the lexicon may have `word`: as it is, by its stem, or by its ending."""
        known = [word] if word in self._words else []
        known += [stem for stem in self._stems.get(word[:_SHORTEST_STEM], ()) if word.startswith(stem[:-1])]
        known += [f"*{ending}" for ending in ("ing", "ed") if len(word) > 4 and word.endswith(ending)]
        return tuple(known)

    def _unspaced_classes(self, clause: str, others: Mapping[str, str]) -> Iterator[str]:
        at = 0
        while at < len(clause):
            name, after, end = "", at + 1, at + 1
            while end <= len(clause) and (known := self._unspaced.get(clause[at:end])) is not None:
                if known:
                    name, after = known, end
                end += 1
            if not name and may_be_unspaced(clause[at]):
                name = others.get(clause[at : at + 2]) or others.get(clause[at], "")
            yield name
            at = after


def entries(source: str) -> Iterator[tuple[str, str, str]]:
    """The family, class and phrase of each entry."""
    family = name = ""
    for whole in source.splitlines():
        line = whole.partition("//")[0].rstrip()
        if line.startswith("["):
            family = line[1 : line.index("]")]
        elif line:
            if not line[0].isspace():
                name, _, line = line.partition(":")
            yield from ((family, name, " ".join(phrase.split())) for phrase in line.split(",") if phrase.strip())


@cache
def lexicon() -> Lexicon:
    return Lexicon(Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8"))


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
