"""A tool call, in terms that are the same for every agent."""

from enum import StrEnum

from msgspec import Struct


class ActionKind(StrEnum):
    SHELL = "shell"  # runs a command line
    EDIT = "edit"  # changes part of a file
    WRITE = "write"  # creates or replaces a whole file
    READ = "read"  # looks at files, or at the agent's own notes and task lists
    FETCH = "fetch"  # looks at the web
    ASK = "ask"  # puts a question or a plan to the person
    OTHER = "other"  # may do anything: a subagent, a skill, an MCP tool


EDITING = frozenset({ActionKind.EDIT, ActionKind.WRITE})
_LOOKING = frozenset({ActionKind.READ, ActionKind.FETCH, ActionKind.ASK})


class Action(Struct, frozen=True, array_like=True, gc=False):
    """One tool call. The empty action, which is false, stands for no call."""

    kind: ActionKind = ActionKind.OTHER
    tool: str = ""  # the agent's own name for it, such as `Bash`: to be shown, never to be compared with
    target: str = ""  # the command line, path, pattern or address

    def __bool__(self) -> bool:
        return bool(self.tool or self.target)

    def __str__(self) -> str:
        """As reports and labels show it: `Bash npm install`."""
        return f"{self.tool} {self.target}".strip()

    @property
    def is_shell(self) -> bool:
        return self.kind is ActionKind.SHELL

    @property
    def is_edit(self) -> bool:
        return self.kind in EDITING

    @property
    def only_looks(self) -> bool:
        return self.kind in _LOOKING

    @property
    def command(self) -> str:
        """The command line that it runs; empty for any other call."""
        return self.target if self.is_shell else ""

    @property
    def edited(self) -> str:
        """The file that it changes; empty for any other call."""
        return self.target if self.is_edit else ""


NO_ACTION = Action()
