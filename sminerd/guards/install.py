"""The changes to files that install a guard: the script, the guard's JSON and its registration."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.guards.script.hook import FORMAT
from sminerd.model.actions import EDITING, ActionKind
from sminerd.model.errors import UsageError
from sminerd.model.guards import Guard, Hook
from sminerd.model.remedies import Audience, Edit, InstallGuardScript, Proposal, WriteFile

FOLDER = "hooks/sminer"
PERSONAL_FOLDER = f"{FOLDER}/local"  # in a project; it has its own script, so that git can ignore all of it
SCRIPT = "guard.py"


class Installation(Struct, frozen=True):
    edits: tuple[Edit, ...]
    target: Path  # the settings file that matters most
    scope: Audience
    notes: tuple[str, ...]  # whom and which sessions it covers


def installation(
    name: str, guard: Guard, setup: Setup, repo: str, scope: Audience | None = None, *, started_outside: bool = False
) -> Installation:
    """For a project or, with no `repo`, for all. A guard runs code, so the team gets it only if the user says so."""
    if not re.fullmatch(r"\w[\w-]*", name, re.ASCII):
        raise UsageError(f"{name!r} can't name a guard.", "Use a finding's id, from `sminerctl finding list`.")
    shared = bool(repo) and scope is Audience.TEAM
    is_hidden = bool(repo) and not shared
    folder = setup.folder(repo) / (PERSONAL_FOLDER if is_hidden else FOLDER)
    hook = Hook(folder / SCRIPT, name, watched_actions(guard), repo, shared, started_outside, guard.stance)
    registration = setup.register_hook(hook)
    data = json.dumps(as_data(name, guard), indent=2, ensure_ascii=False)
    edits: list[Edit] = [WriteFile(str(folder / ".gitignore"), "*\n", needed_by="*.json")] if is_hidden else []
    edits += [InstallGuardScript(str(folder / SCRIPT)), WriteFile(str(folder / f"{name}.json"), f"{data}\n")]
    entries = [Path(edit.path) for edit in registration.edits]
    notes = (_coverage(repo, scope, entries), *registration.notes)
    audience = Audience.TEAM if shared else Audience.ME
    return Installation((*edits, *registration.edits), entries[0], audience, notes)


def repaired(name: str, proposal: Proposal, setup: Setup) -> Proposal:
    """A guard that sminer 1.0 installed gains what it needs to run from a subfolder or a worktree."""
    if proposal.guard is None or proposal.scope is not None:
        return proposal
    today = installation(name, proposal.guard, setup, proposal.repo, Audience.TEAM)
    lacking = [edit for edit in today.edits if edit not in proposal.edits and not isinstance(edit, WriteFile)]
    return replace(proposal, edits=(*proposal.edits, *lacking), scope=today.scope)


def _coverage(repo: str, scope: Audience | None, entries: list[Path]) -> str:
    if not repo:
        why = " It belongs to no one repository, so no team can share it." if scope is Audience.TEAM else ""
        return f"The guard is yours alone, and runs in all your projects.{why}"
    yours = "for you in this project, its subfolders and its worktrees"
    if not all(path.is_relative_to(repo) for path in entries):
        yours += ", through an entry in your own settings that is silent elsewhere"
    if scope is Audience.TEAM:
        return f"The guard runs {yours}. Once committed, it runs for teammates who start at the top of a checkout."
    return f"The guard runs {yours}. Nothing is committed; `--scope team` would share it."


def as_data(finding_id: str, guard: Guard) -> dict[str, Any]:
    """A guard as its JSON file holds it and the matcher takes it."""
    return {"format": FORMAT, "id": finding_id, **msgspec.to_builtins(guard)}


def watched_actions(guard: Guard) -> frozenset[ActionKind]:
    """The kinds of call on which a guard runs; none for a reminder that speaks when the agent stops."""
    shell = guard.commands or (guard.kind == "path" and guard.edits)
    return frozenset([ActionKind.SHELL] if shell else []) | (EDITING if guard.edits else frozenset())
