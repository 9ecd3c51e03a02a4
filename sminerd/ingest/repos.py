"""Which repositories are off limits."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from hashlib import blake2b

from sminerd.ingest.spelling import folded, ignores_case, is_windows
from sminerd.ingest.worktree_folders import pooled


def fingerprint(folder: str) -> bytes:
    """Stands for a path whose very name must not be kept."""
    return blake2b(os.fsencode(folder), digest_size=12).digest()


def alone(repo: str) -> str:
    """Stands for a folder without the repositories that lie under it."""
    return f"{repo}\n"


def in_any_case(folder: str) -> str:
    """Stands for all spellings of a folder."""
    return f"\n{folded(folder)}"


def in_any_pool(name: str) -> str:
    """Stands for the deleted worktrees of a repository, of which only that name can be told."""
    return f"\n\n{name}"


def _with_parents(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder[: max(folder.rfind("/"), folder.rfind("\\"), 0)]


class Exclusions:
    """The repositories that are never stored: those that a glob names, and the forgotten."""

    def __init__(self, globs: Iterable[str], forgotten: Iterable[bytes]) -> None:
        # A glob with no leading slash, such as `client-*`, may match at any depth.
        self._globs = [glob if glob.startswith(("/", "*")) or ":" in glob else f"*/{glob}" for glob in globs]
        self._globs += [os.path.realpath(glob) for glob in self._globs if glob.startswith("/")]
        self._globs += [glob.removesuffix("/**") for glob in self._globs if glob.endswith("/**")]
        self._forgotten = frozenset(forgotten)

    def cover(self, repo: str, cwd: str) -> bool:
        if not self._globs and not self._forgotten:
            return False
        folders = (*_with_parents(repo), *_with_parents(cwd))
        marks = [*folders, alone(repo), *map(in_any_case, folders)]
        marks += [folder[0].swapcase() + folder[1:] for folder in folders if is_windows(folder)]  # `c:` for `C:`
        if (pool := pooled(cwd)) and pool[0] == repo:
            # Its repository is known only by name. In doubt it is the one that is off limits.
            marks.append(in_any_pool(pool[1]))
            names = (glob.rstrip("/").removesuffix("/*").rpartition("/")[2] for glob in self._globs)
            if any(name.strip("*") and fnmatchcase(pool[1], name) for name in names):
                return True
        if not self._forgotten.isdisjoint(map(fingerprint, marks)):
            return True
        folders += (f"{repo}/",)  # so that `shop/*` covers the repository `shop` too
        return any(_matches(folder, glob) for glob in self._globs for folder in folders)


def _matches(folder: str, glob: str) -> bool:
    if fnmatchcase(folder, glob) or folder == glob:
        return True
    glob = glob.replace("\\", "/") if is_windows(folder) else glob
    return (fnmatchcase(folded(folder), folded(glob)) or folded(folder) == folded(glob)) and ignores_case(folder)
