"""Redacts what is stored again, when sminer has learnt new kinds of secret or the user has added a pattern.

The note that it is done is written last, so a run that was killed is made again from the start.
"""

import hashlib
import json
import logging
import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from sminerd.agents.registry import AGENTS
from sminerd.ingest import redact
from sminerd.ingest.secrets.values import looks_like_password, unquoted
from sminerd.model.errors import SminerError
from sminerd.paths import DataDir, decode_saved, write_private
from sminerd.store import evidence, meta, stored_text
from sminerd.store.database import Connection, Database, is_corruption

log = logging.getLogger(__name__)

# Redacting can't be undone, so a pattern that matches more stored texts than both of these is taken for a slip.
_FEW, _RARE = 20, 0.05
_REDACTED_WITH = "redacted_with"
_LABEL_TEXTS = ("action", "message", "assistant", "reply", "next_action")


class _Cleaner:
    """A title or a quote can hold a secret without the label that gave it away, so those found are remembered."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._taken: set[str] = set()
        self._known: list[str] = []
        self.by_pattern = lru_cache(maxsize=10_000)(redact.Redactor(patterns, self._taken).clean_whole)

    def remember_secrets(self) -> None:
        """A password that is a plain word, like `postgres`, is not taken out of other sentences."""
        self._known = sorted({unquoted(one) for one in self._taken if looks_like_password(one)}, key=len, reverse=True)

    def text(self, text: str) -> str:
        text = self.by_pattern(text)
        for secret in self._known:
            text = text.replace(secret, redact.MARK)
        return text

    def state(self, agent: str, state: bytes) -> bytes:
        return AGENTS[agent].redacted_again(state, self.text)


def _digests(patterns: Sequence[str]) -> list[str]:
    """A pattern can spell out a secret, so it isn't stored itself."""
    return [f"version {redact.VERSION}", *(hashlib.sha256(one.encode()).hexdigest()[:16] for one in sorted(patterns))]


def start_afresh(database: Database, patterns: Sequence[str]) -> None:
    """Call it before anything is read: all that a new database will hold is redacted in today's way."""
    with database.peek() as db:
        is_new = meta.get(db, _REDACTED_WITH) is None and stored_text.is_empty(db)
    if is_new:
        with database.write() as db:
            meta.put(db, _REDACTED_WITH, _digests(patterns))


def catch_up(database: Database, data: DataDir, patterns: Sequence[str]) -> bool:
    """Bring all that is stored up to today's redaction. True if it had to be gone over."""
    wanted = _digests(patterns)
    with database.peek() as db:
        done = meta.get(db, _REDACTED_WITH, [])
    if done == wanted:
        return False
    if is_behind := not set(wanted) <= set(done):
        _redact_everything(database, data, patterns)
    with database.write() as db:
        meta.put(db, _REDACTED_WITH, wanted)
    return is_behind


def _redact_everything(database: Database, data: DataDir, patterns: Sequence[str]) -> None:
    cleaner = _Cleaner(patterns)
    with database.read() as db:
        turns = stored_text.changed_turns(db, cleaner.by_pattern)
        if patterns and len(turns) > max(_FEW, _RARE * evidence.totals(db)[0]):
            log.warning("redact.patterns match %d stored texts, too many for secrets: those are left alone", len(turns))
            cleaner = _Cleaner(())
            turns = stored_text.changed_turns(db, cleaner.by_pattern)
    cleaner.remember_secrets()
    # Files go before the commit: after it, a second run would no longer find the secrets in the turns.
    _redact_labels(data, cleaner)
    _remove_patches(data, cleaner)
    shutil.rmtree(data.tasks, ignore_errors=True)
    for unfinished in data.backups.glob(".sminer*"):
        unfinished.unlink()
    for backup in data.backups.glob("sminer*.db"):
        _redact_backup(backup, cleaner)
    with database.write(durable=True) as db:
        _save(db, turns, cleaner)
        meta.bump(db, meta.REVISION, meta.DECISIONS)  # an analysis that is running has read the old text
    if not database.scrub():
        raise SminerError("Stored text is redacted again, but the database's log may hold traces.", "Run this again.")


def _save(db: Connection, turns: list[stored_text.ChangedTurn], cleaner: _Cleaner) -> None:
    stored_text.save_turns(db, turns)
    stored_text.clean_the_rest(db, cleaner.text, cleaner.state)


def _redact_backup(path: Path, cleaner: _Cleaner) -> None:
    """It keeps its format, so an older sminer can still open the one that was made before a migration."""
    try:
        with closing(sqlite3.connect(path)) as db:
            with db:
                _save(db, stored_text.changed_turns(db, cleaner.by_pattern), cleaner)
            db.execute("VACUUM")
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        path.unlink()  # nothing could be rebuilt from it


def _redact_labels(data: DataDir, cleaner: _Cleaner) -> None:
    def cleaned(line: str) -> str:
        with suppress(ValueError, RecursionError):
            if isinstance(row := json.loads(line), dict):
                texts = {
                    key: text for key, text in row.items() if key.lower() in _LABEL_TEXTS and isinstance(text, str)
                }
                now = row | {key: cleaner.text(text) for key, text in texts.items()}
                return line if now == row else json.dumps(now, ensure_ascii=False)
        return line

    with suppress(FileNotFoundError):
        lines = decode_saved(data.labels.read_bytes(), "replace").split("\n")
        if (now := list(map(cleaned, lines))) != lines:
            write_private(data.labels, "\n".join(now).encode(errors="backslashreplace"))


def _remove_patches(data: DataDir, cleaner: _Cleaner) -> None:
    """Those that would add a secret to a file. `finding accept` makes a patch anew."""
    for patch in data.patches.rglob("*.patch"):
        lines = patch.read_text(errors="replace").split("\n")
        added = "\n".join(line[1:] for line in lines if line.startswith("+") and not line.startswith("+++"))
        if cleaner.text(added) != added:
            patch.unlink()
