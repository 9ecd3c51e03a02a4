"""Reads signals and blocks together with their turns, for results and for remedies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sminerd.model.cases import Evidence, Occurrence
from sminerd.model.settings import DAY
from sminerd.model.signals import HookBlock, SignalKind
from sminerd.paths import is_within
from sminerd.store.actions import unpacked
from sminerd.store.database import Connection
from sminerd.store.meta import listed
from sminerd.store.prompts import PROMPT_STREAMS
from sminerd.store.turns import SCENE, as_scene

_FOUND = f"""found.turn, found.kind, time, iif(excerpt = '', text, excerpt), action, next_action, confirmed,
             timestamp, key, context, lasting, stream IN {PROMPT_STREAMS}, {SCENE}"""


def _under(db: Connection, roots: Sequence[str]) -> str:
    """A condition on `shown`: some copy of the turn was read under one of these folders."""
    if not roots:
        return "1"
    files = db.execute("SELECT name, path, streams.id FROM files JOIN streams ON name = stream WHERE path NOT NULL")
    streams = {stream for _, path, stream in files if any(is_within(path, root) for root in roots)}
    among = ", ".join(map(str, streams))
    return f"EXISTS (SELECT 1 FROM turns INDEXED BY turns_id WHERE turns.id = shown.id AND turns.stream IN ({among}))"


def occurrences(db: Connection, roots: Sequence[str] = (), only: Iterable[int] | None = None) -> list[Occurrence]:
    """Signals, oldest first."""
    among = "1" if only is None else "found.turn IN (SELECT value FROM json_each(?))"
    rows = db.execute(
        f"""SELECT '', (SELECT group_concat(finding) FROM members WHERE members.turn = found.turn AND active), {_FOUND}
            FROM all_signals AS found CROSS JOIN shown ON shown.id = found.turn
            WHERE {among} AND {_under(db, roots)} ORDER BY time, found.turn""",
        () if only is None else (listed(only),),
    )
    return [_occurrence(*row) for row in rows]


def by_finding(
    db: Connection, roots: Sequence[str] = (), only: Iterable[str] | None = None
) -> dict[str, list[Occurrence]]:
    """Each finding's evidence, oldest first."""
    among = "1" if only is None else "finding IN (SELECT value FROM json_each(?))"
    found: dict[str, list[Occurrence]] = {}
    for row in db.execute(
        f"""SELECT sentence, finding, {_FOUND} FROM all_evidence AS found
            JOIN members ON members.turn = found.turn AND active CROSS JOIN shown ON shown.id = found.turn
            WHERE {among} AND {_under(db, roots)} ORDER BY time, found.turn""",
        () if only is None else (listed(only),),
    ):
        found.setdefault(row[1], []).append(_occurrence(*row))
    return found


def sizes(db: Connection, names: Iterable[str]) -> dict[str, int]:
    """How much evidence each of these findings has."""
    rows = db.execute(
        """SELECT finding, count(*) FROM members WHERE active AND finding IN (SELECT value FROM json_each(?))
           AND (turn IN (SELECT turn FROM signals) OR turn IN (SELECT turn FROM repeats)) GROUP BY 1""",
        (listed(names),),
    )
    return dict(rows)


def _occurrence(sentence: str, findings: str | None, turn: int, kind: str, time: float, *rest: Any) -> Occurrence:
    excerpt, action, then, confirmed, timestamp, key, context, lasting, prompt_only, *scene = rest
    where, before, after = as_scene(scene), unpacked(action), unpacked(then)
    evidence = Evidence(turn, SignalKind(kind), where, time, excerpt, sentence, before, after, bool(confirmed), context)
    counts_toward = tuple(sorted(findings.split(","))) if findings else ()
    return Occurrence(evidence, timestamp, key, bool(lasting or findings), counts_toward, bool(prompt_only))


