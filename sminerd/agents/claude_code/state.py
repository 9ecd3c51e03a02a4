"""What the parser must remember from one slice of a file to the next. All text in it is redacted."""

import re
from collections.abc import Callable
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct

from sminerd.model.ingest import EXCLUDED_ORIGIN
from sminerd.model.own_runs import is_own_run

_COMMAND_MESSAGES = 2  # a command stays in force for this many typed messages; sminer's own for twice as many
_COMMAND_PAUSE = 1_800  # unless the person has been away for this many seconds
_MAX_QUEUE = 50
_MAX_WRITTEN = 32
_MAX_AWAITED = 64
_MAX_CHECKSUMS = 20


class QueuedMessage(Struct, array_like=True):
    words: str  # empty if the entry is not a person's
    timestamp: str


class AwaitedCall(Struct, array_like=True, gc=False):
    """A call with no result yet."""

    tool: str
    path: str  # for the tools that read or write a file
    offset: int


class WriteLocation(Struct, array_like=True, gc=False):
    """Where in the transcript a write can be read again."""

    call: str
    call_offset: int
    result_offset: int


class ParserState(Struct, omit_defaults=True):
    stream: str = ""
    origin: str = ""
    session: str = ""
    cwd: str = ""
    branch: str = ""
    version: str = ""
    timestamp: str = ""
    off_limits: bool = False  # the folder was excluded, so nothing is kept until a line names its own
    hosted: bool = False  # another maker's program runs the client
    opened: bool = False  # the opening prompt has passed
    worked: bool = False  # Claude has used a tool
    replied: bool = False  # Claude has said something since the last typed message
    calling: bool = False  # Claude's last output was a call, and it is still running
    said: str = ""  # the end of Claude's last text
    command: str = ""
    command_messages: int = 0
    task: str = ""  # the opening of the words typed after the last command, which a loop's hook feeds back
    scheduled: list[int] = []  # checksums of the prompts that Claude has asked to be sent later
    blocked: list[int] = []  # checksums of the last calls that hooks denied
    queue: list[QueuedMessage] = []
    delivered: str = ""  # the last message taken from the queue, which an attachment may repeat
    written: dict[int, WriteLocation] = {}  # by a checksum of the path; the latest only
    awaited: dict[str, AwaitedCall] = {}  # by the call's id

    @property
    def release(self) -> list[int]:
        """The client's version, to compare: `[2, 1, 97]`."""
        return [int(number) for number in re.findall(r"\d{1,6}", self.version)]

    def schedule(self, prompt: str) -> None:
        if not self.is_scheduled(prompt):
            self.scheduled = [*self.scheduled, crc32(prompt.strip().encode())][-_MAX_CHECKSUMS:]

    def note_blocked(self, checksum: int) -> None:
        self.blocked = [*self.blocked, checksum][-_MAX_CHECKSUMS:]

    def is_scheduled(self, prompt: str) -> bool:
        return bool(self.scheduled) and crc32(prompt.strip().encode()) in self.scheduled

    def start_command(self, name: str) -> None:
        self.command, self.command_messages = name, 0

    def note_message(self, pause: float) -> None:
        self.command_messages += 1
        if self.command_messages > _COMMAND_MESSAGES * (2 if is_own_run(self.command) else 1) or pause > _COMMAND_PAUSE:
            self.start_command("")

    def enqueue(self, entry: QueuedMessage) -> None:
        self.queue = [*self.queue, entry][-_MAX_QUEUE:]

    def note_written(self, checksum: int, write: WriteLocation) -> None:
        self.written.pop(checksum, None)
        self.written[checksum] = write
        _trim(self.written, _MAX_WRITTEN)

    def await_result(self, call: str, awaited: AwaitedCall) -> None:
        self.awaited[call] = awaited
        _trim(self.awaited, _MAX_AWAITED)


def _trim(entries: dict[Any, Any], most: int) -> None:
    if len(entries) > most:
        del entries[next(iter(entries))]


def load(saved: bytes) -> ParserState:
    return msgspec.msgpack.decode(saved, type=ParserState) if saved else ParserState()


def save(state: ParserState) -> bytes:
    return msgspec.msgpack.encode(state)


def without_text(saved: bytes, is_excluded: Callable[[str], bool]) -> bytes:
    """The state with nothing in it of an excluded repository."""
    was = load(saved)
    origin = EXCLUDED_ORIGIN if is_excluded(was.origin) else was.origin
    return save(ParserState(was.stream, origin, was.session, version=was.version, opened=was.opened, off_limits=True))


def redacted_again(saved: bytes, clean: Callable[[str], str]) -> bytes:
    """The state with `clean` applied to all its text. Ids and folders stay."""
    state = load(saved)
    state.said, state.delivered, state.task = clean(state.said), clean(state.delivered), clean(state.task)
    state.command, state.branch = clean(state.command), clean(state.branch)
    for entry in state.queue:
        entry.words = clean(entry.words)
    for call in state.awaited.values():
        call.path = clean(call.path)
    return save(state)
