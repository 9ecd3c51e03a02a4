"""What a guard may ask about a call's surroundings. The script asks the disk, and the backtest the history."""

from __future__ import annotations

import posixpath

from sminerd.guards.script.patterns import is_any, is_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from sminerd.shell.scanner import SimpleCommand

    GuardData = dict[str, Any]  # a guard as its JSON file holds it


class WorkSoFar:
    """The piece of work at hand: what the agent has done since the previous one was committed or handed in."""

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
    """Paths are absolute and have forward slashes, unless a method says otherwise."""

    cwd = ""
    home = ""
    root = ""  # the top of the checkout that holds `cwd`, or of the project if it has no version control
    in_project = True  # the session is at work in the guarded project

    def checkout(self, folder: str) -> str:
        """The top of the checkout that holds a folder; empty if there is none."""
        raise NotImplementedError

    def is_guarded(self, folder: str) -> bool:
        """Whether a folder belongs to the guarded project, in any of its checkouts."""
        raise NotImplementedError

    def branch(self, checkout: str) -> str:
        """Empty if it can't be known."""
        raise NotImplementedError

    def exists(self, path: str) -> bool:
        raise NotImplementedError

    def is_ignored(self, path: str) -> bool:
        return False

    def uncommitted(self, checkout: str, untracked: bool) -> Iterable[str]:
        """The changed files, relative to the checkout."""
        raise NotImplementedError

    def tracked(self, path: str) -> Iterable[str]:
        """The files under version control that a folder or a glob holds, relative to their checkout."""
        raise NotImplementedError

    def work(self) -> WorkSoFar:
        raise NotImplementedError

    def absolute(self, path: str, folder: str) -> str:
        """Where a path leads from a folder; empty if that depends on a variable, or on a folder that isn't known."""
        path = path.replace("\\", "/")
        first, slash, rest = path.partition("/")
        start = {"~": self.home, "$HOME": self.home, "$PWD": folder}.get(first.replace("${", "$").rstrip("}"))
        if start:
            path = start + slash + rest
        elif first[:1] == "~" or "$" in first:
            return ""
        elif first and first[1:] != ":":
            path = folder and f"{folder}/{path}"
        return path and posixpath.normpath(path)

    def top(self, path: str) -> str:
        """The top of the guarded checkout or project that holds a path; empty if it lies elsewhere."""
        if not path or not self.is_guarded(path):
            return ""
        return self.checkout(path) or (self.root if lies_in(path, self.root) else "")

    def relative(self, path: str) -> str:
        """A path as seen from its `top`; empty if it has none."""
        top = self.top(path)
        return top and (path[len(top) :].lstrip("/") or ".")


def lies_in(path: str, folder: str) -> bool:
    return bool(folder) and f"{path}/".startswith(f"{folder.rstrip('/')}/")
