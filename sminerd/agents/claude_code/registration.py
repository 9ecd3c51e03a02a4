"""The entries in Claude Code's settings that run the guard script.

Which settings a session reads, as measured on version 2.1.358:

- the user's own: always;
- a project's `settings.json`: only that of the very folder in which the session starts;
- a project's `settings.local.json`: that one too, and that of the main checkout, from any subfolder or worktree of an
  ordinary git repository. Not so with a bare repository, a submodule's worktree or no git.
"""

import shlex
from pathlib import Path
from typing import Any

from sminerd.agents.claude_code.tools import KINDS
from sminerd.agents.guard_entries import UNLESS_SHARED, guard_command, quoted
from sminerd.instructions.disk import Disk
from sminerd.model.guards import Hook
from sminerd.model.remedies import KeepOutOfGit, RegisterHook

_PROJECT = "${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}"


def registrations(hook: Hook, folder: Path, own_folder: Path, disk: Disk) -> tuple[RegisterHook | KeepOutOfGit, ...]:
    """`folder` is the project's `.claude`. A shared guard gets a personal entry too, for the sessions that miss it."""
    everywhere = own_folder / "settings.json"
    if not hook.repo:
        return (_entry(hook, everywhere, guard_command(hook, quoted(hook.script))),)
    inside = hook.script.relative_to(hook.repo).as_posix()
    spare = f" {UNLESS_SHARED}" if hook.shared else ""
    if hook.started_outside or not _local_settings_will_do(Path(hook.repo), disk):
        # The script knows its project by where it lies, and is silent in all others.
        personal: list[RegisterHook | KeepOutOfGit] = [
            _entry(hook, everywhere, guard_command(hook, quoted(hook.script), options=spare))
        ]
    else:
        # The second `cd` keeps the guard alive at the top of a checkout that has been moved or mounted elsewhere.
        enter = f'cd {shlex.quote(hook.repo)} 2>/dev/null || cd "$CLAUDE_PROJECT_DIR"'
        local = _entry(hook, folder / "settings.local.json", f"{enter}; {guard_command(hook, inside, options=spare)}")
        personal = [local, KeepOutOfGit(local.path)]
    if not hook.shared:
        return tuple(personal)
    return _entry(hook, folder / "settings.json", guard_command(hook, f'"{_PROJECT}/{inside}"')), *personal


def _local_settings_will_do(repo: Path, disk: Disk) -> bool:
    """Every session in the project must read its `settings.local.json`, and git must not track it."""
    if not disk.is_dir(repo):
        return True
    is_plain_git = (repo / ".git").is_dir() and not (repo / ".jj").exists()  # a jj workspace is no git worktree
    return is_plain_git and not disk.is_tracked(repo / ".claude/settings.local.json")


def _entry(hook: Hook, settings: Path, command: str) -> RegisterHook:
    entry: dict[str, Any] = {"hooks": [{"type": "command", "command": command, "timeout": 5}]}
    tools = "|".join(sorted(tool for tool, kind in KINDS.items() if kind in hook.watched))
    event, entry = ("PreToolUse", {"matcher": tools, **entry}) if tools else ("Stop", entry)
    return RegisterHook(str(settings), event, entry)
