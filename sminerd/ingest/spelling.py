"""Paths that differ only in spelling, on file systems that ignore letter case."""

import os
from collections.abc import Collection
from pathlib import Path, PureWindowsPath


def folded(path: str) -> str:
    """The same for all spellings of a path, if its file system ignores case."""
    return (path.replace("\\", "/") if is_windows(path) else path).casefold()


def is_windows(path: str) -> bool:
    return bool(PureWindowsPath(path).drive) and not path.startswith("/")


def ignores_case(path: str) -> bool:
    """A folder that is gone is judged by the nearest one above it. This touches the disk."""
    if is_windows(path):
        return True
    named = (folder for folder in (Path(path), *Path(path).parents) if folder.name != folder.name.swapcase())
    folder = next((folder for folder in named if os.path.lexists(folder)), None)
    try:
        return folder is not None and os.path.samestat(folder.lstat(), folder.with_name(folder.name.swapcase()).lstat())
    except OSError:
        return False


def as_among(path: str, known: Collection[str]) -> str:
    """The path as it is spelled among the known ones, if it is one of them."""
    others = (other for other in sorted(known) if folded(other) == folded(path) and ignores_case(other))
    return path if path in known else next(others, path)
