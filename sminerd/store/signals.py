"""Stores what the detectors find: signals, blocks, and typed messages in their context."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import astuple

from sminerd.model.actions import Action
from sminerd.model.signals import HookBlock, Judgement, Message, Signal, SignalKind, Statement
from sminerd.model.turns import Channel
from sminerd.store import verdicts
from sminerd.store.actions import packed, unpacked
from sminerd.store.database import Connection
from sminerd.store.meta import listed

_AMONG = "turn IN (SELECT value FROM json_each(?))"
_shared_action = lru_cache(maxsize=256)(Action)


def _sync(
    db: Connection, table: str, rows: Sequence[tuple[Any, ...]], scope: str, *values: Any
) -> tuple[set[int], set[int]]:
    """Make the rows in scope exactly these, writing only what differs. Gives the turns that changed, and the new."""
    stored = {row[0]: row for row in db.execute(f"SELECT * FROM {table} WHERE {scope}", values)}
    different = [row for row in rows if stored.get(row[0]) != row]
    stale = stored.keys() - {row[0] for row in rows}
    if stale:
        db.execute(f"DELETE FROM {table} WHERE {_AMONG}", (listed(stale),))
    if different:
        db.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(different[0]))})", different)
    changed = {row[0] for row in different}
    return changed | stale, changed - stored.keys()


def _row(record: Signal | HookBlock) -> tuple[Any, ...]:
    return tuple(packed(field) if isinstance(field, Action) else field for field in astuple(record))


def save_messages(db: Connection, turns: Iterable[int], judged: Mapping[int, tuple[Message, Judgement]]) -> set[int]:
    """Gives the turns that changed."""
    rows = [
        (turn, m.after_interrupt, m.after_tool, packed(m.action), m.reply, packed(m.next_action), *astuple(judgement))
        for turn, (m, judgement) in judged.items()
    ]
    return _sync(db, "messages", rows, _AMONG, listed(turns))[0]


def save_signals(db: Connection, turns: Iterable[int], signals: Iterable[Signal]) -> tuple[set[int], set[int]]:
    """Replace what was found in these turns. Gives the signals that changed, and the new."""
    return _sync(db, "signals", list(map(_row, signals)), _AMONG, listed(turns))


def save_blocks(db: Connection, turns: Iterable[int], blocks: Iterable[HookBlock]) -> set[int]:
    return _sync(db, "blocks", list(map(_row, blocks)), _AMONG, listed(turns))[0]


def save_repeats(db: Connection, repeats: Mapping[int, bool], turns: Iterable[int] | None) -> set[int]:
    """Replace those among these turns, or all. Gives the new repeated instructions."""
    scope = ("1",) if turns is None else (_AMONG, listed(turns))
    changed, _ = _sync(db, "repeats", list(repeats.items()), *scope)
    return {turn for turn in changed if repeats.get(turn)}


def repeats(db: Connection, turns: Iterable[int]) -> dict[int, bool]:
    rows = db.execute(f"SELECT turn, recurs FROM repeats WHERE {_AMONG}", (listed(turns),))
    return {turn: bool(recurs) for turn, recurs in rows}


def sharing_a_key(db: Connection, turns: Iterable[int]) -> set[int]:
    """All signals that have the key of one of these."""
    query = f"SELECT turn FROM signals WHERE key != '' AND key IN (SELECT key FROM signals WHERE {_AMONG})"
    return {turn for (turn,) in db.execute(query, (listed(turns),))}


def messages_of(db: Connection, sessions: Iterable[str]) -> set[int]:
    rows = db.execute(
        """SELECT turns.id FROM scenes CROSS JOIN turns INDEXED BY turns_typed ON scene = scenes.id
           WHERE kind = 'message' AND session IN (SELECT value FROM json_each(?))""",
        (listed(sessions),),
    )
    return {turn for (turn,) in rows}


def statements(db: Connection, only: Iterable[int] | None = None, *, brief: bool = False) -> list[Statement]:
    """Typed messages with all that has been said of them, oldest first.

    `brief` ones are a third of the size: they lack the agent's words and, but for signals, its calls' targets.
    """
    among = None if only is None else list(only)
    ruled = verdicts.in_force(db, among)
    rows = db.execute(
        f"""SELECT shown.id, session, repo, command, hosted, time, signals.kind, text, name, detail, messages.*
            FROM messages CROSS JOIN shown ON shown.id = messages.turn
            LEFT JOIN signals ON signals.turn = messages.turn
            {"" if among is None else f"WHERE messages.{_AMONG}"} ORDER BY time, shown.id""",
        () if among is None else (listed(among),),
    )
    found = []
    for turn, session, repo, command, hosted, time, kind, text, channel, said, _, *context in rows:
        stopped, acted, action, reply, then, *judged = context
        session, repo, command = map(sys.intern, (session, repo, command))
        said, reply = ("", "") if brief else (said, reply)
        before, after = (
            unpacked(one) if kind or not brief else _without_target(unpacked(one)) for one in (action, then)
        )
        message = Message(text, Channel(channel), bool(stopped), bool(acted), before, said, reply, after)
        judgement = Judgement(judged[0], judged[1], bool(judged[2]), bool(judged[3]), bool(judged[4]))
        lasting = verdict.lasting if (verdict := ruled.get(turn)) else None
        kind = kind and SignalKind(kind)
        found.append(
            Statement(
                turn, session, repo, time, message, judgement, kind, lasting, command=command, hosted=bool(hosted)
            )
        )
    return found


def _without_target(action: Action) -> Action:
    return _shared_action(action.kind, action.tool)
