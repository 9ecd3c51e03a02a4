"""What a `SessionWriter` must remember from one slice of a session to the next. All text in it is redacted."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sminerd.model.ingest import EXCLUDED_ORIGIN

_MAX_REMEMBERED = 64
Item = TypeVar("Item")


class OpenCall(Struct, array_like=True, gc=False):
    """A call whose outcome hasn't come."""

    tool: str
    cwd: str  # empty if it runs in the session's own folder
    checksum: int  # equal for two calls that do the same
    options: list[int]  # checksums of the answers that a question offers


class SessionState(Struct, omit_defaults=True):
    stream: str = ""
    session: str = ""
    origin: str = ""
    cwd: str = ""  # while it is unknown nothing is kept, since it may be an excluded folder
    branch: str = ""
    command: str = ""  # the skill that the last message named
    subagent: bool = False
    hosted: bool = False
    scripted: bool = False  # a program started the session, so the opening prompt is no person's
    opened: bool = False  # the opening prompt has passed
    replied: bool = False  # the agent has said something since the last typed message
    calling: bool = False  # the agent's last output was a call
    said: str = ""  # the end of the agent's last text
    prompts: list[int] = []  # the ids of the latest prompts, without those that were taken back
    blocked: list[int] = []  # checksums of the latest calls that hooks denied
    open_calls: dict[str, OpenCall] = {}  # by the call's id
    progress: bytes = b""  # the agent's own record of where it is, with no text in it


def latest(items: list[Item], new: Item) -> list[Item]:
    """The list with one more item. The oldest go, so that a state stays small."""
    return [*items, new][-_MAX_REMEMBERED:]


def put_latest(entries: dict[Any, Item], key: Any, new: Item) -> None:
    entries[key] = new
    if len(entries) > _MAX_REMEMBERED:
        del entries[next(iter(entries))]


def load(saved: bytes) -> SessionState:
    return msgspec.msgpack.decode(saved, type=SessionState) if saved else SessionState()


def save(state: SessionState) -> bytes:
    return msgspec.msgpack.encode(state)


def without_text(saved: bytes, is_excluded: Callable[[str], bool]) -> bytes:
    was = load(saved)
    origin = EXCLUDED_ORIGIN if is_excluded(was.origin) else was.origin
    return save(replace(was, origin=origin, cwd="", branch="", command="", said="", open_calls={}))


def redacted_again(saved: bytes, clean: Callable[[str], str]) -> bytes:
    was = load(saved)
    return save(replace(was, branch=clean(was.branch), command=clean(was.command), said=clean(was.said)))
