"""The half of an agent's interface that is about the user's files. `agent.py` has the half about its sessions."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

from sminerd.instructions.disk import Disk
from sminerd.model.guards import Hook
from sminerd.model.remedies import Audience, RegisterHook
from sminerd.model.setup import Destination, Document, Enforcer, UserCommand


class Setup(ABC):
    """Which instructions an agent loads, and how a skill or a hook is written for it.

    `repo` is a repository's path, or "" for the user's own files, which apply everywhere.
    """

    def __init__(self, disk: Disk) -> None:
        self.disk = disk

    def exists(self, repo: str) -> bool:
        return not repo or self.disk.is_dir(Path(repo))

    @abstractmethod
    def folder(self, repo: str) -> Path:
        """The agent's own folder, such as `<repo>/.claude`."""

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
    def commands(self, repo: str) -> dict[str, UserCommand]:
        """The slash commands and skills, by name."""

    @abstractmethod
    def enforcers(self, repo: str) -> list[Enforcer]:
        """The hooks and deny rules."""

    @abstractmethod
    def skill_path(self, repo: str, name: str) -> Path:
        """Where the agent looks for a skill's SKILL.md."""

    @abstractmethod
    def register_hook(self, hook: Hook) -> tuple[RegisterHook, ...]:
        """The edits that run a guard wherever in its project a session starts: any shared one, then the user's own."""
