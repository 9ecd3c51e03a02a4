"""Which repository a working directory belongs to, and which repositories are off limits."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from hashlib import blake2b
from pathlib import Path

from sminerd.paths import is_within

# Where tools and people usually put worktrees: in or beside the repository, whose path is what comes before the match,
_WORKTREE = re.compile(
    r"(?:[\\/](?:\.claude[\\/]worktrees|\.(?:worktrees?|trees|conductor)|worktrees)|[.-]worktrees)[\\/].*"
)
# or in a pool that has a folder for each repository, which then stands for it.
_WORKTREE_POOL = re.compile(
    r"(.*[\\/](?:\.claude-worktrees|conductor[\\/]workspaces|(?<!\.claude[\\/])(?:worktrees|wt))[\\/][^\\/]+)[\\/].*"
)
_SCRATCH = ("/tmp", "/private/tmp", "/var/folders", "/private/var/folders")


def git_root(folder: str) -> str | None:
    """The repository that holds a folder, with all its worktrees as one. This touches the disk, and can block."""
    start = Path(folder)
    if not start.is_absolute():  # such as a Windows path
        return None
    try:
        exists = start.is_dir()
        start = start.resolve()
        for candidate in (start, *start.parents):
            if candidate == Path.home() and not exists:
                return None  # a deleted project was no part of the user's dotfiles
            if (candidate / ".git").exists():
                return str(_main_tree(candidate))
    except (OSError, ValueError, RuntimeError):
        pass
    return None


def _main_tree(tree: Path) -> Path:
    if not (tree / ".git").is_file():
        return tree
    pointer = (tree / ".git").read_text(errors="replace").removeprefix("gitdir:").strip()
    own = (tree / pointer).resolve()
    if own.parent.name != "worktrees":  # a submodule is a repository of its own
        return tree
    common = own.parent.parent
    return common.parent if common.name.startswith(".") else common


def guess_root(cwd: str, origin: str) -> str:
    """The likeliest repository of a folder that git doesn't know, in a session that started in `origin`."""
    wandered = any(is_within(cwd, scratch) and not is_within(origin, scratch) for scratch in _SCRATCH)
    folder = origin if origin and (wandered or (is_within(cwd, origin) and not _is_home(origin))) else cwd
    if pool := _WORKTREE_POOL.fullmatch(folder):
        return pool[1]
    root = _WORKTREE.sub("", folder, count=1)
    return folder if not root or _is_home(root) else root


def _is_home(folder: str) -> bool:
    return re.fullmatch(r"/|/root|(?:/home|/Users|[A-Z]:\\Users)[\\/][^\\/]+", folder) is not None


def fingerprint(folder: str) -> bytes:
    """Stands for a path whose very name must not be kept."""
    return blake2b(os.fsencode(folder), digest_size=12).digest()


def alone(repo: str) -> str:
    """Stands for a folder without the repositories that lie under it."""
    return f"{repo}\n"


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
        folders = (*_with_parents(repo), *_with_parents(cwd))
        if self._forgotten and not self._forgotten.isdisjoint(map(fingerprint, (*folders, alone(repo)))):
            return True
        folders += (f"{repo}/",)  # so that `shop/*` covers the repository `shop` too
        return any(fnmatchcase(folder, glob) or folder == glob for glob in self._globs for folder in folders)
