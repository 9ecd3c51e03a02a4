"""Embedders: what decides how alike two sentences are."""

from msgspec import Struct

from sminerd.text.compare import SAME


class Embedder(Struct, frozen=True):
    name: str
    threshold: float


BUILTIN = Embedder("builtin", SAME)


def embedder_for(provider: str, model: str, url: str, offline: bool) -> Embedder:
    return BUILTIN
