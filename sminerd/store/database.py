"""Opens the database: one write connection behind a lock, and a fresh snapshot for each reader."""

import errno
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from sminerd.model.errors import PreconditionError
from sminerd.store import schema

Connection = sqlite3.Connection
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_corruption(error: BaseException) -> bool:
    return isinstance(error, CorruptError) or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_out_of_space(error: BaseException) -> bool:
    """SQLite reports a quota or a size limit as an I/O error."""
    return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or getattr(error, "errno", 0) in _NO_SPACE


class CorruptError(Exception):
    """The database failed a check, or a child found it damaged."""


def _connect(path: Path, mode: str) -> Connection:
    uri = f"{path.as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)


@contextmanager
def snapshot(path: Path) -> Iterator[Connection]:
    """The database as it is now, for reading. Closing it hands its cache back."""
    with closing(_connect(path, "ro")) as db:
        db.execute("BEGIN")
        yield db


def check(db: Connection) -> None:
    (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise CorruptError(verdict)


def copy(db: Connection, target: Path) -> None:
    """Write a whole, checked copy in one step."""
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    for leftover in draft.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    try:
        with closing(_connect(draft, "rwc")) as other:
            db.backup(other)
            other.execute("PRAGMA journal_mode = DELETE")
            check(other)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class Database:
    def __init__(self, path: Path, backups: Path, migrations: Sequence[str] = schema.MIGRATIONS) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise PreconditionError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and sminer needs 3.35 or later.",
                "Install sminer with a newer build of Python: `pipx install --python PATH`.",
            )
        self.path = path
        self._lock = threading.RLock()
        crashed = path.with_name(path.name + "-wal").exists()
        self._db = _connect(path, "rwc")
        try:
            version = self._version(len(migrations))
            if crashed:
                check(self._db)
            self._db.execute("PRAGMA journal_mode = WAL")
            # A power cut can lose the last commits, which are read again; decisions are synced when they are made.
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute("PRAGMA journal_size_limit = 4000000")
            # A backfill writes all over the index of ids. The cache is handed back when the work is done.
            self._db.execute("PRAGMA wal_autocheckpoint = 8000")
            self._db.execute("PRAGMA cache_size = -8000")
            self._migrate(version, migrations, backups)
        except BaseException:
            self._db.close()
            raise

    def _version(self, newest: int) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > newest:
            raise PreconditionError(
                f"{self.path} was written by a newer sminer (format {version}; this one reads up to {newest}).",
                "Upgrade sminer. The database has not been touched.",
            )
        return version

    def _migrate(self, version: int, migrations: Sequence[str], backups: Path) -> None:
        if 0 < version < len(migrations):
            copy(self._db, backups / f"sminer-format-{version}.db")
        for number, script in enumerate(migrations[version:], version + 1):
            self._db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def write(self, *, durable: bool = False) -> Iterator[Connection]:
        """One transaction. Compute first, then come here. `durable` is for what transcripts can't give back."""
        with self._lock:
            if durable:
                self._db.execute("PRAGMA synchronous = FULL")
            try:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db
                self._db.execute("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")
                if durable:
                    self._db.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def peek(self) -> Iterator[Connection]:
        """The write connection, for a short read. Unlike opening a snapshot, it never touches the disk when idle."""
        with self._lock:
            yield self._db

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with snapshot(self.path) as db:
            yield db

    def scrub(self) -> bool:
        """Leave no trace of deleted rows in the file or its log. False if a reader kept the log from being emptied."""
        with self._lock:
            self._db.execute("VACUUM")
            return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def release_memory(self) -> None:
        with self._lock:
            self._db.execute("PRAGMA shrink_memory")

    def close(self) -> None:
        with self._lock:
            self._db.close()
