"""Find the word classes of lexicon.txt in a clause."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from sminerd.language.scripts import may_be_unspaced
from sminerd.language.tokens import tokens

_ACCENTS = re.compile("[\u0300-\u036f]")
_SHORTEST_STEM = 3
_SHORTEST_SWAPPED = 4  # a slip in a shorter word too often makes another word
_SHORTEST_CLIPPED = 6


def plain_words(text: str) -> list[str]:
    """The tokens of `text` without accents, which hurried typists drop."""
    return tokens(_unaccented(text))


class Lexicon:
    def __init__(self, source: str) -> None:
        self.digest = zlib.crc32(source.encode())
        self.families: dict[str, str] = {}  # by class
        self._phrases: dict[str, str] = {}  # the class of each phrase
        self._starts: set[str] = set()  # the first words of each, where more follow
        self._unspaced: dict[str, str] = {}  # the class of each in Chinese and Japanese; "" for the mere start of one
        for family, name, phrase in entries(source):
            if family:
                self.families[name] = family
            self._add(phrase, name)
        self._words = {word for phrase in self._phrases for word in phrase.split()}
        self._stems: dict[str, list[str]] = {}  # by their first letters, the longest first
        for stem in sorted((word for word in self._words if word.endswith("*")), key=len, reverse=True):
            self._stems.setdefault(stem[:_SHORTEST_STEM], []).append(stem)
        self._typos = {typo: word for word in sorted(self._words) for typo in _typos(word)}
        self._spellings = lru_cache(4096)(self._find_spellings)

    def classes(self, clause: str, words: list[str]) -> list[str]:
        """The class of each phrase in a clause and its `plain_words`, in order, with "" for a word that has none."""
        spellings = [*map(self._spellings, words), ("$",)]
        found = []
        after = 0
        for at in range(len(words)):
            if at >= after:
                name, after = self._longest("", spellings, at) if spellings[at] else ("", at)
                found.append(name)
        if not may_be_unspaced(clause) or not any(map(_is_unspaced, clause)):
            return found
        return [*filter(None, found), *self._unspaced_classes(clause)]

    def _add(self, phrase: str, name: str) -> None:
        if _is_unspaced(phrase[0]):
            self._unspaced[phrase] = name
            while phrase := phrase[:-1]:
                self._unspaced.setdefault(phrase, "")
            return
        phrase = _unaccented(phrase)
        self._phrases[phrase] = name
        while phrase := phrase.rpartition(" ")[0]:
            self._starts.add(phrase)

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
        """How the lexicon may have `word`: as it is, by its stem or ending, or spelt right."""
        known: tuple[str, ...] = (word,) if word in self._words else ()
        for stem in self._stems.get(word[:_SHORTEST_STEM], ()):
            if word.startswith(stem[:-1]):
                known += (stem,)
        if not known and (meant := self._typos.get(word)):
            known = (meant,)
        if len(word) > 4 and word.endswith(("ing", "ed")):
            return (*known, "*ing" if word.endswith("g") else "*ed")
        return known

    def _unspaced_classes(self, clause: str) -> Iterator[str]:
        at = 0
        while at < len(clause):
            name, after, end = "", at + 1, at + 1
            while end <= len(clause) and (known := self._unspaced.get(clause[at:end])) is not None:
                if known:
                    name, after = known, end
                end += 1
            if name:
                yield name
            at = after


def entries(source: str) -> Iterator[tuple[str, str, str]]:
    """The family, class and phrase of each entry."""
    family = name = ""
    for line in source.splitlines():
        if line.startswith("["):
            family = line[1 : line.index("]")]
        elif line and not line.startswith("//"):
            if not line.startswith(" "):
                name, _, line = line.partition(":")
            yield from ((family, name, phrase) for phrase in line.strip().split(", "))


@cache
def lexicon() -> Lexicon:
    return Lexicon(Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8"))


def _is_unspaced(char: str) -> bool:
    return "\u3041" <= char <= "\u30ff" or "\u3400" <= char <= "\u9fff"


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def _typos(word: str) -> Iterator[str]:
    """A word with two letters swapped or one left out, past the first."""
    if len(word) < _SHORTEST_SWAPPED or not (word.isascii() and word.isalpha()):
        return
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        if len(word) >= _SHORTEST_CLIPPED:
            yield word[:at] + word[at + 1 :]
