"""Lists the transcripts under the roots. This is the truth; file events are only hints."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sminerd.ingest.redact import storable
from sminerd.ingest.tail import stamp_of
from sminerd.model.ingest import Stamp

MAX_DEPTH = 12


def has_suffix(suffix: str, path: str) -> bool:
    return path[-len(suffix) :].lower() == suffix


def scan(roots: Iterable[str], wanted: Callable[[str], bool]) -> dict[str, Stamp]:
    """Every regular file that is wanted. Links are followed, and each folder is entered once, so a loop ends."""
    entered: set[tuple[int, int]] = set()
    return {path: stamp for root in roots for path, stamp in _walk(root, wanted, entered, MAX_DEPTH)}


def _walk(
    folder: str, wanted: Callable[[str], bool], entered: set[tuple[int, int]], depth: int
) -> Iterator[tuple[str, Stamp]]:
    try:
        status = Path(folder).stat()
        if not depth or (status.st_dev, status.st_ino) in entered:
            return
        entered.add((status.st_dev, status.st_ino))
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError:
        return
    for entry in entries:
        with suppress(OSError):  # gone since the listing, or a link to nowhere
            if entry.is_dir():
                yield from _walk(entry.path, wanted, entered, depth - 1)
            elif wanted(entry.path) and storable(entry.path) == entry.path and entry.is_file():
                yield entry.path, stamp_of(entry.stat())


def stamps_of(paths: Iterable[str]) -> dict[str, Stamp]:
    """The regular files among these."""
    found = {}
    for path in paths:
        with suppress(OSError):
            if storable(path) == path and stat.S_ISREG((status := Path(path).stat()).st_mode):
                found[path] = stamp_of(status)
    return found