def findings_beyond(db: Connection, agents: Sequence[str]) -> set[str]:
    """Those that have, or have had, evidence from any other agent's sessions."""
    rows = db.execute(
        """SELECT DISTINCT finding FROM members CROSS JOIN turns ON turns.id = turn JOIN scenes ON scenes.id = scene
           WHERE agent NOT IN (SELECT value FROM json_each(?))""",
        (listed(agents),),
    )
    return {finding for (finding,) in rows}


def blocks(db: Connection, since: float, roots: Sequence[str], repo: str) -> list[tuple[HookBlock, str]]:
    """Each with its timestamp, oldest first."""
    rows = db.execute(
        f"""SELECT blocks.*, timestamp FROM blocks CROSS JOIN shown ON shown.id = blocks.turn
            WHERE time >= ?1 AND ?2 IN ('', repo) AND {_under(db, roots)} ORDER BY time, blocks.turn""",
        (since, repo),
    )
    return [
        (HookBlock(turn, hook, guard, unpacked(way), bool(resent)), timestamp)
        for turn, hook, guard, way, resent, timestamp in rows
    ]


def activity(db: Connection) -> dict[str, Counter[int]]:
    """Typed messages for each repository and day."""
    rows = db.execute(
        f"""SELECT repo, day, max(count) FROM (
                SELECT repo, CAST(time / {DAY} AS INTEGER) AS day, count(*) AS count
                FROM shown WHERE kind = 'message' GROUP BY 1, 2
                UNION ALL SELECT repo, day, count FROM activity
            ) GROUP BY 1, 2"""
    )
    found: dict[str, Counter[int]] = {}
    for repo, day, count in rows:
        found.setdefault(repo, Counter())[day] = count
    return found


def sessions(db: Connection, since: float, roots: Sequence[str] = (), repo: str = "") -> tuple[int, int]:
    """How many sessions were active in the window, and how many only before it."""
    rows = db.execute(
        f"""SELECT max(time) >= ?1 FROM shown
            WHERE position IN (SELECT (SELECT max(position) FROM turns WHERE stream = streams.id) FROM streams)
              AND ?2 IN ('', repo) AND {_under(db, roots)} GROUP BY session""",
        (since, repo),
    )
    recent = Counter(is_recent for (is_recent,) in rows)
    return recent[1], recent[0]


def reach(
    db: Connection, since: float, roots: Sequence[str] = (), repo: str = ""
) -> dict[tuple[str, bool], tuple[int, float]]:
    """How many sessions were active in the window, and when the earliest began.

    By agent, and by whether only their prompts are left.
    """
    rows = db.execute(
        f"""SELECT agent, stream IN {PROMPT_STREAMS}, count(DISTINCT session),
                   min((SELECT time FROM turns WHERE stream = shown.stream AND time ORDER BY position LIMIT 1))
            FROM shown
            WHERE position IN (SELECT (SELECT max(position) FROM turns WHERE stream = streams.id) FROM streams)
              AND time >= ?1 AND ?2 IN ('', repo) AND {_under(db, roots)} GROUP BY 1, 2""",
        (since, repo),
    )
    return {(agent, bool(prompt_only)): (count, max(first or 0, since)) for agent, prompt_only, count, first in rows}


def totals(db: Connection) -> tuple[int, int]:
    """The numbers of turns and of signals."""
    (turns,) = db.execute("SELECT count(DISTINCT id) FROM turns").fetchone()
    (signals,) = db.execute("SELECT count(*) FROM all_signals").fetchone()
    return turns, signals


def agents_seen(db: Connection) -> set[str]:
    return {agent for (agent,) in db.execute("SELECT DISTINCT agent FROM scenes WHERE NOT hidden")}


def messages_in(db: Connection, since: float, roots: Sequence[str] = (), agent: str = "") -> set[int]:
    """The typed messages of a window, to one agent or to all."""
    rows = db.execute(
        f"""SELECT turn FROM messages CROSS JOIN shown ON shown.id = turn
            WHERE time >= ?1 AND ?2 IN ('', agent) AND {_under(db, roots)}""",
        (since, agent),
    )
    return {turn for (turn,) in rows}
