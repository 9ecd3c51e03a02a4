"""What the user has written for Claude: instruction files, rules, memory, commands and skills."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from pathlib import Path

from msgspec import Struct

from sminerd.remedy.disk import Disk
from sminerd.remedy.markdown import blocks, front_matter

MAX_IMPORT_DEPTH = 5
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_CODE_SPAN = re.compile(r"`[^`]*`")


class Loading(Enum):
    """When Claude Code reads a file."""

    ALWAYS = auto()
    ON_PATHS = auto()  # a rule with `paths:`, or a CLAUDE.md below the top of the repository
    ON_DEMAND = auto()  # a memory note, a command or a skill
    SHADOWED = auto()  # an AGENTS.md beside a CLAUDE.md that doesn't import it


class Document(Struct, frozen=True):
    path: Path
    repo: str  # the repository whose sessions it speaks to; empty for all
    loading: Loading = Loading.ALWAYS
    editable: bool = True  # not Claude's own memory, nor a file that other repositories share


class Command(Struct, frozen=True):
    """A slash command or a skill."""

    name: str
    path: Path
    repo: str
    description: str = ""
    manual: bool = False  # only the user can invoke it


class Inventory:
    """Each look-up takes a repository, or "" for the user's own folder, and is made once."""

    def __init__(self, disk: Disk, claude_dir: Path) -> None:
        self.disk = disk
        self.claude_dir = claude_dir
        self.exists = cache(self._exists)
        self.instruction_file = cache(self._instruction_file)
        self.documents = cache(self._documents)
        self.commands = cache(self._commands)

    def folder(self, repo: str) -> Path:
        return Path(repo, ".claude") if repo else self.claude_dir

    def _exists(self, repo: str) -> bool:
        return not repo or self.disk.is_dir(Path(repo))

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

    def _documents(self, repo: str) -> list[Document]:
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

    def agent_description(self, repo: str, name: str) -> str:
        paths = (self.folder(scope) / "agents" / f"{name}.md" for scope in (repo, "") if self.exists(scope))
        path = next(filter(self.disk.is_file, paths), None)
        return front_matter(self.disk.text(path).split("\n")).get("description", "") if path else ""

    def _commands(self, repo: str) -> dict[str, Command]:
        return {command.name: command for command in self._find_commands(repo)}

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

    def _find_commands(self, repo: str) -> Iterator[Command]:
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
                yield Command(name, path, repo, fields.get("description", ""), is_manual)


def _imported(name: str, importer: Path) -> Path:
    name = name.replace("\\ ", " ").rstrip(".,;:)")
    path = Path.home() / name[2:] if name.startswith("~/") else importer.parent / name
    return Path(os.path.normpath(path))
