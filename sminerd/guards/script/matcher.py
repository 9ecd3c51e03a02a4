"""Does a guard speak on this call? The installed script and the backtest both ask here.

Part of the installed guard script: standard library only, Python 3.9. A guard is its parsed JSON.
"""

from __future__ import annotations

import posixpath
from functools import lru_cache

from sminerd.shell.scanner import SimpleCommand, arguments, written_by

TYPE_CHECKING = False  # importing typing would cost the script 4 ms
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    GuardData = dict[str, Any]

MARK = "[sminer guard {}]"  # ends every reason, so that a transcript shows which guard spoke
_FILTERS = ("awk", "cat", "grep", "head", "sed", "tail")
_SOURCE = (
    " astro bash c cc clj cpp cs cxx dart erl ex exs go h hpp hs java jl js jsx kt lua m mjs ml php pl ps1 py r rb rs "
    "scala sh sql svelte swift ts tsx vue zig "
)


class Work:
    """The piece of work at hand: what Claude has done since the previous one was committed or handed in."""

    def __init__(self, guard: GuardData) -> None:
        self.ends_at = (guard["kind"] == "reminder" and guard.get("commands")) or ["git commit"]
        self.needs = guard.get("needs", ())
        self.edited: set[str] = set()
        self.checked = False  # a command that the guard needs has run since the last edit to source
        self.ended = False
        self.reminded = False

    def is_fresh(self) -> bool:
        return self.ended or not self.edited

    def note_edit(self, path: str) -> None:
        if self.ended:
            self.edited, self.ended, self.reminded = set(), False, False
        self.edited.add(path)
        self.checked = self.checked and not is_source(path)

    def note_command(self, command: SimpleCommand) -> None:
        self.checked = self.checked or (bool(self.needs) and is_any(command, self.needs))
        self.ended = self.ended or is_any(command, self.ends_at)


class World:
    """What a guard may ask about a call's surroundings. The script asks the disk, and the backtest the history."""

    cwd = ""  # with forward slashes, as are all paths here
    root = ""  # of the repository, or else the working directory

    def branch(self, folder: str) -> str:
        raise NotImplementedError

    def exists(self, path: str) -> bool:
        raise NotImplementedError

    def is_ignored(self, path: str) -> bool:
        return False

    def uncommitted(self, untracked: bool) -> Iterable[str]:
        """The changed files, relative to the root."""
        raise NotImplementedError

    def work(self) -> Work:
        raise NotImplementedError

    def relative(self, path: str, folder: str = "") -> str:
        """A path as seen from the root; empty if it lies outside."""
        path = path.replace("\\", "/")
        prefix = self.root.rstrip("/") + "/"
        if path.startswith(prefix) and "./" not in path:
            return path[len(prefix) :]
        full = posixpath.normpath(path if path[1:3] == ":/" else posixpath.join(folder or self.cwd, path))
        return "." if full == self.root else full[len(prefix) :] if full.startswith(prefix) else ""


def speaks_on_edit(guard: GuardData, path: str, world: World) -> bool:
    path = world.relative(path)
    if not guard.get("edits") or not path or is_under(path, guard.get("exceptions", ())):
        return False
    if guard["kind"] == "path":
        return is_under(path, guard["paths"]) and (not guard.get("new_files") or world.exists(path))
    if world.branch(posixpath.dirname(f"{world.root}/{path}")) not in guard["branches"]:
        return False
    # Only a denial repeats itself for each file.
    return (guard["stance"] == "deny" or world.work().is_fresh()) and not world.is_ignored(path)


def speaks_on_line(guard: GuardData, line: str, found: list[SimpleCommand], world: World) -> bool:
    if any(word.lower() in line.lower() for word in guard.get("except_words", ())):
        return False
    folder, kind, switched = world.cwd, guard["kind"], ""
    for command in found:
        if command.program in ("cd", "pushd"):
            folder = _enter(folder, "".join(arguments(command)[0][:1]) or "~")
        if kind == "branch":
            switched = switches_to(command) or switched
        if kind == "reminder" and is_any(command, guard.get("needs", ())):
            return False
        if is_any(command, guard.get("exceptions", ())):
            continue
        if kind == "path" and guard.get("edits") and _protects(guard, written_by(command), folder, world):
            return True
        if is_any(command, guard.get("commands", ())) and _offends(guard, command, folder, switched, world):
            return True
    return False


def speaks_on_stop(guard: GuardData, world: World) -> bool:
    work = world.work()
    return guard["kind"] == "reminder" and not work.reminded and _is_due(guard, work.edited, work)


def _offends(guard: GuardData, command: SimpleCommand, folder: str, switched: str, world: World) -> bool:
    operands, flags = arguments(command)
    if "--help" in flags or "--dry-run" in flags:
        return False
    if command.argv[:2] == ["git", "-C"]:
        folder = _enter(folder, "".join(command.argv[2:3]))
    if guard["kind"] == "flag":
        return not any(flag in flags for flag in guard["flags"])
    if guard["kind"] == "branch":
        changed = _lands_on(operands, flags, switched or world.branch(folder))
        return bool(world.relative(folder)) and not changed.isdisjoint(guard["branches"])
    if guard["kind"] == "path":
        return _protects(guard, _named_files(command, folder, world), folder, world)
    if guard["kind"] == "reminder":
        uncommitted = world.uncommitted(untracked=False)  # first, so that git runs while the transcript is read
        work = world.work()
        return _is_due(guard, {*(() if work.ended else work.edited), *uncommitted}, work)
    if guard["kind"] == "replacement" and command.program in _FILTERS:  # in a pipeline, nothing else would do
        return bool(operands) and not (command.piped and not command.wrappers)
    return guard["kind"] in ("command", "replacement")


