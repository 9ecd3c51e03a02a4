"""The notifier's thread: announces each new finding once. What is owed is a query, so a restart loses nothing."""

import logging
import time
from collections.abc import Callable, Sequence

from sminerd.model.requests import Query
from sminerd.model.views import FindingView
from sminerd.notify import desktop, policy, wording
from sminerd.pipeline.results import Results, Scope
from sminerd.report import ranking
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import Worker
from sminerd.store import findings, meta, notifications
from sminerd.store.database import Connection

log = logging.getLogger(__name__)

# A service starts at login, a moment before the desktop does. On a server, no desktop ever comes.
_FIRST_RETRY = 5.0
_LONGEST_RETRY = 3_600.0


class NotifierThread(Worker):
    patience = 120

    def __init__(self, runtime: Runtime, caught_up: Callable[[], bool]) -> None:
        """Wake it whenever `caught_up` may have become true. Waiting for that makes one summary of a backfill."""
        super().__init__("notifier", runtime)
        self._caught_up = caught_up
        self._looked_at: object = None
        self._due: float | None = None  # by the wall clock, which also runs while the machine sleeps
        self._retry = 0.0
        self._held = False  # by the day's limit
        self._old_news: set[str] | None = None
        self._unrecorded: list[str] = []
        self._news = 0  # counts the analyses that may have changed what is owed

    def hear_of(self, changed: frozenset[str] | None) -> None:
        """An analysis has changed these findings, or with None any. That is seldom a reason to read them."""
        if changed is None or (not (self._held or self._retry) and self._any_unannounced(changed)):
            self._news += 1

    def _any_unannounced(self, names: frozenset[str]) -> bool:
        with self.runtime.db.peek() as db:
            found = findings.load(db, names.difference(self._old_news or ())).values()
        return any(one.proposal and not (one.proposal.ignored or one.notified or one.pinned) for one in found)

    def step(self) -> float | None:
        self._record()
        if self._old_news is None:
            self._old_news = self._seen()
        if not self.runtime.settings.notifications.enabled or not self._caught_up():
            return None
        state = (self._news, self._scope())
        is_due = self._due is not None and self._due <= time.time()
        if is_due and state == self._looked_at and self._retry and not desktop.probe().delivered:
            self._wait_longer()  # asking for a desktop costs far less than reading the findings
            self._due = time.time() + self._retry
        elif is_due or state != self._looked_at:
            self._due = self._look(time.time())
            self._looked_at = state
        return None if self._due is None else max(self._due - time.time(), 0.01)

    def _scope(self) -> Scope:
        return Scope.of(Query(), self.runtime.settings)

    def _seen(self) -> set[str]:
        """The findings that a command has shown. Those from before this start, or from a long wait, are no news."""
        with self.runtime.db.read() as db:
            results = Results(db, self._scope())
        return {name for name in results.listed if results.findings[name].seen}

    def _look(self, now: float) -> float | None:
        """Announce what has settled. Gives the time to look again, if anything is left waiting."""
        with self.runtime.db.peek() as db:
            allowed = policy.allowed_at(notifications.sent(db), now)
            if self._held and allowed <= now:
                self._old_news = self._seen()
            owed = self._owed(db, now)
        self._held = bool(owed) and allowed > now
        if self._held:
            return allowed
        due = [view for view, settled in owed if settled <= now]
        later = [settled for _, settled in owed if settled > now]
        if due and not self._announce(due):
            later.append(time.time() + self._retry)
        return min(later, default=None)

    def _owed(self, db: Connection, now: float) -> list[tuple[FindingView, float]]:
        """The findings that have yet to be announced, ranked, each with the time when its verdicts settle."""
        scope = self._scope()
        results = Results(db, scope)
        # A reply settles nothing until an analysis has taken it in.
        analysed = (meta.get(db, meta.GROUPED) or {}).get("revision") == meta.get(db, meta.REVISION, 0)
        owed = []
        for view in results.actionable():
            finding = results.findings[view.id]
            if finding.notified or finding.pinned or finding.proposal is None or view.id in (self._old_news or ()):
                continue
            evidence = [one.evidence for one in ranking.in_window(results.occurrences[view.id], scope.since)]
            answered = notifications.answered(db, (one.turn for one in evidence)) if analysed else set()
            owed.append((view, policy.settles_at(evidence, answered, scope.min_count, now)))
        return owed

    def _announce(self, views: Sequence[FindingView]) -> bool:
        delivery = desktop.send(wording.announcement(views))
        if not (delivery.delivered or delivery.unanswered):  # in doubt, better none than two
            if not self._retry:
                log.info("new findings will be announced when there is a desktop: %s", delivery.message)
            self._wait_longer()
            return False
        self._retry, self._unrecorded = 0.0, [view.id for view in views]
        log.info("announced %s: %s", ", ".join(self._unrecorded), delivery.message)
        self._record()
        return True

    def _wait_longer(self) -> None:
        self._retry = min(2 * self._retry or _FIRST_RETRY, _LONGEST_RETRY)

    def _record(self) -> None:
        """On a full disk this fails at each step, so that nothing more is sent until it has worked."""
        if self._unrecorded:
            now = time.time()
            with self.runtime.db.write(durable=True) as db:
                notifications.record(db, self._unrecorded, [*policy.recent(notifications.sent(db), now), now])
            self._unrecorded = []
