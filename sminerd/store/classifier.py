"""What the `api` way has spent, and what `feedback export` has handed out."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sminerd.model.signals import Source
from sminerd.store import meta
from sminerd.store.database import Connection


class Spending(NamedTuple):
    calls_today: int
    calls: int
    input_tokens: int
    output_tokens: int


def judged(db: Connection, source: Source) -> set[int]:
    """The turns that have a verdict from this source, however unsure."""
    return {turn for (turn,) in db.execute("SELECT turn FROM verdicts WHERE source = ?", (source,))}


def spending(db: Connection, day: int) -> Spending:
    row = db.execute(
        """SELECT total(iif(day = ?, calls, 0)), total(calls), total(input_tokens), total(output_tokens)
           FROM spending""",
        (day,),
    ).fetchone()
    return Spending(*map(int, row))


def spend(db: Connection, day: int, calls: int = 0, input_tokens: int = 0, output_tokens: int = 0) -> None:
    db.execute(
        """INSERT INTO spending VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
           SET calls = calls + ?2, input_tokens = input_tokens + ?3, output_tokens = output_tokens + ?4""",
        (day, calls, input_tokens, output_tokens),
    )
    meta.bump(db, meta.PRECIOUS)


def hidden_sessions(db: Connection, agents: Collection[str] | None) -> set[str]:
    """Those that are excluded or, if `agents` are given, another agent's."""
    rows = db.execute("SELECT DISTINCT session, agent, hidden FROM scenes")
    return {session for session, agent, hidden in rows if hidden or (agents is not None and agent not in agents)}


def exported(db: Connection) -> set[int]:
    return {turn for (turn,) in db.execute("SELECT turn FROM exported")}


def set_exported(db: Connection, turns: Iterable[int]) -> None:
    db.execute("DELETE FROM exported")
    db.executemany("INSERT INTO exported VALUES (?)", [(turn,) for turn in turns])


def whereabouts(db: Connection, turn: int) -> tuple[str, str]:
    """A turn's working directory and timestamp."""
    cwd, timestamp = db.execute("SELECT cwd, timestamp FROM shown WHERE id = ?", (turn,)).fetchone()
    return cwd, timestamp
