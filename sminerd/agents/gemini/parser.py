"""Turns the records of one session into turns. A message is written again under the same id as it progresses."""

from pathlib import Path
from zlib import crc32

from msgspec import Struct

from sminerd.agents.gemini import calls, project
from sminerd.agents.record_parser import RecordParser
from sminerd.agents.records import Record, joined_text, list_at, text_at
from sminerd.agents.session_state import latest
from sminerd.agents.session_writer import SessionWriter, message_id
from sminerd.model.turns import SHELL_ESCAPE

_CLIENTS_OWN = (
    "<session_context>",
    "<loaded_context>",
    "<hook_context>",
    "<state_snapshot>",
    "System: Please continue",
)
_PERSONS_COMMAND = "I ran the following shell command:"
_ATTACHED = "\n--- Content from referenced files ---"
_CUT_SHORT = "[The previous response was interrupted"
_BOOKKEEPING = ("info", "warning", "error")


class ChatProgress(Struct, omit_defaults=True):
    done: list[int] = []  # checksums of the latest messages and calls that need no further reading
    stopped: bool = False  # the person has pressed Esc since the last prompt


class GeminiParser(RecordParser[ChatProgress]):
    def __init__(self, out: SessionWriter, path: str) -> None:
        super().__init__(out, ChatProgress)
        self._path = path
        self._project = project.folder_of(path)
        if not (cwd := project.working_directory(self._project)):
            raise OSError(0, "Gemini CLI has no record of its project's folder")
        out.works_in(cwd)

    def read(self, record: Record) -> None:
        kind, key = text_at(record, "type"), text_at(record, "id")
        self.out.timestamp = text_at(record, "timestamp")
        if not self.stream:
            self._header(record)
        elif kind == "user":
            self._user(key, joined_text(record.get("displayContent")) or joined_text(record.get("content")))
        elif kind == "gemini":
            self._answer(key, record)
        elif kind == "info" and text_at(record, "content") == "Request cancelled.":
            self.progress.stopped = True
            self.out.interrupted(key)
        elif "$rewindTo" in record:
            self._rewind(text_at(record, "$rewindTo"))
        elif kind not in _BOOKKEEPING and record.keys().isdisjoint(("$set", "$patch", "sessionId")):
            self.out.unknown(kind or next(iter(record), "(no type)"))

    def _header(self, record: Record) -> None:
        if session := text_at(record, "sessionId"):
            folder = Path(self._path).parent.name
            is_subagent = text_at(record, "kind") == "subagent"
            self.out.starts(session, folder if folder != "chats" else session if is_subagent else "")
        else:
            self.malformed += 1

    def _user(self, key: str, text: str) -> None:
        state, words = self.out.state, text.partition(_ATTACHED)[0].strip()
        if words.startswith(_PERSONS_COMMAND):
            self.out.ran_command(key, SHELL_ESCAPE)
        elif words and not words.startswith(_CLIENTS_OWN) and not self._is_done(key):
            self._finish(key)
            state.scripted = state.scripted or not (state.opened or project.was_typed(self._project, words))
            self.progress.stopped = False
            self.out.prompted(key, words)

    def _answer(self, key: str, record: Record) -> None:
        text = joined_text(record.get("content"))
        if text.strip() and not text.startswith(_CUT_SHORT) and not self._is_done(key):
            self._finish(key)
            self.out.said(key, text)
        for entry in list_at(record, "toolCalls"):
            if self._is_done(call := f"{key} {text_at(entry, 'id')}"):
                continue
            if not self.out.is_open(call):
                calls.made(call, entry, self.out)
            if text_at(entry, "status") in calls.FINAL:
                self._finish(call)
                calls.ended(call, entry, self.out)

    def _rewind(self, key: str) -> None:
        """The client writes the same line to drop an answer that was cancelled. That is no rewind."""
        prompts = self.out.state.prompts
        if not self.progress.stopped and (prompt := message_id(key)) in prompts:
            self.out.takes_back(len(prompts) - prompts.index(prompt))

    def _is_done(self, key: str) -> bool:
        return crc32(key.encode()) in self.progress.done

    def _finish(self, key: str) -> None:
        self.progress.done = latest(self.progress.done, crc32(key.encode()))
