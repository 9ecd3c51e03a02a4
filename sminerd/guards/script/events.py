"""A hook event, and all that the script knows of Codex, Gemini CLI and OpenCode. Claude Code has a file of its own."""
# ruff: noqa: PTH109, PTH111, PTH113, PTH118  (pathlib is slow)

from __future__ import annotations

import os

from sminerd.guards.script.checkouts import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class HookEvent:
    """One hook event: a call that is about to run, or the agent's stopping."""

    is_stop = False
    answers_a_stop = False

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.cwd = self.started_in = os.path.normpath(fields.get("cwd") or os.getcwd()).replace("\\", "/")
        self.line = ""  # the command line that the call runs
        self.edited: list[str] = []  # the files that it edits

    def answer(self, stance: str, reason: str) -> dict[str, Any]:
        """Advice is context, never `decision: block`, which a client shows as a hook's error."""
        answer = {"additionalContext": reason}
        if stance in ("deny", "ask") and not self.is_stop:
            answer = {"permissionDecision": stance, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "Stop" if self.is_stop else "PreToolUse", **answer}}

    def shared_settings(self) -> str:
        """The text of the team's settings that this session has read."""
        return ""

    def earlier(self, mark: str) -> Iterator[tuple[str, str] | None]:
        """The session's last calls, each as its command line and edited file; None for a reminder with this mark."""
        return iter(())

    def runs(self, line: str, folder: str | None) -> None:
        self.line, self.cwd = line, os.path.normpath(os.path.join(self.cwd, folder or "")).replace("\\", "/")


class CodexEvent(HookEvent):
    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.started_in = os.getcwd()  # the event's own folder is that of the command
        if fields["tool_name"] == "apply_patch":
            self.edited = _patched(fields["tool_input"]["command"])
        elif fields["tool_name"] == "Bash":
            self.line = fields["tool_input"]["command"]


class GeminiEvent(HookEvent):
    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        given = fields["tool_input"]
        if fields["tool_name"] in ("replace", "write_file"):
            self.edited = [given["file_path"]]
        elif fields["tool_name"] == "run_shell_command":
            self.runs(given["command"], given.get("dir_path"))

    def answer(self, stance: str, reason: str) -> dict[str, Any]:
        if stance == "advise":
            return {"hookSpecificOutput": {"hookEventName": "AfterTool", "additionalContext": reason}}
        return {"decision": stance, "reason": reason, **({"systemMessage": reason} if stance == "ask" else {})}

    def shared_settings(self) -> str:
        path = f"{self.started_in}/.gemini/settings.json"
        return read(path) if os.path.isfile(path) and self.started_in != os.path.expanduser("~") else ""


class OpenCodeEvent(HookEvent):
    """As sminer's plugin passes it on."""

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        given = fields["tool_input"]
        if fields["tool_name"] in ("bash", "shell"):
            self.runs(given["command"], given.get("workdir"))
        else:
            path = given.get("filePath") or given.get("path")
            self.edited = [path] if path else _patched(given.get("patchText", ""))

    def answer(self, stance: str, reason: str) -> dict[str, Any]:
        return {"decision": stance, "reason": reason}


def own_folders() -> list[str]:
    """The agents' folders that look like a project's, and are the user's own."""
    home = os.path.expanduser("~")
    return [
        os.environ.get("CLAUDE_CONFIG_DIR") or f"{home}/.claude",
        os.environ.get("CODEX_HOME") or f"{home}/.codex",
        f"{os.environ.get('GEMINI_CLI_HOME') or home}/.gemini",
    ]


def _patched(patch: str) -> list[str]:
    return [row.partition(": ")[2].strip() for row in patch.split("\n") if row.startswith(_PATCH_HEADERS)]
