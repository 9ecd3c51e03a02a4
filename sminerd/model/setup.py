"""What a user has set up to steer an agent: instruction files, commands, hooks and deny rules."""

import re
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct

from sminerd.model.actions import ActionKind
from sminerd.model.remedies import AddLine, Audience, Edit


class Loading(Enum):
    """When the agent reads a file."""

    ALWAYS = auto()
    ON_PATHS = auto()  # a rule with `paths:`, or a CLAUDE.md below the top of the repository
    ON_DEMAND = auto()  # a memory note, a command or a skill
    IF_APPROVED = auto()  # imported from outside the starting folder, which the user is asked to allow
    SHADOWED = auto()  # an AGENTS.md that a CLAUDE.md has switched off
    EXCLUDED = auto()  # a setting leaves it out
    MISNAMED = auto()  # `claude.md`, where the file system tells it from `CLAUDE.md`


WHY_NOT_LOADED = {
    Loading.ON_PATHS: "it loads only for work on certain paths",
    Loading.ON_DEMAND: "it is read only on demand",
    Loading.IF_APPROVED: "it loads only once you allow imports from outside the starting folder",
    Loading.SHADOWED: "a CLAUDE.md or CLAUDE.local.md switches it off",
    Loading.EXCLUDED: "your settings keep it from loading",
    Loading.MISNAMED: "its name is in the wrong letter case, so it doesn't load",
}
ONLY_IN = re.compile(r"^In the `([^`]+)` repository: ")  # how `Destination.edits` limits a line


class Document(Struct, frozen=True):
    """An instruction file."""

    path: Path
    repo: str  # the repository whose sessions it speaks to; empty for all
    loading: Loading = Loading.ALWAYS
    audience: Audience = Audience.TEAM
    left_alone: str = ""  # why no fix may change it, such as "it is read-only"; empty if one may
    managed: tuple[tuple[int, int], ...] = ()  # the first and last line, from 1, of each block that a tool rewrites
    imported_by: Path | None = None

    def may_change(self, first: int, last: int) -> bool:
        return not self.left_alone and not any(start <= last and first <= end for start, end in self.managed)


class Destination(Struct, frozen=True):
    """The file that takes a new line. It may not exist yet."""

    path: Path
    repo: str  # the repository that the file is in; empty for the user's own folder
    audience: Audience
    notes: tuple[str, ...] = ()  # why here, and whom it reaches
    only_in: str = ""  # the name of the repository that a line is for, if the file loads in others too
    preparations: tuple[Edit, ...] = ()  # an import that makes the file load, or what keeps it out of commits

    @property
    def is_newly_loaded(self) -> bool:
        return any(isinstance(edit, AddLine) for edit in self.preparations)

    def edits(self, item: str, heading: str = "", after: str = "") -> tuple[Edit, ...]:
        """What adds a list item, given with its `- `."""
        if self.only_in:
            item, heading, after = f"- In the `{self.only_in}` repository: {item.removeprefix('- ')}", "", ""
        return (AddLine(str(self.path), item, heading, after=after), *self.preparations)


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
