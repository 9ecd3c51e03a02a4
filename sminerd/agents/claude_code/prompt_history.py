"""Reads `history.jsonl`, where Claude Code keeps every prompt long after it has deleted the transcript.

Each session in it stands as a transcript of its own, `history.jsonl/<session>`, with messages and nothing else. The
file can be rewritten at any time, so a session is always read whole, and a prompt is known by its time and words.
"""

import os
import re
from array import array
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from sminerd.agents.claude_code.parser import Parser
from sminerd.agents.records import Record, decoded, number_at, record_at, text_at
from sminerd.agents.turn_parts import timestamp_of
from sminerd.ingest.redact import Redactor
from sminerd.ingest.tail import MAX_LINE, opened, slice_of
from sminerd.model.ingest import PROMPTS_ONLY, Bookmark, Slice, Stamp

NAME = "history.jsonl"
_UNKNOWN = "(all lines)"
_ROOM = 16  # offsets for each prompt, so that its turns fit before those of the next
_SESSION = re.compile(r"[\w-]{1,100}", re.ASCII)
_ONLY_A_PASTE = re.compile(r"\[Pasted text #(\d+)[^\]\n]{0,30}\]")
_LATEST = (1 << 63) // 1_000_000  # milliseconds that still fit in a stamp


class _Index:
    """Where each session's lines are. Their text isn't kept."""

    def __init__(self, file: BinaryIO) -> None:
        self.offsets: dict[str, array[int]] = {}
        self.latest: dict[str, int] = {}
        self.unknown = 0  # whole lines that are no prompts
        file.seek(offset := 0)
        while line := file.readline(MAX_LINE):
            prompt = record_at(decoded(line))
            if session := _session_of(prompt):
                self.offsets.setdefault(session, array("q")).append(offset)
                self.latest[session] = max(self.latest.get(session, 0), prompt["timestamp"])
            else:
                self.unknown += line.endswith(b"\n") and not line.isspace()
            offset += len(line)

    def stamp(self, session: str) -> Stamp:
        return Stamp(0, len(self.offsets[session]), self.latest[session] * 1_000_000)


_indexes: dict[tuple[str, Stamp], _Index] = {}  # only the latest


def _index(path: str, file: BinaryIO, stamp: Stamp) -> _Index:
    if (index := _indexes.get((path, stamp))) is None:
        _indexes.clear()
        index = _indexes[path, stamp] = _Index(file)
    return index


def _session_of(prompt: Record) -> str:
    """Empty for a line that is no prompt. Old lines name no session: one folder's prompts of a day stand for one."""
    project, time = text_at(prompt, "project"), number_at(prompt, "timestamp")
    if not (project and 0 < time < _LATEST and isinstance(prompt.get("display"), str)):
        return ""
    if _SESSION.fullmatch(session := text_at(prompt, "sessionId")):
        return session
    return f"{timestamp_of(time)[:10]}-{blake2b(project.encode(), digest_size=4).hexdigest()}"


def holds(transcript: str) -> bool:
    return Path(transcript).parent.name == NAME and not Path(transcript).parent.is_dir()


def sessions(path: str, transcribed: set[str]) -> dict[str, Stamp]:
    """Those that have no transcript. A file with no prompt that can be read stands as one itself, to be named."""
    with suppress(OSError), opened(path) as (file, stamp):
        index = _index(path, file, stamp)
        if index.unknown and not index.offsets:
            return {f"{path}{os.sep}{_UNKNOWN}": stamp}
        return {f"{path}{os.sep}{session}": index.stamp(session) for session in index.offsets.keys() - transcribed}
    return {}


def read(transcript: str, bookmark: Bookmark, version: int, redactor: Redactor) -> Slice:
    path, _, session = transcript.rpartition(os.sep)
    with opened(path) as (file, stamp):
        index = _index(path, file, stamp)
        if session == _UNKNOWN:
            raise OSError(0, "not a format that this sminer knows")
        if session not in index.offsets:
            raise FileNotFoundError(transcript)
        prompts = []
        for offset in index.offsets[session]:
            file.seek(offset)
            prompts.append(record_at(decoded(file.readline(MAX_LINE))))
    lines = [_as_transcript_line(prompt, session) for prompt in prompts if _session_of(prompt) == session]
    is_intact = not bookmark.offset or bookmark.digest == _digest(lines[: bookmark.offset // _ROOM])
    start = bookmark.resume(version, intact=is_intact)
    parser = Parser(transcript, redactor, b"", lambda _offset: b"")
    for number, line in enumerate(lines):
        parser.feed(line, number * _ROOM)
    end = Bookmark(len(lines) * _ROOM, 0, _digest(lines), b"", version, 0 if start.offset else start.outdated)
    whole = slice_of(transcript, parser, 0, end, index.stamp(session), restarted=not is_intact)
    return replace(whole, stream=session + PROMPTS_ONLY)


def _digest(lines: list[bytes]) -> bytes:
    return blake2b(b"".join(lines), digest_size=12).digest()


def _as_transcript_line(prompt: Record, session: str) -> bytes:
    """So that commands, pastes and sminer's own runs are told apart just as in a transcript."""
    text = text_at(prompt, "display").strip()
    if paste := _ONLY_A_PASTE.fullmatch(text):
        text = text_at(prompt, "pastedContents", paste[1], "content")
    elif text.startswith("!"):
        text = "<bash-input>"
    time = timestamp_of(prompt["timestamp"])
    line = {"type": "user", "timestamp": time, "sessionId": session, "cwd": text_at(prompt, "project")}
    return msgspec.json.encode(line | {"message": {"role": "user", "content": text}})
