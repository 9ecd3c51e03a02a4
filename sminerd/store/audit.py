"""The audit's last result for each repository that was asked about, and what tells whether it still holds."""

from collections.abc import Iterable, Sequence

import msgspec

from sminerd.model.audit import FIX_KEY, Audit
from sminerd.model.findings import Finding
from sminerd.store import meta
from sminerd.store.database import Connection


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


def drop_all(db: Connection) -> None:
    db.execute("DELETE FROM audits")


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
