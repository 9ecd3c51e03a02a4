"""The conflicts between existing lines that `distill` has noticed. One counts only while both of its lines exist."""

from collections.abc import Iterable
from hashlib import blake2b

import msgspec

from sminerd.model.distilled import ModelConflict
from sminerd.store import meta
from sminerd.store.database import Connection


def load(db: Connection) -> list[ModelConflict]:
    rows = db.execute("SELECT conflict FROM conflicts ORDER BY repo, line")
    return [msgspec.json.decode(conflict, type=ModelConflict) for (conflict,) in rows]


def save(db: Connection, conflicts: Iterable[ModelConflict]) -> None:
    """A pair of lines has one conflict, whichever of them is to give way, so that both can't be taken out."""
    for one in conflicts:
        pair = msgspec.json.encode(sorted([(one.path, one.old), (one.other_path, one.other)]))
        row = (blake2b(pair, digest_size=8).digest(), one.repo, msgspec.json.encode(one).decode())
        db.execute("INSERT OR IGNORE INTO conflicts VALUES (?, ?, ?)", row)
        meta.bump(db, meta.REVISION, meta.PRECIOUS)
