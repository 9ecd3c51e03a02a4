"""The only way that proposing looks at the user's files. It remembers every path, so a change to any can be noticed."""

import hashlib
import os
import stat
import time
from collections import deque
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from sminerd.ingest.git import git_lines, git_top
from sminerd.instructions.markdown import BULLET
from sminerd.paths import is_utf8

MAX_BYTES = 256 << 10  # of one file; the rest isn't read
MAX_ENTRIES = 500  # of one folder
MAX_DEPTH = 6  # of folders within a folder of rules or commands
MAX_FOLDERS = 3000  # of a project, in a search for files by name
BLAME_SECONDS = 3
LATEST = 2.0**32  # a commit may claim any date
VENDOR_FOLDERS = frozenset(["node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages"])


def line_digest(path: Path, line: str) -> int:
    """A line's identity, from its file and its words. It has 63 bits, to fit an SQLite integer."""
    bullet = BULLET.match(line)
    words = " ".join(line[bullet.end() if bullet else 0 :].split())
    return int.from_bytes(hashlib.sha256(os.fsencode(f"{path}\0{words}")).digest()[:8]) >> 1


class Disk:
    """Whatever can't be read counts as absent, as does a path that isn't UTF-8: one odd file must not stop the rest."""

    def __init__(self, first_seen: Mapping[int, float] | None = None) -> None:
        self.first_seen = dict(first_seen or {})  # by a line's digest; the pipeline stores what is added here
        self._status: dict[Path, os.stat_result | None] = {}
        self._ignored: dict[Path, bool] = {}
        self._blames: dict[Path, dict[str, float]] = {}

    @property
    def consulted(self) -> tuple[str, ...]:
        """Without `.git` itself, which changes at every git command."""
        return tuple(sorted(str(path) for path in self._status if path.name != ".git"))

    def exists(self, path: Path) -> bool:
        return self._stat(path) is not None

    def is_read_only(self, path: Path) -> bool:
        """For a file that doesn't exist yet, whether the folder that would hold it is."""
        self._stat(path)
        for place in (path, *path.parents) if path.is_absolute() else ():
            with suppress(OSError, ValueError):
                return not place.stat().st_mode & 0o222 or not os.access(place, os.W_OK)
        return False

    def is_ignored(self, path: Path) -> bool:
        """Whether git keeps this file out of commits, and so from teammates and from new worktrees."""
        if path not in self._ignored:
            top = git_top(path.parent)
            if top:
                self._stat(top / ".gitignore")  # a change to it can alter a proposal
            self._ignored[path] = bool(top and git_lines(top, "check-ignore", "--", str(path)))
        return self._ignored[path]

    def is_tracked(self, path: Path) -> bool:
        top = git_top(path.parent) if self.exists(path) else None
        return bool(top and git_lines(top, "ls-files", "--", str(path)))

    def is_file(self, path: Path) -> bool:
        status = self._stat(path)
        return status is not None and stat.S_ISREG(status.st_mode)

    def is_dir(self, path: Path) -> bool:
        status = self._stat(path)
        return status is not None and stat.S_ISDIR(status.st_mode)

    def text(self, path: Path) -> str:
        if not self.is_file(path):
            return ""
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES)
        except OSError:
            return ""
        return "" if b"\0" in data else data.decode("utf-8-sig", "replace")

    def entries(self, folder: Path) -> list[Path]:
        try:
            entries = sorted(folder.iterdir())[:MAX_ENTRIES] if self.is_dir(folder) else []
        except OSError:
            return []
        return [entry for entry in entries if is_utf8(entry.name)]

    def markdown_under(self, folder: Path, depth: int = MAX_DEPTH) -> list[Path]:
        found = []
        for entry in self.entries(folder):
            if entry.suffix == ".md":
                found.append(entry)
            elif depth > 1:
                found += self.markdown_under(entry, depth - 1)
        return found

    def folders_holding(self, top: Path, names: Collection[str]) -> list[Path]:
        """The project's subfolders that have an entry of one of these names. Hidden and vendored ones are skipped."""
        found, waiting = [], deque([top] if self.is_dir(top) else [])
        for _ in range(MAX_FOLDERS):
            if not waiting:
                break
            folder = waiting.popleft()
            _, folders, files = next(os.walk(folder), ("", [], []))
            if folder != top and ".git" in folders + files:
                continue  # another project, or a worktree of this one
            if folder != top and any(name in names for name in folders + files):
                found.append(folder)
            inner = (folder / name for name in sorted(folders) if name[0] != "." and name not in VENDOR_FOLDERS)
            waiting.extend(one for one in inner if is_utf8(one.name) and not one.is_symlink())
        return found

    def note_seen(self, path: Path, digest: int) -> float:
        """A line is at least as old as its file's last change was when the line was first seen."""
        status = self._stat(path)
        return self.first_seen.setdefault(digest, min(status.st_mtime, time.time())) if status else 0.0

    def written(self, path: Path, line: str) -> float:
        """When a line was written: by git history or by when it was first seen, whichever is earlier."""
        if path not in self._blames:
            self._blames[path] = self._blame(Path(os.path.realpath(path)))
        rows = [row.strip() for row in line.split("\n") if row.strip()]
        blamed = self._blames[path].items()
        dates = [min((date for text, date in blamed if row in text), default=LATEST) for row in rows]
        return min(self.note_seen(path, line_digest(path, line)), max(dates, default=LATEST))

    def _blame(self, path: Path) -> dict[str, float]:
        top = git_top(path.parent)
        if top is None:
            return {}
        self._stat(top / ".git/logs/HEAD")  # a commit gives a line its date
        times: dict[str, float] = {}
        date = 0.0
        # Blaming HEAD, not the work tree, runs none of the repository's filters.
        blame = ("blame", "--line-porcelain", "--no-textconv", "-w", "-M", "HEAD", "--", str(path))
        for line in git_lines(top, *blame, seconds=BLAME_SECONDS):
            if line.startswith("author-time "):
                date = min(float(line.split()[1]), LATEST)
            elif line.startswith("\t"):
                times[line] = min(date, times.get(line, date))
        return times

    def _stat(self, path: Path) -> os.stat_result | None:
        # A Windows path would be looked up in our own folder.
        if not path.is_absolute() or "\0" in str(path) or not is_utf8(str(path)):
            return None
        if path not in self._status:
            try:
                status = path.stat()
                self._status[path] = status if is_utf8(os.path.realpath(path)) else None
            except (OSError, ValueError):
                self._status[path] = None
        return self._status[path]
