"""Reads the next slice of a file of lines: whole lines only, from where the last read stopped."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import blake2b
from typing import BinaryIO, Protocol

from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.model.turns import Turn

MAX_LINE = 32 << 20  # twelve times the longest line seen
SLICE_BYTES = 8 << 20
SLICE_LINES = 10_000
_DIGEST_BYTES = 4_096
_BUFFER = 1 << 18


class LineParser(Protocol):
    """An agent's reader of one slice. `Slice` says what the attributes mean."""

    malformed: int
    unknown_types: Counter[str]

    @property
    def turns(self) -> list[Turn]: ...
    @property
    def stream(self) -> str: ...
    @property
    def origin(self) -> str: ...
    @property
    def cwd(self) -> str: ...

    def feed(self, data: bytes, offset: int) -> None:
        """Take one whole line."""

    def feed_if_whole(self, data: bytes, offset: int) -> bool:
        """Take a last line that has no newline yet, unless it is still being written."""

    def save(self) -> bytes:
        """The state that the next slice's parser starts from."""


# It gets the saved state, and a way to read the line at an earlier offset again.
StartParser = Callable[[bytes, Callable[[int], bytes]], LineParser]


def stamp_of(status: os.stat_result) -> Stamp:
    return Stamp(status.st_ino & (1 << 63) - 1, status.st_size, status.st_mtime_ns)


def read_slice(path: str, bookmark: Bookmark, version: int, start_parser: StartParser) -> Slice:
    """Raises OSError if the file can't be read."""
    # Without O_NONBLOCK, a FIFO in a transcript's place would block the open for ever.
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=_BUFFER) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "not a regular file")
        stamp = stamp_of(status)
        restarted = bookmark.offset > 0 and (
            bookmark.inode != stamp.inode or bookmark.digest != _digest(file, bookmark.offset)
        )
        start = bookmark.resume(version, intact=not restarted)
        parser = start_parser(start.state, partial(_line_at, file))
        offset, at_end, junk = _feed(parser, file, start.offset)
        digest = _digest(file, offset)
        if start.offset and start.digest != _digest(file, start.offset):
            digest = b""  # rewritten during this very read, so the next one starts over
    unreadable = not parser.stream and (junk or parser.malformed > 0)
    return Slice(
        path=path,
        stream=parser.stream,
        origin=parser.origin,
        cwd=parser.cwd,
        turns=parser.turns,
        bookmark=Bookmark(offset, stamp.inode, digest, parser.save(), version, start.outdated),
        start=start.offset,
        stamp=stamp if at_end else None,
        restarted=restarted,
        malformed=parser.malformed,
        unknown_types=dict(parser.unknown_types),
        problem="not a transcript" if unreadable else "",
    )


def _feed(parser: LineParser, file: BinaryIO, start: int) -> tuple[int, bool, bool]:
    """The new offset; whether that is as far as the file goes; whether what waits there can't become JSON."""
    offset = start
    for count, (line, size) in enumerate(_lines(file, start)):
        if line is None:
            parser.malformed += 1
        elif line.endswith(b"\n"):
            parser.feed(line, offset)
        elif not parser.feed_if_whole(line, offset):  # a last line is often complete, yet has no newline
            return offset, True, b"{" not in line[:8]
        offset += size
        if offset - start >= SLICE_BYTES or count >= SLICE_LINES:
            return offset, False, False
    return offset, True, False


def _lines(file: BinaryIO, start: int) -> Iterator[tuple[bytes | None, int]]:
    """Each line with its size. A line over the limit comes as None, and only once it has ended."""
    file.seek(start)
    while line := file.readline(MAX_LINE):
        size = len(line)
        if size < MAX_LINE or line.endswith(b"\n"):
            yield line, size
            continue
        while not line.endswith(b"\n"):
            if not (line := file.readline(_BUFFER)):
                return
            size += len(line)
        yield None, size


def _line_at(file: BinaryIO, offset: int) -> bytes:
    """An earlier line, without moving the file's position."""
    data = b""
    while b"\n" not in data and len(data) < MAX_LINE:
        if not (more := os.pread(file.fileno(), max(len(data), 1 << 15), offset + len(data))):
            break
        data += more
    return data.partition(b"\n")[0]


def _digest(file: BinaryIO, offset: int) -> bytes:
    size = min(offset, _DIGEST_BYTES)
    return blake2b(os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)).digest()[:12]
