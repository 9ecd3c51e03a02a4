"""Findings, their members, and the user's decisions on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from sminerd.model.audit import FIX_KEY
from sminerd.model.distilled import ModelFix
from sminerd.model.errors import NotFoundError, UsageError
from sminerd.model.findings import Analysis, Finding, Grouping
from sminerd.model.signals import Member
from sminerd.store import meta
from sminerd.store.database import Connection

_JSON_COLUMNS = ("choice", "proposal", "escalation", "record", "draft", "fix")
_AMONG = "id IN (SELECT value FROM json_each(?))"


def _json(record: Any) -> str | None:
    return None if record is None else msgspec.json.encode(record).decode()


def load(db: Connection, only: Iterable[str] | None = None) -> dict[str, Finding]:
    """By id. Findings that were merged into others are among them, with no members."""
    query = f"SELECT {', '.join(Finding.__struct_fields__)} FROM findings"
    rows = db.execute(query) if only is None else db.execute(f"{query} WHERE {_AMONG}", (meta.listed(only),))
    return {row[0]: _finding(row) for row in rows}


def _finding(row: Sequence[Any]) -> Finding:
    """Each field has a column of its name."""
    fields = dict(zip(Finding.__struct_fields__, row, strict=True))
    records = {name: msgspec.json.decode(fields[name]) for name in _JSON_COLUMNS if fields[name] is not None}
    return msgspec.convert(fields | records, Finding, strict=False, str_keys=True)


def resolve(db: Connection, prefix: str) -> str:
    """The finding that an id, an old id or a unique prefix of either stands for."""
    rows = db.execute(
        """SELECT coalesce(merged_into, id), max(seen OR status != 'open') FROM findings
           WHERE ?1 != '' AND substr(id, 1, length(?1)) = ?1 GROUP BY 1 ORDER BY 1""",
        (prefix.strip().lower(),),
    ).fetchall()
    # Hundreds of findings are too small to be shown. They must not make the prefix of a listed one ambiguous.
    matches: list[str] = [name for name, shown in rows if shown] or [name for name, _ in rows]
    if not matches:
        raise NotFoundError(
            f"No finding has the id {prefix!r}.", "`sminerctl finding list --status all` shows the ids."
        )
    if len(matches) > 1:
        raise UsageError(f"{prefix!r} could be any of {', '.join(matches[:10])}.", "Give more of the id.")
    return matches[0]


def excluded(db: Connection) -> set[str]:
    """The findings whose evidence is all in repositories that have been excluded since."""
    if not db.execute("SELECT 1 FROM scenes WHERE hidden").fetchone():
        return set()
    rows = db.execute(
        """SELECT finding FROM members CROSS JOIN turns ON turns.id = turn JOIN scenes ON scenes.id = scene
           GROUP BY finding HAVING min(hidden)
           UNION SELECT id FROM findings WHERE added_for IN (SELECT repo FROM scenes GROUP BY 1 HAVING min(hidden))"""
    )
    return {name for (name,) in rows}


def members(db: Connection) -> dict[str, list[Member]]:
    """What each finding holds, or held last."""
    found: dict[str, list[Member]] = {}
    for turn, finding, sentence in db.execute("SELECT turn, finding, sentence FROM members"):
        found.setdefault(finding, []).append(Member(turn, sentence))
    return found


def save_analysis(db: Connection, analysis: Analysis) -> None:
    """Analysis never changes a status, or a proposal that is frozen."""
    _save_clusters(db, analysis.grouping)
    _save_members(db, analysis.grouping)
    _save_column(db, "proposal", analysis.proposals, f"NOT frozen AND key NOT LIKE '{FIX_KEY}%'")
    _save_column(db, "escalation", analysis.escalations)
    _save_column(db, "record", analysis.records)


def _save_clusters(db: Connection, grouping: Grouping) -> None:
    db.executemany(
        """INSERT INTO findings (id, key, title, standing, notified) VALUES (?1, ?2, ?3, ?4,
               coalesce((SELECT notified FROM findings WHERE id = ?5), 0))
           ON CONFLICT DO UPDATE SET title = ?3, standing = ?4, merged_into = NULL
           WHERE title != ?3 OR standing != ?4 OR merged_into NOT NULL""",
        [(one.id, one.key, one.title, one.standing, one.parent) for one in grouping.clusters],
    )
    for old, new in grouping.merged.items():
        _merge(db, old, new)


def _merge(db: Connection, old: str, new: str) -> None:
    """The old id resolves to the new from now on."""
    db.execute(
        "UPDATE findings SET merged_into = ?2, title = '', draft = NULL, fix = NULL WHERE ?1 IN (id, merged_into)",
        (old, new),
    )
    db.execute("UPDATE OR IGNORE members SET finding = ?2 WHERE finding = ?1", (old, new))
    db.execute("DELETE FROM members WHERE finding = ?", (old,))
    db.execute(
        """UPDATE findings SET (notified, seen) =
           (SELECT max(notified), max(seen) FROM findings WHERE id IN (?1, ?2)) WHERE id = ?2""",
        (old, new),
    )


def _save_members(db: Connection, grouping: Grouping) -> None:
    rows = {(turn, cluster.id, words) for cluster in grouping.clusters for turn, words in cluster.members.items()}
    stored = set(db.execute("SELECT turn, finding, sentence FROM members WHERE active"))
    db.executemany("UPDATE members SET active = 0 WHERE turn = ? AND finding = ?", [row[:2] for row in stored - rows])
    db.executemany("INSERT OR REPLACE INTO members VALUES (?, ?, ?, 1)", rows - stored)
    if stored != rows:  # a turn remembers an earlier finding only while it is in none
        db.execute("DELETE FROM members WHERE NOT active AND turn IN (SELECT turn FROM members WHERE active)")


def _save_column(db: Connection, column: str, records: Mapping[str, Any], where: str = "1") -> None:
    stale = f"UPDATE findings SET {column} = NULL WHERE {column} NOT NULL AND NOT {_AMONG} AND {where}"
    db.execute(stale, (meta.listed(records),))
    db.executemany(
        f"UPDATE findings SET {column} = ?2 WHERE id = ?1 AND {column} IS NOT ?2 AND {where}",
        [(name, _json(record)) for name, record in records.items()],
    )


def decide(db: Connection, finding: Finding) -> None:
    """Store what the user has decided or chosen."""
    if not finding.frozen and db.execute("SELECT frozen FROM findings WHERE id = ?", (finding.id,)).fetchone()[0]:
        meta.bump(db, meta.REVISION)  # its proposal has to follow the evidence and the files again
    db.execute(
        """UPDATE findings SET status = ?, decided_at = ?, reason = ?, choice = ?, proposal = ?, frozen = ?, seen = 1
           WHERE id = ?""",
        (
            finding.status,
            finding.decided_at,
            finding.reason,
            _json(finding.choice),
            _json(finding.proposal),
            finding.frozen,
            finding.id,
        ),
    )
    meta.bump(db, meta.DECISIONS, meta.PRECIOUS)


def save_fix(db: Connection, name: str, fix: ModelFix) -> None:
    db.execute("UPDATE findings SET fix = ? WHERE id = ? AND NOT frozen", (_json(fix), name))
    meta.bump(db, meta.REVISION, meta.PRECIOUS)


def add(db: Connection, finding: Finding) -> None:
    """A rule that the user states themselves."""
    db.execute(
        """INSERT OR IGNORE INTO findings (id, key, title, choice, added_for, seen, notified)
           VALUES (?, '', ?, ?, ?, 1, 1)""",
        (finding.id, finding.title, _json(finding.choice), finding.added_for),
    )
    meta.bump(db, meta.REVISION, meta.DECISIONS, meta.PRECIOUS)


def join(db: Connection, survivor: str, others: Iterable[str]) -> None:
    """The user says that these are one rule. Nothing of their own is left to the others."""
    for other in others:
        _merge(db, other, survivor)
        db.execute(
            """UPDATE findings SET status = 'open', decided_at = NULL, reason = '', choice = '{}', proposal = NULL,
               added_for = NULL, joined = 0 WHERE id = ?""",
            (other,),
        )
    db.execute("UPDATE findings SET joined = 1, seen = 1 WHERE id = ?", (survivor,))
    meta.bump(db, meta.REVISION, meta.DECISIONS, meta.PRECIOUS)


def mark_seen(db: Connection, names: Iterable[str]) -> None:
    db.execute(f"UPDATE findings SET seen = 1 WHERE NOT seen AND {_AMONG}", (meta.listed(names),))


def mark_notified(db: Connection, names: Iterable[str]) -> None:
    db.execute(f"UPDATE findings SET notified = 1 WHERE {_AMONG}", (meta.listed(names),))
    meta.bump(db, meta.PRECIOUS)
