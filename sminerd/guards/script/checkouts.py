"""What the disk says of a folder: its checkout, its repository and its branch."""
# ruff: noqa: PTH110, PTH113, PTH118, PTH120, PTH123  (pathlib is slow)

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def checkout_of(folder: str) -> str:
    while not any(os.path.exists(f"{folder}/{mark}") for mark in (".git", ".jj", ".hg")):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def repository_of(checkout: str) -> str:
    """A path that is the same for all worktrees or workspaces of one repository."""
    if os.path.isfile(f"{checkout}/.jj/repo"):
        checkout = os.path.dirname(os.path.dirname(_pointer(f"{checkout}/.jj/repo")))
    elif os.path.isfile(f"{checkout}/.hg/sharedpath"):
        checkout = os.path.dirname(_pointer(f"{checkout}/.hg/sharedpath"))
    git = _git_folder(checkout)
    return os.path.realpath(_pointer(f"{git}/commondir") if os.path.isfile(f"{git}/commondir") else git)


def branch_of(checkout: str) -> str:
    head = f"{_git_folder(checkout)}/HEAD"
    return read(head).partition("refs/heads/")[2].strip() if os.path.isfile(head) else ""


def _git_folder(checkout: str) -> str:
    git = f"{checkout}/.git"
    return _pointer(git) if os.path.isfile(git) else git  # a file in a worktree or a submodule


def _pointer(file: str) -> str:
    """The path that a file holds, which may be relative to the file."""
    return os.path.normpath(os.path.join(os.path.dirname(file), read(file).removeprefix("gitdir:").strip()))


def ask_git(checkout: str, *args: str) -> Iterator[str]:
    """Start git, and give its entries when they are asked for. Importing subprocess would cost more than git."""
    reader, writer = os.pipe()
    argv = ["git", "--no-optional-locks", "-C", checkout, *args]
    os.posix_spawnp("git", argv, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)])
    os.close(writer)
    return _entries(reader)


def _entries(pipe: int) -> Iterator[str]:
    with open(pipe, "rb") as output:
        yield from filter(None, os.fsdecode(output.read()).split("\0"))


def read(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()
