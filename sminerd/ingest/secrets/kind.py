"""A kind of secret, and how it is looked for.

Every stored text is searched, and trying each pattern at each character would be most of the time that reading takes.
So a pattern is tried only where one of its hints stands, and hints are found by plain string search.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import cast

Check = Callable[[re.Match[str]], bool]
Places = Callable[[str], Iterable[int]]
Search = Callable[[str], Iterable[tuple[int, str]]]  # each hint in a text, with the place of its last character


class SecretKind:
    """The secret is the pattern's group `secret`, or the whole match if there is no such group.

    `hints` are in lower case, with spaces between them. A match starts at a hint, or up to `lead` characters before it.
    `check` has the last word on a match, whose group `whole` is what the pattern matched.
    With `at`, the hints only say that the text is worth a look, and `at` gives the places in it to try.
    """

    def __init__(
        self,
        name: str,
        hints: str,
        pattern: str,
        check: Check | None = None,
        *,
        lead: int = 0,
        at: Places | None = None,
    ) -> None:
        self.name = name
        self.hints = tuple(hints.split())
        self._source = pattern
        self._check = check
        self._lead = lead
        self._at = at

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        flags = "(?i)" if self._source.startswith("(?i)") else ""
        return re.compile(f"{flags}(?s:.{{0,{self._lead}}}?)(?P<whole>{self._source.removeprefix(flags)})")

    def spans(self, text: str, hinted_at: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Where the secrets of this kind are, given where its hints are."""
        pattern, done = self._pattern, 0
        group = "secret" if "secret" in pattern.groupindex else "whole"
        for hint in sorted(self._at(text) if self._at else hinted_at):
            while hint >= done and (match := pattern.match(text, max(done, hint - self._lead))):
                if self._check is None or self._check(match):
                    yield match.span(group)
                    done = match.end()
                else:
                    done = match.start("whole") + 1  # it may hold the next label: `token: password=…`


class HintIndex:
    def __init__(self, kinds: Sequence[SecretKind]) -> None:
        self._kinds: dict[str, list[int]] = {}
        for number, kind in enumerate(kinds):
            for hint in kind.hints:
                self._kinds.setdefault(hint, []).append(number)
        # pyahocorasick is compiled, so it is left out for a Python that it has no wheel for yet.
        self._search = (all_at_once if find_spec("ahocorasick") else one_by_one)(self._kinds)

    def find(self, text: str) -> dict[int, list[int]]:
        """Where the hints are, by the number of their kind."""
        lowered = text.replace("İ", "I").lower()  # the one letter that grows longer in lower case
        found: dict[int, list[int]] = {}
        for last, hint in self._search(lowered):
            for number in self._kinds[hint]:
                found.setdefault(number, []).append(last + 1 - len(hint))
        return found


def all_at_once(hints: Collection[str]) -> Search:
    import ahocorasick  # type: ignore[import-not-found, unused-ignore]

    automaton = ahocorasick.Automaton()
    for hint in hints:
        automaton.add_word(hint, hint)
    automaton.make_automaton()
    return cast(Search, automaton.iter)


def one_by_one(hints: Collection[str]) -> Search:
    """It finds the same, in several times as long."""

    def search(text: str) -> Iterator[tuple[int, str]]:
        for hint in filter(text.__contains__, hints):
            start = -1
            while (start := text.find(hint, start + 1)) >= 0:
                yield start + len(hint) - 1, hint

    return search
