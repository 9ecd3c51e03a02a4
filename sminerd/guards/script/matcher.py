"""Does a guard speak on this call? The installed script and the backtest both ask here."""

from __future__ import annotations

import posixpath

from sminerd.guards.script.patterns import does_any, is_any, is_like, is_source, is_under
from sminerd.guards.script.whereabouts import Whereabouts
from sminerd.shell.catalogue import FILTERS
from sminerd.shell.scanner import SimpleCommand, arguments, is_rehearsal, removed_by, written_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sminerd.guards.script.world import GuardData, WorkSoFar, World

MARK = "[sminer guard {}]"  # ends every reason, so that a transcript shows which guard spoke


def speaks_on_edit(guard: GuardData, path: str, world: World) -> bool:
    path = world.absolute(path, world.cwd)
    inside = world.relative(path)
    if not guard.get("edits") or not inside or is_under(inside, guard.get("exceptions", ())):
        return False
    if guard["kind"] == "path":
        return _may_not_write(guard, path, world)
    checkout = world.checkout(path)
    if not checkout or world.branch(checkout) not in guard["branches"]:
        return False
    # Only a denial repeats itself for each file.
    return (guard["stance"] == "deny" or world.work().is_fresh()) and not world.is_ignored(path)


def offender(guard: GuardData, line: str, found: list[SimpleCommand], world: World) -> SimpleCommand | None:
    """The first of a line's commands on which a guard speaks."""
    if any(word.lower() in line.lower() for word in guard.get("except_words", ())):
        return None
    where = Whereabouts(world)
    for command in found:
        if guard["kind"] == "reminder" and is_any(command, guard.get("needs", ())):
            return None
        if not is_any(command, guard.get("exceptions", ())):
            if guard["kind"] == "path" and guard.get("edits") and _changes_protected(guard, command, where):
                return command
            if does_any(command, guard.get("commands", ())) and _offends(guard, command, where):
                return command
        where.note(command)
    return None


def speaks_on_stop(guard: GuardData, world: World) -> bool:
    work = world.work()
    return guard["kind"] == "reminder" and not work.reminded and _is_due(guard, work.edited, work)


def _offends(guard: GuardData, command: SimpleCommand, where: Whereabouts) -> bool:
    world, folder = where.world, where.folder(command)
    if not where.is_guarded(folder):
        return False
    operands, flags = arguments(command)
    if guard["kind"] == "flag":
        return not any(flag in flags for flag in guard["flags"])
    if guard["kind"] == "branch":
        globs = _branches_changed(operands, flags, where.branch(folder))
        return any(is_like(branch, glob) for branch in guard["branches"] for glob in globs)
    if guard["kind"] == "path":
        return any(_protects(guard, path) for path in _named_files(command, folder, world))
    if guard["kind"] == "reminder":
        checkout = folder and world.checkout(folder)
        uncommitted = world.uncommitted(checkout, untracked=False) if checkout else ()
        work = world.work()  # second, so that git runs while the transcript is read
        return _is_due(guard, {*(() if work.ended else work.edited), *uncommitted}, work)
    if guard["kind"] == "replacement" and command.program in FILTERS:
        return bool(operands) and not (command.piped and "xargs" not in command.wrappers)
    return guard["kind"] in ("command", "replacement")


def _branches_changed(operands: list[str], flags: list[str], current: str) -> list[str]:
    """Globs for those that a push names, or else the current one."""
    if operands[:1] != ["push"]:
        return [current]
    refspecs = [refspec.lstrip("+") for refspec in operands[2:]]
    if ":" in refspecs or not {"--all", "--branches", "--mirror"}.isdisjoint(flags):
        return ["*"]
    if not refspecs:
        return [] if "--tags" in flags else [current]
    names = (refspec.rpartition(":")[2].removeprefix("refs/").removeprefix("heads/") for refspec in refspecs)
    return [current if name in ("HEAD", "@") else name for name in names]


def _is_due(guard: GuardData, changed: set[str], work: WorkSoFar) -> bool:
    """Source changed, and what the user keeps asking for didn't follow."""
    if work.checked or any(is_under(path, guard.get("paths", ())) for path in changed):
        return False
    return any(is_source(path) and not is_under(path, guard.get("exceptions", ())) for path in changed)


def _protects(guard: GuardData, relative: str) -> bool:
    return is_under(relative, guard["paths"]) and not is_under(relative, guard.get("exceptions", ()))


def _may_not_write(guard: GuardData, path: str, world: World) -> bool:
    return _protects(guard, world.relative(path)) and (not guard.get("new_files") or world.exists(path))


def _changes_protected(guard: GuardData, command: SimpleCommand, where: Whereabouts) -> bool:
    written = written_by(command)
    if not written or is_rehearsal(command):
        return False
    world, folder = where.world, where.folder(command)
    operands, flags = arguments(command)
    if command.program in ("cp", "mv") and operands[1:] and "." not in posixpath.basename(operands[-1]):  # a folder
        written = [*written[:-1], *(f"{operands[-1]}/{posixpath.basename(name)}" for name in operands[:-1])]
    if any(_may_not_write(guard, world.absolute(name, folder), world) for name in written):
        return True
    takes_folders = command.program != "rm" or not {"-r", "-R", "--recursive"}.isdisjoint(flags)
    removed = (world.absolute(name, folder) for name in removed_by(command) if takes_folders or "*" in name)
    return any(_holds_protected(guard, path, world) for path in removed if world.top(path))


def _holds_protected(guard: GuardData, path: str, world: World) -> bool:
    """Whether removing this folder, or what this glob matches, takes a protected file along."""
    named = (f"{world.top(path)}/{pattern}" for pattern in guard["paths"])
    if any(inner.startswith(f"{path}/") and world.exists(inner) for inner in named):
        return True
    return any(_protects(guard, inner) for inner in world.tracked(path))


def _named_files(command: SimpleCommand, folder: str, world: World) -> Iterator[str]:
    """The operands, and for `git add` the changed files that a folder, a glob or `-A` would sweep in."""
    operands, flags = arguments(command)
    names = operands[1:] if command.program == "git" else operands
    left_out = [name.partition(")")[2] or name[2:] for name in names if name.startswith((":!", ":^", ":(exclude)"))]
    named = [world.relative(world.absolute(name, folder)) for name in names if name[:1] != ":"]
    yield from named
    if is_any(command, ["git add"]) and (checkout := folder and world.checkout(folder)):
        for path in world.uncommitted(checkout, untracked="-u" not in flags and "--update" not in flags):
            is_swept = any(top == "." or path.startswith(f"{top}/") or is_like(path, top) for top in named or ["."])
            yield from [path] if is_swept and not is_under(path, left_out) else []
