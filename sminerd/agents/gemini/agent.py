"""Gemini CLI keeps each session as a file of JSON lines. Older versions rewrite one JSON document."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

from sminerd.agents.agent import Agent
from sminerd.agents.gemini import calls
from sminerd.agents.gemini.parser import GeminiParser
from sminerd.agents.records import decoded, list_at, text_at
from sminerd.agents.session_writer import SessionWriter
from sminerd.agents.setup import AgentSetup
from sminerd.ingest.redact import Redactor
from sminerd.ingest.scan import scan, stamps_of
from sminerd.ingest.tail import NOT_A_TRANSCRIPT, opened, read_slice, slice_of
from sminerd.instructions.disk import Disk
from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.paths import gemini_dir

_ROOM = 4_096  # offsets for each message of a document, so that its turns fit before those of the next
_LARGEST_DOCUMENT = 256 << 20


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    tools = calls.KINDS
    parser_version = 1

    def folders(self, roots: Sequence[str]) -> Sequence[str]:
        return [str(gemini_dir() / "tmp")]

    def transcripts(self, folders: Sequence[str]) -> dict[str, Stamp]:
        return scan((str(chats) for folder in folders for chats in Path(folder).glob("*/chats")), _is_chat)

    def changed_by(self, file: str) -> dict[str, Stamp]:
        return stamps_of([file]) if _is_chat(file) else {}

    def read(self, path: str, bookmark: Bookmark, redactor: Redactor) -> Slice:
        def start_parser(state: bytes, _line_at: object = None) -> GeminiParser:
            return GeminiParser(SessionWriter(self.title, self.tools, state, redactor), path)

        if path.endswith(".jsonl"):
            return read_slice(path, bookmark, self.parser_version, start_parser)
        return self._read_document(path, bookmark, start_parser)

    def _read_document(self, path: str, bookmark: Bookmark, start_parser: Callable[[bytes], GeminiParser]) -> Slice:
        """It is read whole each time, since its last message may have grown. The store drops what it already has."""
        with opened(path) as (file, stamp):
            document = decoded(file.read(_LARGEST_DOCUMENT))
        if not isinstance(document, dict) or "messages" not in document:
            raise OSError(0, NOT_A_TRANSCRIPT)  # or it is being written, and its next event brings it back
        messages = list_at(document, "messages")
        ids = [b"", *(text_at(message, "id").encode() for message in messages)]
        is_intact = ids[bookmark.offset // _ROOM :][:1] == [bookmark.digest]
        start = bookmark.resume(self.parser_version, intact=is_intact)
        parser = start_parser(b"")
        parser.take(document, 0)
        for index, message in enumerate(messages):
            parser.take(message, index * _ROOM)
        outdated = 0 if start.offset else start.outdated
        end = Bookmark(len(messages) * _ROOM, stamp.inode, ids[-1], b"", self.parser_version, outdated)
        return slice_of(path, parser, 0, end, stamp, restarted=not is_intact)

    def is_session(self, path: str) -> bool:
        return PurePath(path).parent.name == "chats"

    def resume_command(self, session: str) -> list[str]:
        return ["gemini", "--resume", session]

    def setup(self, disk: Disk) -> AgentSetup:
        from sminerd.agents.gemini.setup import GeminiSetup  # the idle daemon never needs it

        return GeminiSetup(disk)


def _is_chat(path: str) -> bool:
    return path.endswith((".json", ".jsonl")) and "chats" in PurePath(path).parts[-3:-1]
