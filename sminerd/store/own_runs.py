"""Finds the subagents of sminer's own runs. A subagent's transcript doesn't say which command it works for."""

from collections.abc import Sequence

from sminerd.model.own_runs import is_own_run
from sminerd.model.turns import Turn
from sminerd.store.database import Connection


def is_started_by_one(db: Connection, stream: int, session: str) -> bool:
    """Whether one of sminer's commands was in force in `session` when the subagent with this stream began."""
    commands = db.execute("SELECT command FROM scenes WHERE session = ? AND NOT subagent", (session,)).fetchall()
    if not any(is_own_run(command) for (command,) in commands):
        return False
    row = db.execute(
        """SELECT command FROM scenes JOIN turns ON scene = scenes.id
           WHERE session = ? AND NOT subagent AND time <= (SELECT min(time) FROM turns WHERE stream = ?)
           ORDER BY time DESC, position DESC LIMIT 1""",
        (session, stream),
    ).fetchone()
    return row is not None and is_own_run(row[0])


def mark_subagents_pending(db: Connection, turns: Sequence[Turn]) -> None:
    """A subagent's file can be read before its parent's. If these turns start a run, go over the subagents again."""
    for session in {turn.scene.session for turn in turns if is_own_run(turn.scene.command) and not turn.scene.subagent}:
        db.execute(
            """UPDATE streams SET pending = 0 WHERE subagent AND (
                   SELECT session FROM turns JOIN scenes ON scenes.id = scene WHERE stream = streams.id LIMIT 1) = ?""",
            (session,),
        )
