"""Splitting a message into sentences."""

import re

# A full stop ends a sentence only before a space, so `go.sum` and `v1.2` stay whole.
_BREAK = re.compile(r"\n|(?<=[.!?])(?<!\b[ei]\.[ge]\.)(?<!\bvs\.)[ \t]+|(?<=[。！？])", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])(?:\s+|$)")


def sentences(text: str) -> list[str]:
    """The sentences and list items of a text, each verbatim and without its bullet."""
    pieces = (_BULLET.sub("", piece.strip()) for piece in _BREAK.split(text))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]
