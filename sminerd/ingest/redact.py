"""Takes secrets out of text, then cuts it to length. Everything that is stored has passed through here."""

import re
from collections.abc import Iterable, Sequence

from sminerd.ingest.secrets import formats, labelled, places
from sminerd.ingest.secrets.kind import HintIndex
from sminerd.model.turns import TEXT_LIMIT

MARK = "[REDACTED]"
VERSION = 2  # raise it when more is redacted: what is stored is then redacted again
# Redaction reads this far past the cut, so that a secret which the cut would split still matches.
_MARGIN = 1_000
_PATTERN_SECONDS = 0.05
_PATTERN_STRIKES = 20

# Those that know where a secret ends come first.
RULES = (*formats.KINDS, *places.KINDS, *labelled.KINDS)
_HINTS = HintIndex(RULES)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")  # one before a secret, or within its name, would hide it
_UNSTORABLE = re.compile("[\ud800-\udfff\x00]")  # JavaScript can write half of a surrogate pair


def _mark(secret: str) -> str:
    """What stands in a secret's place: it takes up as many lines."""
    return MARK + "\n" * secret.count("\n")


def _is_in_mark(text: str, start: int, end: int) -> bool:
    return MARK in text[max(0, end - len(MARK)) : start + len(MARK)]


def storable(text: str) -> str:
    """The text with U+FFFD for what SQLite and msgpack can't hold."""
    return text if text.isascii() and "\x00" not in text else _UNSTORABLE.sub("\ufffd", text)


class Redactor:
    def __init__(self, patterns: Sequence[str] = (), taken: set[str] | None = None) -> None:
        """`patterns` are the user's own. If `taken` is given, each secret that is taken out is added to it."""
        self._taken = taken
        self._own = []
        self._strikes = 0
        if patterns:
            import regex  # unlike `re`, it can give up on a pattern that takes too long

            self._own = [regex.compile(pattern) for pattern in patterns]

    def clean(self, text: str, limit: int = TEXT_LIMIT) -> str:
        """The start of the text, without secrets."""
        if len(text) <= limit + _MARGIN:
            return self._redact(text)[:limit]
        # Redaction shortens the text, which can pull the unchecked end of the margin into view: drop that end.
        return self._redact(text[: limit + _MARGIN])[: -_MARGIN // 4][:limit] or MARK

    def clean_end(self, text: str, limit: int) -> str:
        """The end of the text, without secrets. All is read, since a private key's first line can lie far back."""
        return self._redact(text if "-----BEGIN" in text else text[-limit - 4 * _MARGIN :])[-limit:]

    def clean_whole(self, text: str) -> str:
        """All of the text, without secrets. Each line keeps its number, so a model can cite a file's lines."""
        return self._redact(text)

    def holds_secret(self, text: str) -> bool:
        """Whether the text holds a likely secret, or the mark of one that was taken out."""
        return MARK in self._redact(text)

    def _redact(self, text: str) -> str:
        text = storable(_COLOUR_CODE.sub("", text) if "\x1b" in text else text)
        hints = _HINTS.find(text)
        for number in sorted(hints):
            if number in hints and (spans := list(RULES[number].spans(text, hints[number]))):
                text = self._take_out(text, spans)
                hints = _HINTS.find(text)
        return self._redact_own(text) if self._own and text else text

    def _redact_own(self, text: str) -> str:
        """Text that a pattern can't get through in time is withheld whole: it may hold the secret."""
        # A pattern that keeps stalling gets less time, so that it can't hold up a whole history.
        timeout = _PATTERN_SECONDS if self._strikes < _PATTERN_STRIKES else _PATTERN_SECONDS / 10
        try:
            for pattern in self._own:
                spans = [match.span() for match in pattern.finditer(text, timeout=timeout) if match[0]]
                text = self._take_out(text, spans)
        except TimeoutError:
            self._strikes += 1
            return _mark(text)
        return text

    def _take_out(self, text: str, spans: Iterable[tuple[int, int]]) -> str:
        parts, done = [], 0
        for start, end in spans:
            if _is_in_mark(text, start, end):
                continue
            parts += [text[done:start], _mark(text[start:end])]
            done = end
            if self._taken is not None:
                self._taken.add(text[start:end])
        return "".join([*parts, text[done:]]) if parts else text
