"""The changes to files that install a guard: the shared script, the guard's JSON and its registration."""

import json
import re
from typing import Any

import msgspec

from sminerd.agents.setup import Setup
from sminerd.guards import bundle
from sminerd.guards.script.hook import FORMAT
from sminerd.model.actions import EDITING, ActionKind
from sminerd.model.errors import UsageError
from sminerd.model.guards import Guard
from sminerd.model.remedies import Edit, InstallGuardScript, WriteFile

FOLDER = "hooks/sminer"
SCRIPT = "guard.py"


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


def script() -> str:
    return bundle.script()
