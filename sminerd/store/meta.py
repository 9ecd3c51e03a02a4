"""Small facts and counters, each a JSON value under a key."""

import json
from typing import Any

from sminerd.model.analysis import Counters
from sminerd.store.database import Connection

GROUPED = "grouped"  # what the stored findings were made from
ANALYSED = "analysed"  # what their proposals were made from
REVISION = "revision"  # counts changes to what an analysis reads
CONTAINED = "contained"  # counts those of them that need no full pass; any other is an upheaval
DECISIONS = "decisions"  # counts the user's decisions: an analysis that ran meanwhile is thrown away
PRECIOUS = "precious"  # counts changes that transcripts can't give back, so that a backup follows them


def get(db: Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else default


def put(db: Connection, key: str, value: Any) -> None:
    db.execute(
        "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value WHERE value != excluded.value",
        (key, json.dumps(value)),
    )


def bump(db: Connection, *keys: str) -> None:
    for key in keys:
        put(db, key, get(db, key, 0) + 1)


def counters(db: Connection) -> Counters:
    revision = get(db, REVISION, 0)
    return Counters(revision, revision - get(db, CONTAINED, 0), get(db, DECISIONS, 0))


def listed(values: Any) -> str:
    """Values as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))
