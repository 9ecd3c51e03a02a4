"""Whether two texts state the same rule, going by their words and the shipped prior for rarity."""

import math
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache

from sminerd.text.claims import Claim, claim
from sminerd.text.terms import RARE, is_name, prior_share, prior_weight

Vector = dict[str, float]  # of unit length

SAME = 0.5
NEAR = 0.3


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
    weights = [weight(term) for term in said.terms]
    length = math.hypot(*weights)
    return {term: value / length for term, value in zip(said.terms, weights, strict=True)}


def cosine(a: Vector, b: Vector) -> float:
    return min(1.0, sum((value * b[term] for term, value in a.items() if term in b), 0.0))


def opposed(a: Claim, b: Claim) -> bool:
    """One wants what the other rules out."""
    flipped = (a.wanted & b.rejected) | (a.rejected & b.wanted)
    if not flipped:
        return False
    if a.wanted & b.rejected and a.rejected & b.wanted:
        return True
    agreed = (a.wanted & b.wanted) | (a.rejected & b.rejected)
    return sum(map(prior_weight, flipped)) >= sum(map(prior_weight, agreed)) / 2


def differ_in_object(a: Claim, b: Claim) -> bool:
    """Each names a thing that the other doesn't, or they are one sentence with one word exchanged."""
    only_a, only_b = set(a.terms) - set(b.terms), set(b.terms) - set(a.terms)
    if not only_a or not only_b:
        return False
    if any(map(is_name, only_a)) and any(map(is_name, only_b)):
        return True
    if len(only_a) == len(only_b) == 1:
        return len(a.terms) <= 2 or all(prior_share(term) == RARE for term in only_a | only_b)
    return False
