"""What `doctor` knows of each agent that runs guards: its folders, its hook events and its tools."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from sminerd.paths import claude_dir, codex_dir, gemini_dir, opencode_config_dir


class GuardedAgent(Struct, frozen=True):
    title: str
    project_folder: str
    own_folder: Callable[[], Path]
    hooks_file: str  # in either folder; empty if it runs guards through plugins
    shell_tool: str
    edit_tool: str
    edit_field: str  # the part of an edit's input that names the file
    edit_value: str = "{}"  # with the file's path in the place of `{}`
    call_events: tuple[str, ...] = ("PreToolUse",)

    def folder(self, project: Path | None) -> Path:
        return project / self.project_folder if project else self.own_folder()


CLAUDE_CODE = GuardedAgent("Claude Code", ".claude", claude_dir, "settings.json", "Bash", "Edit", "file_path")
CODEX = GuardedAgent(
    "Codex", ".codex", codex_dir, "hooks.json", "Bash", "apply_patch", "command", "*** Update File: {}"
)
GEMINI = GuardedAgent(
    "Gemini CLI",
    ".gemini",
    gemini_dir,
    "settings.json",
    "run_shell_command",
    "replace",
    "file_path",
    call_events=("BeforeTool", "AfterTool"),
)
OPENCODE = GuardedAgent("OpenCode", ".opencode", opencode_config_dir, "", "bash", "edit", "filePath")
AGENTS = (CLAUDE_CODE, CODEX, GEMINI, OPENCODE)
