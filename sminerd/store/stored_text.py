"""Knows which columns hold text from a transcript or from the user, and rewrites that text where it lies.

A test fails for a column that is in none of the tables below, so a new one can't be forgotten.
"""

import json
from collections.abc import Callable
from typing import Any

from sminerd.model.turns import TurnKind
from sminerd.store import meta
from sminerd.store.database import Connection

Clean = Callable[[str], str]
CleanState = Callable[[str, bytes], bytes]  # takes an agent's name and its parser's state
ChangedTurn = tuple[str, str, str, int, int]

# Fields of the JSON records that must stay as they are for the record to be read, or for its files to be found.
FIXED_FIELDS = frozenset(
    {"type", "kind", "action", "remedy", "scope", "stance", "form", "needless", "event", "entry"}
    | {"path", "other_path", "file", "finding", "target", "other_targets", "repo", "needed_by"}
)
# For the other kinds of turn, `name` and `detail` hold one of a few fixed words.
_FREE_NAME = {TurnKind.COMMAND}
_FREE_DETAIL = {TurnKind.MESSAGE, TurnKind.BLOCK, TurnKind.HOOK}


def _plain(text: str, clean: Clean) -> str:
    return clean(text)


def _finding_key(key: str, clean: Clean) -> str:
    """`<kind>:<key of its signals>`. It changes as their key does, so the finding keeps its id."""
    kind, colon, rest = key.partition(":")
    return kind + colon + clean(rest)


def _action(column: str, clean: Clean) -> str:
    if not column.startswith('["'):  # format 1, in the backup made before a migration
        return clean(column)
    kind, tool, target = json.loads(column)
    return column if clean(target) == target else _compact([kind, tool, clean(target)])


def _record(column: str, clean: Clean) -> str:
    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: item if name in FIXED_FIELDS else walk(item) for name, item in value.items()}
        if isinstance(value, list):
            return [walk(item) for item in value]
        return clean(value) if isinstance(value, str) else value

    record = json.loads(column)
    return column if (cleaned := walk(record)) == record else _compact(cleaned)


def _counts(column: str, clean: Clean) -> str:
    counts = json.loads(column)
    return column if (cleaned := {clean(name): n for name, n in counts.items()}) == counts else _compact(cleaned)


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


HOLDS_TEXT: dict[str, dict[str, Callable[[str, Clean], str]]] = {
    "audits": {"audit": _record},
    "blocks": {"hook": _plain, "workaround": _action},
    "conflicts": {"conflict": _record},
    "files": {"unknown_types": _counts, "problem": _plain},
    "findings": {"key": _finding_key, "title": _plain, "reason": _plain}
    | dict.fromkeys(("choice", "proposal", "escalation", "draft", "fix"), _record),
    "members": {"sentence": _plain},
    "mentions": {"quote": _plain},
    "messages": {"action": _action, "reply": _plain, "next_action": _action},
    "refusals": {"fault": _plain},
    "rules": {"text": _plain},
    "scenes": {"branch": _plain, "command": _plain},
    "signals": {"key": _plain, "excerpt": _plain, "action": _action, "next_action": _action, "context": _plain},
    "verdicts": {"rule": _plain, "condition": _plain},
}
HAS_ITS_OWN_FUNCTION = {"turns": "text name detail", "files": "state"}
# Text in forms that can't be rewritten. These tables only save work, so they are emptied instead.
IS_DROPPED = {"bases": "basis", "marks": "", "passages": "terms record", "terms": "term"}
# Ids, paths, digests and fixed words. A receipt holds the bytes of the user's own files, which `undo` needs exactly.
HOLDS_NO_TEXT = {
    "activity": "repo",
    "artifacts": "finding path",
    "audits": "repo inputs",
    "bases": "finding",
    "blocks": "guard",
    "conflicts": "line repo",
    "files": "key path stream digest agent",
    "findings": "id status record merged_into added_for",
    "forgotten": "fingerprint",
    "members": "finding",
    "meta": "key value",
    "places": "cwd repo",
    "receipts": "finding remedy receipt",
    "refusals": "step subject",
    "rules": "state",
    "scenes": "session cwd repo agent",
    "signals": "kind",
    "streams": "name",
    "tasks": "id step subjects",
    "turns": "kind timestamp",
    "verdicts": "source remedy",
}


def is_empty(db: Connection) -> bool:
    return not any(db.execute(f"SELECT 1 FROM {table}").fetchone() for table in ("files", "turns", "findings"))


def changed_turns(db: Connection, clean: Clean) -> list[ChangedTurn]:
    """The turns that `clean` changes. They are most of the text, so this only reads, and can run on a snapshot."""
    changed = []
    for position, turn, kind, *was in db.execute("SELECT position, id, kind, text, name, detail FROM turns"):
        text, name, detail = was
        now = (
            clean(text),
            clean(name) if kind in _FREE_NAME else name,
            clean(detail) if kind in _FREE_DETAIL else detail,
        )
        if list(now) != was:
            changed.append((*now, position, turn))
    return changed


def save_turns(db: Connection, changed: list[ChangedTurn]) -> None:
    db.executemany("UPDATE turns SET text = ?, name = ?, detail = ? WHERE position = ? AND id = ?", changed)


def drop_kept_work(db: Connection) -> None:
    meta.put(db, meta.GROUPED, None)  # so that a full pass follows
    for table in IS_DROPPED:
        if _columns(db, table):
            db.execute(f"DELETE FROM {table}")


def clean_the_rest(db: Connection, clean: Clean, clean_state: CleanState) -> None:
    """Rewrite all text but the turns'. A database of an older format lacks some of the columns."""
    drop_kept_work(db)
    for table, columns in HOLDS_TEXT.items():
        for column in columns.keys() & _columns(db, table):
            stored = db.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {column} != ''").fetchall()
            changes = {was: now for (was,) in stored if (now := columns[column](was, clean)) != was}
            db.create_function("changed", 1, changes.get)
            db.execute(f"UPDATE {table} SET {column} = changed({column}) WHERE changed({column}) NOT NULL")
    agent = "agent" if "agent" in _columns(db, "files") else "'claude-code'"  # format 1 knew no other
    states = db.execute(f"SELECT id, {agent}, state FROM files WHERE length(state)").fetchall()
    db.executemany(
        "UPDATE files SET state = ?2 WHERE id = ?1 AND state != ?2",
        [(file, clean_state(name, state)) for file, name, state in states],
    )


def _columns(db: Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
