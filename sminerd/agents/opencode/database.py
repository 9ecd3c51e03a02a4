"""Reads OpenCode's own database. It is opened read-only, for one question at a time, and never makes OpenCode wait."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sminerd.agents.opencode.sessions import PAGE, START, Batch, Layout, Position, SessionHeader, StoredMessage
from sminerd.agents.records import decoded, number_at, record_at, text_at
from sminerd.ingest.scan import stamps_of
from sminerd.model.ingest import Stamp

UNKNOWN_LAYOUT = "not a layout of OpenCode's database that this sminer knows"
_SESSIONS = {Layout.VERSION_1: "session", Layout.VERSION_2: "session_v2"}  # version 2 keeps the originals of its copies
_LAST_MESSAGE = {
    Layout.VERSION_1: "SELECT {} FROM message m WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1",
    Layout.VERSION_2: "SELECT {} FROM session_message m WHERE session_id = s.id ORDER BY seq DESC LIMIT 1",
}
_SIZE = {Layout.VERSION_1: "(SELECT count(*) FROM part WHERE message_id = m.id)", Layout.VERSION_2: "seq"}
_MESSAGES = {
    Layout.VERSION_1: "SELECT time_created, id, '', data FROM message WHERE session_id = ? AND (time_created, id)",
    Layout.VERSION_2: "SELECT seq, id, type, data FROM session_message WHERE session_id = ? AND (seq, id)",
}


def file_stamps(path: str) -> dict[str, Stamp]:
    """While these stay the same, so does what the database holds."""
    return stamps_of([path, f"{path}-wal"])


@contextmanager
def _snapshot(path: str) -> Iterator[sqlite3.Connection]:
    """Raises OSError if the database can't be read."""
    before = file_stamps(path)
    if path not in before:
        raise FileNotFoundError(path)
    # A reader of a write-ahead log never holds up a writer. With no log OpenCode isn't running, and `immutable`
    # keeps SQLite from taking a lock, or leaving files of its own in OpenCode's folder.
    is_in_use = f"{path}-wal" in before
    address = f"{Path(path).as_uri()}?{'mode=ro' if is_in_use else 'mode=ro&immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=1, isolation_level=None)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise OSError(0, f"{UNKNOWN_LAYOUT} ({error})" if "no such" in str(error) else str(error)) from None
    if not is_in_use and file_stamps(path).get(path) != before[path]:
        raise OSError(0, "it changed while it was read")


def _layouts(db: sqlite3.Connection) -> list[Layout]:
    """The older first."""
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    layouts = [layout for layout, table in _SESSIONS.items() if table in tables]
    if tables and not layouts:
        raise OSError(0, UNKNOWN_LAYOUT)
    return layouts


def later_tables(path: str) -> list[str]:
    """Tables such as `session_v3`. A later OpenCode may keep the known ones, and write only to its own."""
    with _snapshot(path) as db:
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'session_v[0-9]*'")
        return [name for (name,) in names if name not in _SESSIONS.values()]


def _stamps(db: sqlite3.Connection, layout: Layout, which: str, *values: object) -> dict[str, Stamp]:
    """A session's own row isn't touched at every step, so its last message counts too."""
    last = _LAST_MESSAGE[layout]
    rows = db.execute(
        f"""SELECT id, CAST(coalesce(({last.format(_SIZE[layout])}), 0) AS INTEGER),
                   CAST(max(time_updated, coalesce(({last.format("time_updated")}), 0)) * 1000000 AS INTEGER)
            FROM (SELECT id, time_updated FROM {_SESSIONS[layout]} {which}) AS s""",
        values,
    )
    return {str(session): Stamp(int(layout), size, time or 0) for session, size, time in rows}


def sessions(path: str, latest: int = -1) -> dict[str, Stamp]:
    """By id: all of them, or those that were worked in last."""
    found: dict[str, Stamp] = {}
    with _snapshot(path) as db:
        for layout in _layouts(db):
            found |= _stamps(db, layout, "ORDER BY time_updated DESC LIMIT ?", latest)
    return found


def page(path: str, session: str, positions: dict[int, Position]) -> tuple[Batch, Stamp]:
    """The session's messages after the position given for its layout, or from its start."""
    with _snapshot(path) as db:
        for layout in reversed(_layouts(db)):
            if stamp := _stamps(db, layout, "WHERE id = ?", session).get(session):
                after = positions.get(layout, START)
                previous = _messages(db, layout, "<= (?, ?) ORDER BY 1 DESC, 2 DESC LIMIT 1", session, *after)
                messages = _messages(db, layout, f"> (?, ?) ORDER BY 1, 2 LIMIT {PAGE}", session, *after)
                return Batch(_header(db, layout, session), next(iter(previous), None), messages), stamp
    raise FileNotFoundError(session)


def _header(db: sqlite3.Connection, layout: Layout, session: str) -> SessionHeader:
    rows = db.execute(f"SELECT * FROM {_SESSIONS[layout]} WHERE id = ?", (session,))
    row = dict(zip((column[0] for column in rows.description), rows.fetchone(), strict=True))
    if "directory" not in row:
        raise OSError(0, UNKNOWN_LAYOUT)
    parent, directory, version = (text_at(row, name) for name in ("parent_id", "directory", "version"))
    permission = decoded(text_at(row, "permission"))
    return SessionHeader(layout, session, parent, directory, number_at(row, "time_created"), version, permission)


def _messages(db: sqlite3.Connection, layout: Layout, which: str, *values: object) -> list[StoredMessage]:
    found = []
    for order, message, role, stored in db.execute(f"{_MESSAGES[layout]} {which}", values).fetchall():
        data = record_at(decoded(text_at(stored)))
        query = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
        rows = db.execute(query, (message,)) if layout is Layout.VERSION_1 else ()
        parts = [record_at(decoded(text_at(part))) for (part,) in rows]
        position = number_at(order), str(message)
        found.append(StoredMessage(position, text_at(role) or text_at(data, "role"), data, parts))
    return found
