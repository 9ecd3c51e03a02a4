"""Puts recorded calls to the real matcher, in a world rebuilt from the transcript."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from sminerd.guards.install import as_data, watched_actions
from sminerd.guards.script.matcher import (
    Work,
    World,
    is_any,
    speaks_on_edit,
    speaks_on_line,
    speaks_on_stop,
    switches_to,
)
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Guard
from sminerd.model.turns import Scene, Turn, TurnKind
from sminerd.shell.scanner import SimpleCommand, scan

_NEVER_RAN = frozenset({TurnKind.REJECTION, TurnKind.BLOCK, TurnKind.DENIAL})
_WORKTREE = re.compile(r"/\.?worktrees/[^/]+")


def root_of(scene: Scene) -> str:
    """The top of the checkout in which a turn happened."""
    cwd, repo = scene.cwd.replace("\\", "/"), scene.repo.replace("\\", "/")
    if not repo or not f"{cwd}/".startswith(f"{repo}/"):
        return cwd
    worktree = _WORKTREE.search(cwd, len(repo))
    return cwd[: worktree.end()] if worktree else repo


def refusals(turns: Sequence[Turn]) -> dict[int, TurnKind]:
    """By `ref`, what kept each call that never ran from running."""
    stopped = (turn for turn in turns if turn.kind in _NEVER_RAN and turn.ref)
    return {turn.ref: turn.kind for turn in stopped if not turn.name.startswith("Post")}


@lru_cache(maxsize=256)
def scanned(line: str) -> list[SimpleCommand]:
    """Every guard meets the same lines of a transcript."""
    return scan(line)


def sieve(guards: Iterable[Guard]) -> re.Pattern[str]:
    """A cheap test that a line must pass to matter to any of these guards. Scanning costs fifty times as much."""
    hints = set()
    for guard in guards:
        patterns = [*guard.commands, *guard.needs]
        patterns += {"branch": ["git commit|checkout|switch"], "path": ["git commit"]}.get(guard.kind, [])
        patterns += ["git commit"] if guard.kind == "reminder" else []
        hints |= {_hint(pattern) for pattern in patterns}
        if guard.kind == "path" and guard.edits:
            names = (max(glob.split("*"), key=len).strip("/").rpartition("/")[2] for glob in guard.paths)
            hints |= {f"(?i:{re.escape(name)})" for name in names}
    return re.compile("|".join(sorted(hints)) or "(?!)")


def _hint(pattern: str) -> str:
    """The program, and its first operand somewhere after it."""
    program, *words = (word.split("|") for word in pattern.split())
    operand = next((word for word in words if word[0][:1] != "-"), ["*"])
    starts = "|".join(re.escape(spelling.partition("*")[0]) for spelling in operand)
    return "|".join(rf"{re.escape(name)}\b" + (rf".*?[ '\"](?:{starts})" if starts else "") for name in program)


class Replay(World):
    """One guard, following one transcript."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        # An ask speaks on the first edit alone. Here every edit is wanted, to tell what a run of them touched.
        self._data = as_data("", guard) | {"stance": "deny"}
        self.watched = watched_actions(guard)
        self.takes_notes = guard.kind in ("path", "branch", "reminder")  # the others go by the call alone
        self._sieve = sieve([guard])
        # What only satisfies a reminder can't set it off.
        self._trigger = sieve([replace(guard, needs=())])
        self.restart()

    def restart(self) -> None:
        self._scene: Scene | None = None
        self._branch = ""
        self._work = Work(self._data)
        self._dirty: set[str] = set()
        self.carried: set[str] = set()  # uncommitted files that were taken along to another branch
        self._seen: set[str] = set()
        self._last_edit = ""
        self._may_create = False  # the call at hand writes a whole file
        self._has_news = False  # something was edited since Claude last stopped

    def branch(self, folder: str) -> str:
        return "" if _WORKTREE.search(folder, len(self.root)) else self._branch

    def exists(self, path: str) -> bool:
        return not self._may_create or path in self._seen

    def uncommitted(self, untracked: bool) -> Iterable[str]:
        return self._dirty

    def work(self) -> Work:
        return self._work

    def speaks_on(self, call: Turn) -> bool:
        action = call.action
        if action.kind not in self.watched:
            return False
        self._enter(call.scene)
        self._may_create = action.kind is ActionKind.WRITE
        if action.is_edit:
            return speaks_on_edit(self._data, call.text, self)
        return bool(self._trigger.search(call.text)) and speaks_on_line(self._data, call.text, scanned(call.text), self)

    def may_matter(self, call: Turn) -> bool:
        return call.action.is_shell and self._sieve.search(call.text) is not None

    def is_first(self, call: Turn) -> bool:
        """False for an edit that only goes on with work on the wrong branch."""
        return self.guard.kind != "branch" or not call.action.is_edit or self._work.is_fresh()

    def is_moment(self, call: Turn) -> bool:
        """Whether a call runs one of the guard's commands, whatever the guard makes of it."""
        return self.may_matter(call) and any(is_any(command, self.guard.commands) for command in scanned(call.text))

    def sweeps(self, call: Turn) -> bool:
        """Whether a call stages everything under a guard on `git add`: also files that no edit shows."""
        everything = ("git add .", "git add -A|--all")
        return (
            self.guard.kind == "path"
            and self.is_moment(call)
            and any(is_any(one, everything) for one in scanned(call.text))
        )

    def speaks_on_stop(self) -> bool:
        """Whether a reminder would speak if Claude stopped here. It then counts as given."""
        speaks = self._has_news and speaks_on_stop(self._data, self)
        self._has_news = False
        self._work.reminded |= speaks
        return speaks

    def is_due(self) -> bool:
        """Whether a reminder would speak if its command came next."""
        return not self._work.ended and speaks_on_stop(self._data, self)

    def note(self, call: Turn) -> None:
        """Take in a call that ran."""
        self._enter(call.scene)
        if call.action.is_edit:
            if call.text != self._last_edit and (path := self.relative(call.text)):
                self._last_edit, self._has_news = call.text, True
                self._work.note_edit(path)
                self._dirty.add(path)
                self._seen.add(path)
        elif (self._work.edited or self.guard.kind == "branch") and self.may_matter(call):
            self._last_edit = ""
            for command in scanned(call.text):
                self._note_command(command)

    def _note_command(self, command: SimpleCommand) -> None:
        self._work.note_command(command)
        if "commit" in command.argv and is_any(command, ["git commit"]):
            self._dirty = set()
        elif self.guard.kind == "branch":
            self._switch(switches_to(command) or self._branch)  # the transcript's own note of the branch lags

    def _switch(self, branch: str) -> None:
        if branch != self._branch:
            self._branch, self.carried = branch, set(self._dirty)

    def _enter(self, scene: Scene) -> None:
        if scene is self._scene or scene == self._scene:
            return
        if self._scene is None or scene.branch != self._scene.branch:
            self._switch(scene.branch)
        self._scene, self.cwd, self.root = scene, scene.cwd.replace("\\", "/"), root_of(scene)
