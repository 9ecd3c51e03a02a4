"""Deletes: old turns that back nothing, and all of a forgotten repository."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sminerd.model.settings import DAY
from sminerd.store import meta, rules, stored_text
from sminerd.store.database import Connection
from sminerd.store.turns import OFFSET_BITS

PRUNED_BEFORE = "pruned_before"
_READINGS = ("marks", "passages", "ungrouped")
_BY_TURN = ("messages", "verdicts", "signals", "repeats", "blocks", "members", "mentions", "exported", *_READINGS)


class Erased(NamedTuple):
    turns: set[int]
    findings: list[str]  # all that had evidence there
    artifacts: list[str]


def prune(db: Connection, before: float) -> int:
    """Delete the turns of the days before this time, except those behind a signal. Gives their number."""
    before = before // DAY * DAY  # whole days, so that each day's activity is counted once
    _doom(
        db,
        """time < ? AND id NOT IN (SELECT turn FROM all_signals) AND id NOT IN (SELECT turn FROM members WHERE active)
           AND stream NOT IN (SELECT id FROM streams WHERE pending NOT NULL)""",
        before,
    )
    db.execute(
        f"""INSERT INTO activity SELECT repo, CAST(time / {DAY} AS INTEGER), count(*)
            FROM shown WHERE kind = 'message' AND time < ? GROUP BY 1, 2
            ON CONFLICT DO UPDATE SET count = excluded.count WHERE excluded.count > count""",
        (before,),
    )
    db.execute(
        """UPDATE streams SET pruned = max(pruned, last)
           FROM (SELECT stream, max(position) AS last FROM doomed GROUP BY stream) WHERE stream = id"""
    )
    db.execute(f"UPDATE files SET partial = 1 WHERE id IN (SELECT position >> {OFFSET_BITS} FROM doomed)")
    # A verdict was paid for, and its turn comes back if the window is widened while the transcript lasts. Its words go,
    # since `forget` could no longer tell whose they are.
    db.execute("UPDATE verdicts SET rule = '', condition = '' WHERE turn IN (SELECT id FROM doomed)")
    count = _delete_doomed(db, [table for table in _BY_TURN if table != "verdicts"])
    if count:
        meta.put(db, PRUNED_BEFORE, max(before, meta.get(db, PRUNED_BEFORE, 0)))
        meta.bump(db, meta.REVISION)
    return count


def drop_outdated(db: Connection, file: int, start: int, end: int, again: Iterable[int], stream: str) -> set[int]:
    """Take out the turns that an older parser made of these offsets of a file, and give their ids.

    `again` are the ids that the new parser gave. Their conversation may hold them from before its file was moved.
    Hidden turns stay, since they won't be stored again.
    """
    base = file << OFFSET_BITS
    rows = db.execute(
        """DELETE FROM turns WHERE NOT (SELECT hidden FROM scenes WHERE scenes.id = scene) AND position IN (
               SELECT position FROM turns WHERE position >= ?1 AND position < ?2
               UNION SELECT position FROM turns INDEXED BY turns_id WHERE id IN (SELECT value FROM json_each(?3))
                   AND stream IN (SELECT id FROM streams WHERE name = ?4) AND position < ?5
           ) RETURNING id, stream""",
        (base + start, base + end, meta.listed(again), stream, base),
    ).fetchall()
    query = "UPDATE streams SET pending = min(coalesce(pending, ?1), ?1) WHERE id = ?2"
    db.executemany(query, {(base + start, stream_id) for _, stream_id in rows})
    return {turn for turn, _ in rows}


def drop_orphans(db: Connection, turns: Iterable[int]) -> None:
    """Delete what was made of those of these turns that no longer exist. A label stays, as it does in its file."""
    query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM turns WHERE turns.id = value)"
    if gone := db.execute(query, (meta.listed(turns),)).fetchall():
        for table in _BY_TURN:
            kept = "source = 'label'" if table == "verdicts" else "0"
            db.executemany(f"DELETE FROM {table} WHERE turn = ? AND NOT {kept}", gone)
        meta.bump(db, meta.REVISION)


def drop_files(db: Connection, present: set[bytes]) -> None:
    """Forget the transcripts that are gone and that no turn points to."""
    rows = db.execute(
        f"""SELECT id, key FROM files WHERE NOT EXISTS (SELECT 1 FROM turns
            WHERE position >= files.id << {OFFSET_BITS} AND position < (files.id + 1) << {OFFSET_BITS})"""
    ).fetchall()
    db.executemany("DELETE FROM files WHERE id = ?", [(file,) for file, key in rows if key and key not in present])


def forget(
    db: Connection,
    fingerprints: Iterable[bytes],
    covers: Callable[[str, str], bool],
    scrub_state: Callable[[str, bytes], bytes],
) -> Erased:
    """Delete every row that comes from the scenes that `covers` picks, and keep them from being stored again."""
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(fingerprint,) for fingerprint in fingerprints])
    db.create_function("covers", 2, covers)
    db.create_function("scrub_state", 2, scrub_state)
    _doom(db, "scene IN (SELECT id FROM scenes WHERE covers(repo, cwd))")
    turns = {turn for (turn,) in db.execute("SELECT id FROM doomed")}
    touched = [
        name for (name,) in db.execute("SELECT DISTINCT finding FROM members WHERE turn IN (SELECT id FROM doomed)")
    ]
    touched += [
        name for (name,) in db.execute("SELECT id FROM findings WHERE added_for != '' AND covers(added_for, '')")
    ]
    db.execute(
        """UPDATE files SET path = NULL, state = scrub_state(agent, state)
           WHERE stream IN (SELECT name FROM streams WHERE id IN (SELECT stream FROM doomed))"""
    )
    # A session that moved between repositories has context from this one on its other messages.
    db.execute("UPDATE streams SET pending = 0 WHERE id IN (SELECT stream FROM doomed)")
    mixed = "WHERE turn IN (SELECT id FROM turns WHERE stream IN (SELECT stream FROM doomed))"
    db.execute(f"UPDATE messages SET action = '', reply = '', next_action = '' {mixed}")
    db.execute(f"UPDATE signals SET action = '', next_action = '', context = '' {mixed}")
    db.execute(f"UPDATE blocks SET workaround = '' {mixed}")
    rules.erase_wording(db, turns)
    stored_text.drop_kept_work(db)  # a reading may hold the message before it, and a backtest any call
    _delete_doomed(db, _BY_TURN)
    db.execute("DELETE FROM places WHERE covers(repo, cwd)")
    db.execute("DELETE FROM activity WHERE covers(repo, repo)")
    db.execute("DELETE FROM conflicts WHERE covers(repo, repo)")
    db.execute("DELETE FROM audits")  # that of any repository may quote a hook or a call from this one
    artifacts = _forget_findings(db, touched)
    meta.bump(db, meta.REVISION, meta.DECISIONS, meta.PRECIOUS)
    return Erased(turns, touched, artifacts)


def _forget_findings(db: Connection, touched: list[str]) -> list[str]:
    """A finding with evidence elsewhere keeps its id and status, and gets its words again from what is left."""
    among, values = "IN (SELECT value FROM json_each(?1))", (meta.listed(touched),)
    artifacts = [path for (path,) in db.execute(f"DELETE FROM artifacts WHERE finding {among} RETURNING path", values)]
    db.execute(f"DELETE FROM findings WHERE id {among} AND id NOT IN (SELECT finding FROM members)", values)
    db.execute("DELETE FROM findings WHERE merged_into NOT IN (SELECT id FROM findings)")
    fixed_there = "covers(coalesce(json_extract(proposal, '$.repo'), ''), '')"
    db.execute(f"DELETE FROM receipts WHERE finding NOT IN (SELECT id FROM findings WHERE NOT {fixed_there})")
    db.execute(f"UPDATE findings SET frozen = 0, choice = json_remove(choice, '$.target') WHERE {fixed_there}")
    db.execute(f"UPDATE findings SET title = '', draft = NULL, fix = NULL WHERE id {among}", values)
    db.execute("UPDATE findings SET added_for = NULL WHERE added_for != '' AND covers(added_for, '')")
    db.execute("UPDATE findings SET fix = NULL WHERE covers(coalesce(json_extract(fix, '$.repo'), ''), '')")
    # Any finding's notes or backtest may quote a call made there.
    db.execute(
        """UPDATE findings SET escalation = NULL,
           proposal = iif(frozen, json_remove(proposal, '$.backtest', '$.quote', '$.notes', '$.other_targets'), NULL)"""
    )
    return artifacts


def _doom(db: Connection, condition: str, *values: float) -> None:
    db.execute("DROP TABLE IF EXISTS temp.doomed")
    db.execute(f"CREATE TEMP TABLE doomed AS SELECT position, id, stream FROM turns WHERE {condition}", values)


def _delete_doomed(db: Connection, tables: Iterable[str]) -> int:
    count = db.execute("DELETE FROM turns WHERE position IN (SELECT position FROM doomed)").rowcount
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE turn IN (SELECT id FROM doomed)")
    rules.drop_unmentioned(db)
    db.execute("DELETE FROM scenes WHERE id NOT IN (SELECT scene FROM turns)")
    db.execute("DELETE FROM streams WHERE NOT EXISTS (SELECT 1 FROM turns WHERE stream = streams.id)")
    db.execute("DROP TABLE temp.doomed")
    return count
