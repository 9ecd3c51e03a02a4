"""Checks of what is stored. This is the client's only SQL: `doctor` has to work when no daemon will start."""

import shlex
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import msgspec

from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.doctor.files import disk_is_full
from sminerctl.render.clean import counted, one_line
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.settings import DAY
from sminerd.model.skips import STORED_AS, Skip
from sminerd.paths import DataDir

_RECENT_DAYS = 7
_NAMED = 5
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _query(data: DataDir, sql: str, *values: object) -> list[Any]:
    # With no write-ahead log, nobody has the file open; any other mode would leave such a log behind.
    mode = "mode=ro" if data.database.with_name(f"{data.database.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{data.database.as_uri()}?{mode}", uri=True)) as db:
        return db.execute(sql, values).fetchall()


def _rows(data: DataDir, sql: str, *values: object) -> list[Any]:
    """No rows if the database is missing or damaged, which its own check reports."""
    try:
        return _query(data, sql, *values) if data.database.exists() else []
    except sqlite3.Error:
        return []


def database(facts: Facts) -> Iterator[Result]:
    path = facts.data.database
    if not path.exists():
        yield off("There is none yet. `sminerctl report` makes it.")
        return
    try:
        damage = facts.checkup.damage if facts.checkup else _damage(facts.data)
    except sqlite3.Error as error:
        if disk_is_full(facts.data):  # even to read, SQLite needs room for an index of its log
            yield fail(f"{path} can't be opened while its disk is full.", "Free some space.")
        else:
            yield fail(f"{path} can't be read: {error}.", "Check its owner and permissions.")
        return
    if not damage:
        yield ok(f"Sound, {path.stat().st_size / 1e6:,.1f} MB.")
        return
    quoted = shlex.quote(str(path))
    yield fail(
        f"{path} is damaged: {one_line(damage, 100)}.",
        f"Stop the daemon, if one is running, and run `cp {quoted} {quoted}.damaged && echo > {quoted}`. "
        "The next command rebuilds it from the last backup and the transcripts.",
    )


def _damage(data: DataDir) -> str:
    try:
        ((verdict,),) = _query(data, "PRAGMA quick_check(1)")
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF not in _DAMAGED:
            raise
        return str(error)
    return "" if verdict == "ok" else str(verdict)


def accepted_guards(data: DataDir) -> dict[str, Proposal]:
    rows = _rows(data, "SELECT id, proposal FROM findings WHERE status = 'accepted' AND proposal NOT NULL")
    proposals = {name: msgspec.json.decode(proposal, type=Proposal) for name, proposal in rows}
    return {name: proposal for name, proposal in proposals.items() if proposal.kind is RemedyKind.HOOK}


def repositories(data: DataDir) -> list[str]:
    """Those in which the user has had a session."""
    return [repo for (repo,) in _rows(data, "SELECT DISTINCT repo FROM scenes")]


def event_types(facts: Facts) -> Iterator[Result]:
    if not facts.data.database.exists():
        yield off("None have been read yet.")
        return
    new = facts.daemon.recent_unknown_types if facts.daemon.running else _recent_unknown_types(facts.data)
    if new:
        named = ", ".join(f"{one_line(name, 40)} ({count:,})" for name, count in list(new.items())[:_NAMED])
        yield warn(
            f"{counted(len(new), 'unknown event type')} appeared in the last {_RECENT_DAYS} days: {named}.",
            "An agent may have changed its format, and sminer skips these lines. If signals have dried up, "
            "upgrade sminer, or report the names.",
        )
    else:
        yield ok(f"No new event types in the last {_RECENT_DAYS} days.")
    if unreadable := facts.daemon.parser and facts.daemon.parser.unreadable:
        yield warn(
            f"{counted(len(unreadable), 'file')} can't be read, such as {unreadable[0].path}: {unreadable[0].reason}.",
            "Upgrade sminer if the format is new; else mend or move it. The others are read all the same.",
        )


def skips(data: DataDir) -> list[Skip]:
    """What the last daemon had to leave out."""
    rows = _rows(data, "SELECT value FROM meta WHERE key = ?", STORED_AS)
    return [skip for (stored,) in rows for skip in msgspec.json.decode(stored, type=list[Skip])]


def _recent_unknown_types(data: DataDir) -> dict[str, int]:
    query = """SELECT types.key, sum(types.value) FROM files, json_each(unknown_types) AS types
               GROUP BY 1 HAVING min(coalesce(modified_ns, ?1)) >= ?1 ORDER BY 2 DESC"""
    return dict(_rows(data, query, (time.time() - _RECENT_DAYS * DAY) * 1e9))
