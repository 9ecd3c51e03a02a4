"""Keeps a message from counting twice when it is both in a transcript and in the agent's list of past prompts.

The transcript wins, whichever is read first. Mostly the session tells. But old prompts name no session, and a resumed
session can hold the lines of another, so the same words at the same time count as one message too.
"""

from collections.abc import Sequence

from sminerd.model.ingest import PROMPTS_ONLY
from sminerd.model.turns import Turn, TurnKind
from sminerd.store.database import Connection
from sminerd.store.meta import listed

PROMPT_STREAMS = f"(SELECT id FROM streams WHERE name GLOB '*{PROMPTS_ONLY}')"
_SAME_TIME = 60  # seconds


def untranscribed(db: Connection, stream: str, prompts: Sequence[Turn]) -> list[Turn]:
    """Those of a session's past prompts that no transcript has given."""
    if db.execute("SELECT 1 FROM files WHERE stream = ?", (stream.removesuffix(PROMPTS_ONLY),)).fetchone():
        return []
    transcribed = {own for own, _ in _twins(db, prompts, f"stream NOT IN {PROMPT_STREAMS}")}
    return [turn for turn in prompts if turn.id not in transcribed]


def drop_transcribed(db: Connection, stream: str, turns: Sequence[Turn]) -> set[int]:
    """Delete the past prompts that these turns of a transcript replace, and give their ids."""
    if not turns or not db.execute(f"SELECT EXISTS {PROMPT_STREAMS}").fetchone()[0]:
        return set()
    twins = [stored for _, stored in _twins(db, turns, f"stream IN {PROMPT_STREAMS}")]
    rows = db.execute(
        """DELETE FROM turns WHERE position IN (SELECT value FROM json_each(?1) UNION SELECT position FROM turns
               WHERE stream IN (SELECT id FROM streams WHERE name = ?2)) RETURNING id""",
        (listed(twins), stream + PROMPTS_ONLY),
    )
    return {turn for (turn,) in rows}


def _twins(db: Connection, turns: Sequence[Turn], among: str) -> list[tuple[int, int]]:
    """The id of each of these messages that is stored already, with the position of the stored one."""
    by_text: dict[str, list[Turn]] = {}
    for turn in turns:
        if turn.kind is TurnKind.MESSAGE:
            by_text.setdefault(turn.text, []).append(turn)
    if not (times := [turn.time for alike in by_text.values() for turn in alike]):
        return []
    stored = db.execute(
        f"""SELECT position, time, text FROM scenes CROSS JOIN turns INDEXED BY turns_typed ON scene = scenes.id
            WHERE repo IN (SELECT value FROM json_each(?)) AND kind = 'message' AND time BETWEEN ? AND ? AND {among}""",
        (listed({turn.scene.repo for turn in turns}), min(times) - _SAME_TIME, max(times) + _SAME_TIME),
    )
    return [
        (turn.id, position)
        for position, time, text in stored
        for turn in by_text.get(text, ())
        if abs(turn.time - time) <= _SAME_TIME
    ]
