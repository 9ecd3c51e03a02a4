"""The weights file: a magic line, then compressed msgpack."""

import sys
import zlib
from array import array

import msgspec
from msgspec import Struct

from sminerd.judge.features import SLOTS, feature_version

UNIT = 1 / 2048  # of a stored weight, in log-odds
_MAGIC = b"sminer judge\n"
_LARGEST = 8 * SLOTS  # bytes, unpacked


class Head(Struct, frozen=True):
    """One logistic regression."""

    table: bytes  # a little-endian 16-bit weight for each slot
    bias: float

    def weights(self) -> "array[int]":
        weights = array("h", self.table)
        if sys.byteorder == "big":
            weights.byteswap()
        return weights


class Thresholds(Struct, frozen=True):
    """The probabilities from which each verdict is yes."""

    pushback: float
    lasting: float
    candidate_pushback: float
    candidate_lasting: float


class Weights(Struct, frozen=True):
    features: str  # the `feature_version` that they were trained on
    pushback: Head
    lasting: Head
    thresholds: Thresholds


class OtherFeaturesError(ValueError):
    """The file is sound, but its weights belong to features that this version doesn't have."""


def pack(weights: Weights) -> bytes:
    return _MAGIC + zlib.compress(msgspec.msgpack.encode(weights), 9)


def unpack(data: bytes) -> Weights:
    """Raises ValueError, with the cause, for anything but weights that fit today's features."""
    if not data.startswith(_MAGIC):
        raise ValueError("it is not a weights file")
    stream = zlib.decompressobj()
    try:
        weights = msgspec.msgpack.decode(stream.decompress(data[len(_MAGIC) :], _LARGEST), type=Weights)
    except (zlib.error, msgspec.DecodeError) as error:
        raise ValueError("it is damaged") from error
    if weights.features != feature_version():
        raise OtherFeaturesError("it was trained for another version of sminer")
    if not stream.eof or {len(weights.pushback.table), len(weights.lasting.table)} != {2 * SLOTS}:
        raise ValueError("it is damaged")
    return weights
