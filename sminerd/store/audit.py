"""What an audit reads of the history, and its last result for each repository that was asked about."""

from collections.abc import Iterable, Sequence
from heapq import merge

import msgspec

from sminerd.model.audit import FIX_KEY, Audit
from sminerd.model.findings import Finding
from sminerd.model.own_runs import is_own_run
from sminerd.model.turns import Turn
from sminerd.store import meta
from sminerd.store.database import Connection
from sminerd.store.evidence import messages_in
from sminerd.store.turns import StoredHistory


def sessions(db: Connection, since: float, roots: Sequence[str], repo: str) -> list[list[Turn]]:
    """Oldest first, each with its subagents' turns among its own."""
    found: dict[str, list[list[Turn]]] = {}
    for stream in StoredHistory(db).streams(frozenset([repo]) if repo else None):
        if turns := [turn for turn in stream if turn.time >= since and not is_own_run(turn.scene.command)]:
            found.setdefault(turns[0].scene.session, []).append(turns)
    merged = [list(merge(*streams, key=lambda turn: turn.time)) for streams in found.values()]
    if roots:
        typed_there = messages_in(db, since, roots)
        merged = [session for session in merged if any(turn.id in typed_there for turn in session)]
    return sorted(merged, key=lambda session: session[0].time)


def history_size(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM turns").fetchone()[0])


def what_is_hidden(db: Connection) -> str:
    """It changes with `exclude_repos`."""
    return str(db.execute("SELECT count(*), total(id) FROM scenes WHERE hidden").fetchone())


def conflict_count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM conflicts").fetchone()[0])


def load(db: Connection, repo: str) -> tuple[Audit, str] | None:
    """With what it was made from, as `save` was given it."""
    row = db.execute("SELECT audit, inputs FROM audits WHERE repo = ?", (repo,)).fetchone()
    return (msgspec.json.decode(row[0], type=Audit), row[1]) if row else None


def save(db: Connection, repo: str, audit: Audit, inputs: str) -> None:
    db.execute("INSERT OR REPLACE INTO audits VALUES (?, ?, ?)", (repo, msgspec.json.encode(audit).decode(), inputs))


def save_fixes(db: Connection, repos: Iterable[str], fixes: Sequence[Finding]) -> None:
    """These are now all the fixes of these repositories. What the user has decided on stays."""
    db.execute(
        f"""DELETE FROM findings WHERE key LIKE '{FIX_KEY}%' AND status = 'open' AND NOT frozen
            AND added_for IN (SELECT value FROM json_each(?)) AND id NOT IN (SELECT value FROM json_each(?))
            AND id NOT IN (SELECT finding FROM receipts UNION SELECT finding FROM artifacts)""",
        (meta.listed(repos), meta.listed(fix.id for fix in fixes)),
    )
    db.executemany(
        """INSERT INTO findings (id, key, title, proposal, added_for, seen, notified) VALUES (?1, ?2, ?3, ?4, ?5, 1, 1)
           ON CONFLICT DO UPDATE SET title = ?3, proposal = ?4 WHERE NOT frozen AND key = ?2""",
        [(fix.id, fix.key, fix.title, msgspec.json.encode(fix.proposal).decode(), fix.added_for) for fix in fixes],
    )
