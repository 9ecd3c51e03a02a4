"""Findings, their members, and the user's decisions on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from sminerd.model.analysis import Proposed
from sminerd.model.audit import FIX_KEY
from sminerd.model.distilled import ModelFix
from sminerd.model.errors import NotFoundError, UsageError
from sminerd.model.findings import Finding, Grouping
from sminerd.model.remedies import Proposal
from sminerd.model.signals import Member
from sminerd.store import meta
from sminerd.store.database import Connection

_JSON_COLUMNS = ("choice", "proposal", "escalation", "record", "draft", "fix")
_FOLLOWS_EVIDENCE = f"NOT frozen AND key NOT LIKE '{FIX_KEY}%'"  # any other proposal is being adopted, or the audit's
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


def members(db: Connection, only: Iterable[str] | None = None, *, active: bool = False) -> dict[str, list[Member]]:
    """What each finding holds and, unless only the `active` ones are wanted, what it held last."""
    found: dict[str, list[Member]] = {}
    where, values = _of_findings(only)
    query = f"SELECT turn, finding, sentence FROM members WHERE {where} AND active >= ?"
    for turn, finding, sentence in db.execute(query, (*values, active)):
        found.setdefault(finding, []).append(Member(turn, sentence))
    return found


def _of_findings(only: Iterable[str] | None) -> tuple[str, tuple[str, ...]]:
    """A condition on `members`, with its parameters."""
    return ("1", ()) if only is None else ("finding IN (SELECT value FROM json_each(?))", (meta.listed(only),))


def holding(db: Connection, turns: Iterable[int]) -> list[tuple[str, Member]]:
    """Each finding that one of these turns is in, or was in last, with that member."""
    query = "SELECT finding, turn, sentence FROM members WHERE turn IN (SELECT value FROM json_each(?))"
    return [(name, Member(turn, said)) for name, turn, said in db.execute(query, (meta.listed(turns),))]


def held_elsewhere(db: Connection, turns: Iterable[int], names: Iterable[str]) -> set[int]:
    """Those of these turns that a finding other than these holds."""
    where, values = _of_findings(names)
    query = f"SELECT turn FROM members WHERE active AND NOT {where} AND turn IN (SELECT value FROM json_each(?))"
    return {turn for (turn,) in db.execute(query, (*values, meta.listed(turns)))}


def ids(db: Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT id FROM findings")}


def with_keys(db: Connection, keys: Iterable[str]) -> set[str]:
    """The findings of these keys, and those that they were merged into."""
    query = "SELECT id, merged_into FROM findings WHERE key IN (SELECT value FROM json_each(?))"
    return {name for row in db.execute(query, (meta.listed(keys),)) for name in row if name}


def save_grouping(db: Connection, grouping: Grouping, only: Iterable[str] | None) -> None:
    """It takes the place of these findings' members, or of all. Grouping never changes a status."""
    _save_clusters(db, grouping)
    _save_members(db, grouping, only)


def save_proposals(db: Connection, proposals: Mapping[str, Proposal]) -> None:
    _save_column(db, "proposal", proposals, _FOLLOWS_EVIDENCE)


def save_all_proposed(db: Connection, proposed: Proposed) -> None:
    """What isn't in it, and isn't wanted, is taken away."""
    save_proposals(db, proposed.proposals)
    _clear_column(db, "proposal", proposed.wanted, _FOLLOWS_EVIDENCE)
    for column, records in (("escalation", proposed.escalations), ("record", proposed.records)):
        _save_column(db, column, records)
        _clear_column(db, column, records)
    db.executemany(
        "INSERT INTO bases VALUES (?1, ?2) ON CONFLICT DO UPDATE SET basis = ?2 WHERE basis != ?2",
        proposed.bases.items(),
    )
    drop_bases(db, bases(db).keys() - proposed.bases.keys())


def bases(db: Connection) -> dict[str, bytes]:
    return dict(db.execute("SELECT finding, basis FROM bases"))


def drop_bases(db: Connection, only: Iterable[str] | None = None) -> None:
    """Have these findings' proposals and backtests made again, or all."""
    where, values = _of_findings(only)
    db.execute(f"DELETE FROM bases WHERE {where}", values)


def _save_clusters(db: Connection, grouping: Grouping) -> None:
    db.executemany(
        """INSERT INTO findings (id, key, title, standing, by_model, notified) VALUES (?1, ?2, ?3, ?4, ?5,
               coalesce((SELECT notified FROM findings WHERE id = ?6), 0))
           ON CONFLICT DO UPDATE SET title = ?3, standing = ?4, by_model = ?5, merged_into = NULL
           WHERE (title, standing, by_model) != (?3, ?4, ?5) OR merged_into NOT NULL""",
        [(one.id, one.key, one.title, one.standing, one.by_model, one.parent) for one in grouping.clusters],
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


def _save_members(db: Connection, grouping: Grouping, only: Iterable[str] | None) -> None:
    rows = {(turn, cluster.id, words) for cluster in grouping.clusters for turn, words in cluster.members.items()}
    where, values = _of_findings(only)
    stored = set(db.execute(f"SELECT turn, finding, sentence FROM members WHERE active AND {where}", values))
    db.executemany("UPDATE members SET active = 0 WHERE turn = ? AND finding = ?", [row[:2] for row in stored - rows])
    db.executemany("INSERT OR REPLACE INTO members VALUES (?, ?, ?, 1)", rows - stored)
    db.executemany(  # a turn remembers an earlier finding only while it is in none
        "DELETE FROM members WHERE turn = ?1 AND NOT active AND (SELECT max(active) FROM members WHERE turn = ?1)",
        {row[:1] for row in stored ^ rows},
    )


def _save_column(db: Connection, column: str, records: Mapping[str, Any], where: str = "1") -> None:
    db.executemany(
        f"UPDATE findings SET {column} = ?2 WHERE id = ?1 AND {column} IS NOT ?2 AND {where}",
        [(name, _json(record)) for name, record in records.items()],
    )


def _clear_column(db: Connection, column: str, but: Iterable[str], where: str = "1") -> None:
    query = f"UPDATE findings SET {column} = NULL WHERE {column} NOT NULL AND NOT {_AMONG} AND {where}"
    db.execute(query, (meta.listed(but),))


def decide(db: Connection, finding: Finding) -> None:
    """Store what the user has decided or chosen."""
    if not finding.frozen and db.execute("SELECT frozen FROM findings WHERE id = ?", (finding.id,)).fetchone()[0]:
        meta.bump(db, meta.REVISION, meta.CONTAINED)  # its proposal has to follow the evidence and the files again
    drop_bases(db, [finding.id])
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
    meta.bump(db, meta.REVISION, meta.CONTAINED, meta.PRECIOUS)


def add(db: Connection, finding: Finding) -> None:
    """A rule that the user states themselves."""
    db.execute(
        """INSERT OR IGNORE INTO findings (id, key, title, choice, added_for, seen, notified)
           VALUES (?, '', ?, ?, ?, 1, 1)""",
        (finding.id, finding.title, _json(finding.choice), finding.added_for),
    )
    meta.bump(db, meta.REVISION, meta.CONTAINED, meta.DECISIONS, meta.PRECIOUS)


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
