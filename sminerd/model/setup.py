"""What a user has set up to steer an agent: instruction files, commands, hooks and deny rules."""

from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from sminerd.model.actions import ActionKind


class Loading(Enum):
    """When the agent reads a file."""

    ALWAYS = auto()
    ON_PATHS = auto()  # a rule with `paths:`, or a CLAUDE.md below the top of the repository
    ON_DEMAND = auto()  # a memory note, a command or a skill
    SHADOWED = auto()  # an AGENTS.md beside a CLAUDE.md that doesn't import it


class Document(Struct, frozen=True):
    path: Path
    repo: str  # the repository whose sessions it speaks to; empty for all
    loading: Loading = Loading.ALWAYS
    editable: bool = True  # not Claude's own memory, nor a file that other repositories share


class UserCommand(Struct, frozen=True):
    """A slash command or a skill."""

    name: str
    path: Path
    repo: str
    description: str = ""
    manual: bool = False  # only the user can invoke it


class Enforcer(Struct, frozen=True):
    """A hook or a deny rule of the user's."""

    what: str  # as the reader knows it: "the deny rule `Bash(npm:*)`"
    path: Path
    repo: str
    mark: str  # text on its line in the file, to date it by
    messages: tuple[str, ...] = ()  # what it says of itself
    watches: ActionKind = ActionKind.OTHER
    pattern: str = ""  # of the commands or paths that it stops
