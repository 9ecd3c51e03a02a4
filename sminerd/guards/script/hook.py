"""The guard script's entry point: one hook event in, at most one decision out.

Part of the installed guard script: standard library only, Python 3.9.
"""
# ruff: noqa: PTH109, PTH110, PTH113, PTH118, PTH120, PTH123, PTH202  (pathlib would cost the script 5 ms)

from __future__ import annotations

import json
import os
import sys

from sminerd.guards.script.matcher import MARK, Work, World, speaks_on_edit, speaks_on_line, speaks_on_stop
from sminerd.shell.scanner import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sminerd.guards.script.matcher import GuardData

FORMAT = 1  # of a guard's JSON. Later scripts read every earlier format; a guard of a later one stays silent
REVISION = 2  # of this script. Raise it in each release that changes the script: no sminer replaces a later one
_TRANSCRIPT_TAIL = 2_000_000  # bytes


class LiveWorld(World):
    def __init__(self, event: dict[str, Any], guard: GuardData) -> None:
        self.event, self.guard = event, guard
        self.cwd = (event.get("cwd") or os.getcwd()).replace("\\", "/")
        project = os.environ.get("CLAUDE_PROJECT_DIR", "").replace("\\", "/")
        edited = _target(event.get("tool_name"), event.get("tool_input"))[1]
        self.root = _checkout_of(self.cwd) or project or self.cwd
        if project and edited and not self.relative(edited):  # the shell has wandered off
            self.root = project
        self._work: Work | None = None

    def branch(self, folder: str) -> str:
        checkout = _checkout_of(folder)
        if not checkout:
            return ""
        git = f"{checkout}/.git"
        if os.path.isfile(git):  # a worktree or a submodule
            git = os.path.join(checkout, _read(git).partition("gitdir:")[2].strip())
        return _read(f"{git}/HEAD").partition("refs/heads/")[2].strip()

    def exists(self, path: str) -> bool:
        return os.path.exists(f"{self.root}/{path}")

    def is_ignored(self, path: str) -> bool:
        return any(self._git("check-ignore", "--", path))

    def uncommitted(self, untracked: bool) -> Iterator[str]:
        status = self._git("status", "--porcelain", "-z", "--no-renames", "-uall" if untracked else "-uno")
        return (entry[3:] for entry in status if entry)

    def _git(self, *args: str) -> Iterator[str]:
        """Start git, and give its entries when they are asked for. Importing subprocess would cost more than git."""
        reader, writer = os.pipe()
        argv = ["git", "--no-optional-locks", "-C", self.root, *args]
        os.posix_spawnp("git", argv, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)])
        os.close(writer)
        return _entries(reader)

    def work(self) -> Work:
        if self._work is None:
            self._work = Work(self.guard)
            self._replay(self._work)
        return self._work

    def _replay(self, work: Work) -> None:
        """Tell `work` what the end of the session's transcript shows."""
        path = self.event.get("transcript_path") or ""
        if not os.path.isfile(path):
            return
        mark = MARK.format(self.guard["id"]).encode()
        hints = [hint for pattern in (*work.needs, *work.ends_at) for hint in _hints(pattern)]
        for entry in _tail(path):
            if mark in entry and b"Stop hook feedback" in entry:
                work.reminded = work.reminded or bool(_content(entry, "user"))
            for block in _content(entry, "assistant") if b'"tool_use"' in entry else ():
                if block.get("id") == self.event.get("tool_use_id", ""):
                    return
                line, edited = _target(block.get("name"), block.get("input"))
                if inside := edited and self.relative(edited):
                    work.note_edit(inside)
                elif any(hint in line for hint in hints):
                    for command in scan(line):
                        work.note_command(command)


def _hints(pattern: str) -> list[str]:
    """A line that fits a command pattern holds one of these. Looking is far quicker than scanning."""
    last = [word for word in pattern.split() if word[0] != "-"][-1]
    return [max(spelling.split("*"), key=len) for spelling in last.split("|")]


def _entries(pipe: int) -> Iterator[str]:
    with open(pipe, "rb") as output:
        yield from os.fsdecode(output.read()).split("\0")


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


def _checkout_of(folder: str) -> str:
    while not os.path.exists(f"{folder}/.git"):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def _read(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def decide(guard: GuardData, event: dict[str, Any]) -> dict[str, Any] | None:
    """The hook's answer, or None to let the call through."""
    if guard["format"] > FORMAT:
        return None
    world = LiveWorld(event, guard)
    reason = f"{guard['reason']} {MARK.format(guard['id'])}"
    if event.get("hook_event_name") == "Stop":
        due = not event.get("stop_hook_active") and speaks_on_stop(guard, world)
        return {"decision": "block", "reason": reason} if due else None
    line, path = _target(event["tool_name"], event["tool_input"])
    if not (speaks_on_edit(guard, path, world) if path else speaks_on_line(guard, line, scan(line), world)):
        return None
    answer = {
        "permissionDecision": {"deny": "deny", "ask": "ask"}.get(guard["stance"]),
        "permissionDecisionReason": reason,
    }
    if not answer["permissionDecision"]:
        answer = {"additionalContext": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}


def main() -> None:
    try:
        guard = json.loads(_read(os.path.join(os.path.dirname(__file__), f"{sys.argv[1]}.json")))
        if answer := decide(guard, json.loads(sys.stdin.buffer.read())):
            print(json.dumps(answer), flush=True)
    except Exception as error:  # a broken guard must never stop the user's work
        print(f"sminer guard: let the call through after {error!r}", file=sys.stderr)


if __name__ == "__main__":
    main()
    os._exit(0)  # the interpreter's tidying up would add a tenth to the time
