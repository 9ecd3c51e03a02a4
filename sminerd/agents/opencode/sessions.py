"""One session as OpenCode stores it, in the same terms for each of its three layouts."""

from enum import IntEnum

from msgspec import Struct

from sminerd.agents.records import Record

Position = tuple[int, str]  # of a message in its session: its time or number, and its id
START: Position = (-1, "")
PAGE = 200  # messages in one slice


class Layout(IntEnum):
    FILES = 1  # before version 1.2
    VERSION_1 = 2
    VERSION_2 = 3


class SessionHeader(Struct, frozen=True):
    layout: Layout
    id: str
    parent: str
    directory: str
    created: int  # in milliseconds
    version: str  # of the OpenCode that began it
    permission: object  # its own rules, as JSON gives them


class StoredMessage(Struct, frozen=True):
    position: Position
    role: str
    data: Record
    parts: list[Record]  # version 2 has these in `data`


class Batch(Struct, frozen=True):
    header: SessionHeader
    previous: StoredMessage | None  # the one that now stands before the first; an undo deletes messages
    messages: list[StoredMessage]  # at most PAGE
