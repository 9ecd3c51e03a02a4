"""Whether two texts state the same rule, going by their words and the shipped prior for rarity."""

import math
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache

from sminerd.language.claims import Claim, claim
from sminerd.language.terms import RARE, is_name, prior_share, prior_weight, term

Vector = dict[str, float]  # of unit length

SAME = 0.5
NEAR = 0.3
# Wordings of one rule swap these freely.
MAKING = frozenset(map(term, ["add", "create", "write"]))
_LIGHT = MAKING | frozenset(map(term, ["change", "check", "code", "file", "project", "repo", "run"]))
DEEDS = MAKING | frozenset(map(term, ["change", "run"]))


class Relation(StrEnum):
    SAME = "same"
    NEAR = "near"  # on one subject, but not clearly one rule
    OPPOSITE = "opposite"
    UNRELATED = "unrelated"


def relation(a: str, b: str) -> Relation:
    score = similarity(a, b)
    if score < NEAR:
        return Relation.UNRELATED
    first, second = _analysed(a)[0], _analysed(b)[0]
    if opposed(first, second):
        return Relation.OPPOSITE if score >= SAME else Relation.NEAR
    return Relation.SAME if score >= SAME and not differ_in_object(first, second) else Relation.NEAR


def similarity(a: str, b: str) -> float:
    """From 0 to 1. It is blind to negation: opposites score high."""
    return cosine(_analysed(a)[1], _analysed(b)[1])


@lru_cache(maxsize=4096)
def _analysed(text: str) -> tuple[Claim, Vector]:
    said = claim(text)
    return said, vector(said)


def vector(said: Claim, weight: Callable[[str], float] = prior_weight) -> Vector:
    weights = [weight(word) / (2 if word in said.places else 1) for word in said.terms]
    length = math.hypot(*weights)
    return {word: value / length for word, value in zip(said.terms, weights, strict=True)}


def cosine(a: Vector, b: Vector) -> float:
    return min(1.0, math.fsum([a[word] * b[word] for word in a.keys() & b.keys()]))


def conflict(a: Claim, b: Claim) -> bool:
    """The veto: however alike they look, these are two rules."""
    return opposed(a, b) or differ_in_object(a, b)


def opposed(a: Claim, b: Claim) -> bool:
    """One wants what the other rules out, or they want two things done in opposite orders."""
    if a.wanted & b.wanted and (a.before & b.after or a.after & b.before):
        return True
    if a.before & b.wanted - a.wanted and b.before & a.wanted - b.wanted:
        return True
    flipped = (a.wanted & b.rejected) | (a.rejected & b.wanted)
    if not flipped:
        return False
    if a.wanted & b.rejected and a.rejected & b.wanted:
        return True
    # "No comments in French" narrows "write comments in English", and doesn't contradict it.
    narrowing = (a if a.rejected & b.wanted else b).rejected - flipped - _LIGHT
    agreed = (a.wanted & b.wanted) | (a.rejected & b.rejected)
    if not narrowing or not agreed:
        return True
    return math.fsum(map(prior_weight, flipped)) > math.fsum(map(prior_weight, agreed | narrowing))


def differ_in_object(a: Claim, b: Claim) -> bool:
    """Each names a thing that the other doesn't, or they are one sentence with one word exchanged."""
    only_a = set(a.terms).difference(b.terms, _LIGHT)
    only_b = set(b.terms).difference(a.terms, _LIGHT)
    if not _LIGHT.issuperset(set(a.terms).intersection(b.terms)):
        only_a, only_b = only_a - a.places, only_b - b.places
    if any(map(is_name, only_a)) and any(map(is_name, only_b)):
        return True
    if not only_a and not only_b:  # "add tests" is "write tests", and not "run the tests"
        deeds = DEEDS.intersection(a.terms), DEEDS.intersection(b.terms)
        return all(deeds) and deeds[0].isdisjoint(deeds[1]) and not deeds[0] | deeds[1] <= MAKING
    if len(only_a) != 1 or len(only_b) != 1:
        return False
    (first,), (second,) = only_a, only_b
    if (first in a.rejected) != (second in b.rejected) or _misspelt(first, second):
        return False
    return prior_share(first) == prior_share(second) == RARE or _slot(a, first, b) == _slot(b, second, a)


def _slot(said: Claim, word: str, other: Claim) -> int:
    """How many of the terms that it shares with `other` come before a word."""
    return len(set(said.terms[: said.terms.index(word)]).intersection(other.terms))


def _misspelt(a: str, b: str) -> bool:
    """Whether two long terms are likely one word. Short ones can't tell: `npm` is not `pnpm`."""
    return min(len(a), len(b)) >= 5 and (a[:5] == b[:5] or (a[0] == b[0] and len(set(a) ^ set(b)) <= 1))
