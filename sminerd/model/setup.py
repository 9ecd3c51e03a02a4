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
    OVERRIDDEN = auto()  # as AGENTS.md is by AGENTS.override.md, where an agent loads one file of a folder
    EXCLUDED = auto()  # a setting leaves it out
    MISNAMED = auto()  # `claude.md`, where the file system tells it from `CLAUDE.md`


WHY_NOT_LOADED = {
    Loading.ON_PATHS: "it loads only for work on certain paths",
    Loading.ON_DEMAND: "it is read only on demand",
    Loading.IF_APPROVED: "it loads only once you allow imports from outside the starting folder",
    Loading.SHADOWED: "a CLAUDE.md or CLAUDE.local.md switches it off",
    Loading.OVERRIDDEN: "another instruction file takes its place",
    Loading.EXCLUDED: "your settings keep it from loading",
    Loading.MISNAMED: "its name is in the wrong letter case, so it doesn't load",
}
NEVER_READ = (Loading.SHADOWED, Loading.OVERRIDDEN, Loading.EXCLUDED, Loading.MISNAMED)
ONLY_IN = re.compile(r"^In the `([^`]+)` repository: ")  # how `Destination.edits` limits a line


class Miss(Struct, frozen=True):
    """An agent that doesn't get a file, or doesn't get its end."""

    agent: str
    title: str
    why: str  # a whole clause: "Codex doesn't load it"
    first_line: int = 1  # of those that it misses


class Document(Struct, frozen=True):
    """An instruction file."""

    path: Path
    repo: str  # the repository whose sessions it speaks to; empty for all
    loading: Loading = Loading.ALWAYS
    audience: Audience = Audience.TEAM
    left_alone: str = ""  # why no fix may change it, such as "it is read-only"; empty if one may
    managed: tuple[tuple[int, int], ...] = ()  # the first and last line, from 1, of each block that a tool rewrites
    imported_by: Path | None = None
    misses: tuple[Miss, ...] = ()  # `loading` is that of the agent that gets most of it

    def reaches(self, agent: str, line: int = 1) -> bool:
        """For an agent of the setup that gave the document."""
        is_missed = any(miss.agent == agent and miss.first_line <= line for miss in self.misses)
        return not is_missed and self.loading not in NEVER_READ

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
    copies: "tuple[Destination, ...]" = ()  # the files that take the line too, for agents that don't load this one
    for_other_agents: tuple[str, ...] = ()  # those of the notes that only say that other agents will miss the line

    @property
    def imports(self) -> tuple[AddLine, ...]:
        return tuple(edit for edit in self.preparations if isinstance(edit, AddLine))

    @property
    def is_newly_loaded(self) -> bool:
        return bool(self.imports)

    def edits(self, item: str, heading: str = "", after: str = "") -> tuple[Edit, ...]:
        """What adds a list item, given with its `- `."""
        copies = [edit for copy in self.copies for edit in copy.edits(item)]
        if self.only_in:
            item, heading, after = f"- In the `{self.only_in}` repository: {item.removeprefix('- ')}", "", ""
        return (AddLine(str(self.path), item, heading, after=after), *self.preparations, *copies)


class UserCommand(Struct, frozen=True):
    """A slash command or a skill."""

    name: str
    path: Path
    repo: str
    description: str = ""
    manual: bool = False  # only the user can invoke it
    misses: tuple[Miss, ...] = ()  # the agents that don't have it

    @property
    def missed_by(self) -> set[str]:
        return {miss.agent for miss in self.misses}


class Enforcer(Struct, frozen=True):
    """A hook or a deny rule of the user's."""

    what: str  # as the reader knows it: "the deny rule `Bash(npm:*)`"
    path: Path
    repo: str
    mark: str  # text on its line in the file, to date it by
    messages: tuple[str, ...] = ()  # what it says of itself
    watches: ActionKind = ActionKind.OTHER
    pattern: str = ""  # of the commands or paths that it stops
    agent: str = ""  # the name of the one that it binds


class Registration(Struct, frozen=True):
    """What makes an agent run a guard."""

    edits: tuple[Edit, ...]  # any shared entry comes before the user's own
    notes: tuple[str, ...] = ()  # what the user has to do or know
