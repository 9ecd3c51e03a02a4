"""Puts recorded calls to the real matcher, in a world rebuilt from the transcript."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from sminerd.guards.install import as_data, watched_actions
from sminerd.guards.script.checkouts import checkout_of
from sminerd.guards.script.matcher import offender, speaks_on_edit, speaks_on_stop
from sminerd.guards.script.patterns import is_any
from sminerd.guards.script.whereabouts import Whereabouts
from sminerd.guards.script.world import WorkSoFar, World, lies_in
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Guard
from sminerd.model.turns import STOPPED, TEXT_LIMIT, Scene, Turn, TurnKind
from sminerd.shell.scanner import SimpleCommand, scan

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
    stopped = (turn for turn in turns if turn.kind in STOPPED and turn.ref)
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
        patterns += {
            "branch": ["git commit|checkout|switch|worktree|branch|rebase", "gh pr|issue"],
            "path": ["git commit"],
        }.get(guard.kind, [])
        patterns += ["git commit"] if guard.kind == "reminder" else []
        hints |= {_hint(pattern) for pattern in patterns}
        if guard.kind == "path" and guard.edits:
            names = (max(glob.split("*"), key=len).strip("/").rpartition("/")[2] for glob in guard.paths)
            hints |= {r"\b(?:rm|mv) ", *(f"(?i:{re.escape(name)})" for name in names)}
    return re.compile("|".join(sorted(hints)) or "(?!)")


def _hint(pattern: str) -> str:
    """The program, and its first operand somewhere after it."""
    program, *words = (word.split("|") for word in pattern.split())
    operand = next((word for word in words if word[0][:1] != "-"), ["*"])
    starts = "|".join(re.escape(spelling.partition("*")[0]) for spelling in operand)
    return "|".join(rf"{re.escape(name)}\b" + (rf".*?[ '\"](?:{starts})" if starts else "") for name in program)


_checkout_on_disk = lru_cache(maxsize=4096)(checkout_of)


class Replay(World):
    """One guard, following one transcript: ask `speaks_on` about each call, and then `note` it if it ran.

    Only the repository that the session is in counts as guarded, so a step into an excluded one is never a match.
    """

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        # An ask speaks on the first edit alone. Here every edit is wanted, to tell what a run of them touched.
        self._data = as_data("", guard) | {"stance": "deny"}
        self.watched = watched_actions(guard)
        self.takes_notes = guard.kind in ("path", "branch", "reminder")  # the others go by the call alone
        self._sieve = sieve([guard])
        # What only satisfies a reminder can't set it off.
        self._trigger = sieve([replace(guard, needs=())])
        self.home = str(Path.home())
        self.restart()

    def restart(self) -> None:
        self._scene: Scene | None = None
        self._branches: dict[str, str] = {}  # by the top of each checkout that the session has shown
        self._relative: dict[str, str] = {}
        self._work = WorkSoFar(self._data)
        self._dirty: set[str] = set()
        self.offence = ""  # the command on which the guard last spoke, without the rest of its line
        self._seen: set[str] = set()
        self._last_edit = ""
        self._may_create = False  # the call at hand writes a whole file, which may be new
        self._has_news = False  # something was edited since the agent last stopped

    def checkout(self, folder: str) -> str:
        known = max((top for top in self._branches if lies_in(folder, top)), key=len, default="")
        if not known:
            return _checkout_on_disk(folder)
        nested = _WORKTREE.search(folder, len(known))
        return folder[: nested.end()] if nested else known

    def is_guarded(self, folder: str) -> bool:
        return any(lies_in(folder, top) for top in self._branches)

    def branch(self, checkout: str) -> str:
        return self._branches.get(checkout, "")

    def exists(self, path: str) -> bool:
        return not self._may_create or self.relative(path) in self._seen

    def uncommitted(self, checkout: str, untracked: bool) -> Iterable[str]:
        return self._dirty if checkout == self.root else ()

    def tracked(self, path: str) -> Iterable[str]:
        folder = self.relative(path)
        return [name for name in self._seen if lies_in(name, folder)]

    def edited(self, call: Turn) -> str:
        """The file that a call edits, as seen from the top of its checkout; empty if it lies elsewhere."""
        return self.relative(self.absolute(call.text, self.cwd))

    def relative(self, path: str) -> str:
        """The same few files are edited again and again, and the answer changes only with the scene or a checkout."""
        if path not in self._relative:
            self._relative[path] = super().relative(path)
        return self._relative[path]

    def work(self) -> WorkSoFar:
        return self._work

    def speaks_on(self, call: Turn) -> bool:
        action = call.action
        if action.kind not in self.watched:
            return False
        self._enter(call.scene)
        self._may_create = action.kind is ActionKind.WRITE or (action.is_shell and ">" in call.text)
        return speaks_on_edit(self._data, call.text, self) if action.is_edit else self._offends(call.text)

    def _offends(self, line: str) -> bool:
        if not self._trigger.search(line):
            return False
        found = offender(self._data, line, scanned(line), self)
        if found is None:
            return False
        self.offence = " ".join([*found.argv, *(f"> {path}" for path in found.writes)])
        is_cut_short = len(line) >= TEXT_LIMIT and found is scanned(line)[-1]
        return not (is_cut_short and self.guard.kind == "flag")  # the flag may be in the part that wasn't stored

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
        """Whether a reminder would speak if the agent stopped here. It then counts as given."""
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
            if call.text != self._last_edit and (path := self.edited(call)):
                self._last_edit, self._has_news = call.text, True
                self._work.note_edit(path)
                self._dirty.add(path)
                self._seen.add(path)
        elif (self._work.edited or self.guard.kind == "branch") and self.may_matter(call):
            self._last_edit = ""
            self._note_line(scanned(call.text))

    def _note_line(self, commands: Sequence[SimpleCommand]) -> None:
        """The transcript's own note of the branch lags behind a checkout."""
        where = Whereabouts(self)
        for command in commands:
            self._work.note_command(command)
            where.note(command)
            if is_any(command, ["git commit"]):
                self._dirty = set()
            for checkout, branch in where.branches.items():
                if where.created.get(checkout, checkout in self._branches):
                    self._branches[checkout] = branch
                    self._relative.clear()

    def _enter(self, scene: Scene) -> None:
        last = self._scene
        if scene is last or scene == last:
            return
        repo = scene.repo.replace("\\", "/")
        self._relative.clear()
        if last is None or scene.repo != last.repo:
            self._branches = {repo: ""} if repo else {}
        self._scene, self.cwd, self.root = scene, scene.cwd.replace("\\", "/"), root_of(scene)
        if not lies_in(self.cwd, repo) and self.is_guarded(self.cwd):  # a subfolder of a worktree that lies apart
            self.root = self.checkout(self.cwd)
        if last is None or (scene.branch, scene.repo) != (last.branch, last.repo) or self.root not in self._branches:
            self._branches[self.root] = scene.branch
