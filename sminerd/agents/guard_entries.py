"""The entry that runs a guard, in the shape that the settings of Claude Code, Codex and Gemini CLI share."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sminerd.model.actions import ActionKind
from sminerd.model.guards import Hook

UNLESS_SHARED = "--unless-shared"  # the guard script then stays silent where the team's entry runs it too


def guard_command(hook: Hook, script: str, agent: str = "", options: str = "") -> str:
    """`script` is ready for a shell. With no `agent`, the script takes its caller for Claude Code."""
    # Python exits 2 on a missing script, and to an agent that means "block".
    return f"python3 -I -S {script} {hook.guard}{f' --agent={agent}' if agent else ''}{options} || true"


def guard_entry(command: str, hook: Hook, tools: Mapping[ActionKind, str], timeout: int) -> dict[str, Any]:
    matcher = "|".join(names for kind, names in tools.items() if kind in hook.watched)
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def quoted(path: Path) -> str:
    return shlex.quote(str(path))
