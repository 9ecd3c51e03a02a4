"""The setup of an agent that has one instruction file in a folder, and none there for the user alone."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import ClassVar

from sminerd.agents.setup import AgentSetup
from sminerd.agents.user_files import describe, has_worktrees, real, repository_name, user_commands
from sminerd.ingest.git import git_top
from sminerd.instructions.disk import Disk
from sminerd.instructions.managed import why_left_alone
from sminerd.instructions.markdown import front_matter
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience
from sminerd.model.setup import Destination, Document, Loading, UserCommand

_LACKING = {"ask": "can't ask you before a call", "advise": "can't pass advice on to its model"}


class PlainSetup(AgentSetup):
    project_folder: ClassVar[str]  # such as `.codex`
    stances: ClassVar[tuple[str, ...]]  # of guards, those that it can take

    def __init__(self, disk: Disk, own_folder: Path) -> None:
        super().__init__(disk)
        self.own_folder = own_folder
        # Hundreds of findings ask about the same few repositories.
        self._documents = cache(lambda repo, start: list(self.find_documents(repo, start)))
        self._commands = cache(self._find_commands)

    @abstractmethod
    def find_documents(self, repo: str, start: str) -> Iterator[Document]:
        """The files that exist, in the order in which they load."""

    @abstractmethod
    def main_file(self, repo: str) -> Path:
        """The file that loads at the top of a repository, or from the user's own folder. It need not exist yet."""

    def caveats(self, repo: str, path: Path) -> tuple[str, ...]:
        """What the user should know of a line in a file that loads."""
        return ()

    def command_folders(self, repo: str) -> tuple[Path, ...]:
        return ()

    def folder(self, repo: str) -> Path:
        return Path(repo, self.project_folder) if repo else self.own_folder

    def documents(self, repo: str, start: str = "") -> list[Document]:
        return self._documents(repo, start or repo) if self.exists(repo) else []

    def commands(self, repo: str) -> dict[str, UserCommand]:
        return self._commands(repo) if self.exists(repo) else {}

    def skill_folders(self, repo: str) -> tuple[Path, ...]:
        return Path(repo or Path.home(), ".agents/skills"), self.folder(repo) / "skills"

    def destination(self, repo: str, audience: Audience | None = None, folders: Collection[str] = ()) -> Destination:
        if not repo:
            return self._own("")
        usual = self._at(self.main_file(repo), repo)
        if not self.exists(repo):
            return self._own(repo) if audience is Audience.ME else usual
        obstacle = why_left_alone(self.disk, usual.path, repo) or self.harm(repo, usual.path)
        if not obstacle and usual.audience is Audience.ME:
            if audience is Audience.TEAM:
                obstacle = "git ignores it"
            elif has_worktrees(self.disk, repo, folders):
                obstacle = "git doesn't carry it into your worktrees"
        if audience is Audience.ME and usual.audience is Audience.TEAM:
            return self._own(repo)
        return self._own(repo, f"{usual.path} is left alone: {obstacle}.") if obstacle else usual

    def named_destination(self, repo: str, path: Path) -> Destination:
        unread = "" if self.loads(repo, path) else f"{self.title} doesn't load it"
        warnings = (why_left_alone(self.disk, path, repo), self.harm(repo, path) or unread)
        notes = tuple(f"You chose {path}, but {warning}." for warning in warnings if warning)
        return Destination(path, repo, self._at(path, repo).audience, notes)

    def way_to_load(self, repo: str, path: Path) -> Destination | None:
        return self._at(path, repo) if self.loads(repo, path) else None

    def loads(self, repo: str, path: Path) -> bool:
        """Whether it loads that file, or would once it exists."""
        loaded = (one.path for one in self.documents(repo) if one.loading is Loading.ALWAYS)
        return real(path) in map(real, (self.main_file(repo), *loaded))

    def skill_notes(self, text: str) -> tuple[str, ...]:
        is_manual = front_matter(text.split("\n")).get("disable-model-invocation") == "true"
        return (f"{self.title} may also use the skill without being asked to.",) * is_manual

    def cannot_run(self, guard: Guard) -> dict[str, str]:
        if guard.recalls_the_session:
            return {self.agent: f"a guard can't see what {self.title} did earlier in a session"}
        return {} if guard.stance in self.stances else {self.agent: f"a hook of {self.title} {_LACKING[guard.stance]}"}

    def describe(self, path: Path, repo: str) -> Document:
        return describe(self.disk, path, repo)

    def _at(self, path: Path, repo: str) -> Destination:
        is_shared = repo and not self.disk.is_ignored(real(path) if path.is_symlink() else path)
        return Destination(path, repo, Audience.TEAM if is_shared else Audience.ME, self.caveats(repo, path))

    def _own(self, repo: str, *notes: str) -> Destination:
        path = self.main_file("")
        if obstacle := why_left_alone(self.disk, path, ""):
            notes += (f"{self.title} loads no other file of yours than {path}, though {obstacle}.",)
        return Destination(path, "", Audience.ME, notes, only_in=repository_name(repo))

    def _find_commands(self, repo: str) -> dict[str, UserCommand]:
        found = user_commands(self.disk, repo, self.command_folders(repo), self.skill_folders(repo))
        return {command.name: command for command in found}


def folders_down_to(start: str) -> list[Path]:
    """From the top of the checkout to the folder where a session starts. Without git, that folder alone."""
    folder = Path(start)
    top = git_top(folder) or folder
    return [one for one in reversed((folder, *folder.parents)) if one.is_relative_to(top)]
