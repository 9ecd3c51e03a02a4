"""Asks git where else a file is kept. Without git, or outside a repository, the answer is nowhere."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sminerd.ingest.git import git_bytes, git_lines, git_top


class StoredCopy(NamedTuple):
    place: str  # "on the branch main", "in stash@{0}"
    text: str
    # The user has to go there to take a fix out. If not, committing and pushing the checkout's file does it.
    is_separate: bool


def top_of(path: Path) -> Path | None:
    """The top of the work tree that holds a file."""
    return git_top(path.parent)


def other_worktrees(top: Path) -> list[Path]:
    listed = (line for line in git_lines(top, "worktree", "list", "--porcelain") if line.startswith("worktree "))
    return [tree for line in listed if (tree := Path(line.removeprefix("worktree "))) != top]


def markdown_files(top: Path) -> list[Path]:
    listed = git_bytes(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.md")
    return [top / os.fsdecode(name) for name in listed.split(b"\0") if name]


def stored_copies(top: Path, path: Path) -> Iterator[StoredCopy]:
    """The file as the index, each branch and each stash has it."""
    revisions = {"": ("in git's index", False), "HEAD": ("in the last commit", False)}
    for line in git_lines(top, "for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads", "refs/remotes"):
        _, kind, name = line.split("/", 2)
        if not line.startswith("*") and not name.endswith("/HEAD"):
            revisions[line[1:]] = (f"on the branch {name}", kind == "heads")
    for stash in git_lines(top, "stash", "list", "--format=%gd"):
        revisions[stash] = revisions[f"{stash}^3"] = (f"in {stash}", True)  # the third parent holds untracked files
    asked = "".join(f"{revision}:{path.relative_to(top)}\n" for revision in revisions)
    answers = io.BytesIO(git_bytes(top, "cat-file", "--batch", stdin=os.fsencode(asked)))
    for place, is_separate in revisions.values():
        size = answers.readline().rpartition(b" ")[2].strip()  # or the word "missing"
        if size.isdigit():
            yield StoredCopy(place, answers.read(int(size) + 1)[:-1].decode("utf-8-sig", "replace"), is_separate)
