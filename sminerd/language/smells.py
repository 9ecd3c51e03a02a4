"""Faults of code that nobody names except to object, in whatever grammar: "isn't this logic duplicated?"."""

import re

from sminerd.language.terms import term

_CODE = r"(?:code|logic|function|method|helper|class|section|statement|import|variable|constant)(?:s|es)?\b"
_HINTS = (
    "dup",
    "cop",
    "reus",
    "existing",
    "already",
    "consolid",
    "shared",
    "unused",
    "dead",
    "never ",
    "hard",
    "magic",
)


def _of_code(before: str, after: str) -> re.Pattern[str]:
    """It must be said of code: duplicate rows are a bug."""
    return re.compile(rf"\b(?:{before})\w* (?:\S+ ){{0,3}}{_CODE}|\b{_CODE} (?:\S+ ){{0,2}}(?:{after})")


_SMELLS = {
    term("duplicate"): _of_code(
        "duplicat|reuse|consolidate|use (?:the|our|an) existing|there(?:'s| is| are) already|we already have",
        "duplicat|copied|copy.?pasted|be (?:shared|reused)",
    ),
    term("unused"): _of_code("unused|dead", "unused|never (?:called|used)"),
    term("hardcode"): _of_code("hard.?cod|magic", "hard.?coded"),
}


def may_smell(text: str) -> bool:
    """A test that is quick enough for every message."""
    return any(map(text.lower().__contains__, _HINTS))


def smell(text: str) -> str:
    """The term for the fault that a text names, or nothing."""
    if not may_smell(text):
        return ""
    text = text.lower()
    return next((name for name, pattern in _SMELLS.items() if pattern.search(text)), "")
