"""Passages to rows of the store, and back."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct

from sminerd.cluster.passages import Passage
from sminerd.cluster.readings import Reading
from sminerd.language.compare import vector
from sminerd.model.analysis import KeptPassage
from sminerd.model.digests import digest

SCALE = 100  # a term's weight is kept as a whole number, which takes one byte


class PassageRecord(Struct, frozen=True, array_like=True, gc=False):
    """A `Passage` with its message's id in place of the message."""

    said: int
    text: str
    packed: bytes
    swap: str
    standing: bool


_encode = msgspec.msgpack.encode
record_of = msgspec.msgpack.Decoder(PassageRecord).decode


def weighted_terms(passage: Passage) -> str:
    """Weights are rounded up, so that a search by them misses no neighbour."""
    return msgspec.json.encode({term: int(SCALE * w) + 1 for term, w in vector(passage.claim).items()}).decode()


def labels(clusters: Iterable[Sequence[Passage]]) -> dict[int, int]:
    """By a passage's `id()`, a number for its cluster that lasts while the cluster grows."""
    found: dict[int, int] = {}
    for cluster in clusters:
        first = min(cluster, key=lambda passage: (passage.said.time, passage.said.id, passage.text))
        found |= dict.fromkeys(map(id, cluster), digest(f"{first.said.id} {first.standing} {first.text}".encode()))
    return found


def rows(readings: Iterable[Reading], labelled: dict[int, int]) -> Iterator[KeptPassage]:
    for reading in readings:
        for one in reading.passages:
            record = _encode(PassageRecord(one.said.id, one.text, one.packed, one.swap, one.standing))
            name = digest(b"%d %b" % (reading.turn, record))
            yield KeptPassage(name, reading.turn, labelled[id(one)], weighted_terms(one), record)
