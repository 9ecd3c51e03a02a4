"""Embedders: what decides how alike two passages are."""

import heapq
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from sminerd.language.compare import SAME, Vector, add, dot
from sminerd.model.errors import SminerError, UsageError

NEIGHBOURS = 8
_RECENT = 40  # of the passages with a term, only this many are looked at, which keeps the search linear


class Space(Protocol):
    """Vectors, by their place in the sequence that was embedded."""

    def neighbours(self) -> Iterator[tuple[int, int]]:
        """For each vector, the few that are likeliest to be close. Never all pairs."""

    def dot(self, a: int, b: int) -> float: ...

    def add(self, a: int, b: int) -> None:
        """Add vector `b` to `a`. The dot product of two sums, over their sizes, is their average similarity."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def threshold(self) -> float:
        """The average similarity from which two sets of passages state one rule."""

    def embed(self, texts: Sequence[str], words: Iterable[Vector]) -> Space:
        """`words` has each text's terms, with their weights."""


class WordSpace:
    """Bags of words, with an inverted index."""

    def __init__(self, vectors: Iterable[Vector]) -> None:
        # A full pass has one of every passage. As tuples that share their parts, they take a quarter of the memory.
        self._terms: list[tuple[str, ...]] = []
        self._weights: list[tuple[float, ...]] = []
        shared: dict[tuple[float, ...], tuple[float, ...]] = {}
        for vector in vectors:
            weights = tuple(vector.values())
            self._terms.append(tuple(map(sys.intern, vector)))
            self._weights.append(shared.setdefault(weights, weights))
        self._sums: dict[int, Vector] = {}

    def neighbours(self) -> Iterator[tuple[int, int]]:
        holders: defaultdict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
        for place in range(len(self._terms)):
            scores: defaultdict[int, float] = defaultdict(float)
            for term, weight in self._vector(place).items():
                places, weights = holders[term]
                for other, theirs in zip(places, weights, strict=True):
                    scores[other] += weight * theirs
                places.append(place)
                weights.append(weight)
                del places[:-_RECENT], weights[:-_RECENT]
            yield from ((other, place) for other in heapq.nlargest(NEIGHBOURS, scores, key=scores.__getitem__))

    def dot(self, a: int, b: int) -> float:
        return dot(self._vector(a), self._vector(b))

    def add(self, a: int, b: int) -> None:
        self._sums[a] = self._vector(a)
        add(self._sums[a], self._vector(b))

    def _vector(self, place: int) -> Vector:
        return self._sums.get(place) or dict(zip(self._terms[place], self._weights[place], strict=True))


class Builtin:
    name = "builtin"
    threshold = SAME

    def embed(self, texts: Sequence[str], words: Iterable[Vector]) -> Space:
        return WordSpace(words)


BUILTIN = Builtin()


def embedder_for(provider: str, model: str, url: str, offline: bool) -> Embedder:
    """`builtin`, `ollama`, or `auto`: ollama if it may be asked and answers."""
    if provider == "builtin":
        return BUILTIN
    if provider not in ("ollama", "auto"):
        raise UsageError(f"Unknown embeddings.provider {provider!r}.", "Use builtin, ollama or auto.")
    from sminerd.cluster.ollama import connect  # loads numpy, which the builtin embedder does without

    try:
        return connect(model, url, offline)
    except SminerError:
        if provider == "auto":
            return BUILTIN
        raise
