"""What the user has written for Claude: instruction files, rules, memory, commands and skills."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from sminerd.agents.claude_code.enforcers import enforcers
from sminerd.agents.claude_code.registration import registration
from sminerd.agents.setup import Setup
from sminerd.instructions.disk import Disk
from sminerd.instructions.markdown import blocks, front_matter
from sminerd.model.actions import ActionKind
from sminerd.model.remedies import RegisterHook
from sminerd.model.setup import Document, Enforcer, Loading, UserCommand

MAX_IMPORT_DEPTH = 5
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_CODE_SPAN = re.compile(r"`[^`]*`")


class ClaudeSetup(Setup):
    def __init__(self, disk: Disk, claude_dir: Path) -> None:
        super().__init__(disk)
        self.claude_dir = claude_dir
        # Hundreds of findings ask about the same few repositories.
        self._instruction_files = cache(self._instruction_file)
        self._documents = cache(self._find_documents)
        self._commands = cache(lambda repo: {command.name: command for command in self._find_commands(repo)})
        self._enforcers = cache(lambda repo: enforcers(disk, self.folder(repo), repo))

    def folder(self, repo: str) -> Path:
        return Path(repo, ".claude") if repo else self.claude_dir

    def instruction_file(self, repo: str) -> Path:
        return self._instruction_files(repo)

    def documents(self, repo: str) -> list[Document]:
        return self._documents(repo)

    def commands(self, repo: str) -> dict[str, UserCommand]:
        return self._commands(repo)

    def enforcers(self, repo: str) -> list[Enforcer]:
        return self._enforcers(repo) if self.exists(repo) else []

    def skill_path(self, repo: str, name: str) -> Path:
        return self.folder(repo) / "skills" / name / "SKILL.md"

    def register_hook(self, repo: str, script: Path, argument: str, watched: Collection[ActionKind]) -> RegisterHook:
        return registration(self.folder(repo), repo, script, argument, watched)

    def _instruction_file(self, repo: str) -> Path:
        """The file that takes a new line. Creating a CLAUDE.md would switch an AGENTS.md off."""
        if not repo:
            return self.claude_dir / "CLAUDE.md"
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md") if self.exists(repo) else ()
        path = next((Path(repo, name) for name in names if self.disk.is_file(Path(repo, name))), None)
        if path is None:
            return Path(repo, "CLAUDE.md")
        is_pointer = self.disk.text(path).strip() in ("@AGENTS.md", "@./AGENTS.md", "@../AGENTS.md")
        return Path(repo, "AGENTS.md") if is_pointer and self.disk.is_file(Path(repo, "AGENTS.md")) else path

    def _find_documents(self, repo: str) -> list[Document]:
        found: dict[str, Document] = {}
        for document in self._starting_points(repo):
            self._follow(document, found, MAX_IMPORT_DEPTH)
        return list(found.values())

    def nested(self, repo: str, cwd: str) -> list[Document]:
        """The CLAUDE.md files between a session's folder and the top of its repository."""
        if not repo or cwd == repo or not self.exists(repo):
            return []
        folders = [folder for folder in (Path(cwd), *Path(cwd).parents) if Path(repo) in folder.parents]
        if any(self.disk.is_file(folder / ".git") for folder in folders):
            return []  # a worktree's files are copies of the repository's
        paths = (folder / "CLAUDE.md" for folder in folders)
        return [Document(path, repo, Loading.ON_PATHS) for path in paths if self.disk.is_file(path)]

    def subagent_description(self, repo: str, name: str) -> str:
        paths = (self.folder(scope) / "agents" / f"{name}.md" for scope in (repo, "") if self.exists(scope))
        path = next(filter(self.disk.is_file, paths), None)
        return front_matter(self.disk.text(path).split("\n")).get("description", "") if path else ""

    def _starting_points(self, repo: str) -> Iterator[Document]:
        if not self.exists(repo):
            return
        yield Document(self.folder(repo) / "CLAUDE.md", repo)
        for path in self.disk.markdown_under(self.folder(repo) / "rules"):
            is_scoped = "paths" in front_matter(self.disk.text(path).split("\n"))
            yield Document(path, repo, Loading.ON_PATHS if is_scoped else Loading.ALWAYS)
        if not repo:
            return
        yield from (Document(Path(repo, name), repo) for name in ("CLAUDE.md", "CLAUDE.local.md"))
        for folder in Path(repo).parents:
            yield from (Document(folder / name, repo, editable=False) for name in ("CLAUDE.md", "CLAUDE.local.md"))
        is_shadowed = any(self.disk.is_file(Path(repo, name)) for name in ("CLAUDE.md", ".claude/CLAUDE.md"))
        yield Document(Path(repo, "AGENTS.md"), repo, Loading.SHADOWED if is_shadowed else Loading.ALWAYS)
        memory = self.claude_dir / "projects" / re.sub(r"[^A-Za-z0-9]", "-", repo) / "memory"
        for path in self.disk.markdown_under(memory):
            yield Document(path, repo, Loading.ALWAYS if path.name == "MEMORY.md" else Loading.ON_DEMAND, False)

    def _follow(self, document: Document, found: dict[str, Document], depth: int) -> None:
        if not self.disk.is_file(document.path) or (real := os.path.realpath(document.path)) in found:
            return
        found[real] = document
        text = self.disk.text(document.path)
        if not depth or "@" not in text:
            return
        for block in blocks(text.split("\n")):
            for name in _IMPORT.findall(_CODE_SPAN.sub("", block.text)):
                path = _imported(name, document.path)
                is_own = path.suffix == ".md" and path.is_relative_to(document.repo or self.claude_dir)
                imported = Document(path, document.repo, document.loading, document.editable and is_own)
                self._follow(imported, found, depth - 1)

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


def _imported(name: str, importer: Path) -> Path:
    name = name.replace("\\ ", " ").rstrip(".,;:)")
    path = Path.home() / name[2:] if name.startswith("~/") else importer.parent / name
    return Path(os.path.normpath(path))
