"""Tells from its path alone which repository a worktree was of, for when the worktree is gone."""

import re

from sminerd.ingest.checkouts import SCRATCH
from sminerd.ingest.spelling import folded, is_windows
from sminerd.paths import is_within

# Worktrees lie in or beside their repository, whose path is what comes before the match,
_BESIDE = re.compile(r"(?:/(?:\.claude/worktrees|\.(?:worktrees?|trees|conductor)|worktrees)|[.-]worktrees)/.*")
# or in a pool that serves many repositories: as POOL/WORKTREE/REPOSITORY, or as POOL/REPOSITORY/WORKTREE.
_POOLS = (
    re.compile(r"(?P<pool>.*/(?:\.codex|vibe-kanban)/worktrees/)[^/]+/(?P<name>[^/]+)(?:/.*)?"),
    re.compile(
        r"(?P<pool>.*/(?:\.claude-worktrees|conductor/workspaces|opencode/worktree|(?<!\.claude/)(?:worktrees|wt))/)"
        r"(?P<name>[^/]+)/.*"
    ),
)


def pooled(folder: str) -> tuple[str, str] | None:
    """For a folder in a pool: a path that stands for its repository, and that repository's name."""
    found = next((found for pool in _POOLS if (found := pool.fullmatch(_slashed(folder)))), None)
    return (folder[: found.end("pool")] + found["name"], found["name"]) if found else None


def working_folder(cwd: str, origin: str) -> str:
    """A step into a subfolder or a scratch folder is still work on the folder that the session started in."""
    wandered = any(is_within(cwd, scratch) and not is_within(origin, scratch) for scratch in SCRATCH)
    is_below = is_within(folded(cwd), folded(origin)) if is_windows(cwd) else is_within(cwd, origin)
    return origin if origin and (wandered or (is_below and not is_home(origin))) else cwd


def guess_root(cwd: str, origin: str) -> str:
    """The likeliest repository of a folder that version control doesn't know, in a session that started in `origin`."""
    folder = working_folder(cwd, origin)
    if pool := pooled(folder):
        return pool[0]
    root = folder[: beside.start()] if (beside := _BESIDE.search(_slashed(folder))) else folder
    return folder if not root or is_home(root) else root


def is_home(folder: str) -> bool:
    return re.fullmatch(r"/|/root|(?:/home|/Users|(?i:[A-Z]:[\\/]Users))[\\/][^\\/]+", folder) is not None


def _slashed(folder: str) -> str:
    return folder.replace("\\", "/")
