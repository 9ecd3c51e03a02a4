"""When sminer first saw each line of the user's instruction files. A line is known by its digest alone."""

from collections.abc import Mapping

from sminerd.store.database import Connection


def load(db: Connection) -> dict[int, float]:
    return dict(db.execute("SELECT line, time FROM first_seen").fetchall())


def save(db: Connection, times: Mapping[int, float]) -> None:
    db.executemany("INSERT OR REPLACE INTO first_seen VALUES (?, ?)", times.items())
