"""The plugin's files. Claude Code loads a plugin that lies among the user's skills, with no setting."""

import json
import re
import shlex
import sys
from importlib.resources import files
from pathlib import Path

from sminerd import __version__
from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import FileChange
from sminerd.paths import DataDir, claude_dir

_MANIFEST = ".claude-plugin/plugin.json"
_LAUNCHER = "bin/sminerctl"  # bin/ joins the PATH of the Bash tool
# It can't fail, so that a session starts in peace after sminer itself has been removed.
_REMIND = f'sh "${{CLAUDE_PLUGIN_ROOT}}/{_LAUNCHER}" plugin remind 2>/dev/null || true'


def folder() -> Path:
    return claude_dir() / "skills" / "sminer"


def launcher() -> Path:
    return folder() / _LAUNCHER


def installation() -> list[FileChange]:
    if any(folder().glob("*")) and not any((folder() / name).exists() for name in (_MANIFEST, _LAUNCHER)):
        raise PreconditionError(f"{folder()} holds something that isn't sminer's plugin.", "Rename it, and try again.")
    changes = (FileChange(str(folder() / name), _on_disk(name), text.encode()) for name, text in _contents().items())
    return [change for change in changes if change.before != change.after]


def removal() -> list[FileChange]:
    """Any other file in the folder stays."""
    changes = []
    for name in _contents():
        if (before := _on_disk(name)) is not None:
            emptied = tuple(str(folder() / parent) for parent in Path(name).parents)
            changes.append(FileChange(str(folder() / name), before, None, prune=emptied))
    return changes


def _on_disk(name: str) -> bytes | None:
    path = folder() / name
    return path.read_bytes() if path.exists() else None


def _contents() -> dict[str, str]:
    manifest = {
        "name": "sminer",
        "version": __version__,
        "description": "Finds what you keep telling Claude Code, and fixes it once",
        "author": {"name": "sminer"},
    }
    hook = {"type": "command", "command": _REMIND, "timeout": 5}
    return {
        _MANIFEST: _json(manifest),
        _LAUNCHER: f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m sminerctl "$@"\n',
        "hooks/hooks.json": _json({"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [hook]}]}}),
        "skills/review/SKILL.md": _asset("review.md").replace("TASKS_FOLDER", _in_a_rule(DataDir().tasks)),
        "agents/answerer.md": _asset("answerer.md"),
    }


def _in_a_rule(path: Path) -> str:
    """A folder as a permission rule spells it, inside a YAML string: `//` starts an absolute path."""
    return json.dumps("/" + re.sub(r"[][*?\\]", r"\\\g<0>", str(path.resolve())), ensure_ascii=False)[1:-1]


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
