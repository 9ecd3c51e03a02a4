"""The user's files as they would be after some edits. It reads the disk and never writes to it."""

import os
from codecs import BOM_UTF8
from pathlib import Path

from sminerd.model.errors import PreconditionError

MAX_BYTES = 1 << 20  # both versions of a file travel over the socket and are kept for undo


def resolve(path: str) -> str:
    """Two names for one file, such as CLAUDE.md linked to AGENTS.md, must share one change."""
    if not Path(path).is_absolute() or "\0" in path:
        raise PreconditionError(f"{path} isn't a path on this machine.", "Choose a file by its absolute path.")
    return os.path.realpath(path)


class Overlay:
    """Paths are resolved ones. None stands for no file."""

    def __init__(self) -> None:
        self.original: dict[str, bytes | None] = {}
        self.current: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self.current:
            self.original[path] = self.current[path] = _read(Path(path))
        return self.current[path]

    def write(self, path: str, data: bytes | None) -> None:
        self.read(path)
        self.current[path] = data

    def text(self, path: str) -> str:
        return decode(path, self.read(path))

    def write_text(self, path: str, text: str) -> None:
        if text != self.text(path):
            mark = BOM_UTF8 if (self.read(path) or b"").startswith(BOM_UTF8) else b""
            self.write(path, mark + text.encode())

    def matches(self, folder: Path, pattern: str) -> set[str]:
        """The files that a glob would find once the overlay is written."""
        planned = {path for path in self.current if Path(path).parent == folder and Path(path).match(pattern)}
        on_disk = {str(path) for path in folder.glob(pattern)}
        return {path for path in planned | on_disk if self.current.get(path, b"") is not None}


def decode(path: str, data: bytes | None) -> str:
    try:
        text = (data or b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise PreconditionError(f"{path} isn't UTF-8 text, so it is left alone.", "Save it as UTF-8, and try again.")
    return text


def _read(path: Path) -> bytes | None:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise PreconditionError(f"{path} isn't a regular file.", "Move it out of the way, and try again.")
        if size > MAX_BYTES:
            raise PreconditionError(f"{path} is over 1 MB, so it is left alone.", "Shorten it, and try again.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PreconditionError(f"Can't read {path}: {error.strerror}.", "Mend that, and try again.") from None
