"""All that the script knows of Claude Code: its events, its settings and its transcripts."""
# ruff: noqa: PTH113, PTH123, PTH202  (pathlib is slow)

from __future__ import annotations

import json
import os

from sminerd.guards.script.checkouts import read
from sminerd.guards.script.events import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_TRANSCRIPT_TAIL = 2_000_000  # bytes


class ClaudeEvent(HookEvent):
    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.started_in = os.environ.get("CLAUDE_PROJECT_DIR", "").replace("\\", "/") or self.cwd
        self.is_stop = fields.get("hook_event_name") == "Stop"
        self.answers_a_stop = bool(fields.get("stop_hook_active"))  # to speak again could loop
        self.line, edited = _target(fields.get("tool_name"), fields.get("tool_input"))
        self.edited = [edited] if edited else []

    def shared_settings(self) -> str:
        path = f"{self.started_in}/.claude/settings.json"
        return read(path) if os.path.isfile(path) else ""

    def earlier(self, mark: str) -> Iterator[tuple[str, str] | None]:
        path, marked = self.fields.get("transcript_path") or "", mark.encode()
        for entry in _tail(path) if os.path.isfile(path) else ():
            if marked in entry and _is_reminder(entry):
                yield None
            for block in _content(entry, "assistant") if b'"tool_use"' in entry else ():
                if block.get("id") == self.fields.get("tool_use_id", ""):
                    return
                yield _target(block.get("name"), block.get("input"))


def _is_reminder(line: bytes) -> bool:
    """Scripts before revision 2 spoke through a blocked stop, which is recorded as the user's line."""
    if b"Stop hook feedback" in line:
        return bool(_content(line, "user"))
    return b'"hook_additional_context"' in line and b'"Stop"' in line


def _tail(path: str) -> Iterator[bytes]:
    with open(path, "rb", buffering=1 << 16) as file:
        file.seek(max(0, os.path.getsize(path) - _TRANSCRIPT_TAIL))
        yield from file


def _content(line: bytes, author: str) -> Any:
    """That of a transcript line by this author. Other kinds of line repeat old messages."""
    try:
        entry = json.loads(line)
        return entry["message"]["content"] if entry["type"] == author else []
    except (ValueError, LookupError):  # cut by the tail, or still being written
        return []


def _target(tool: str | None, given: Any) -> tuple[str, str]:
    """The command line that a call runs, and the file that it edits."""
    if tool in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        return "", given.get("file_path") or given.get("notebook_path") or ""
    return given.get("command", "") if tool in ("Bash", "PowerShell") else "", ""
