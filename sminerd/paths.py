"""Where sminer and the agents keep their files."""

import codecs
import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path, PureWindowsPath

from sminerd.model.errors import UsageError

_LONGEST_SOCKET_ADDRESS = 103  # macOS; Linux allows 107


def _xdg(variable: str, default: str) -> Path:
    value = Path(os.environ.get(variable, ""))
    return value if value.is_absolute() else Path.home() / default  # the XDG spec has relative values ignored


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def codex_dir() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def gemini_dir() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser().absolute() / ".gemini"


def opencode_config_dir() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config") / "opencode"


def config_file() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config") / "sminer" / "config.toml"


class DataDir:
    """The one folder that the daemon writes in. Deleting it resets sminer."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or _xdg("XDG_DATA_HOME", ".local/share") / "sminer"
        self.database = self.root / "sminer.db"
        self.labels = self.root / "labels.jsonl"
        self.patches = self.root / "patches"
        self.backups = self.root / "backups"
        self.key = self.root / "classifier.key"
        self.agreed = self.root / "distill.json"
        self.tasks = self.root / "tasks"  # the plugin's prompts and answers, while it works on them
        self.reminded = self.root / "plugin-reminded"
        self.proxies = self.root / "proxies.json"
        self.log = self.root / "sminerd.log"
        self.lock = self.root / "sminerd.lock"
        # Not in XDG_RUNTIME_DIR, which a service and a shell often see differently.
        self.socket = self.root / "sminerd.sock"

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_mode & 0o077:
            self.root.chmod(0o700)

    @contextmanager
    def socket_address(self) -> Iterator[str]:
        """A name for the socket that fits in a socket address, however deep the folder lies."""
        if len(os.fsencode(self.socket)) <= _LONGEST_SOCKET_ADDRESS:
            yield str(self.socket)
        elif Path("/proc/self/fd").is_dir():
            folder = os.open(self.root, os.O_RDONLY)
            try:
                yield f"/proc/self/fd/{folder}/{self.socket.name}"
            finally:
                os.close(folder)
        else:
            with chdir(self.root):
                yield self.socket.name


def write_private(path: Path, content: bytes) -> None:
    """Replace a file of the data directory in one step, readable by the user alone."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it, by spelling alone. Either may be a Windows path."""
    folder = folder.rstrip("/\\")
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/", "\\")


def is_utf8(path: str) -> bool:
    """Python gives each other byte of a path as half a surrogate pair, which SQLite and JSON can't hold."""
    return path.isascii() or not any("\ud800" <= character <= "\udfff" for character in path)


def require_utf8(path: Path | str, what: str, or_else: str) -> None:
    if not is_utf8(str(path)):
        shown = os.fsencode(path).decode(errors="backslashreplace")
        raise UsageError(f"The path of {what} isn't UTF-8: {shown}.", f"Rename that folder, or {or_else}.")


def file_state(path: str) -> str:
    """A value that changes when the file or folder does; empty if there is none."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def repository_argument(path: str) -> str:
    """A path from the command line, made absolute. A history that was recorded on Windows has Windows paths."""
    if not path.strip():  # as from a shell variable that isn't set; it must not mean the current folder
        raise UsageError("--repo is empty.", "Give the repository's path, or . for this one.")
    if PureWindowsPath(path).drive:
        return path
    absolute = os.path.normpath(Path(path).expanduser().absolute())
    require_utf8(absolute, "that repository", "leave out --repo")
    return absolute


def decode_saved(data: bytes, errors: str = "strict") -> str:
    """The text of a file as editors save it: UTF-8, with or without a byte-order mark, or UTF-16 with one."""
    return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig", errors)
