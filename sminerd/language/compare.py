"""The one comparison of rules: how alike their terms are, and whether they differ however alike they look."""

import math
import re
from enum import StrEnum

from sminerd.language.claims import Claim, claim
from sminerd.language.terms import is_name, listed_terms

Vector = dict[str, float]  # by term

SAME = 0.5
NEAR = 0.3
_LIGHTER = 0.7  # the weight of an everyday word, or of a name that only says where; any other weighs 1
_HEAVIER = 1.4  # times that for what is ruled out, which varies less between wordings than what to do instead
_NUMBER = re.compile(r"\b\d+(?:\.\d+)*\b")


class Relation(StrEnum):
    SAME = "same"
    NEAR = "near"  # on one subject, but not clearly one rule
    OPPOSITE = "opposite"
    UNRELATED = "unrelated"


def relation(a: str, b: str) -> Relation:
    score, first, second = similarity(a, b), claim(a), claim(b)
    if score < NEAR:
        return Relation.UNRELATED
    if score < SAME:
        return Relation.NEAR
    if opposed(first, second):
        return Relation.OPPOSITE
    if differ_in_object(first, second):
        return Relation.NEAR
    return Relation.OPPOSITE if _differ_in_number(a, b) else Relation.SAME


def similarity(a: str, b: str) -> float:
    """From 0 to 1. It is blind to negation: opposites score high."""
    return dot(vector(claim(a)), vector(claim(b)))


def vector(said: Claim, length: float = 1.0) -> Vector:
    everyday = listed_terms("common")
    weights = {term: _LIGHTER if term in everyday or term in said.places else 1.0 for term in said.terms}
    weights |= {term: weights[term] * _HEAVIER for term in said.rejected}
    norm = math.hypot(*weights.values())
    return {term: weight * length / norm for term, weight in weights.items()}


def dot(a: Vector, b: Vector) -> float:
    """Rounded, so that one shared term of two is exactly 0.5."""
    return round(math.fsum([a[term] * b[term] for term in a.keys() & b.keys()]), 9)


def add(total: Vector, other: Vector) -> None:
    for term, weight in other.items():
        total[term] = total.get(term, 0.0) + weight


def conflict(a: Claim, b: Claim) -> bool:
    """The veto: however alike they look, these are two rules."""
    return opposed(a, b) or differ_in_object(a, b)


def opposed(a: Claim, b: Claim) -> bool:
    """One wants what the other rules out, or they want two things done in opposite orders."""
    if a.wanted & b.wanted and (a.before & b.after or a.after & b.before):
        return True
    if (a.before & b.wanted - a.wanted and b.before & a.wanted - b.wanted) or (
        a.wanted & b.rejected and a.rejected & b.wanted
    ):
        return True
    flipped = (a.wanted & b.rejected) | (a.rejected & b.wanted)
    agreed = (a.wanted & b.wanted) | (a.rejected & b.rejected)
    # "No comments in French, use English" narrows "write comments in English", and doesn't contradict it.
    narrowing = (a if a.rejected & b.wanted else b).rejected - flipped - listed_terms("light")
    return bool(flipped) and not (narrowing and agreed)


def differ_in_object(a: Claim, b: Claim) -> bool:
    """Each names a file or a flag that the other doesn't, or they are one sentence with one word exchanged."""
    light = listed_terms("light")
    only_a = set(a.terms).difference(b.terms, light, a.places)
    only_b = set(b.terms).difference(a.terms, light, b.places)
    if any(map(is_name, only_a)) and any(map(is_name, only_b)):
        return True
    if not only_a and not only_b:  # "add tests" is not "run the tests"
        deeds = [{"add", "run"}.intersection(one.terms) for one in (a, b)]
        return all(deeds) and deeds[0].isdisjoint(deeds[1])
    if len(only_a) != 1 or len(only_b) != 1:
        return False
    (first,), (second,) = only_a, only_b
    if (first in a.rejected) != (second in b.rejected):
        return False
    return listed_terms("common").isdisjoint({first, second}) or _position(a, first, b) == _position(b, second, a)


def _position(said: Claim, term: str, other: Claim) -> int:
    """How many of the terms that it shares with `other` come before this one."""
    return len(set(said.terms[: said.terms.index(term)]).intersection(other.terms))


def _differ_in_number(a: str, b: str) -> bool:
    """Terms leave numbers out, yet "wrap at 80" and "wrap at 120" can't both hold."""
    first, second = set(_NUMBER.findall(a)), set(_NUMBER.findall(b))
    return bool(first and second) and first.isdisjoint(second)
