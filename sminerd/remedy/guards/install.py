"""The changes to files that install a guard: the shared script, the guard's JSON and its registration."""

import json
import re
import shlex
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from sminerd.model.errors import UsageError
from sminerd.model.guards import Guard
from sminerd.model.remedies import Edit, RegisterHook, WriteFile
from sminerd.model.turns import EDIT_TOOLS, SHELL_TOOLS
from sminerd.remedy.guards.hook import FORMAT

FOLDER = "hooks/sminer"
SCRIPT = "guard.py"
_PARTS = ("shell.py", "remedy/guards/matcher.py", "remedy/guards/hook.py")
_PROJECT = "${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}"
_HEADER = '''"""Checks one Claude Code hook event against one guard: `guard.py ID` reads ID.json from this folder.

Installed by sminer, which it doesn't need. Edit a guard's JSON freely; this file is replaced when sminer updates it.
A guardrail, not a security boundary: whatever goes wrong, the call is let through.
"""

from __future__ import annotations
'''
_DOCSTRING = re.compile(r'\A""".*?"""\n', re.DOTALL)
_STANDARD_IMPORT = re.compile(r"^(?:import \w+|from (?!sminerd|__future__)\w+ import .*)\n", re.MULTILINE)
_SCAFFOLDING = re.compile(
    r"^(?:from (?:sminerd|__future__).*\n|# ruff:.*\n|TYPE_CHECKING = .*\nif TYPE_CHECKING:\n(?: .*\n|\n)*)",
    re.MULTILINE,
)
_NOT_NEEDED = "# The guard script needs nothing below this line."


def edits(finding_id: str, guard: Guard, claude_folder: Path, in_repository: bool) -> tuple[Edit, ...]:
    """What installs a guard in `<repo>/.claude` or in the user's own Claude directory."""
    if not re.fullmatch(r"\w[\w-]*", finding_id, re.ASCII):
        raise UsageError(f"{finding_id!r} can't name a guard.", "Use a finding's id, from `sminerctl finding list`.")
    folder = claude_folder / FOLDER
    # A repository's settings are shared with a team, so they name no path of this machine.
    path = f'"{_PROJECT}/.claude/{FOLDER}/{SCRIPT}"' if in_repository else shlex.quote(str(folder / SCRIPT))
    # Python exits 2 on a missing script, and to Claude Code that means "block".
    command = f"python3 -I -S {path} {finding_id} || true"
    entry: dict[str, Any] = {"hooks": [{"type": "command", "command": command, "timeout": 5}]}
    tools = "|".join(sorted(watched_tools(guard)))
    event, entry = ("PreToolUse", {"matcher": tools, **entry}) if tools else ("Stop", entry)
    data = json.dumps(as_data(finding_id, guard), indent=2, ensure_ascii=False)
    return (
        WriteFile(str(folder / SCRIPT), script(), needed_by="*.json"),
        WriteFile(str(folder / f"{finding_id}.json"), f"{data}\n"),
        RegisterHook(str(claude_folder / "settings.json"), event, entry),
    )


def as_data(finding_id: str, guard: Guard) -> dict[str, Any]:
    """A guard as its JSON file holds it and the matcher takes it."""
    return {"format": FORMAT, "id": finding_id, **msgspec.to_builtins(guard)}


def watched_tools(guard: Guard) -> frozenset[str]:
    """The tools on whose calls a guard runs; none for a reminder that speaks when Claude stops."""
    shell = guard.commands or (guard.kind == "path" and guard.edits)
    return (SHELL_TOOLS if shell else frozenset()) | (EDIT_TOOLS if guard.edits else frozenset())


@cache
def script() -> str:
    """The scanner, the matcher and the entry point, joined into one file with their imports on top."""
    sources = [files("sminerd").joinpath(part).read_text("utf-8").partition(_NOT_NEEDED)[0] for part in _PARTS]
    sources = [_SCAFFOLDING.sub("", _DOCSTRING.sub("", source)) for source in sources]
    imports = {line for source in sources for line in _STANDARD_IMPORT.findall(source)}
    bodies = "\n\n\n".join(_STANDARD_IMPORT.sub("", source).strip() for source in sources)
    return f"{_HEADER}\n{''.join(sorted(imports, key=lambda line: (line.startswith('from'), line)))}\n{bodies}\n"
