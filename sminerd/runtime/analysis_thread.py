"""The analysis thread: decides when an analysis runs, for a command that waits or for none."""

import threading
import time
from collections.abc import Callable

from sminerd.model.findings import Finding
from sminerd.model.remedies import Proposal
from sminerd.model.views import Progress
from sminerd.pipeline.jobs import ReproposeJob
from sminerd.runtime.analysing import DEADLINE, Analyser
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import Worker

_SETTLE = 0.3  # a message's reply and next action often follow at once


class AnalysisThread(Worker):
    def __init__(self, runtime: Runtime, analysed: Callable[[frozenset[str] | None], None]) -> None:
        """`analysed` is given the findings that have changed, or None if it may be any."""
        super().__init__("analysis", runtime)
        self._busy = False
        self.unasked = not runtime.temporary  # whether it runs with no client waiting
        self.offline_unasked = False  # and whether such runs are offline, whatever the settings say
        self._analysed = analysed
        self._analyser = Analyser(runtime)
        self._lock = threading.Lock()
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
        self._analyser.warm_up()

    def refresh(
        self, min_count: int, report: Callable[[Progress], None], *, offline: bool, force: bool = False
    ) -> None:
        """Wait until the findings and their proposals take in all that has been detected so far."""
        with self._lock:
            self._lowest_count = min(min_count, self._lowest_count or min_count)
        if not force and self._analyser.is_current(self._min_count()):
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
                    request = ReproposeJob(str(self.runtime.db.path), some)
                    proposals |= child.call(job, request, dict[str, Proposal], DEADLINE)
        return proposals

    def abort(self) -> None:
        self._analyser.abort()

    def step(self) -> float | None:
        with self._lock:
            asked, force, offline, due = self._asked, self._force, self._offline or self.offline_unasked, self._due
            if asked == self._answered and (due is None or due > time.monotonic()):
                return None if due is None else max(due - time.monotonic(), 0.01)
            self._busy, self._due = True, None
        started, event = time.monotonic(), None
        try:
            event = self._analyser.run(self._min_count(), asked=asked != self._answered, force=force, offline=offline)
        finally:
            with self._lock:
                self._busy, self._rested = False, time.monotonic() + (time.monotonic() - started) / 2
                if event is None:
                    self._due = started
                elif asked == self._asked:
                    self._force = self._offline = False
        if event is not None:
            self.runtime.events.publish(event)
            self._answered = asked
            self._analysed(event.findings)
        return 0

    def _min_count(self) -> int:
        configured = self.runtime.settings.min_count
        return min(configured, self._lowest_count or configured)
