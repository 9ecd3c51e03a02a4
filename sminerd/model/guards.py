"""Guards, and their record on the user's history."""

import re
from pathlib import Path

from msgspec import Struct

from sminerd.model.actions import ActionKind
from sminerd.model.turns import Turn, TurnKind

GUARD_KINDS = ("command", "replacement", "flag", "path", "branch", "reminder")
STANCES = ("deny", "ask", "advise")  # strictest first


class Guard(Struct, frozen=True, omit_defaults=True):
    """The check that a hook remedy makes. It is data, read by the guard script.

    A command pattern is a program, its leading operands and any flags, with `|` between the spellings of one word:
    `git push --force|-f`. A path pattern is a glob that may start at any folder of the repository.
    """

    kind: str  # one of GUARD_KINDS
    stance: str  # one of STANCES
    reason: str  # shown to the agent or the user; it says what to do instead
    commands: tuple[str, ...] = ()  # the commands that it watches; a reminder with none speaks when the agent stops
    edits: bool = False  # it watches edits to files
    flags: tuple[str, ...] = ()  # flag: the spellings of the required flag
    paths: tuple[str, ...] = ()  # path: the protected files; reminder: the files that should have changed too
    new_files: bool = False  # path: files may still be created there
    branches: tuple[str, ...] = ()  # branch: the branches on which it speaks
    needs: tuple[str, ...] = ()  # reminder: commands, one of which should have run since the last edit
    exceptions: tuple[str, ...] = ()  # command or path patterns that always pass
    except_words: tuple[str, ...] = ()  # a command line that holds one of these words passes

    @property
    def recalls_the_session(self) -> bool:
        """It speaks once for a piece of work, so the script has to read what the agent did earlier."""
        return self.kind == "reminder" or (self.kind == "branch" and self.edits and self.stance != "deny")


class Hook(Struct, frozen=True):
    """A request that an agent run the guard script for one guard."""

    script: Path
    guard: str  # its id, which is the script's argument
    watched: frozenset[ActionKind]  # it runs before each call of these kinds or, with none, when the agent stops
    repo: str = ""  # the project that it guards; empty for all
    shared: bool = False  # it is for the team too
    started_outside: bool = False  # it must also run in sessions that start outside the project and then enter it
    stance: str = "deny"


class Backtest(Struct, frozen=True):
    """What a guard would have done on the recorded calls."""

    summary: str  # the record in one sentence
    false_alarms: tuple[str, ...] = ()  # calls that the user let pass and the guard would have stopped; a few at most
    objected: int = 0  # actions that the user objected to; for a reminder, the times that they asked
    caught: int = 0  # those that the guard would have stopped, or spoken just before
    passed: int = 0  # the other calls to the tools that it watches
    alarms: int = 0  # those on which it would have spoken


class GuardRecord(Struct, frozen=True):
    """How an adopted guard has fared."""

    applicable: dict[int, int]  # UTC day number (seconds // 86400) -> calls that the guard could apply to
    saves: int = 0
    bypassed: int = 0  # blocks that the agent then got round another way
    overruled: int = 0  # blocks that the user then overruled
    should_undo: bool = False


GUARD_MARK = re.compile(r"\[sminer guard ([\w-]+)\]")  # as the guard script's MARK writes it


def guard_of(block: Turn) -> str | None:
    """The id of the finding whose guard made this block. A JSON deny names no script, so the reason carries it."""
    mark = GUARD_MARK.search(block.text) if block.kind is TurnKind.BLOCK else None
    return mark[1] if mark else None
