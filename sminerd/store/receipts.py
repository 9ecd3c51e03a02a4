"""What was changed to adopt each fix, and the patches and backups made on the way."""

from collections.abc import Iterable

import msgspec

from sminerd.model.remedies import Receipt, RemedyKind
from sminerd.store.database import Connection
from sminerd.store.meta import listed


def save(db: Connection, finding: str, remedy: RemedyKind, receipt: Receipt) -> None:
    db.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)", (finding, remedy, msgspec.msgpack.encode(receipt)))


def load(db: Connection, findings: Iterable[str]) -> list[tuple[str, RemedyKind, Receipt]]:
    """Oldest first. A finding has two where a guard followed a line that didn't work."""
    rows = db.execute(
        "SELECT * FROM receipts WHERE finding IN (SELECT value FROM json_each(?)) ORDER BY rowid", (listed(findings),)
    )
    return [(name, RemedyKind(remedy), msgspec.msgpack.decode(data, type=Receipt)) for name, remedy, data in rows]


def discard(db: Connection, findings: Iterable[str]) -> None:
    db.execute("DELETE FROM receipts WHERE finding IN (SELECT value FROM json_each(?))", (listed(findings),))


def note_artifact(db: Connection, findings: Iterable[str], path: str) -> None:
    """`path` is relative to the data directory."""
    db.executemany("INSERT OR IGNORE INTO artifacts VALUES (?, ?)", [(finding, path) for finding in findings])


def own_patches(db: Connection, findings: Iterable[str]) -> list[str]:
    """The patches that hold the fixes of these findings and of no other."""
    rows = db.execute(
        """SELECT path FROM artifacts WHERE path LIKE '%.patch' GROUP BY path
           HAVING min(finding IN (SELECT value FROM json_each(?)))""",
        (listed(findings),),
    )
    return [path for (path,) in rows]
