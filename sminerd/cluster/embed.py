"""Embedders: what decides how alike two passages are."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Protocol

from sminerd.language.compare import SAME, Vector, cosine
from sminerd.model.errors import SminerError, UsageError

NEIGHBOURS = 8
_POSTINGS = 40  # of the passages with a term, only this many are looked at, which keeps the search linear


class Space(Protocol):
    """Passages, by their place in the sequence that was embedded."""

    def similarity(self, a: int, b: int) -> float: ...

    def neighbours(self) -> Iterator[tuple[int, int]]:
        """For each passage, the few that are likeliest to be close. Never all pairs."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def threshold(self) -> float:
        """The similarity from which two passages state one rule."""

    def embed(self, texts: Sequence[str], words: Sequence[Vector]) -> Space:
        """`words` has each text's terms, weighted by rarity."""


class WordSpace:
    """Bags of words, with an inverted index."""

    def __init__(self, vectors: Sequence[Vector]) -> None:
        self._vectors = vectors

    def similarity(self, a: int, b: int) -> float:
        return cosine(self._vectors[a], self._vectors[b])

    def neighbours(self) -> Iterator[tuple[int, int]]:
        postings: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_POSTINGS))
        sizes = list(map(len, self._vectors))
        for place, vector in enumerate(self._vectors):
            shared = Counter(chain.from_iterable(map(postings.__getitem__, vector)))
            distance = {other: sizes[other] / (count * count) for other, count in shared.items()}
            for other in sorted(distance, key=distance.__getitem__)[:NEIGHBOURS]:
                yield other, place
            for term in vector:
                postings[term].appendleft(place)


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
