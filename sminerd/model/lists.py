"""Two things that many stages ask of a list: whether most of it holds, and how a sentence names it."""

from collections.abc import Iterable


def most(votes: Iterable[bool]) -> bool:
    """More than half. It is false of no votes."""
    cast = list(votes)
    return 2 * sum(cast) > len(cast)


def listed(names: Iterable[str], joiner: str = "and") -> str:
    """As in "Claude Code, Codex and OpenCode"."""
    *others, last = names
    return f"{', '.join(others)} {joiner} {last}" if others else last
