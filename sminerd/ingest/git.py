"""The one way that the daemon runs git: to read, with no locks and no network. A failure reads as no output."""

import os
from pathlib import Path


def git_top(folder: Path) -> Path | None:
    """The top of the work tree that holds a folder."""
    found = (one for one in (folder, *folder.parents) if os.path.lexists(one / ".git"))
    return next(found, None) if folder.is_absolute() else None


def git_lines(folder: Path, *arguments: str, seconds: float = 20) -> list[str]:
    return os.fsdecode(git_bytes(folder, *arguments, seconds=seconds)).split("\n")[:-1]


def git_bytes(folder: Path, *arguments: str, stdin: bytes = b"", seconds: float = 20) -> bytes:
    import subprocess  # the idle daemon never runs git, and every start would pay for the import

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "-C", str(folder), "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *arguments],
            env=environment | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
            input=stdin,
            capture_output=True,
            timeout=seconds,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return b""
