"""Turns the lines of one transcript into turns, a slice at a time."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import PurePath

from sminerd import skips
from sminerd.agents.claude_code import assistant, attachments, hook_runs, hooks, queue, user
from sminerd.agents.claude_code.lines import BOOKKEEPING, CONVERSATION, Entry, decode_all, text_of
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.ingest.redact import Redactor
from sminerd.model.skips import Stage
from sminerd.model.turns import Turn

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MAX_UNKNOWN_TYPES = 50


def _system(line: Entry, out: TurnWriter) -> None:
    if block := hooks.in_text(text_of(line.content)):
        out.add_block(block)
    hook_runs.read_stop_summary(line, out)


_READERS = {
    "user": user.read,
    "assistant": assistant.read,
    "attachment": attachments.read,
    "queue-operation": queue.read,
    "system": _system,
}


class Parser:
    def __init__(self, path: str, redactor: Redactor, state: bytes, line_at: Callable[[int], bytes]) -> None:
        self._stem = PurePath(path).stem
        self._out = TurnWriter(state, redactor, line_at)
        self.malformed = 0
        self.unknown_types: Counter[str] = Counter()

    @property
    def turns(self) -> list[Turn]:
        return self._out.turns

    @property
    def stream(self) -> str:
        return self._out.state.stream

    @property
    def origin(self) -> str:
        return self._out.state.origin

    @property
    def cwd(self) -> str:
        return self._out.state.cwd

    def save(self) -> bytes:
        return self._out.save()

    def feed(self, data: bytes, offset: int) -> None:
        try:
            for line in decode_all(data):
                self._take(line, offset)
        except Exception as error:  # a shape never seen must not stop the file
            self.malformed += 1
            skips.note(Stage.PARSE, f"{self._stem} {offset}", error)

    def feed_if_whole(self, data: bytes, offset: int) -> bool:
        """Take a line that has no newline yet, unless it is still being written."""
        is_whole = data.rstrip().endswith(b"}") and None not in decode_all(data)
        if is_whole:
            self.feed(data, offset)
        return is_whole

    def _take(self, line: Entry | None, offset: int) -> None:
        if line is None:
            self.malformed += 1
        elif line.type in CONVERSATION:
            state = self._out.state
            state.stream = state.stream or self._stream_name(line)
            state.version = line.version or state.version
            self._out.begin(line, offset)
            if not state.off_limits:
                _READERS[line.type](line, self._out)
        elif line.type not in BOOKKEEPING:
            name = self._out.redactor.clean(line.type, 60)
            crowded = name not in self.unknown_types and len(self.unknown_types) >= _MAX_UNKNOWN_TYPES
            self.unknown_types["(others)" if crowded else name] += 1

    def _stream_name(self, line: Entry) -> str:
        """Claude Code names a file after its session. A file that someone renamed goes by its lines."""
        if _UUID.fullmatch(self._stem) or not line.session_id:
            return self._stem
        session = line.session_id[:100]
        return f"{session}/{self._stem}" if line.is_sidechain else session
