"""Tells the blocks of sminer's own guards from those of other hooks."""

import re

from sminerd.model.turns import Turn, TurnKind

_MARK = re.compile(r"\[sminer guard ([\w-]+)\]")  # as matcher.MARK writes it


def guard_of(block: Turn) -> str | None:
    """The id of the finding whose guard made this block. A JSON deny names no script, so the reason carries it."""
    mark = _MARK.search(block.text) if block.kind is TurnKind.BLOCK else None
    return mark[1] if mark else None
