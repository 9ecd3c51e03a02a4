"""New signals and findings as a stream of events, for `sminerctl watch`."""

import queue
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import msgspec

from sminerd.model.views import Progress
from sminerd.pipeline.results import Results, Scope
from sminerd.report import ranking
from sminerd.runtime.daemon import Daemon, Reporter
from sminerd.runtime.shared import Event
from sminerd.runtime.worker import EndingError
from sminerd.store import evidence, findings
from sminerd.store.database import Database

_LOOK_UP_PERIOD = 1.0


Send = Callable[[dict[str, Any]], None]


def watch(daemon: Daemon, scope: Scope, send: Send, report: Reporter, is_over: Callable[[], bool]) -> None:
    database = daemon.runtime.db
    daemon.take_on(scope)
    with daemon.runtime.events.subscription() as events:

        def catching_up(progress: Progress | None = None) -> None:
            """What is being typed now shows at once. The backfill's own signals are no news."""
            while not events.empty():
                if (event := events.get()).live:
                    _send_signals(database, send, scope, event.signals, ())
            if progress:
                report(progress)

        daemon.follow()
        daemon.refresh(scope, catching_up)
        catching_up()
        with database.read() as db:
            announced = {view.id for view in Results(db, scope).ranked() if not view.ignored}
        send({"event": "ready", "findings": len(announced)})
        while not is_over():
            if daemon.runtime.ended.is_set():
                raise EndingError
            with suppress(queue.Empty):
                event = events.get(timeout=_LOOK_UP_PERIOD)
                if event.analysed and _may_be_news(database, event, announced):
                    _send_news(database, send, scope, event.signals, announced)
                else:
                    _send_signals(database, send, scope, event.signals, announced)


def _may_be_news(database: Database, event: Event, announced: Collection[str]) -> bool:
    """Reading the findings costs more than most analyses do, and few of those change an unannounced one."""
    if event.findings is None:
        return True
    with database.peek() as db:
        return any(one.proposal for one in findings.load(db, event.findings.difference(announced)).values())


def _send_signals(
    database: Database, send: Send, scope: Scope, turns: Collection[int], listed: Collection[str]
) -> None:
    with database.peek() as db:
        found = ranking.in_window(evidence.occurrences(db, scope.roots, turns), scope.since)
    for occurrence in found:
        send({"event": "signal", **msgspec.to_builtins(ranking.signal_view(occurrence, listed))})


def _send_news(database: Database, send: Send, scope: Scope, turns: Collection[int], announced: set[str]) -> None:
    with database.read() as db:
        results = Results(db, scope)
    _send_signals(database, send, scope, turns, results.listed)
    for view in results.actionable():
        if view.id not in announced:
            announced.add(view.id)
            send({"event": "finding", **msgspec.to_builtins(view, str_keys=True)})
