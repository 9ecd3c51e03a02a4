"""How much each term says about which rule is meant."""

import math
from collections import Counter
from collections.abc import Iterable

from sminerd.cluster.passages import Reading
from sminerd.language.claims import Claim
from sminerd.language.compare import Vector, vector
from sminerd.language.terms import CHORES, prior_share

PRIOR_REQUESTS = 300  # the prior counts for as much as this many of the user's own requests
CHORE_WEIGHT = 0.8  # "commit" and "push" are in rules of every kind, however seldom this user has typed them
RAREST = 0.004  # a word used once must not outweigh the words of a rule that keeps coming back


class Rarity:
    """Weights from the user's history, which start at the shipped prior."""

    def __init__(self, readings: Iterable[Reading] = ()) -> None:
        claims = [step.claim for reading in readings for step in reading.requests]
        self._counts = Counter(term for claim in claims for term in claim.terms)
        self.requests = len(claims)
        self._total = len(claims) + PRIOR_REQUESTS
        self._weights: dict[str, float] = {}

    def weight(self, term: str) -> float:
        if term not in self._weights:
            share = (self._counts[term] + PRIOR_REQUESTS * prior_share(term)) / self._total
            self._weights[term] = -math.log(min(max(share, RAREST), 0.5)) * (CHORE_WEIGHT if term in CHORES else 1)
        return self._weights[term]

    def mass(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self.weight, terms))  # exact, so the order of a set can't show in a result

    def vector(self, claim: Claim) -> Vector:
        return vector(claim, self.weight)
