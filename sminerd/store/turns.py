"""Stores turns, each once for each conversation that holds it, and hands out windows of them."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

from msgspec.structs import astuple

from sminerd.model.turns import Scene, Turn, TurnKind
from sminerd.store.database import Connection
from sminerd.store.meta import listed
from sminerd.store.prompts import PROMPT_STREAMS

OFFSET_BITS = 38  # a file can be 256 GB
SCENE = "session, cwd, branch, command, subagent, repo, agent, hosted"
_KINDS = {kind.value: kind for kind in TurnKind}
_COLUMNS = "id, kind, scene, timestamp, time, text, name, detail, ref, offset"


class Stretch(NamedTuple):
    """Turns of one stream: those that await the detectors, with their context on both sides."""

    stream: int
    turns: list[Turn]
    owned: list[int]
    next_pending: int | None


def add(db: Connection, file: int, name: str, turns: Sequence[Turn]) -> int:
    """Store the turns that the conversation doesn't hold yet, and mark them as pending. Gives their number."""
    positions = _positions(file, turns)
    added = 0
    for subagent in {turn.scene.subagent for turn in turns}:
        own = {
            position: turn for position, turn in zip(positions, turns, strict=True) if turn.scene.subagent == subagent
        }
        added += _add_to_stream(db, _stream(db, name, subagent), name, own)
    return added


def _positions(file: int, turns: Sequence[Turn]) -> list[int]:
    """A line is longer than its number of turns, so they fit between its offset and the next line's."""
    positions, last = [], -1
    for turn in turns:
        last = max((file << OFFSET_BITS) + turn.offset, last + 1)
        positions.append(last)
    return positions


def _stream(db: Connection, name: str, subagent: bool) -> int:
    db.execute("INSERT OR IGNORE INTO streams (name, subagent) VALUES (?, ?)", (name, subagent))
    stream: int = db.execute("SELECT id FROM streams WHERE name = ? AND subagent = ?", (name, subagent)).fetchone()[0]
    return stream


def _add_to_stream(db: Connection, stream: int, name: str, turns: dict[int, Turn]) -> int:
    held, owners = set(), {}
    for turn_id, position, other, copy, *rank in db.execute(
        """SELECT turns.id, position, stream, copy, -offset, session, streams.name FROM turns
           JOIN scenes ON scenes.id = scene JOIN streams ON streams.id = stream
           WHERE turns.id IN (SELECT value FROM json_each(?))""",
        (listed(turn.id for turn in turns.values()),),
    ):
        if other == stream:
            held.add(turn_id)
        elif not copy:
            owners[turn_id] = position, rank
    scenes = {scene: _scene_id(db, scene) for scene in dict.fromkeys(turn.scene for turn in turns.values())}
    rows, displaced = [], []
    for position, turn in turns.items():
        if turn.id in held:
            continue
        held.add(turn.id)
        # A copied line belongs where the most comes before it, so that it has its context, whichever was read first.
        owner = owners.get(turn.id)
        copy = owner is not None and owner[1] <= [-turn.offset, turn.scene.session, name]
        if owner and not copy:
            displaced.append((owner[0],))
        rows.append((position, turn.id, stream, copy, scenes[turn.scene], str(turn.kind), *astuple(turn)[3:]))
    if rows:
        db.executemany("UPDATE turns SET copy = 1 WHERE position = ?", displaced)
        db.executemany("INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        db.execute(
            """UPDATE streams SET pending = min(coalesce(pending, ?1), ?1), pruned = iif(?1 < pruned, 0, pruned)
               WHERE id = ?2""",
            (rows[0][0], stream),
        )
    return len(rows)


def _scene_id(db: Connection, scene: Scene) -> int:
    fields = astuple(scene)
    values = f"({', '.join('?' * len(fields))})"
    row = db.execute(f"SELECT id FROM scenes WHERE ({SCENE}) = {values}", fields).fetchone()
    row = row or db.execute(f"INSERT INTO scenes ({SCENE}) VALUES {values} RETURNING id", fields).fetchall()[0]
    return int(row[0])


def as_scene(columns: Sequence[Any]) -> Scene:
    session, cwd, branch, command, subagent, repo, agent, hosted = columns
    return Scene(session, cwd, branch, command, bool(subagent), repo, agent, bool(hosted))


def _as_turns(db: Connection, rows: Sequence[Sequence[Any]]) -> list[Turn]:
    query = f"SELECT id, {SCENE} FROM scenes WHERE id IN (SELECT value FROM json_each(?))"
    scenes = {scene: as_scene(columns) for scene, *columns in db.execute(query, (listed({row[2] for row in rows}),))}
    return [
        Turn(turn, _KINDS[kind], scenes[scene], timestamp, time, text, name, detail, ref, offset)
        for turn, kind, scene, timestamp, time, text, name, detail, ref, offset in rows
    ]


