"""The only code that writes a user's files.

Every new version is first staged beside its file, under a fixed name, and then renamed over it. So a kill leaves each
file whole, old or new, and the same command run again takes up whatever was staged.
"""

import fcntl
import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import FileChange


def apply(changes: Sequence[FileChange], backups: Path) -> None:
    """Make all of the changes, in their order, or none."""
    if not changes:
        return
    try:
        with _locked(backups):
            for change in changes:
                _check(change)
            for change in changes:
                _back_up(change, backups)
            _write_all(changes)
    except OSError as error:
        raise PreconditionError(
            f"Can't write {error.filename or 'the change'}: {error.strerror}. Nothing was changed.",
            "Check the folder's permissions and free space, and try again.",
        ) from None
    for folder in (folder for change in changes for folder in change.prune):
        _remove_if_empty(Path(folder))


def _write_all(changes: Sequence[FileChange]) -> None:
    with ExitStack() as rollback:
        for change in changes:
            if change.after is not None:
                path = _real(change)
                for folder in reversed([folder for folder in path.parents if not folder.exists()]):
                    folder.mkdir()
                    rollback.callback(_remove_if_empty, folder)
                rollback.callback(_staged(path).unlink, missing_ok=True)
                _stage(path, change.after, _status(path))
        for change in changes:
            _check(change)  # again, as staging waits for the disk
            path = _real(change)
            rollback.callback(_put_back, change, _status(path))
            _commit(path, change.after)
        rollback.pop_all()


def _put_back(change: FileChange, status: os.stat_result | None) -> None:
    path = _real(change)
    if _read(path) != change.after:
        return
    if change.before is not None:
        _stage(path, change.before, status)
    _commit(path, change.before)


def _check(change: FileChange) -> None:
    if _read(_real(change)) != change.before:
        raise PreconditionError(
            f"{change.path} changed after the fix was worked out. Nothing was changed.", "Run the command again."
        )


def _back_up(change: FileChange, backups: Path) -> None:
    """The name comes from the path and the content, so no backup ever replaces a different one."""
    if change.before is None:
        return
    digest = hashlib.sha256(os.fsencode(change.path) + b"\0" + change.before).hexdigest()[:12]
    backup = backups / f"{digest}-{Path(change.path).name}"
    _stage(backup, change.before, None, private=True)
    _commit(backup, change.before)


def _stage(path: Path, data: bytes, like: os.stat_result | None, *, private: bool = False) -> None:
    staged = _staged(path)
    staged.unlink(missing_ok=True)
    mode = 0o600 if like or private else 0o666
    with os.fdopen(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        if like:
            with suppress(PermissionError):  # only root may give a file away
                os.fchown(file.fileno(), like.st_uid, like.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(like.st_mode))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _commit(path: Path, data: bytes | None) -> None:
    if data is None:
        _staged(path).unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    else:
        _staged(path).replace(path)


@contextmanager
def _locked(backups: Path) -> Iterator[None]:
    """Two commands at once would share the staged names."""
    backups.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(backups, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _real(change: FileChange) -> Path:
    return Path(os.path.realpath(change.path))


def _staged(path: Path) -> Path:
    return path.with_name(f".{path.name}.sminer-new")


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _status(path: Path) -> os.stat_result | None:
    return path.stat() if path.exists() else None


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
