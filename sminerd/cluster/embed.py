"""Embedders: what decides how alike two passages are."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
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

    def embed(self, texts: Sequence[str], words: Sequence[Vector]) -> Space:
        """`words` has each text's terms, with their weights."""


class WordSpace:
    """Bags of words, with an inverted index."""

    def __init__(self, vectors: Sequence[Vector]) -> None:
        self._vectors = vectors

    def neighbours(self) -> Iterator[tuple[int, int]]:
        vectors = self._vectors
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for place, vector in enumerate(vectors):
            scores: defaultdict[int, float] = defaultdict(float)
            for term, weight in vector.items():
                for other in holders[term][-_RECENT:]:
                    scores[other] += weight * vectors[other][term]
                holders[term].append(place)
            yield from ((other, place) for other in heapq.nlargest(NEIGHBOURS, scores, key=scores.__getitem__))

    def dot(self, a: int, b: int) -> float:
        return dot(self._vectors[a], self._vectors[b])

    def add(self, a: int, b: int) -> None:
        add(self._vectors[a], self._vectors[b])


class Builtin:
    name = "builtin"
    threshold = SAME

    def embed(self, texts: Sequence[str], words: Sequence[Vector]) -> Space:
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
