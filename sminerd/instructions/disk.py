"""The only way that proposing looks at the user's files. It remembers every path, so a change to any can be noticed."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path

MAX_BYTES = 256 << 10  # of one file; the rest isn't read
MAX_ENTRIES = 500  # of one folder
MAX_DEPTH = 3
GIT_SECONDS = 3
LATEST = 2.0**32  # a commit may claim any date


class Disk:
    """Whatever can't be read counts as absent: one odd file must not stop all proposals."""

    def __init__(self, first_seen: Mapping[int, float] | None = None) -> None:
        self.first_seen = dict(first_seen or {})  # by a line's digest; the pipeline stores what is added here
        self._status: dict[Path, os.stat_result | None] = {}
        self._blames: dict[Path, dict[str, float]] = {}

    @property
    def consulted(self) -> tuple[str, ...]:
        return tuple(sorted(map(str, self._status)))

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
            return sorted(folder.iterdir())[:MAX_ENTRIES] if self.is_dir(folder) else []
        except OSError:
            return []

    def markdown_under(self, folder: Path, depth: int = MAX_DEPTH) -> list[Path]:
        found = []
        for entry in self.entries(folder):
            if entry.suffix == ".md":
                found.append(entry)
            elif depth > 1:
                found += self.markdown_under(entry, depth - 1)
        return found

    def written(self, path: Path, line: str) -> float:
        """When a line was written: by git history, else by the file's time."""
        if path not in self._blames:
            self._blames[path] = self._blame(Path(os.path.realpath(path)))
        status = self._stat(path)
        dated = (time for text, time in self._blames[path].items() if line.strip() and line.strip() in text)
        return min(dated, default=status.st_mtime if status else 0.0)

    def _blame(self, path: Path) -> dict[str, float]:
        top = next((folder for folder in path.parents if os.path.lexists(folder / ".git")), None)
        if top is None:
            return {}
        self._stat(top / ".git/logs/HEAD")  # a commit gives a line its date
        times: dict[str, float] = {}
        time = 0.0
        # Blaming HEAD, not the work tree, runs none of the repository's filters.
        for line in _git(top, "blame", "--line-porcelain", "--no-textconv", "-w", "-M", "HEAD", "--", str(path)):
            if line.startswith("author-time "):
                time = min(float(line.split()[1]), LATEST)
            elif line.startswith("\t"):
                times[line] = min(time, times.get(line, time))
        return times

    def _stat(self, path: Path) -> os.stat_result | None:
        if not path.is_absolute() or "\0" in str(path):  # a Windows path would be looked up in our own folder
            return None
        if path not in self._status:
            try:
                self._status[path] = path.stat()
            except (OSError, ValueError):
                self._status[path] = None
        return self._status[path]


def _git(folder: Path, *arguments: str) -> list[str]:
    import subprocess  # few analyses need git, and every one would pay for the import

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments],
            env=environment | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return done.stdout.decode(errors="replace").split("\n")
