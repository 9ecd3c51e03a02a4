"""The guard script's entry point: one hook event in, at most one answer out."""
# ruff: noqa: PTH100, PTH110, PTH111, PTH118, PTH119, PTH120  (pathlib is slow)

from __future__ import annotations

import json
import os
import sys

from sminerd.guards.script.checkouts import ask_git, branch_of, checkout_of, read, repository_of
from sminerd.guards.script.claude_code import ClaudeEvent
from sminerd.guards.script.events import CodexEvent, GeminiEvent, HookEvent, OpenCodeEvent, own_folders
from sminerd.guards.script.matcher import MARK, offender, speaks_on_edit, speaks_on_stop
from sminerd.guards.script.world import WorkSoFar, World, lies_in
from sminerd.shell.scanner import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from sminerd.guards.script.world import GuardData

FORMAT = 1  # of a guard's JSON. Later scripts read every earlier format; a guard of a later one stays silent
REVISION = 2  # of this script. Raise it in each release that changes the script: no sminer replaces a later one
UNLESS_SHARED = "--unless-shared"  # stay silent in a session that runs the same guard from the team's settings
EVENTS = {"": ClaudeEvent, "codex": CodexEvent, "gemini": GeminiEvent, "opencode": OpenCodeEvent}  # by `--agent=`


class LiveWorld(World):
    def __init__(self, event: HookEvent, guard: GuardData, project: str) -> None:
        self.event, self.guard, self.project = event, guard, project
        self.cwd, self.home = event.cwd, os.path.expanduser("~")
        self.root = checkout_of(self.cwd) or project or event.started_in
        self.in_project = self.is_guarded(event.started_in) or self.is_guarded(self.cwd)
        self._work: WorkSoFar | None = None

    def checkout(self, folder: str) -> str:
        return checkout_of(folder)

    def is_guarded(self, folder: str) -> bool:
        if not self.project:
            return True
        if checkout_of(self.project) != self.project:
            return lies_in(os.path.realpath(folder), os.path.realpath(self.project))
        checkout = checkout_of(folder)
        return bool(checkout) and repository_of(checkout) == repository_of(self.project)

    def top(self, path: str) -> str:
        is_part_of_a_checkout = lies_in(path, self.project) and checkout_of(self.project) != self.project
        return self.project if is_part_of_a_checkout else super().top(path)

    def branch(self, checkout: str) -> str:
        return branch_of(checkout)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def is_ignored(self, path: str) -> bool:
        return any(ask_git(checkout_of(path), "check-ignore", "--", path))

    def uncommitted(self, checkout: str, untracked: bool) -> Iterable[str]:
        status = ask_git(checkout, "status", "--porcelain", "-z", "--no-renames", "-uall" if untracked else "-uno")
        return (entry[3:] for entry in status)

    def tracked(self, path: str) -> Iterable[str]:
        checkout = checkout_of(path)
        return ask_git(checkout, "ls-files", "-z", "--", path) if checkout else ()

    def work(self) -> WorkSoFar:
        if self._work is None:
            self._work = WorkSoFar(self.guard)
            self._read_transcript(self._work)
        return self._work

    def _read_transcript(self, work: WorkSoFar) -> None:
        hints = [hint for pattern in (*work.needs, *work.ends_at) for hint in _hints(pattern)]
        for call in self.event.earlier(MARK.format(self.guard["id"])):
            if call is None:
                work.reminded = True
            elif inside := call[1] and self.relative(self.absolute(call[1], self.cwd)):
                work.note_edit(inside)
            elif any(hint in call[0] for hint in hints):
                for command in scan(call[0]):
                    work.note_command(command)


class TrialWorld(LiveWorld):
    """For `sminerctl doctor`, which can't wait for the right state: it names the branch and the changed files."""

    def __init__(self, event: HookEvent, guard: GuardData, project: str, trial: dict[str, Any]) -> None:
        super().__init__(event, guard, project)
        self._branch: str = trial.get("branch", "")
        self._work = WorkSoFar(guard)
        for path in trial.get("changed", ()):
            self._work.note_edit(path)

    def checkout(self, folder: str) -> str:
        return checkout_of(folder) or self.cwd

    def branch(self, checkout: str) -> str:
        return self._branch

    def exists(self, path: str) -> bool:
        return True

    def is_ignored(self, path: str) -> bool:
        return False

    def uncommitted(self, checkout: str, untracked: bool) -> Iterable[str]:
        return ()


def _hints(pattern: str) -> list[str]:
    """A line that fits a command pattern holds one of these. Looking is far quicker than scanning."""
    last = [word for word in pattern.split() if word[0] != "-"][-1]
    return [max(spelling.split("*"), key=len) for spelling in last.split("|")]


def project_of(folder: str) -> str:
    """The project that the guards in a folder are for, which is the one that holds them; empty for the user's own."""
    agent_folder = folder.replace("\\", "/").rpartition("/hooks/sminer")[0]
    is_own = os.path.realpath(agent_folder) in map(os.path.realpath, own_folders())
    return os.path.dirname(agent_folder) if os.path.basename(agent_folder)[:1] == "." and not is_own else ""


def decide(guard: GuardData, fields: dict[str, Any], folder: str = "", agent: str = "") -> dict[str, Any] | None:
    """The answer to an event, or None to let the call through. `folder` is where the guard is installed."""
    if guard["format"] > FORMAT:
        return None
    event, trial = EVENTS[agent](fields), fields.get("sminer_trial")
    project = project_of(folder)
    world = TrialWorld(event, guard, project, trial) if trial else LiveWorld(event, guard, project)
    if event.is_stop:
        speaks = not event.answers_a_stop and speaks_on_stop(guard, world)
    elif event.edited:
        speaks = any(speaks_on_edit(guard, path, world) for path in event.edited)
    else:
        speaks = offender(guard, event.line, scan(event.line), world) is not None
    return event.answer(guard["stance"], f"{guard['reason']} {MARK.format(guard['id'])}") if speaks else None


def main() -> None:
    try:
        folder, name = os.path.dirname(os.path.abspath(__file__)), sys.argv[1]
        fields = json.loads(sys.stdin.buffer.read())
        agent = "".join(word.partition("--agent=")[2] for word in sys.argv[2:])
        answer = decide(json.loads(read(os.path.join(folder, f"{name}.json"))), fields, folder, agent)
        shared_entry = f" {name} --agent={agent} ||" if agent else f" {name} ||"
        if answer and not (UNLESS_SHARED in sys.argv and shared_entry in EVENTS[agent](fields).shared_settings()):
            print(json.dumps(answer), flush=True)
    except Exception as error:  # a broken guard must never stop the user's work
        print(f"sminer guard: let the call through after {error!r}", file=sys.stderr)


if __name__ == "__main__":
    main()
    os._exit(0)  # the interpreter's tidying up would add a tenth to the time
