"""The wire format: each frame is a four-byte big-endian length, then one msgpack map. See docs/socket-api.md."""

import struct
from collections.abc import Callable
from typing import Any

import msgpack
import msgspec

MAX_REQUEST = 16 << 20
MAX_REPLY = 512 << 20
ENDING = "ending"  # the error code of a daemon that is going away: connect again and repeat the request
GOODBYE = "daemon.goodbye"  # the method of a client that leaves. It also ends the client's request in progress
_HEADER = struct.Struct(">I")


class FrameError(Exception):
    """The peer sent something that is not a frame. Nothing after it can be trusted."""


def frame(body: bytes) -> bytes:
    return _HEADER.pack(len(body)) + body


def read_frame(read: Callable[[int], bytes], limit: int) -> bytes | None:
    """The next frame's body, or None if the stream ended between frames. `read` may return fewer bytes than asked."""
    header = _read_up_to(read, _HEADER.size)
    if not header:
        return None
    if len(header) < _HEADER.size:
        raise FrameError("the stream ended inside a frame")
    (size,) = _HEADER.unpack(header)
    if size > limit:
        raise FrameError(f"a frame of {size:,} bytes is over the limit of {limit:,}")
    body = _read_up_to(read, size)
    if len(body) < size:
        raise FrameError("the stream ended inside a frame")
    return body


def _read_up_to(read: Callable[[int], bytes], size: int) -> bytes:
    parts = []
    while size and (part := read(min(size, 1 << 20))):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def pack(message: dict[str, Any]) -> bytes:
    """A message as a frame. Records in it become maps."""
    plain = msgspec.to_builtins(message, builtin_types=(bytes,), str_keys=True)
    return frame(msgpack.packb(plain, unicode_errors="replace"))


def receive(read: Callable[[int], bytes], limit: int) -> dict[str, Any] | None:
    body = read_frame(read, limit)
    if body is None:
        return None
    try:
        message = msgpack.unpackb(body)
    except (ValueError, TypeError, RecursionError, msgpack.UnpackException) as error:
        raise FrameError(f"a frame is not msgpack ({type(error).__name__})") from None
    if not isinstance(message, dict):
        raise FrameError("a frame is not a map")
    return message
