"""Turns the messages of one session into turns. A message changes in place, so it is read once it is finished."""

from msgspec import Struct

from sminerd.agents.opencode import calls
from sminerd.agents.opencode.sessions import Batch, Layout, Position, SessionHeader, StoredMessage
from sminerd.agents.record_parser import SessionParser
from sminerd.agents.records import Record, at, first_text, list_at, number_at, text_at
from sminerd.agents.session_writer import SessionWriter
from sminerd.agents.turn_parts import timestamp_of
from sminerd.model.turns import SHELL_ESCAPE

_ROOM = 4_096  # offsets for each message, so that its turns fit before those of the next
_BOOKKEEPING = frozenset(
    """idle system synthetic skill compaction agent-switched model-switched location-switched
    reasoning step-start step-finish snapshot patch file agent subtask retry""".split()  # noqa: SIM905
)
_PERSONS_COMMAND = "The following tool was executed by the user"


class SessionProgress(Struct, omit_defaults=True):
    positions: dict[int, Position] = {}  # the last message read, by Layout: version 2 numbers its copies anew


class OpenCodeParser(SessionParser[SessionProgress]):
    def __init__(self, out: SessionWriter) -> None:
        super().__init__(out, SessionProgress)

    def read_page(self, page: Batch, offset: int) -> int:
        """Reads up to the first message that isn't finished. Gives the offset after the last one read."""
        header, previous = page.header, page.previous
        self.out.starts(header.id, header.parent)
        self.out.works_in(header.directory)
        if not header.directory:
            self.out.unknown("a session that names no folder")
        for index, message in enumerate(page.messages):
            if not _is_finished(message, page.messages[index + 1 :]):
                break
            # A fork starts with copies of older messages. Of two copies, the store counts the one further on.
            self.out.offset = offset + (_created(message) >= header.created)
            self.out.timestamp = timestamp_of(_created(message))
            try:
                self._message(message, previous, header)
            except Exception as error:
                self.skip(error)
            self.progress.positions[int(header.layout)] = message.position
            previous, offset = message, offset + _ROOM
        return offset

    def _message(self, message: StoredMessage, previous: StoredMessage | None, header: SessionHeader) -> None:
        """A copy has a new id and the old time, so the time names a message."""
        key = f"opencode {_created(message)}"
        if not message.data:
            self.malformed += 1
        elif message.role == "user":
            self._user(key, message, previous, header)
        elif message.role == "shell" or (message.role == "assistant" and previous and _runs_persons_command(previous)):
            self.out.ran_command(key, SHELL_ESCAPE)
        elif message.role == "assistant":
            self._assistant(key, message)
        elif message.role not in _BOOKKEEPING:
            self.out.unknown(message.role or "(no type)")

    def _user(self, key: str, message: StoredMessage, previous: StoredMessage | None, header: SessionHeader) -> None:
        state, words = self.out.state, _typed(message)
        if not words:
            return
        if not state.opened:
            state.scripted = state.hosted = _is_headless(header, message)
        if state.scripted and words[0] == words[-1] == '"':  # `opencode run` adds the quotes
            words = words[1:-1]
        self.out.prompted(f"{key} {words}", words, after=f"{header.id} {_created(previous) if previous else 0}")

    def _assistant(self, key: str, message: StoredMessage) -> None:
        if message.data.get("summary") is True:
            return
        for part in message.parts or list_at(message.data, "content"):
            self._part(key, part)
        if first_text(message.data.get("error"), "name", "type") in ("MessageAbortedError", "aborted"):
            self.out.interrupted(key)

    def _part(self, key: str, part: Record) -> None:
        kind = text_at(part, "type")
        if kind == "tool":
            calls.read(f"{key} {first_text(part, 'callID', 'id')}", part, self.out)
        elif kind == "text":
            self.out.said(key, text_at(part, "text"))
        elif not kind:
            self.malformed += 1
        elif kind not in _BOOKKEEPING:
            self.out.unknown(kind)


def _created(message: StoredMessage) -> int:
    return number_at(message.data, "time", "created")


def _typed(message: StoredMessage) -> str:
    own = (part for part in message.parts if at(part, "type") == "text" and not part.get("synthetic"))
    return (text_at(message.data, "text") or "\n".join(text_at(part, "text") for part in own)).strip()


def _is_finished(message: StoredMessage, later: list[StoredMessage]) -> bool:
    """One that OpenCode never finished, because it was killed, is over once another answer has begun."""
    if message.role == "assistant":
        return bool(at(message.data, "time", "completed")) or any(one.role == "assistant" for one in later)
    if message.role == "user":  # in version 1 its parts are written after it
        return bool(later or _typed(message))
    return bool(later or message.data)


def _runs_persons_command(message: StoredMessage) -> bool:
    return any(part.get("synthetic") and text_at(part, "text") == _PERSONS_COMMAND for part in message.parts)


def _is_headless(header: SessionHeader, opening: StoredMessage) -> bool:
    """Version 1 forbids questions where nobody could answer. In version 2, only the interface sends `agents`."""
    if any(
        at(rule, "permission") == "question" and at(rule, "action") == "deny" for rule in list_at(header.permission)
    ):
        return True
    began_in_version_2 = header.layout is Layout.VERSION_2 and not header.version.startswith(("0.", "1."))
    return began_in_version_2 and "agents" not in opening.data
