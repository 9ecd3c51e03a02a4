"""Lists the transcripts under the roots. This is the truth; file events are only hints."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sminerd.ingest.redact import storable
from sminerd.ingest.tail import stamp_of
from sminerd.model.ingest import Stamp

SUFFIX = ".jsonl"
MAX_DEPTH = 12


def is_transcript(path: str) -> bool:
    return path[-len(SUFFIX) :].lower() == SUFFIX and storable(path) == path


def scan(roots: Iterable[str]) -> dict[str, Stamp]:
    """Every regular `.jsonl` file. Links are followed, and each folder is entered once, so a loop ends."""
    entered: set[tuple[int, int]] = set()
    return {path: stamp for root in roots for path, stamp in _walk(root, entered, MAX_DEPTH)}


def _walk(folder: str, entered: set[tuple[int, int]], depth: int) -> Iterator[tuple[str, Stamp]]:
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
                yield from _walk(entry.path, entered, depth - 1)
            elif is_transcript(entry.path) and entry.is_file():
                yield entry.path, stamp_of(entry.stat())


def stamp_at(path: str) -> Stamp | None:
    """None unless a regular file is there."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return stamp_of(status) if stat.S_ISREG(status.st_mode) else None
