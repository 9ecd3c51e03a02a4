"""Each message's reading, and which turns grouping has yet to take in."""

from collections.abc import Iterable

from msgspec.structs import astuple

from sminerd.model.analysis import KeptPassage, KeptReadings
from sminerd.store import meta
from sminerd.store.database import Connection
from sminerd.store.meta import listed

_AMONG = "IN (SELECT value FROM json_each(?))"


def mark_ungrouped(db: Connection, turns: Iterable[int]) -> None:
    meta.bump(db, meta.REVISION, meta.CONTAINED)
    query = "INSERT OR REPLACE INTO ungrouped SELECT value, ? FROM json_each(?)"
    db.execute(query, (meta.get(db, meta.REVISION), listed(turns)))


def ungrouped(db: Connection, most: int) -> set[int]:
    return {turn for (turn,) in db.execute("SELECT turn FROM ungrouped LIMIT ?", (most,))}


def mark_grouped(db: Connection, revision: int) -> None:
    db.execute("DELETE FROM ungrouped WHERE revision <= ?", (revision,))


def save(db: Connection, readings: KeptReadings) -> None:
    """Writes only what differs."""
    turns = listed(readings.marks)
    marks = {(mark, turn) for turn, its_marks in readings.marks.items() for mark in its_marks}
    stored = set(db.execute(f"SELECT mark, turn FROM marks WHERE turn {_AMONG}", (turns,)))
    db.executemany("DELETE FROM marks WHERE mark = ? AND turn = ?", stored - marks)
    db.executemany("INSERT INTO marks VALUES (?, ?)", marks - stored)
    ids = listed(passage.id for passage in readings.passages)
    db.execute(f"DELETE FROM passages WHERE turn {_AMONG} AND NOT id {_AMONG}", (turns, ids))
    db.executemany(
        "INSERT INTO passages VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET cluster = ?3 WHERE cluster != ?3",
        map(astuple, readings.passages),
    )


def drop_unshown(db: Connection) -> None:
    """Delete the readings of the messages that are gone or hidden."""
    for table in ("marks", "passages"):
        db.execute(f"DELETE FROM {table} WHERE turn NOT IN (SELECT turn FROM messages CROSS JOIN shown ON id = turn)")


def holders(db: Connection, mark: int, most: int = -1) -> dict[int, str]:
    """The messages that have this mark, each with its session."""
    query = "SELECT turn, session FROM marks CROSS JOIN shown ON shown.id = turn WHERE mark = ? LIMIT ?"
    return dict(db.execute(query, (mark, most)))


def having(db: Connection, mark: int, turns: Iterable[int]) -> set[int]:
    query = f"SELECT turn FROM marks WHERE mark = ? AND turn {_AMONG}"
    return {turn for (turn,) in db.execute(query, (mark, listed(turns)))}


def passages_of(db: Connection, turns: Iterable[int]) -> list[KeptPassage]:
    return [KeptPassage(*row) for row in db.execute(f"SELECT * FROM passages WHERE turn {_AMONG}", (listed(turns),))]


def passages_in(db: Connection, clusters: Iterable[int]) -> list[KeptPassage]:
    query = f"SELECT * FROM passages WHERE cluster {_AMONG}"
    return [KeptPassage(*row) for row in db.execute(query, (listed(clusters),))]


def clusters_near(db: Connection, terms: str, least: float, most: int) -> list[int]:
    """The clusters with a passage whose dot product with these weighted terms is `least` or more, the closest first."""
    rows = db.execute(
        """SELECT cluster FROM (
               SELECT passage, sum(weight * value) AS score FROM json_each(?1) CROSS JOIN terms ON term = key
               GROUP BY passage HAVING score >= ?2
           ) CROSS JOIN passages ON id = passage GROUP BY cluster ORDER BY max(score) DESC, cluster LIMIT ?3""",
        (terms, least, most),
    )
    return [cluster for (cluster,) in rows]
