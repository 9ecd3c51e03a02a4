"""What has been announced, and when."""

from collections.abc import Iterable, Sequence

from sminerd.store import findings, meta
from sminerd.store.database import Connection

SENT = "notifications_sent"  # the times of the last day's


def sent(db: Connection) -> list[float]:
    return list(meta.get(db, SENT, ()))


def record(db: Connection, names: Iterable[str], times: Sequence[float]) -> None:
    """An analysis may have merged a finding into another while its notification was on its way."""
    query = "SELECT id, coalesce(merged_into, id) FROM findings WHERE id IN (SELECT value FROM json_each(?))"
    findings.mark_notified(db, {name for row in db.execute(query, (meta.listed(names),)) for name in row})
    meta.put(db, SENT, times)


def answered(db: Connection, turns: Iterable[int]) -> set[int]:
    """The typed messages among these that the agent has answered, in words or with a call."""
    rows = db.execute(
        """SELECT turn FROM messages
           WHERE turn IN (SELECT value FROM json_each(?)) AND (reply != '' OR next_action != '')""",
        (meta.listed(turns),),
    )
    return {turn for (turn,) in rows}
