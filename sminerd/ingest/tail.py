"""Reads the next slice of a file of lines: whole lines only, from where the last read stopped."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from hashlib import blake2b
from typing import BinaryIO, Protocol, cast

from msgspec.structs import replace

from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.model.turns import Turn

NOT_A_TRANSCRIPT = "not a transcript"
MAX_LINE = 32 << 20  # twelve times the longest line seen
SLICE_BYTES = 8 << 20
SLICE_LINES = 10_000
_DIGEST_BYTES = 4_096
_BUFFER = 1 << 18


class Parsed(Protocol):
    """What is known to an agent's reader of one slice. `Slice` says what the attributes mean."""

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


class LineParser(Parsed, Protocol):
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


@contextmanager
def opened(path: str) -> Iterator[tuple[BinaryIO, Stamp]]:
    """Raises OSError for anything but a regular file that can be read."""
    # Without O_NONBLOCK, a FIFO in a transcript's place would block the open for ever.
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=_BUFFER) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "not a regular file")
        yield file, stamp_of(status)


def read_slice(
    path: str, bookmark: Bookmark, version: int, start_parser: StartParser, *, compressed: bool = False
) -> Slice:
    """Raises OSError if the file can't be read. `compressed` is by Zstandard; offsets are then in what it holds."""
    with opened(path) as (file, stamp):

        def digest_at(offset: int) -> bytes:
            return _digest(file, stamp.size if compressed else offset)

        restarted = bookmark.offset > 0 and (
            bookmark.inode != stamp.inode or bookmark.digest != digest_at(bookmark.offset)
        )
        start = bookmark.resume(version, intact=not restarted)
        parser = start_parser(start.state, partial(_unpacked_line_at, path) if compressed else partial(_line_at, file))
        with _unpacked(file) if compressed else nullcontext(file) as lines:
            offset, at_end, junk = _feed(parser, lines, start.offset)
        digest = digest_at(offset)
        if start.offset and start.digest != digest_at(start.offset):
            digest = b""  # rewritten during this very read, so the next one starts over
    end = Bookmark(offset, stamp.inode, digest, parser.save(), version, start.outdated)
    read = slice_of(path, parser, start.offset, end, stamp if at_end else None, restarted=restarted)
    return replace(read, problem=NOT_A_TRANSCRIPT) if junk and not parser.stream else read


def slice_of(
    path: str, parser: Parsed, start: int, end: Bookmark, stamp: Stamp | None, *, restarted: bool = False
) -> Slice:
    """What a parser has made of a transcript from the offset `start` on."""
    return Slice(
        path=path,
        stream=parser.stream,
        origin=parser.origin,
        cwd=parser.cwd,
        turns=parser.turns,
        bookmark=end,
        start=start,
        stamp=stamp,
        restarted=restarted,
        malformed=parser.malformed,
        unknown_types=dict(parser.unknown_types),
        problem=NOT_A_TRANSCRIPT if parser.malformed and not parser.stream else "",
    )


@contextmanager
def _unpacked(file: BinaryIO) -> Iterator[BinaryIO]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(file) as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError):
        raise OSError(0, "its compression is damaged or unfinished") from None


def _unpacked_line_at(path: str, offset: int) -> bytes:
    with opened(path) as (file, _), _unpacked(file) as lines:
        lines.seek(offset)
        return lines.readline(MAX_LINE)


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