def pending_stretch(db: Connection, context: int, limit: int, name: str | None = None) -> Stretch | None:
    """The next turns to decide on: up to `limit` new ones, and the `context` before them that they can bear on."""
    query = "SELECT id, pending, pruned FROM streams WHERE pending NOT NULL"
    row = db.execute(f"{query} AND name = ?", (name,)).fetchone() if name else db.execute(query).fetchone()
    if row is None:
        return None
    stream, pending, pruned = row
    shown = "kind != 'hook' AND NOT (SELECT hidden FROM scenes WHERE scenes.id = scene)"  # hook runs are the audit's
    select = f"SELECT {_COLUMNS}, position, copy FROM turns WHERE stream = ? AND {shown} AND position"
    earlier = db.execute(f"{select} < ? ORDER BY position DESC LIMIT ?", (stream, pending, 2 * context)).fetchall()
    later = db.execute(f"{select} >= ? ORDER BY position LIMIT ?", (stream, pending, limit + context)).fetchall()
    rows = earlier[::-1] + later
    undecided = range(max(len(earlier) - context, 0), min(len(earlier) + limit, len(rows)))
    owned = [index for index in undecided if not rows[index][11] and rows[index][10] > pruned]
    return Stretch(
        stream, _as_turns(db, [row[:10] for row in rows]), owned, later[limit][10] if len(later) > limit else None
    )


def finish(db: Connection, stretch: Stretch) -> None:
    db.execute("UPDATE streams SET pending = ? WHERE id = ?", (stretch.next_pending, stretch.stream))


def mark_pending(db: Connection, turns: Iterable[int]) -> None:
    """Have the detectors go over these turns again, as when a verdict has come."""
    db.executemany(
        """UPDATE streams SET pending = min(coalesce(pending, position), position)
           FROM turns WHERE turns.id = ? AND NOT copy AND streams.id = turns.stream""",
        [(turn,) for turn in turns],
    )


def mark_all_pending(db: Connection) -> None:
    db.execute("UPDATE streams SET pending = 0")


def replaced_prompts(db: Connection, stream: int, prompts: Iterable[int]) -> dict[int, str]:
    """For each prompt that has one, the latest earlier prompt under the same line that the agent had answered."""
    rows = db.execute(
        """SELECT later.id, earlier.text FROM turns AS later INDEXED BY turns_id
           JOIN turns AS earlier INDEXED BY turns_prompts ON earlier.ref = later.ref AND earlier.kind = 'message'
           WHERE later.id IN (SELECT value FROM json_each(?2)) AND later.stream = ?1 AND later.ref
             AND earlier.stream = ?1 AND earlier.position < later.position
             AND (SELECT kind FROM turns WHERE stream = ?1 AND position > earlier.position
                  AND kind IN ('message', 'reply', 'call') ORDER BY position LIMIT 1) != 'message'
           ORDER BY earlier.position""",
        (stream, listed(prompts)),
    )
    return dict(rows.fetchall())


class StoredHistory:
    """The `History` that the remedy stage reads. Sessions with only their prompts left would mislead a backtest."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def streams(self, repos: frozenset[str] | None = None, since: float = -inf) -> Iterator[Sequence[Turn]]:
        return filter(None, (self.turns(stream, repos, since) for stream in self.stream_ids()))

    def streams_through(self, repos: frozenset[str]) -> Iterator[Sequence[Turn]]:
        return (self.turns(stream) for stream in self.stream_ids() if self.turns(stream, repos, limit=1))

    def stream_ids(self) -> list[int]:
        query = f"SELECT id FROM streams WHERE id NOT IN {PROMPT_STREAMS} ORDER BY name, subagent"
        return [stream for (stream,) in self._db.execute(query)]

    def turns(
        self, stream: int, repos: frozenset[str] | None = None, since: float = -inf, limit: int = -1
    ) -> list[Turn]:
        """Fetching a row takes five times as long as looking at it, so SQLite does the filtering."""
        rows = self._db.execute(
            f"""SELECT turns.{_COLUMNS} FROM turns CROSS JOIN scenes ON scenes.id = scene
                WHERE stream = ?1 AND time >= ?2 AND NOT copy AND NOT hidden
                  AND (?3 IS NULL OR repo IN (SELECT value FROM json_each(?3))) ORDER BY position LIMIT ?4""",
            (stream, since, None if repos is None else listed(repos), limit),
        ).fetchall()
        return _as_turns(self._db, rows) if rows else []

    def message_times(self, repos: frozenset[str]) -> list[float]:
        rows = self._db.execute(
            f"""SELECT time FROM shown WHERE kind = 'message' AND repo IN (SELECT value FROM json_each(?))
                AND stream NOT IN {PROMPT_STREAMS} ORDER BY time""",
            (listed(repos),),
        )
        return [time for (time,) in rows]

    def objections(self) -> frozenset[int]:
        rows = self._db.execute(
            "SELECT turn FROM signals WHERE confirmed AND kind IN ('correction', 'interrupt', 'rewind')"
        )
        return frozenset(turn for (turn,) in rows)

    def instructions(self, session: str) -> frozenset[str]:
        rows = self._db.execute(
            """SELECT text, name FROM scenes JOIN turns ON scene = scenes.id AND kind = 'instructions'
               WHERE session = ?""",
            (session,),
        ).fetchall()
        # Some versions record only the nested files, which says nothing of those loaded at the start.
        return frozenset(path for path, _ in rows) if any(how == "start" for _, how in rows) else frozenset()
