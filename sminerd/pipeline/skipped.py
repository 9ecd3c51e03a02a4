"""Keeps the count of skips from one daemon to the next, and has what was skipped tried again."""

import msgspec

from sminerd import skips
from sminerd.agents import registry
from sminerd.model.skips import STORED_AS, Skip, Stage
from sminerd.store import audit, files, meta, turns
from sminerd.store.database import Connection, Database


def restore(database: Database) -> None:
    with database.peek() as db:
        skips.add(_stored(db))


def save(database: Database) -> None:
    """It writes only if something has changed."""
    with database.peek() as db:
        is_saved = _stored(db) == skips.current()
    if not is_saved:
        with database.write() as db:
            meta.put(db, STORED_AS, msgspec.to_builtins(skips.current()))


def mark_pending(database: Database) -> bool:
    """Start the count afresh, with all that was skipped waiting to be done. False if nothing was."""
    skipped = skips.take()
    if not skipped:
        return False
    try:
        with database.write() as db:
            turns.mark_pending(db, (int(one.subject) for one in skipped if one.stage in (Stage.JUDGE, Stage.DETECT)))
            if any(one.stage is Stage.PARSE for one in skipped):
                files.reread_malformed(db, registry.parsers())
            audit.drop_all(db)
            meta.put(db, STORED_AS, [])
    except BaseException:
        skips.add(skipped)
        raise
    return True


def _stored(db: Connection) -> list[Skip]:
    return msgspec.convert(meta.get(db, STORED_AS, []), list[Skip])
