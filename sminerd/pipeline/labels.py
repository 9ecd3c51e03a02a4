"""The user's labels file. It is the truth, and they may edit it; the stored verdicts follow it."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from sminerd.model.signals import Source, Statement, Verdict
from sminerd.paths import DataDir, decode_saved, file_state, write_private
from sminerd.pipeline.results import Scope
from sminerd.store import evidence, meta, signals, verdicts
from sminerd.store.database import Database

_SYNCED = "labels"


def _lines(data: DataDir) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each line with its row, which is empty for a comment or a bad line: naming those is for `eval`."""
    with suppress(FileNotFoundError):
        for line in decode_saved(data.labels.read_bytes(), "replace").split("\n"):
            row = None
            with suppress(ValueError, RecursionError):
                row = json.loads(line)
            yield line, {key.lower(): value for key, value in row.items()} if isinstance(row, dict) else {}


def turn_of(row: dict[str, Any]) -> int | None:
    with suppress(ValueError, TypeError, KeyError):
        return int(row["id"], 16) % (1 << 63)
    return None


def offered(data: DataDir) -> set[int]:
    """The messages that the user has answered or skipped."""
    return {turn for _, row in _lines(data) if (turn := turn_of(row))}


def sync(db: Database, data: DataDir) -> bool:
    """True if the file has changed."""
    state = file_state(str(data.labels))
    with db.peek() as connection:
        if meta.get(connection, _SYNCED, "") == state:
            return False
    labels = {}
    for _, row in _lines(data):
        if (turn := turn_of(row)) and isinstance(correction := row.get("correction"), bool):
            lasting = row["durable"] if isinstance(row.get("durable"), bool) else correction
            labels[turn] = Verdict(turn, Source.LABEL, correction, lasting)
    with db.write() as connection:
        verdicts.replace_labels(connection, list(labels.values()))
        meta.put(connection, _SYNCED, state)
    return True


def erase(data: DataDir, doomed: Callable[[dict[str, Any]], bool]) -> None:
    lines = list(_lines(data))
    if any(doomed(row) for _, row in lines):
        write_private(data.labels, "\n".join(line for line, row in lines if not doomed(row)).encode())


def unlabelled(database: Database, data: DataDir, scope: Scope) -> list[Statement]:
    """The typed messages that have never been offered."""
    with database.read() as db:
        return signals.statements(db, evidence.messages_in(db, scope.since, scope.roots) - offered(data))
