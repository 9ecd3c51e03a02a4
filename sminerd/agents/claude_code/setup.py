"""What the user has written for Claude: instruction files, rules, memory, commands and skills."""

from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from sminerd.agents.claude_code.destinations import Destinations
from sminerd.agents.claude_code.enforcers import enforcers
from sminerd.agents.claude_code.loading import Loader
from sminerd.agents.claude_code.registration import registrations
from sminerd.agents.setup import Setup
from sminerd.instructions.disk import Disk
from sminerd.instructions.markdown import front_matter
from sminerd.model.guards import Hook
from sminerd.model.remedies import Audience, RegisterHook
from sminerd.model.setup import Destination, Document, Enforcer, UserCommand


class ClaudeSetup(Setup):
    def __init__(self, disk: Disk, claude_dir: Path) -> None:
        super().__init__(disk)
        self.claude_dir = claude_dir
        # Hundreds of findings ask about the same few repositories.
        self._loader = Loader(disk, claude_dir)
        self._destinations = Destinations(self._loader)
        self._commands = cache(lambda repo: {command.name: command for command in self._find_commands(repo)})
        self._enforcers = cache(lambda repo: enforcers(disk, self.folder(repo), repo))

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

    def skill_path(self, repo: str, name: str) -> Path:
        return self.folder(repo) / "skills" / name / "SKILL.md"

    def register_hook(self, hook: Hook) -> tuple[RegisterHook, ...]:
        return registrations(hook, self.folder(hook.repo), self.claude_dir, self.disk)

    def _find_commands(self, repo: str) -> Iterator[UserCommand]:
        if not self.exists(repo):
            return
        commands = self.folder(repo) / "commands"
        files = [
            (":".join(p.relative_to(commands).with_suffix("").parts), p) for p in self.disk.markdown_under(commands)
        ]
        files += [(folder.name, folder / "SKILL.md") for folder in self.disk.entries(self.folder(repo) / "skills")]
        for name, path in files:
            if self.disk.is_file(path):
                fields = front_matter(self.disk.text(path).split("\n"))
                is_manual = fields.get("disable-model-invocation") == "true"
                yield UserCommand(name, path, repo, fields.get("description", ""), is_manual)
