"""How far each transcript has been read, and what the parser noted on the way."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.model.views import ParserNotes, Unreadable
from sminerd.store.database import Connection
from sminerd.store.meta import listed

_OUTDATED = Stamp(0, 0, 0)


def stamps(db: Connection, parsers: Mapping[str, int]) -> dict[bytes, Stamp]:
    """By key, the files that were read to their end, as they were then. `parsers` has each agent's version.

    A file that an older parser read gets a stamp that no file has, so that it counts as changed.
    """
    rows = db.execute(
        "SELECT key, agent, version, inode, size, modified_ns FROM files WHERE key NOT NULL AND size NOT NULL"
    )
    return {key: Stamp(*stamp) if parsers.get(agent) == version else _OUTDATED for key, agent, version, *stamp in rows}


def bookmark(db: Connection, key: bytes) -> Bookmark:
    row = db.execute(
        "SELECT offset, inode, digest, state, version, outdated FROM files WHERE key = ?", (key,)
    ).fetchone()
    return Bookmark(*row) if row else Bookmark()


def advance(db: Connection, key: bytes, agent: str, read: Slice, *, partial: bool) -> tuple[int, bool]:
    """Record a slice as read. Gives the file's id, and whether its problem is news."""
    if read.restarted:
        _retire(db, key)
    elif not read.start:  # what an earlier reading from the start noted is about to be noted again
        db.execute("UPDATE files SET partial = 0, malformed = 0, unknown_types = '{}' WHERE key = ?", (key,))
    if read.turns and not read.restarted:
        _renumber_if_overtaken(db, key)
    columns = "id, unknown_types, problem"
    rows = db.execute(f"SELECT {columns} FROM files WHERE key = ?", (key,)).fetchall()
    [(file, unknown, problem)] = rows or db.execute(f"INSERT INTO files (key) VALUES (?) RETURNING {columns}", (key,))
    mark, stamp = read.bookmark, read.stamp
    now = read.problem or (problem if not read.stream else "")
    db.execute(
        """UPDATE files SET path = coalesce(?, path), stream = ?, offset = ?, inode = ?, digest = ?, state = ?,
           size = ?, modified_ns = ?, partial = partial OR ?, malformed = malformed + ?, unknown_types = ?,
           problem = ?, agent = ?, version = ?, outdated = ? WHERE id = ?""",
        (
            read.path if read.turns or now else None,
            read.stream,
            mark.offset,
            mark.inode,
            mark.digest,
            mark.state,
            stamp and stamp.size,
            stamp and stamp.modified_ns,
            partial,
            read.malformed,
            json.dumps(Counter(json.loads(unknown)) + Counter(read.unknown_types)),
            now,
            agent,
            mark.version,
            mark.outdated,
            file,
        ),
    )
    return file, bool(now) and now != problem


def _retire(db: Connection, key: bytes) -> None:
    db.execute("UPDATE files SET key = NULL, state = x'', problem = '' WHERE key = ?", (key,))


def _renumber_if_overtaken(db: Connection, key: bytes) -> None:
    """Turns are in the order of their files' ids, so a file that was moved away and back needs a new one."""
    overtaken = db.execute(
        """SELECT path, partial, malformed, unknown_types FROM files AS this WHERE key = ? AND offset
           AND EXISTS (SELECT 1 FROM files WHERE stream = this.stream AND id > this.id)""",
        (key,),
    ).fetchone()
    if overtaken:
        _retire(db, key)
        db.execute(
            "INSERT INTO files (key, path, partial, malformed, unknown_types) VALUES (?, ?, ?, ?, ?)", (key, *overtaken)
        )


def reread_partial(db: Connection, parsers: Mapping[str, int]) -> None:
    """Have the next sweep read again the files that turns were left out of. Their turns get the same positions."""
    db.executemany(  # a file that an older parser read is read again anyway, and needs its bookmark for that
        """UPDATE files SET offset = 0, digest = x'', state = x'', size = NULL, partial = 0
           WHERE partial AND key NOT NULL AND agent = ? AND version = ?""",
        parsers.items(),
    )


def reread_malformed(db: Connection, parsers: Mapping[str, int]) -> None:
    db.execute("UPDATE files SET partial = 1 WHERE malformed")
    reread_partial(db, parsers)


def drop_unreadable(db: Connection, gone: Iterable[bytes]) -> None:
    """A file that was no transcript is no longer worth a note once it is gone."""
    db.executemany("DELETE FROM files WHERE key = ? AND problem != ''", [(key,) for key in gone])


def unknown_types_since(db: Connection, time: float) -> dict[str, int]:
    """The unknown event types that only the files changed since then have, as after an update of Claude Code."""
    recent: Counter[str] = Counter()
    earlier: Counter[str] = Counter()
    for types, modified in db.execute("SELECT unknown_types, modified_ns FROM files WHERE unknown_types != '{}'"):
        (recent if modified is None or modified >= time * 1e9 else earlier).update(json.loads(types))
    return {name: count for name, count in recent.most_common() if name not in earlier}


def parser_notes(db: Connection) -> ParserNotes:
    """A conversation that was read twice, because its file was moved or replaced, counts once."""
    malformed: Counter[str] = Counter()
    unknown: defaultdict[str, Counter[str]] = defaultdict(Counter)
    unreadable = []
    rows = db.execute(
        """SELECT CASE WHEN stream = '' THEN coalesce(path, id) ELSE stream END, path, malformed, unknown_types, problem
           FROM files WHERE malformed OR unknown_types != '{}' OR problem != '' ORDER BY path"""
    )
    for stream, path, bad, types, problem in rows:
        malformed[stream] = max(malformed[stream], bad)
        unknown[stream] |= Counter[str](json.loads(types))
        if problem:
            unreadable.append(Unreadable(path, problem))
    return ParserNotes(malformed.total(), dict(sum(unknown.values(), Counter()).most_common()), tuple(unreadable))


def transcripts(db: Connection, sessions: list[str]) -> dict[str, str]:
    """Where each session's own file was last seen."""
    rows = db.execute(
        "SELECT stream, path FROM files WHERE path NOT NULL AND stream IN (SELECT value FROM json_each(?)) ORDER BY id",
        (listed(sessions),),
    )
    return dict(rows.fetchall())
