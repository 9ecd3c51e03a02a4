"""A repository's files as git knows them, now and in the past."""

import posixpath
from functools import cached_property
from pathlib import Path

from sminerd.ingest.git import git_bytes, git_lines
from sminerd.instructions.disk import Disk
from sminerd.paths import is_utf8

_COMMITS = 3_000  # how far back a deletion or a move is looked for
_HOPS = 5


class Tree:
    """Paths are relative to the top, with forward slashes."""

    def __init__(self, top: Path, disk: Disk) -> None:
        self.top = top
        for name in ("logs/HEAD", "index"):  # the disk notes them as consulted, so a commit outdates a stored audit
            disk.exists(top / ".git" / name)
        listed = git_bytes(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        self.files = set(listed.decode(errors="replace").split("\0")) - {""}
        self.folders = {folder for path in self.files for folder in folders_above(path)}
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(self.files | self.folders):
            name = posixpath.basename(path)
            for spelling in {name.lower(), posixpath.splitext(name)[0].lower()}:
                self._by_name.setdefault(spelling, []).append(path)

    def named(self, name: str) -> list[str]:
        """The files and folders of this name, in any letter case. The name may leave out the extension."""
        return self._by_name.get(name.lower(), [])

    def ending_in(self, tail: str) -> list[str]:
        """People write a path from whichever folder they have in mind, and an import without its extension."""
        ending = f"/{tail.lower()}"
        named = self.named(posixpath.basename(tail))
        return [one for one in named if any(f"/{form.lower()}".endswith(ending) for form in _forms(one))]

    def is_ignored(self, path: str) -> bool:
        return bool(git_lines(self.top, "check-ignore", "--no-index", "--", path, f"{path}/"))

    def fate(self, path: str) -> str | None:
        """Where git saw a file or a folder go: "" if it was deleted, None if git never saw it go."""
        if path in self._gone:
            for _ in range(_HOPS):
                if not (path := self._gone.get(path, "")) or path in self.files:
                    return path
            return ""
        inside = [old for old in self._gone if old.startswith(f"{path}/")]
        moved = ((old.removeprefix(path), self.fate(old) or "") for old in inside)
        homes = [new.removesuffix(rest) for rest, new in moved if new.endswith(rest)]
        return (homes[0] if len(set(homes)) == 1 and 2 * len(homes) > len(inside) else "") if inside else None

    @cached_property
    def _gone(self) -> dict[str, str]:
        log = ("log", f"-{_COMMITS}", "--diff-filter=DR", "-M", "-l200", "--name-status", "--format=", "--no-ext-diff")
        rows = [row.split("\t") for row in git_lines(self.top, "-c", "core.quotePath=false", *log)]
        return {row[1]: "".join(row[2:]) for row in reversed(rows) if len(row) > 1 and is_utf8(row[-1])}


def folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def _forms(path: str) -> tuple[str, str]:
    return path, posixpath.splitext(path)[0]
