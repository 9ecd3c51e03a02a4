"""Keeps the idle daemon small. glibc gives each thread a heap of its own, and hands back little of them unasked."""

import ctypes
import gc
import sys

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Call this before any thread starts."""
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def hand_back() -> None:
    gc.collect()
    if trim := getattr(_libc, "malloc_trim", None):  # musl has none, and needs none
        trim(0)
