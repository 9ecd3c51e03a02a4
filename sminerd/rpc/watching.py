"""The `watch` method: a stream of events, until the client speaks again or leaves."""

import queue
from collections.abc import Collection
from contextlib import suppress

import msgspec

from sminerd.model.requests import Query
from sminerd.model.views import Progress
from sminerd.report import ranking
from sminerd.rpc.call import Call
from sminerd.store import evidence
from sminerd.workers.results import Results, Scope
from sminerd.workers.worker import EndingError

_LOOK_UP_PERIOD = 1.0


def watch(call: Call, request: Query) -> dict[str, object]:
    scope = call.scope(request)
    call.daemon.take_on(scope)
    with call.runtime.events.subscription() as events:

        def catching_up(progress: Progress | None = None) -> None:
            """What is being typed now shows at once. The backfill's own signals are no news."""
            while not events.empty():
                if (event := events.get()).live:
                    _send_signals(call, scope, event.signals, ())
            if progress:
                call.report(progress)

        call.daemon.follow()
        call.daemon.refresh(scope, catching_up)
        catching_up()
        with call.db.read() as db:
            announced = {view.id for view in Results(db, scope).ranked() if not view.ignored}
        call.send(event={"event": "ready", "findings": len(announced)})
        while not call.client_has_spoken():
            if call.runtime.ended.is_set():
                raise EndingError
            with suppress(queue.Empty):
                event = events.get(timeout=_LOOK_UP_PERIOD)
                if event.analysed:
                    _send_news(call, scope, event.signals, announced)
                else:
                    _send_signals(call, scope, event.signals, announced)
    return {}


def _send_signals(call: Call, scope: Scope, turns: Collection[int], listed: Collection[str]) -> None:
    with call.db.peek() as db:
        found = ranking.in_window(evidence.occurrences(db, scope.roots, turns), scope.since)
    for occurrence in found:
        call.send(event={"event": "signal", **msgspec.to_builtins(ranking.signal_view(occurrence, listed))})


def _send_news(call: Call, scope: Scope, turns: Collection[int], announced: set[str]) -> None:
    with call.db.read() as db:
        results = Results(db, scope)
    _send_signals(call, scope, turns, results.listed)
    for view in results.actionable():
        if view.id not in announced:
            announced.add(view.id)
            call.send(event={"event": "finding", **msgspec.to_builtins(view, str_keys=True)})
