"""Find the word classes of lexicon.txt in a clause."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from sminerd.text.tokens import tokens

_UNSPACED = re.compile("[\u3041-\u30ff\u3400-\u9fff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SHORTEST_STEM = 3
_LONGEST_STEM = 16
_SHORTEST_SWAPPED = 4  # a slip in a shorter word too often makes another word
_SHORTEST_CLIPPED = 6


def plain_words(text: str) -> list[str]:
    """The tokens of `text` without accents, which hurried typists drop."""
    return tokens(_unaccented(text))


class Lexicon:
    def __init__(self, source: str) -> None:
        self.digest = zlib.crc32(source.encode())
        self.families: dict[str, str] = {}  # by class
        self._phrases: dict[str, str] = {}  # the class of each phrase; "" for the mere start of one
        self._unspaced: dict[str, str] = {}  # the same for Chinese and Japanese
        for family, name, phrase in entries(source):
            if family:
                self.families[name] = family
            self._add(phrase, name)
        self._words = {word for phrase in self._phrases for word in phrase.split()}
        self._typos = {typo: word for word in sorted(self._words) for typo in _typos(word)}
        self._spellings = lru_cache(4096)(self._find_spellings)

    def classes(self, clause: str, words: list[str]) -> list[str]:
        """The class of each phrase in a clause and its `plain_words`, in order, with "" for a word that has none."""
        spellings = [*map(self._spellings, words), ("$",)]
        found = []
        at = 0
        while at < len(words):
            name, at = self._longest("", spellings, at) if spellings[at] else ("", at + 1)
            found.append(name)
        if clause.isascii() or not _UNSPACED.search(clause):
            return found
        return [*filter(None, found), *self._unspaced_classes(clause)]

    def _add(self, phrase: str, name: str) -> None:
        if _UNSPACED.match(phrase):
            self._unspaced[phrase] = name
            while phrase := phrase[:-1]:
                self._unspaced.setdefault(phrase, "")
            return
        phrase = _unaccented(phrase)
        self._phrases[phrase] = name
        while phrase := phrase.rpartition(" ")[0]:
            self._phrases.setdefault(phrase, "")

    def _longest(self, start: str, words: list[tuple[str, ...]], at: int) -> tuple[str, int]:
        """The class of the longest phrase that goes on from `start` with `words[at]`, and where it ends."""
        for spelling in words[at]:
            name = self._phrases.get(start + spelling)
            if name is None:
                continue
            if at + 1 < len(words) and (longer := self._longest(f"{start}{spelling} ", words, at + 1))[0]:
                return longer
            if name:
                return name, at + 1
        return "", at + 1

    def _find_spellings(self, word: str) -> tuple[str, ...]:
        """How the lexicon may have `word`: as it is, by its stem or ending, or spelt right."""
        stems = (word[:end] + "*" for end in range(min(len(word), _LONGEST_STEM), _SHORTEST_STEM - 1, -1))
        known = tuple(spelling for spelling in (word, *stems) if spelling in self._words)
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
