"""Checks that each guard is whole, registered and working. A broken one lets every call through, and says nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from sminerctl.doctor import stored
from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.doctor.guard_agents import AGENTS, CLAUDE_CODE
from sminerctl.doctor.guard_files import (
    HookEntry,
    InstalledGuard,
    awaits_trust,
    entries,
    guards_in,
    json_object,
    settings_files,
    switched_off,
)
from sminerctl.doctor.guard_trial import python_fault, trial_fault
from sminerctl.render.clean import counted
from sminerd.model.guards import Guard
from sminerd.model.remedies import Proposal, RegisterHook, WriteFile


def installed(facts: Facts) -> Iterator[Result]:
    """Looks where accepted guards belong, in the agents' own folders, and in the project around this folder."""
    accepted = {
        InstalledGuard(Path(edit.path)): proposal
        for name, proposal in stored.accepted_guards(facts.data).items()
        for edit in proposal.edits
        if isinstance(edit, WriteFile) and Path(edit.path).name == f"{name}.json"
    }
    around = [folder for folder in (Path.cwd(), *Path.cwd().parents) if folder != Path.home()]
    guards = sorted(accepted.keys() | guards_in([*around, *(guard.project for guard in accepted if guard.project)]))
    if not guards:
        yield off("None is installed.")
        return
    # To try a guard is to run a project's code, which the agent has done wherever the user has had a session.
    trusted = {None, *(guard.project for guard in accepted), *map(Path, stored.repositories(facts.data))}
    results = [_surroundings(guard) or _check(guard, accepted.get(guard), guard.project in trusted) for guard in guards]
    if working := results.count(None):
        yield ok(f"{counted(working, 'guard')} tried: each spoke on the call that it is for, and passed another.")
    here = _hooks_off(Path.cwd()) if any(guard.is_for_claude_code for guard in guards) else None
    yield from dict.fromkeys(result for result in (*results, here) if result)


def _hooks_off(project: Path | None) -> Result | None:
    found = switched_off(project)
    return found and warn(f"{found[0]} sets {found[1]}, so no guard runs where it applies.", "Remove that setting.")


def _surroundings(guard: InstalledGuard) -> Result | None:
    """What keeps all the guards of its project from running."""
    project = guard.project
    for path in settings_files(project) if guard.is_for_claude_code else ():
        if json_object(path) is None:
            return fail(f"{path} is not valid JSON, so its guards don't run.", "Mend the file.")
    folder = _trial_folder(guard)
    if folder.is_dir() and (fault := python_fault(folder)):
        return fail(
            f"Guards run with python3, which fails in {folder}: {fault}.", "Put Python 3.9 or later on the PATH."
        )
    return _hooks_off(project) if guard.is_for_claude_code else None


def _trial_folder(guard: InstalledGuard) -> Path:
    """Its project or, for a guard of all projects, the agent's own folder."""
    return guard.project or guard.data.parents[2]


def _check(guard: InstalledGuard, accepted: Proposal | None, trusted: bool) -> Result | None:
    """None for a guard that works."""
    name = guard.name
    own = [entry for entry in entries(guard.project) if entry.guard == guard]
    cure = f"Restore it from version control, or delete {guard.data} and its entry in the settings."
    if accepted:
        cure = f"Install it with `sminerctl finding accept {name} --apply`, or run `sminerctl finding undo {name}`."
    if not (own or guard.data.exists()):
        return warn(f"Guard {name} was accepted, but is not installed in {guard.data.parent}.", cure)
    if missing := [path for path in (guard.data, guard.script) if not path.is_file()]:
        return fail(f"Guard {name} lets everything through: {missing[0]} is missing.", cure)
    try:
        check = msgspec.json.decode(guard.data.read_bytes(), type=Guard)
    except ValueError as error:
        return fail(f"Guard {name} lets everything through: {guard.data} is not valid: {error}.", "Mend the file.")
    if not own and guard.is_for_claude_code:
        return fail(f"Guard {name} never runs: neither settings.json nor settings.local.json registers it.", cure)
    if lost := _lost_entry(guard, own, accepted):
        return fail(f"Guard {name} {lost}.", cure)
    if not trusted:
        return off(f"Guard {name} is installed. It wasn't tried, since you have had no session in {guard.project}.")
    is_first_release = b"\nFORMAT = 1" in (script := guard.script.read_bytes()) and b"\nREVISION = " not in script
    # That release's script can't be told to assume a branch or a changed file.
    for entry in own if not is_first_release or check.kind in ("command", "replacement", "flag") else ():
        if fault := trial_fault(check, entry, _trial_folder(guard)):
            where = f" in {entry.agent.title}" if entry.agent is not CLAUDE_CODE else ""
            return fail(f"Guard {name}{where} {fault}.", f"Check any edit of yours to {guard.data}. {cure}")
    if any(map(awaits_trust, own)):
        return warn(
            f"Guard {name} works, but Codex skips it until you trust it.",
            "Start `codex` where the guard applies, and review the hook when it asks.",
        )
    return _shortcomings(guard, own, accepted is not None, is_first_release)


def _lost_entry(guard: InstalledGuard, own: Sequence[HookEntry], accepted: Proposal | None) -> str:
    """As a clause, an agent that the guard was installed for and that no longer runs it; empty if there is none."""
    edits = accepted.edits if accepted else ()
    written = [Path(edit.path) for edit in edits if isinstance(edit, RegisterHook) or edit.path.endswith(".js")]
    for agent in (one for one in AGENTS if not any(entry.agent is one for entry in own)):
        for path in written:
            if path.is_relative_to(agent.folder(guard.project)) or path.is_relative_to(agent.own_folder()):
                return f"never runs in {agent.title}: {path} doesn't register it, or isn't valid"
    return "" if own else "never runs: no agent's settings register it"


def _shortcomings(
    guard: InstalledGuard, own: Sequence[HookEntry], accepted: bool, is_first_release: bool
) -> Result | None:
    lacks = ["doesn't run in a session that starts in a subfolder or a new worktree"] * all(
        one.is_shared for one in own
    )
    lacks += ["has the script of sminer 1.0, which misreads some commands"] * is_first_release
    if not lacks:
        return None
    message = f"Guard {guard.name} {', and '.join(lacks)}."
    if accepted:
        repair = f"sminerctl finding accept {guard.name}"
        return warn(message, f"Repair it with `{repair} --apply`. `{repair} --preview` shows the change first.")
    return ok(message, "It wasn't accepted on this machine, so sminer leaves it as it is.")
