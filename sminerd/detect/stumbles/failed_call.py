"""A failed call, with the calls that came after it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from sminerd.detect.window import Window
from sminerd.ingest.worktree_folders import guess_root, is_home
from sminerd.model.turns import WENT_WRONG, Manner, Turn, TurnKind
from sminerd.paths import is_within
from sminerd.shell.catalogue import SCENERY
from sminerd.shell.names import name_of
from sminerd.shell.scanner import SimpleCommand, only_looks, scan

_CALLS_AHEAD = 10  # a call any later is about something else
_DRIVE = re.compile(r"^([A-Za-z]):")


class FailedCall:
    def __init__(self, window: Window, index: int, call: Turn) -> None:
        self.call = call
        self.is_blocked = window.turns[index].kind is TurnKind.BLOCK  # by a hook
        self.fault = window.turns[index].name
        self.exit_code = window.turns[index].detail
        self.errors = window.turns[index].text.splitlines() or [""]
        self._before, self._after = list(window.before(index)), window.after(index)

    def error(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The match in the first line of the error that has one. Its `string` is that line."""
        return next(filter(None, map(pattern.search, self.errors)), None)

    @cached_property
    def commands(self) -> list[SimpleCommand]:
        return commands_of(self.call)

    @property
    def steps(self) -> list[SimpleCommand]:
        """Its commands without those that set the scene or read a pipe: of `cd api && make | tail`, only `make`."""
        return [command for command in self.commands if command.program not in SCENERY and not command.piped]

    @cached_property
    def later(self) -> list[Turn]:
        """Those of the next few calls that went well."""
        failed = {turn.ref for turn in self._after if turn.kind in WENT_WRONG}
        calls = [turn for turn in self._after if turn.kind is TurnKind.CALL]
        return [call for call in calls[:_CALLS_AHEAD] if call.ref not in failed]

    @cached_property
    def retries(self) -> list[Turn]:
        """The later calls up to the first edit. After an edit, a call may work because the code has changed."""
        return list(takewhile(lambda call: not call.action.is_edit, self.later))

    def retried_commands(self) -> Iterator[tuple[Turn, SimpleCommand]]:
        return ((call, command) for call in self.retries for command in commands_of(call))

    def ran(self, call: Turn, manner: Manner) -> bool:
        """Whether this call, or a later one, was asked to run in that manner."""
        turns = (*self._before, *self._after)
        return any(turn.kind is TurnKind.MANNER and turn.ref == call.ref and turn.name == manner for turn in turns)

    @property
    def was_sandboxed(self) -> bool:
        """No transcript says so. It shows when other calls nearby ask to leave the sandbox, and this one didn't."""
        manners = (turn for turn in (*self._before, *self._after) if turn.kind is TurnKind.MANNER)
        outside = {turn.ref for turn in manners if turn.name == Manner.UNSANDBOXED}
        return bool(outside) and self.call.ref not in outside

    @cached_property
    def top(self) -> str:
        """The top of the checkout. A worktree's isn't recorded: it is the highest folder that nearby turns were in."""
        cwd, repo = slashed(self.call.scene.cwd), slashed(self.call.scene.repo)
        if repo and is_within(cwd, repo) and not _is_in_a_worktree(cwd.removeprefix(posixpath.dirname(repo))):
            return repo
        visited = map(slashed, {turn.scene.cwd for turn in (*self._before, *self._after)})
        above = (one for one in visited if is_within(cwd, one) and not (is_within(repo, one) or is_home(one)))
        return min(above, key=len, default=cwd)

    def in_checkout(self, path: str) -> str | None:
        """An absolute path as from the top of the checkout; None if it lies outside."""
        return path[len(self.top) + 1 :] if is_within(path, self.top) else None


def commands_of(call: Turn) -> list[SimpleCommand]:
    return [command for command in scan(call.action.command) if command.argv]


def names_of_work(commands: Iterable[SimpleCommand]) -> set[str]:
    """The names of those commands that do more than set the scene or look."""
    return {name_of(command) for command in commands if command.program not in SCENERY and not only_looks(command)}


def as_typed(command: SimpleCommand) -> list[str]:
    """A command's words, with its wrappers."""
    return command.outer[0].argv if command.outer else command.argv


def slashed(path: str) -> str:
    r"""One spelling for Windows and Git Bash: `D:\shop` is `/d/shop`."""
    return _DRIVE.sub(lambda drive: f"/{drive[1].lower()}", path.replace("\\", "/"))


def resolved(folder: str, path: str) -> str:
    """Where a path leads from a folder. One that opens with `~` or a variable is left as it is."""
    return path if path[:1] in "~$" else posixpath.normpath(posixpath.join(slashed(folder), slashed(path)))


def folder_of(call: Turn, commands: Sequence[SimpleCommand], command: SimpleCommand) -> str:
    """The folder in which one of a call's commands runs, after each `cd` before it."""
    folder = slashed(call.scene.cwd)
    for earlier in takewhile(lambda one: one is not command, commands):
        if earlier.program in ("cd", "pushd", "Set-Location") and earlier.argv[1:]:
            folder = resolved(folder, earlier.argv[-1])
    return resolved(folder, command.argv[2]) if command.argv[:2] == ["git", "-C"] and command.argv[2:] else folder


def _is_in_a_worktree(folder: str) -> bool:
    return guess_root(folder, folder) != folder
