"""What the user has written for Claude Code: instruction files, rules, memory, commands and skills."""

from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from sminerd.agents.claude_code.destinations import Destinations
from sminerd.agents.claude_code.enforcers import enforcers
from sminerd.agents.claude_code.loading import Loader
from sminerd.agents.claude_code.registration import registrations
from sminerd.agents.setup import AgentSetup
from sminerd.agents.user_files import user_commands
from sminerd.instructions.disk import Disk
from sminerd.model.guards import Guard, Hook
from sminerd.model.remedies import Audience
from sminerd.model.setup import Destination, Document, Enforcer, Registration, UserCommand


class ClaudeSetup(AgentSetup):
    agent = "claude-code"
    title = "Claude Code"

    def __init__(self, disk: Disk, claude_dir: Path) -> None:
        super().__init__(disk)
        self.claude_dir = claude_dir
        # Hundreds of findings ask about the same few repositories.
        self._loader = Loader(disk, claude_dir)
        self._destinations = Destinations(self._loader)
        self._commands = cache(lambda repo: {command.name: command for command in self._find_commands(repo)})
        self._enforcers = cache(lambda repo: enforcers(disk, self.folder(repo), repo, self.agent))

    def folder(self, repo: str) -> Path:
        return Path(repo, ".claude") if repo else self.claude_dir

    def destination(self, repo: str, audience: Audience | None = None, folders: Collection[str] = ()) -> Destination:
        return self._destinations.choose(repo, audience, folders)

    def named_destination(self, repo: str, path: Path) -> Destination:
        return self._destinations.named(repo, path)

    def documents(self, repo: str, start: str = "") -> list[Document]:
        return self._loader.documents(repo, start) if self.exists(repo) else []

    def commands(self, repo: str) -> dict[str, UserCommand]:
        return self._commands(repo)

    def enforcers(self, repo: str) -> list[Enforcer]:
        return self._enforcers(repo) if self.exists(repo) else []

    def way_to_load(self, repo: str, path: Path) -> Destination | None:
        return self._destinations.way_to_load(repo, path)

    def skill_folders(self, repo: str) -> tuple[Path, ...]:
        return (self.folder(repo) / "skills",)

    def cannot_run(self, guard: Guard) -> dict[str, str]:
        return {}

    def register_hook(self, hook: Hook) -> Registration:
        return Registration(registrations(hook, self.folder(hook.repo), self.claude_dir, self.disk))

    def _find_commands(self, repo: str) -> Iterator[UserCommand]:
        if self.exists(repo):
            yield from user_commands(self.disk, repo, [self.folder(repo) / "commands"], self.skill_folders(repo))
