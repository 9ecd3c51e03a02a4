"""Which instruction files Claude Code loads in a session that starts in a given folder.

This is how version 2.1.358 behaves. tests/support/layouts.py has an example of each case.
"""

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.claude_code.load_settings import LoadSettings, load_settings
from sminerd.agents.user_files import describe, main_checkout
from sminerd.ingest.git import git_top
from sminerd.instructions.disk import Disk
from sminerd.instructions.markdown import blocks, front_matter, prose_pieces
from sminerd.model.remedies import Audience
from sminerd.model.setup import Document, Loading

CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
LOCAL_FILE = "CLAUDE.local.md"
MAX_IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")


class Loader:
    def __init__(self, disk: Disk, claude_dir: Path) -> None:
        self.disk = disk
        self.claude_dir = claude_dir
        # Hundreds of findings ask about the same few repositories.
        self._documents = cache(self._find_documents)
        self._described = cache(partial(describe, disk))
        self._imports = cache(self._find_imports)
        self._settings = cache(self._read_settings)

    def documents(self, repo: str, start: str = "") -> list[Document]:
        """A repository's files and those of the folders above it or, with no repository, the user's own."""
        return self._documents(repo, start or repo)

    def settings(self, start: str) -> LoadSettings:
        return self._settings(start)

    def _read_settings(self, start: str) -> LoadSettings:
        """Shared settings count only in the starting folder. The main checkout's local ones count everywhere."""
        files = []
        if start:
            top = git_top(Path(start)) or Path(start)
            files = [Path(start, ".claude/settings.json"), Path(start, ".claude/settings.local.json")]
            files.append((main_checkout(self.disk, top) or top) / ".claude/settings.local.json")
        return load_settings(self.disk, self.claude_dir / "settings.json", files)

    def _find_documents(self, repo: str, start: str) -> list[Document]:
        settings = self.settings(start)
        roots = self._project_files(Path(start), settings) if repo else self._own_files()
        everything = [one for path, loading in roots for one in self._with_imports(path, loading, repo, start)]
        found: dict[str, Document] = {}  # two names for one file count once, by the name that loads
        for document in sorted(everything, key=lambda one: one.loading.value):
            found.setdefault(os.path.realpath(document.path), document)
        return [*found.values(), *(self._memory(repo, settings) if repo else ())]

    def _own_files(self) -> Iterator[tuple[Path, Loading]]:
        yield self.claude_dir / "CLAUDE.md", Loading.ALWAYS
        yield from self._rules(self.claude_dir)

    def agents_files_load(self, start: str) -> bool:
        return self._agents_loading(self._claude_files(Path(start))[0], self.settings(start)) is Loading.ALWAYS

    def _claude_files(self, start: Path) -> tuple[list[Path], list[Path]]:
        """The CLAUDE files that exist there and above, and the folders whose shared files count."""
        folders = [start, *start.parents]
        # A worktree inside its main checkout has its own copy of all that is committed, so the outer copy is skipped.
        top = git_top(start)
        main = main_checkout(self.disk, top) if top else None
        shared = [one for one in folders if not (top and main and one in top.parents and one.is_relative_to(main))]
        claude = [one / name for one in shared for name in CLAUDE_FILES] + [one / LOCAL_FILE for one in folders]
        return [path for path in claude if path.parent != self.claude_dir and self.disk.is_file(path)], shared

    def _agents_loading(self, claude: list[Path], settings: LoadSettings) -> Loading:
        has_claude = any(self.disk.text(path).strip() and not settings.leaves_out(path) for path in claude)
        if has_claude and settings.mode != "claude-md-and-agents-md":
            return Loading.SHADOWED
        return Loading.EXCLUDED if settings.mode == "claude-md" else Loading.ALWAYS

    def _project_files(self, start: Path, settings: LoadSettings) -> Iterator[tuple[Path, Loading]]:
        claude, shared = self._claude_files(start)
        yield from ((path, Loading.ALWAYS) for path in claude)
        agents = self._agents_loading(claude, settings)
        for folder in shared:
            yield from ((folder / name, agents) for name in AGENTS_FILES)
            if folder / ".claude" != self.claude_dir:
                yield from self._rules(folder / ".claude")
        for name in ("CLAUDE.md", "AGENTS.md"):
            spellings = (start / one for one in (name.lower(), name.capitalize(), name.upper()))
            if not self.disk.exists(start / name):  # it does where the file system ignores case
                yield from ((path, Loading.MISNAMED) for path in spellings)

    def _rules(self, folder: Path) -> Iterator[tuple[Path, Loading]]:
        for path in self.disk.markdown_under(folder / "rules"):
            patterns = re.findall(r"[^\s\"',\[\]]+", front_matter(self.disk.text(path).split("\n")).get("paths", ""))
            yield path, Loading.ALWAYS if set(patterns) <= {"-", "**"} else Loading.ON_PATHS

    def _memory(self, repo: str, settings: LoadSettings) -> Iterator[Document]:
        folder = self.claude_dir / "projects" / re.sub(r"[^A-Za-z0-9]", "-", repo) / "memory"
        if settings.memory:
            folder = _expanded(settings.memory, Path(repo))
        for path in self.disk.markdown_under(folder) if settings.has_memory else ():
            loading = Loading.ALWAYS if path == folder / "MEMORY.md" else Loading.ON_DEMAND
            yield Document(path, repo, loading, Audience.ME, "it is Claude's own memory")

    def _with_imports(self, root: Path, loading: Loading, repo: str, start: str) -> Iterator[Document]:
        waiting: list[tuple[Path, Loading, Document | None, int]] = [(root, loading, None, 0)]
        seen = set()
        for path, when, importer, hops in waiting:
            if path in seen or not self.disk.is_file(path):
                continue
            seen.add(path)
            document = replace(self._described(path, repo), imported_by=importer.path if importer else None)
            if self.settings(start).leaves_out(path):
                document = replace(document, loading=Loading.EXCLUDED)
            elif repo and importer and when is Loading.ALWAYS and not _is_within(path, start):
                document = replace(document, loading=Loading.IF_APPROVED)
            else:
                document = replace(document, loading=when)
            yield document
            # What a rule with `paths:` imports loads at once, though the rule itself waits.
            passed_on = Loading.ALWAYS if document.loading is Loading.ON_PATHS else document.loading
            if hops < MAX_IMPORT_HOPS:
                waiting += [(imported, passed_on, document, hops + 1) for imported in self._imports(path)]

    def _find_imports(self, path: Path) -> list[Path]:
        names = []
        for block in blocks(self.disk.text(path).split("\n")):
            if "@" in block.text and (block.is_prose or block.kind == "heading"):
                pieces = list(prose_pieces(block.text.replace("\\@", "\\\\@")))
                if block.kind == "item":
                    pieces.append(block.text)  # in a list item, the client also looks within backticks
                names += [name for piece in pieces for name in _IMPORT.findall(piece)]
        folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
        return [_expanded(name.replace("\\ ", " ").rstrip(".,;:!?)"), folder) for name in dict.fromkeys(names)]


def _expanded(name: str, folder: Path) -> Path:
    return Path(os.path.normpath(Path.home() / name[2:] if name.startswith("~/") else folder / name))


def _is_within(path: Path, folder: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
