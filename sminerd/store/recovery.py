"""Backs the database up, and rebuilds it from the backup when it is corrupt."""

import shutil
import sqlite3
from pathlib import Path

from sminerd.paths import DataDir
from sminerd.store import database, meta
from sminerd.store.database import Database

NOTICE = "recovery"  # what the user is told after a rebuild


def _backups(data: DataDir) -> tuple[Path, Path]:
    """The newest, and the one before it."""
    return data.backups / "sminer.db", data.backups / "sminer-previous.db"


def back_up(db: Database, data: DataDir) -> None:
    """A damaged database fails the copy's check, so it never takes the place of a good backup."""
    newest, previous = _backups(data)
    fresh = newest.with_name("sminer-next.db")
    with db.read() as source:
        database.copy(source, fresh)
    if newest.exists():
        newest.replace(previous)
    fresh.replace(newest)


def remove_backups(data: DataDir) -> None:
    for path in (*data.backups.glob("sminer*.db*"), *data.backups.glob(".sminer*"), *data.root.glob("*.corrupt-*")):
        path.unlink()


def open_or_rebuild(data: DataDir, now: float, *, suspect: bool = False) -> Database:
    """With `suspect`, every page is checked first."""
    db = None
    try:
        if data.database.exists() and not data.database.stat().st_size and _backups(data)[0].exists():
            raise database.CorruptError("the file is empty")
        db = Database(data.database, data.backups)
        with db.peek() as connection:
            if suspect:
                database.check(connection)
            meta.get(connection, NOTICE)
    except (sqlite3.DatabaseError, database.CorruptError) as error:
        if db:
            db.close()
        if not database.is_corruption(error):
            raise
        return _rebuild(data, now)
    return db


def _rebuild(data: DataDir, now: float) -> Database:
    aside = data.root / f"sminer.db.corrupt-{int(now)}"
    backup = next(filter(_is_sound, _backups(data)), None)
    restored = data.root / ".sminer.db.restored"
    if backup:
        shutil.copyfile(backup, restored)  # first, so that a full disk leaves everything as it was
    for suffix in ("-wal", "-shm", ""):
        if (part := data.database.with_name(data.database.name + suffix)).exists():
            part.replace(f"{aside}{suffix}")
    if backup:
        restored.replace(data.database)
    source = "its last backup and the transcripts" if backup else "the transcripts alone, as it had no backup"
    db = Database(data.database, data.backups)
    with db.write(durable=True) as connection:
        text = f"The database was corrupt. It was moved to {aside} and rebuilt from {source}."
        meta.put(connection, NOTICE, {"time": now, "text": text})
    return db


def _is_sound(backup: Path) -> bool:
    try:
        with database.snapshot(backup) as db:
            database.check(db)
    except (sqlite3.DatabaseError, database.CorruptError):
        return False
    return True
