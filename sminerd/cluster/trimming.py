"""Taking out of a quote what belongs to the one occasion on which it was said."""

import re
from collections import Counter
from collections.abc import Sequence

from sminerd.language.claims import claim
from sminerd.language.phrasing import request_verb
from sminerd.language.terms import CHORES, term

_ASIDE = re.compile(r" \([^()]*\)")
_VALUE = re.compile(
    r"(?::| (?:to|as|at|in|for|from|of|on))? +"
    r"(?P<value>https?://\S*[^\s.,]|~?(?:/[\w.-]*\w){3,}/?|v?\d+\.\d+(?:\.\d+)*\b|(?:PR ?|issue ?)?#\d+\b)(?=[\s.,:]|$)"
)
# These open the particulars of one task. "Before", "when" and the like open a condition, which is part of a rule.
_TAIL = re.compile(r" (?:for|to|on|so|that|which|about|around|because|since|as well)\b")
_POINTING = re.compile(r"\b(?:this|that|these|those|it|them|here)\b")
_LIMIT = re.compile(r"\b(?:before|after|when|whenever|if|unless|until|only|always|never|every|each|\d+)\b")
_BOUND = frozenset({"according", "based", "close", "depending", "due", "prior", "ready", "relative", "similar"})


class Trimmer:
    """A detail stays if it recurs among a group's quotes."""

    def __init__(self, quotes: Sequence[str]) -> None:
        self._size = len(quotes)
        self._terms = Counter(word for quote in quotes for word in claim(quote).terms)
        self._values = Counter(value for quote in quotes for value in {v["value"] for v in _VALUE.finditer(quote)})

    def trimmed(self, text: str) -> str:
        text = _ASIDE.sub(lambda aside: aside[0] if self._matters(aside[0], text.replace(aside[0], "")) else "", text)
        if claim(text).rejected:
            return text  # "no mocks for the database" must not grow into "no mocks"
        text = _VALUE.sub(lambda found: "" if self._is_passing(found["value"]) else found[0], text)
        for tail in _TAIL.finditer(text):
            head = text[: tail.start()].rstrip(",")
            if _stands_alone(head) and not self._matters(text[tail.start() :], head):
                return head
        return text

    def _is_passing(self, value: str) -> bool:
        """A version that only one quote names is still the rule's, unless another names a different one."""
        is_version = "." in value and "/" not in value
        return 2 * self._values[value] <= self._size and (len(self._values) > 1 or not is_version)

    def _matters(self, part: str, rest: str) -> bool:
        said = claim(part)
        added = set(said.terms).difference(claim(rest).terms)
        recurs = any(self._terms[word] >= max(2, self._size / 2) for word in added)
        is_general = bool(said.terms) and CHORES.issuperset(said.terms) and not _POINTING.search(part)
        return recurs or is_general or bool(said.rejected or _LIMIT.search(part))


def without_addresses(text: str) -> str:
    """A link or a local path is a pasted prompt's argument, even where it is always the same one."""
    return _VALUE.sub(lambda value: "" if "/" in value["value"] else value[0], text)


def is_cut_off(text: str) -> bool:
    return bool(text.count('"') % 2 or text.count("`") % 2 or text.count("(") != text.count(")"))


def _stands_alone(head: str) -> bool:
    """Whether the opening of a request is one too. "Keep the docs up" stops in the middle of a phrase."""
    *before, last = head.lower().split() or [""]
    return bool(before and term(last) and last not in _BOUND and request_verb(head)) and not is_cut_off(head)
