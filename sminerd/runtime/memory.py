"""Keeps the idle daemon small. glibc gives each thread a heap of its own, and hands back little of them unasked."""

import ctypes
import gc
import sys
from functools import lru_cache

_M_ARENA_MAX = -8
_Cached = type(lru_cache(int))
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Call this before any thread starts."""
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def empty_caches() -> None:
    """Those of recent texts and words, which would be megabytes after a day's work. One for a single thing stays."""
    for one in gc.get_objects():
        if type(one) is _Cached and (one.cache_info().maxsize or 0) > 1:
            one.cache_clear()


def hand_back() -> None:
    gc.collect()
    if trim := getattr(_libc, "malloc_trim", None):  # musl has none, and needs none
        trim(0)
