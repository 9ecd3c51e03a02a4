"""Checks that each guard is whole, registered and working. A broken one lets every call through, and says nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from sminerctl.doctor import stored
from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.doctor.guard_files import (
    HookEntry,
    InstalledGuard,
    entries,
    guards_in,
    json_object,
    settings_files,
    switched_off,
)
from sminerctl.doctor.guard_trial import python_fault, trial_fault
from sminerctl.render.clean import counted
from sminerd.model.guards import Guard
from sminerd.model.remedies import WriteFile
from sminerd.paths import claude_dir


def installed(facts: Facts) -> Iterator[Result]:
    """Looks where accepted guards belong, in the user's Claude directory, and in the project around this folder."""
    accepted = {
        InstalledGuard(Path(edit.path))
        for name, proposal in stored.accepted_guards(facts.data).items()
        for edit in proposal.edits
        if isinstance(edit, WriteFile) and Path(edit.path).name == f"{name}.json"
    }
    around = [folder for folder in (Path.cwd(), *Path.cwd().parents) if folder != Path.home()]
    guards = sorted(accepted | guards_in([*around, *(guard.project for guard in accepted if guard.project)]))
    if not guards:
        yield off("None is installed.")
        return
    # To try a guard is to run a project's code, which the agent has done wherever the user has had a session.
    trusted = {None, *(guard.project for guard in accepted), *map(Path, stored.repositories(facts.data))}
    results = [
        _surroundings(guard.project) or _check(guard, guard in accepted, guard.project in trusted) for guard in guards
    ]
    if working := results.count(None):
        yield ok(f"{counted(working, 'guard')} tried: each spoke on the call that it is for, and passed another.")
    yield from dict.fromkeys(result for result in (*results, _hooks_off(Path.cwd())) if result)


def _hooks_off(project: Path | None) -> Result | None:
    found = switched_off(project)
    return found and warn(f"{found[0]} sets {found[1]}, so no guard runs where it applies.", "Remove that setting.")


def _surroundings(project: Path | None) -> Result | None:
    """What keeps all of a project's guards from running."""
    for path in settings_files(project):
        if json_object(path) is None:
            return fail(f"{path} is not valid JSON, so its guards don't run.", "Mend the file.")
    folder = project or claude_dir()
    if folder.is_dir() and (fault := python_fault(folder)):
        return fail(
            f"Guards run with python3, which fails in {folder}: {fault}.", "Put Python 3.9 or later on the PATH."
        )
    return _hooks_off(project)


def _check(guard: InstalledGuard, accepted: bool, trusted: bool) -> Result | None:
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
    if not own:
        return fail(f"Guard {name} never runs: neither settings.json nor settings.local.json registers it.", cure)
    if not trusted:
        return off(f"Guard {name} is installed. It wasn't tried, since you have had no session in {guard.project}.")
    is_first_release = b"\nFORMAT = 1" in (script := guard.script.read_bytes()) and b"\nREVISION = " not in script
    # That release's script can't be told to assume a branch or a changed file.
    for entry in own if not is_first_release or check.kind in ("command", "replacement", "flag") else ():
        if fault := trial_fault(check, entry, guard.project or claude_dir()):
            return fail(f"Guard {name} {fault}.", f"Check any edit of yours to {guard.data}. {cure}")
    return _shortcomings(guard, own, accepted, is_first_release)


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
