"""The changes to files that install a guard: the shared script, the guard's JSON and its registration."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from sminerd.agents.setup import Setup
from sminerd.guards.script.hook import FORMAT
from sminerd.model.actions import EDITING, ActionKind
from sminerd.model.errors import UsageError
from sminerd.model.guards import Guard
from sminerd.model.remedies import Edit, InstallGuardScript, WriteFile

FOLDER = "hooks/sminer"
SCRIPT = "guard.py"
_PARTS = ("shell/scanner.py", "guards/script/matcher.py", "guards/script/hook.py")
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


def edits(finding_id: str, guard: Guard, setup: Setup, repo: str) -> tuple[Edit, ...]:
    """What installs a guard in a repository or, with none, in the user's own folder."""
    if not re.fullmatch(r"\w[\w-]*", finding_id, re.ASCII):
        raise UsageError(f"{finding_id!r} can't name a guard.", "Use a finding's id, from `sminerctl finding list`.")
    folder = setup.folder(repo) / FOLDER
    data = json.dumps(as_data(finding_id, guard), indent=2, ensure_ascii=False)
    return (
        InstallGuardScript(str(folder / SCRIPT)),
        WriteFile(str(folder / f"{finding_id}.json"), f"{data}\n"),
        setup.register_hook(repo, folder / SCRIPT, finding_id, watched_actions(guard)),
    )


def as_data(finding_id: str, guard: Guard) -> dict[str, Any]:
    """A guard as its JSON file holds it and the matcher takes it."""
    return {"format": FORMAT, "id": finding_id, **msgspec.to_builtins(guard)}


def watched_actions(guard: Guard) -> frozenset[ActionKind]:
    """The kinds of call on which a guard runs; none for a reminder that speaks when Claude stops."""
    shell = guard.commands or (guard.kind == "path" and guard.edits)
    return frozenset([ActionKind.SHELL] if shell else []) | (EDITING if guard.edits else frozenset())


@cache
def script() -> str:
    """The scanner, the matcher and the entry point, joined into one file with their imports on top."""
    sources = [files("sminerd").joinpath(part).read_text("utf-8") for part in _PARTS]
    sources = [_SCAFFOLDING.sub("", _DOCSTRING.sub("", source)) for source in sources]
    imports = {line for source in sources for line in _STANDARD_IMPORT.findall(source)}
    bodies = "\n\n\n".join(_STANDARD_IMPORT.sub("", source).strip() for source in sources)
    return f"{_HEADER}\n{''.join(sorted(imports, key=lambda line: (line.startswith('from'), line)))}\n{bodies}\n"
