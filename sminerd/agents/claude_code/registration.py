"""The entry in Claude Code's settings that runs a script as a hook."""

import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sminerd.agents.claude_code.tools import KINDS
from sminerd.model.actions import ActionKind
from sminerd.model.remedies import RegisterHook

_PROJECT = "${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}"


def registration(folder: Path, repo: str, script: Path, argument: str, watched: Collection[ActionKind]) -> RegisterHook:
    # A repository's settings are shared with a team, so they name no path of this machine.
    path = f'"{_PROJECT}/{script.relative_to(repo)}"' if repo else shlex.quote(str(script))
    # Python exits 2 on a missing script, and to Claude Code that means "block".
    command = f"python3 -I -S {path} {argument} || true"
    entry: dict[str, Any] = {"hooks": [{"type": "command", "command": command, "timeout": 5}]}
    tools = "|".join(sorted(tool for tool, kind in KINDS.items() if kind in watched))
    event, entry = ("PreToolUse", {"matcher": tools, **entry}) if tools else ("Stop", entry)
    return RegisterHook(str(folder / "settings.json"), event, entry)
