"""The sessions that an audit goes through, again for each rule. A long history is never in memory as a whole."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import merge
from typing import NamedTuple

from sminerd.model.own_runs import is_own_run
from sminerd.model.turns import Turn
from sminerd.store.database import Connection
from sminerd.store.evidence import messages_in
from sminerd.store.turns import StoredHistory

_KEPT_TURNS = 80_000  # about 50 MB. The sessions beyond them are read from the database each time


class _Stored(NamedTuple):
    start: float
    end: float
    repos: frozenset[str]
    turns: Callable[[], list[Turn]]


class StoredSessions:
    """Oldest first, each with its subagents' turns among its own."""

    def __init__(self, sessions: Sequence[_Stored], repo: str = "") -> None:
        self._sessions, self._repo = sessions, repo

    def __len__(self) -> int:
        return len(self._sessions)

    def __iter__(self) -> Iterator[list[Turn]]:
        for session in self._sessions:
            is_all_inside = not self._repo or len(session.repos) == 1
            yield session.turns() if is_all_inside else [one for one in session.turns() if one.scene.repo == self._repo]

    @property
    def repos(self) -> set[str]:
        """Where they worked."""
        return {repo for session in self._sessions for repo in session.repos}

    def lasting_until(self, time: float) -> "StoredSessions":
        """Without those that were over before then."""
        return StoredSessions([one for one in self._sessions if one.end >= time], self._repo)

    def inside(self, repo: str) -> "StoredSessions":
        """Only what happened in this repository; everything for ""."""
        return StoredSessions([one for one in self._sessions if repo in one.repos], repo) if repo else self


def load(db: Connection, since: float, roots: Sequence[str], repo: str) -> StoredSessions:
    """What happened in a window, under these roots and in this repository; "" stands for all."""
    history, repos = StoredHistory(db), frozenset([repo]) if repo else None

    def turns_of(stream: int, limit: int = -1) -> list[Turn]:
        return [turn for turn in history.turns(stream, repos, since, limit) if not is_own_run(turn.scene.command)]

    def merged(streams: Sequence[int]) -> list[Turn]:
        return list(merge(*map(turns_of, streams), key=lambda turn: turn.time))

    by_session: dict[str, list[int]] = {}
    for stream in history.stream_ids():
        if opening := turns_of(stream, limit=1) or turns_of(stream):
            by_session.setdefault(opening[0].scene.session, []).append(stream)
    typed_there = messages_in(db, since, roots) if roots else None
    found, room = [], _KEPT_TURNS
    for streams in by_session.values():
        turns = merged(streams)
        if typed_there is None or any(turn.id in typed_there for turn in turns):
            room -= len(turns)
            again = turns.copy if room >= 0 else partial(merged, streams)
            end, worked_in = max(turn.time for turn in turns), frozenset({turn.scene.repo for turn in turns})
            found.append(_Stored(turns[0].time, end, worked_in, again))
    return StoredSessions(sorted(found, key=lambda session: session.start))
