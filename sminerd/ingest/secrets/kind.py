"""A kind of secret, and how it is looked for.

Every stored text is searched, and trying each pattern at each character would be most of the time that reading takes.
So a pattern is tried only where one of its hints stands, and hints are found by plain string search.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

Check = Callable[[re.Match[str]], bool]

LONG_RUN = "<long-run>"  # a hint that stands for a long run of letters and digits, as every generated key has
_LONG_RUN = b"a" * 10
_LETTERS_AND_DIGITS_TO_A = bytes(ord("a" if bytes([code]).isalnum() else " ") for code in range(256))
_RAREST_FIRST = "8qj1z=x:wvkyb_-fgu.hmpdlc/nriaoste"  # and any other character is rarer still


class SecretKind:
    """The secret is the pattern's group `secret`, or the whole match if there is no such group.

    `hints` are in lower case, with spaces between them. A match starts at a hint, or up to `lead` characters before it.
    `check` has the last word on a match, whose group `whole` is what the pattern matched.
    """

    def __init__(self, name: str, hints: str, pattern: str, check: Check | None = None, *, lead: int = 0) -> None:
        self.name = name
        self.hints = tuple(hints.split())
        self._source = pattern
        self._check = check
        self._lead = lead

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        flags = "(?i)" if self._source.startswith("(?i)") else ""
        return re.compile(f"{flags}(?s:.{{0,{self._lead}}}?)(?P<whole>{self._source.removeprefix(flags)})")

    def spans(self, text: str, hinted_at: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Where the secrets of this kind are, given where its hints are."""
        pattern, done = self._pattern, 0
        group = "secret" if "secret" in pattern.groupindex else "whole"
        for hint in sorted(hinted_at):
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
        # Most text lacks a hint's rarest character, which is far quicker to look for than the hint.
        self._by_rarest: dict[str, list[str]] = {}
        for hint in self._kinds.keys() - {LONG_RUN}:
            self._by_rarest.setdefault(min(hint, key=_RAREST_FIRST.find), []).append(hint)

    def find(self, text: str) -> dict[int, list[int]]:
        """Where the hints are, by the number of their kind."""
        lowered = text.replace("İ", "I").lower()  # the one letter that grows longer in lower case
        places = {
            hint: _occurrences(lowered, hint)
            for rarest, hints in self._by_rarest.items()
            if rarest in lowered
            for hint in hints
            if hint in lowered
        }
        runs = text.encode("ascii", "replace").translate(_LETTERS_AND_DIGITS_TO_A)
        if _LONG_RUN in runs and LONG_RUN in self._kinds:
            places[LONG_RUN] = [run.start() for run in re.finditer(_LONG_RUN + b"+", runs) if not _is_word(text, run)]
        found: dict[int, list[int]] = {}
        for hint, starts in places.items():
            for number in self._kinds[hint] if starts else ():
                found.setdefault(number, []).extend(starts)
        return found


def _is_word(text: str, run: re.Match[bytes]) -> bool:
    rest = text[run.start() + 1 : run.end()]
    return len(rest) < 20 and rest.isalpha() and rest.islower()


def _occurrences(text: str, hint: str) -> list[int]:
    starts, start = [], -1
    while (start := text.find(hint, start + 1)) >= 0:
        starts.append(start)
    return starts
