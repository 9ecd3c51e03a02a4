"""What was changed to adopt each fix, and the patches and backups made on the way."""

from collections.abc import Iterable

import msgspec

from sminerd.model.remedies import Receipt, RemedyKind
from sminerd.store.database import Connection
from sminerd.store.meta import listed


def save(db: Connection, finding: str, remedy: RemedyKind, receipt: Receipt) -> None:
    """It replaces a receipt for the same edits. One for other edits stays, since those may be in the files too."""
    rows = db.execute("SELECT rowid, receipt FROM receipts WHERE finding = ?", (finding,)).fetchall()
    for row, data in rows:
        earlier = _decoded(data)
        if earlier.edits == receipt.edits:
            receipt = receipt if receipt.changes else earlier
            db.execute("DELETE FROM receipts WHERE rowid = ?", (row,))
    # A finding has one row for each name of a remedy, so the earlier receipt becomes, say, "hook 12".
    db.execute(
        "UPDATE receipts SET remedy = remedy || ' ' || rowid WHERE finding = ? AND remedy = ?", (finding, remedy)
    )
    db.execute("INSERT INTO receipts VALUES (?, ?, ?)", (finding, remedy, msgspec.msgpack.encode(receipt)))


def load(db: Connection, findings: Iterable[str]) -> list[tuple[str, RemedyKind, Receipt]]:
    """Oldest first. A finding has several if it was accepted again in another form, as a guard after a line."""
    rows = db.execute(
        "SELECT * FROM receipts WHERE finding IN (SELECT value FROM json_each(?)) ORDER BY rowid", (listed(findings),)
    )
    return [(name, RemedyKind(remedy.split()[0]), _decoded(data)) for name, remedy, data in rows]


def discard(db: Connection, findings: Iterable[str]) -> None:
    db.execute("DELETE FROM receipts WHERE finding IN (SELECT value FROM json_each(?))", (listed(findings),))


def discard_one(db: Connection, finding: str, receipt: Receipt) -> None:
    rows = db.execute("SELECT rowid, receipt FROM receipts WHERE finding = ?", (finding,)).fetchall()
    db.executemany("DELETE FROM receipts WHERE rowid = ?", [(row,) for row, data in rows if _decoded(data) == receipt])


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


def _decoded(data: bytes) -> Receipt:
    return msgspec.msgpack.decode(data, type=Receipt)