def _lands_on(operands: list[str], flags: list[str], current: str) -> set[str]:
    """The branches that a command changes: those that a push names, or else the current one."""
    if operands[:1] != ["push"] or not (operands[2:] or "--tags" in flags):
        return {current}
    names = (refspec.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for refspec in operands[2:])
    return {current if name == "HEAD" else name for name in names}


def _is_due(guard: GuardData, changed: set[str], work: Work) -> bool:
    """Source changed, and what the user keeps asking for didn't follow."""
    if work.checked or any(is_under(path, guard.get("paths", ())) for path in changed):
        return False
    return any(is_source(path) and not is_under(path, guard.get("exceptions", ())) for path in changed)


def _protects(guard: GuardData, paths: Iterable[str], folder: str, world: World) -> bool:
    inside = (world.relative(path, folder) for path in paths)
    return any(is_under(path, guard["paths"]) and not is_under(path, guard.get("exceptions", ())) for path in inside)


def _named_files(command: SimpleCommand, folder: str, world: World) -> Iterator[str]:
    """The operands, and for `git add` the changed files that a folder, a glob or `-A` would sweep in."""
    operands, flags = arguments(command)
    yield from operands
    if is_any(command, ["git add"]):
        swept = [world.relative(operand, folder) for operand in operands[1:]] or ["."]
        for path in world.uncommitted(untracked="-u" not in flags and "--update" not in flags):
            if any(top == "." or path.startswith(f"{top}/") or _is_like(path, top) for top in swept):
                yield f"{world.root}/{path}"


def _enter(folder: str, target: str) -> str:
    """The folder after a `cd`. One that the text doesn't tell is taken to be outside the repository."""
    return "/?" if target[:1] in ("~", "$", "-") else posixpath.normpath(posixpath.join(folder, target))


def switches_to(command: SimpleCommand) -> str:
    """The branch that a command checks out, if any. A name with an extension is taken to be a file."""
    if not is_any(command, ["git checkout|switch *"]) or "--" in command.argv:
        return ""
    operands, flags = arguments(command)
    surely = operands[0] == "switch" or "-b" in flags or "-B" in flags
    return operands[1] if surely or (len(operands) == 2 and "." not in operands[1]) else ""


def is_any(command: SimpleCommand, patterns: Iterable[str]) -> bool:
    """Whether a command fits one of these patterns, such as `git push --force|-f`."""
    program = command.program
    for pattern in patterns:
        if program not in pattern and not command.wrappers:
            continue
        programs, leading, needed = _spellings(pattern)
        if program in programs and _fits(*arguments(command), leading, needed):
            return True
        if command.wrappers and not (leading or needed) and any(name in programs for name in command.wrappers):
            return True
    return False


def _fits(operands: list[str], flags: list[str], leading: list[list[str]], needed: list[list[str]]) -> bool:
    for n, globs in enumerate(leading):
        if n == len(operands):
            return False
        if operands[n] not in globs and not any(_is_like(operands[n], glob) for glob in globs if "*" in glob):
            return False
    if needed and any(operand[:1] == "+" for operand in operands):  # git's other way to force a push
        flags = [*flags, "+"]
    return all(any(flag in flags for flag in spellings) for spellings in needed)


def _is_like(text: str, glob: str) -> bool:
    """Only `*` is special, so that `[id].tsx` is a plain name."""
    if "*" not in glob:
        return text == glob
    first, *middle, last = glob.split("*")
    if len(text) < len(first) + len(last) or not (text.startswith(first) and text.endswith(last)):
        return False
    rest = text[len(first) : len(text) - len(last)]
    for part in filter(None, middle):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


@lru_cache(maxsize=256)
def _spellings(pattern: str) -> tuple[list[str], list[list[str]], list[list[str]]]:
    """Those of a pattern's program, of each operand and of each flag."""
    programs, *words = (word.split("|") for word in pattern.split())
    return programs, [word for word in words if word[0][:1] != "-"], [word for word in words if word[0][:1] == "-"]


def is_under(path: str, patterns: Iterable[str]) -> bool:
    """Whether a relative path is, or lies in, one of these globs. A glob may start at any folder."""
    return bool(path) and _is_under(path, tuple(patterns))


@lru_cache(maxsize=1024)  # a reminder asks about the same files at every stop
def _is_under(path: str, patterns: tuple[str, ...]) -> bool:
    path = f"/{path}/".lower()
    globs = (f"/{pattern.strip('/').lower()}/" for pattern in patterns)
    return any(_is_like(path, f"*{glob}*") if "*" in glob else glob in path for glob in globs)


def is_source(path: str) -> bool:
    return path.startswith("src/") or ("." in path and f" {path.rpartition('.')[2].lower()} " in _SOURCE)
