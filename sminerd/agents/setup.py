"""The half of an agent's interface that is about the user's files. `agent.py` has the half about its sessions."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from sminerd.instructions.disk import Disk
from sminerd.model.guards import Guard, Hook
from sminerd.model.remedies import AddLine, Audience
from sminerd.model.setup import Destination, Document, Enforcer, Registration, UserCommand


class Setup(ABC):
    """Which instructions one or more agents load, and how a skill or a hook is written for them.

    `repo` is a repository's path, or "" for the user's own files, which apply everywhere.
    """

    def __init__(self, disk: Disk) -> None:
        self.disk = disk

    @property
    @abstractmethod
    def agents(self) -> dict[str, str]:
        """The title of each agent that it stands for, by name."""

    def used_in(self, repos: Collection[str], said_to: Collection[str] = ()) -> "Setup":
        """Narrowed to the agents that the person really uses in these repositories, and those that are named."""
        return self

    def apart_from(self, agents: Collection[str]) -> "Setup":
        """For a fix that these agents don't need or can't take. It still does them no harm."""
        return self

    def exists(self, repo: str) -> bool:
        return not repo or self.disk.is_dir(Path(repo))

    @abstractmethod
    def folder(self, repo: str) -> Path:
        """The agent's own folder, such as `<repo>/.claude`. Of several agents, the first one's."""

    @abstractmethod
    def destination(self, repo: str, audience: Audience | None = None, folders: Collection[str] = ()) -> Destination:
        """The file for a new line: one that loads, may be changed, and switches no other off.

        With no audience it is the file that the repository keeps its rules in, whoever's that is. `folders` are
        where the sessions that need the line have run.
        """

    @abstractmethod
    def named_destination(self, repo: str, path: Path) -> Destination:
        """A file that the user has named, with a warning if a line won't load or won't last there."""

    @abstractmethod
    def documents(self, repo: str, start: str = "") -> list[Document]:
        """The instruction files, each with whether it loads in a session that starts in `start`, or else at the top."""

    @abstractmethod
    def imports_for(self, document: Document) -> tuple[AddLine, ...]:
        """The lines that make a file load, for those of the agents that don't load it and can import it."""

    @abstractmethod
    def commands(self, repo: str) -> dict[str, UserCommand]:
        """The slash commands and skills, by name."""

    @abstractmethod
    def enforcers(self, repo: str) -> list[Enforcer]:
        """The hooks and deny rules."""

    @abstractmethod
    def skill_paths(self, repo: str, name: str) -> tuple[Path, ...]:
        """Where a skill's SKILL.md goes: in as few places as every agent needs."""

    @abstractmethod
    def skill_usage(self, name: str, arguments: str) -> str:
        """What the user types to run a skill, in backticks."""

    def skill_notes(self, text: str) -> tuple[str, ...]:
        """Where an agent won't take a SKILL.md as it is meant."""
        return ()

    @abstractmethod
    def cannot_run(self, guard: Guard) -> dict[str, str]:
        """By name, the agents that lack what a guard needs, each with a clause that says so."""

    @abstractmethod
    def register_hook(self, hook: Hook) -> Registration:
        """What runs a guard wherever in its project a session starts."""


class AgentSetup(Setup):
    """The setup of one agent, with what `JointSetup` asks of each."""

    agent: ClassVar[str]  # as `Agent.name`
    title: ClassVar[str]
    skill_prefix: ClassVar[str] = "/"

    @property
    def agents(self) -> dict[str, str]:
        return {self.agent: self.title}

    @abstractmethod
    def way_to_load(self, repo: str, path: Path) -> Destination | None:
        """Another agent's file as a destination for this one, with any import that it takes; None if no way."""

    def imports_for(self, document: Document) -> tuple[AddLine, ...]:
        way = self.way_to_load(document.repo, document.path)
        return way.imports if way else ()

    def harm(self, repo: str, path: Path) -> str:
        """What a new line in another agent's file would cost this one, as a clause; empty if nothing."""
        return ""

    @abstractmethod
    def skill_folders(self, repo: str) -> tuple[Path, ...]:
        """Where the agent looks for skills, the best place for a new one first."""

    def skill_paths(self, repo: str, name: str) -> tuple[Path, ...]:
        return (self.skill_folders(repo)[0] / name / "SKILL.md",)

    def skill_usage(self, name: str, arguments: str) -> str:
        return f"`{self.skill_prefix}{name} {arguments}".strip() + "`"
