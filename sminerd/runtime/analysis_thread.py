"""The analysis thread: has a child cluster the signals and propose remedies, and writes what it returns."""

import threading
import time
from collections.abc import Callable

from sminerd.model.findings import Analysis, Finding
from sminerd.model.remedies import Proposal
from sminerd.model.views import Progress
from sminerd.pipeline import findings
from sminerd.pipeline.jobs import AnalysisJob, Clustering, ProposalJob
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Event, Runtime
from sminerd.runtime.worker import Worker

DEADLINE = 900
_SETTLE = 0.3  # a message's reply and next action often follow at once


class AnalysisThread(Worker):
    def __init__(self, runtime: Runtime, analysed: Callable[[], None]) -> None:
        super().__init__("analysis", runtime)
        self._busy = False
        self.unasked = not runtime.temporary  # whether it runs with no client waiting
        self.offline_unasked = False  # and whether such runs are offline, whatever the settings say
        self._analysed = analysed
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._spare: Child | None = None
        self._due: float | None = None
        self._rested = 0.0
        self._asked = self._answered = 0
        self._force = self._offline = False
        self._lowest_count: int | None = None

    @property
    def at_rest(self) -> bool:
        with self._lock:
            return not self._busy and self._due is None

    def soon(self) -> None:
        """Analyse shortly, after a rest half as long as the last run took."""
        if self.unasked:
            with self._lock:
                self._due = self._due or max(time.monotonic() + _SETTLE, self._rested)
            self.wake()

    def warm_up(self) -> None:
        """Start the next child now, while a backfill leaves a core idle."""
        with self._lock:
            self._spare = self._spare or Child("analyse")

    def _take_spare(self) -> Child | None:
        with self._lock:
            spare, self._spare = self._spare, None
        return spare

    def refresh(
        self, min_count: int, report: Callable[[Progress], None], *, offline: bool, force: bool = False
    ) -> None:
        """Wait until the findings take in all that has been detected so far."""
        with self._lock:
            self._lowest_count = min(min_count, self._lowest_count or min_count)
        if not force and self._is_current():
            return
        with self._lock:
            self._asked += 1
            ticket = self._asked
            self._force |= force
            self._offline |= offline
        self.wait_until(lambda: self._answered >= ticket, lambda: report(Progress("analysing")))

    def repropose(self, chosen: list[Finding]) -> dict[str, Proposal]:
        """For a request's thread: the proposals that these findings would have. Nothing is stored."""
        proposals: dict[str, Proposal] = {}
        with Child() as child:
            for job, is_audit_fix in (("repropose", False), ("revise_fixes", True)):
                if some := [finding for finding in chosen if finding.is_audit_fix == is_audit_fix]:
                    request = ProposalJob(str(self.runtime.db.path), some)
                    proposals |= child.call(job, request, dict[str, Proposal], DEADLINE)
        return proposals

    def abort(self) -> None:
        for child in filter(None, (self._child, self._take_spare())):
            child.kill()

    def step(self) -> float | None:
        with self._lock:
            asked, force, offline, due = self._asked, self._force, self._offline, self._due
            if asked == self._answered and (due is None or due > time.monotonic()):
                return None if due is None else max(due - time.monotonic(), 0.01)
            self._busy, self._due = True, None
        started, done = time.monotonic(), False
        try:
            done = (not force and self._is_current()) or self._analyse(offline)
        finally:
            if unused := self._take_spare():
                unused.close()
            with self._lock:
                self._busy, self._rested = False, time.monotonic() + (time.monotonic() - started) / 2
                if not done:
                    self._due = started
                elif asked == self._asked:
                    self._force = self._offline = False
        if done:
            self._answered = asked
            self._analysed()
        return 0

    def _min_count(self) -> int:
        configured = self.runtime.settings.min_count
        return min(configured, self._lowest_count or configured)

    def _is_current(self) -> bool:
        return findings.is_current(self.runtime.db, self.runtime.settings, self._min_count())

    def _analyse(self, offline: bool) -> bool:
        """False if the user decided something meanwhile, which the result doesn't know of."""
        settings = self.runtime.settings
        clustering = Clustering.of(settings, offline or self.offline_unasked)
        job = AnalysisJob(str(self.runtime.db.path), clustering, self._min_count(), time.time())
        began_in = findings.circumstances(settings)
        with self._take_spare() or Child() as self._child:
            analysis = self._child.call("analyse", job, Analysis, DEADLINE)
        new = findings.store(self.runtime.db, job, began_in, analysis)
        if new is not None:
            self.runtime.events.publish(Event(frozenset(new), analysed=True))
        return new is not None
