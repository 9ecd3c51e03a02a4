"""Wiring, start order, supervision and shutdown."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sminerd import skips
from sminerd.ingest.redact import Redactor
from sminerd.model.errors import SminerError
from sminerd.model.settings import seconds
from sminerd.model.skips import Stage
from sminerd.model.views import Forgotten, Progress
from sminerd.pipeline import analysis, forgetting, labels, redaction, skipped
from sminerd.pipeline.results import Scope
from sminerd.runtime import memory
from sminerd.runtime.analysis_thread import AnalysisThread
from sminerd.runtime.classifier_thread import ClassifierThread
from sminerd.runtime.ingest_thread import IngestThread, Listener
from sminerd.runtime.shared import Ending, Runtime
from sminerd.runtime.upkeep import Upkeep
from sminerd.runtime.worker import Worker, explain

if TYPE_CHECKING:
    from sminerd.adopt.decisions import Decisions
    from sminerd.ingest.watch import Watcher
    from sminerd.runtime.notifier_thread import NotifierThread
    from sminerd.runtime.schedule import Schedule

log = logging.getLogger(__name__)

Reporter = Callable[[Progress], None]
_SUPERVISION_PERIOD = 2.0


def _quietly(_: Progress) -> None:
    pass


class Daemon:
    """A temporary daemon works only when a client asks. It starts no watcher and no schedule unless one watches."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.analysis_thread = AnalysisThread(runtime, self._analysed)
        self.ingest_thread = IngestThread(
            runtime, Listener(self.analysis_thread.warm_up, self.analysis_thread.soon, self._at_rest)
        )
        self.classifier = ClassifierThread(runtime, lambda scope: self.refresh(scope, _quietly))
        self.upkeep = Upkeep(runtime, self.ingest_thread.sources)
        self.watcher: Watcher | None = None
        self.schedule: Schedule | None = None
        self.workers: list[Worker] = [self.ingest_thread, self.analysis_thread, self.classifier]
        self._notifier: NotifierThread | None = None
        if not runtime.temporary:
            from sminerd.runtime import notifier_thread

            self._notifier = notifier_thread.NotifierThread(runtime, self.caught_up)
            self.workers.append(self._notifier)
        self._lock = threading.Lock()
        self._worked = False

    def start(self) -> None:
        redaction.start_afresh(self.runtime.db, self.runtime.settings.redact.patterns)
        skipped.restore(self.runtime.db)
        for worker in self.workers:
            worker.start()

    def follow(self) -> None:
        """From now on, take in new lines as they are written."""
        from sminerd.ingest.watch import Watcher  # these two imports would double a temporary daemon's start-up
        from sminerd.runtime.schedule import Schedule

        with self._lock:
            if self.schedule is None and not self.runtime.ended.is_set():
                self.analysis_thread.unasked = True
                self.watcher = Watcher(self.ingest_thread.touched, self.ingest_thread.sweep_soon)
                jobs = {"sweep": self._sweep, "nightly": self._nightly_if_due, "backup": self.upkeep.back_up_decisions}
                jobs |= {} if self.runtime.temporary else {"classify": self.classifier.tick}
                self.schedule = Schedule(self.runtime, jobs)
        self._sweep()

    def supervise(self, data_is_ours: Callable[[], bool]) -> None:
        """Run until the daemon is to end."""
        failure = ""
        while not self.runtime.ended.wait(_SUPERVISION_PERIOD):
            if not data_is_ours():
                log.warning("%s was deleted; starting afresh", self.runtime.data.root)
                self.runtime.end(Ending.STOP if self.runtime.temporary else Ending.RESTART)
            try:
                self._look_around()
            except Exception as error:
                if failure != (failure := repr(error)):
                    log.warning("supervision: %s", explain(error, self.runtime).message)

    def _look_around(self) -> None:
        self.reload_settings()
        if self._worked and self.caught_up():
            self._worked = False
            self.runtime.db.release_memory()
            memory.empty_caches()
            memory.hand_back()
        if self.schedule and self.watcher:
            self.schedule.follow_clock()
            if self.watcher.follow(self.ingest_thread.sources.watched()):
                self.ingest_thread.sweep_soon()
        skipped.save(self.runtime.db)

    def reload_settings(self) -> None:
        if self.runtime.live_settings.reload() and self.schedule:
            self.schedule.now("sweep")
            self.analysis_thread.soon()

    def take_on(self, scope: Scope) -> None:
        """From now on, cover what a request asks about."""
        self.analysis_thread.offline_unasked |= (
            scope.offline and self.runtime.temporary
        )  # it works only on its clients' behalf
        self.ingest_thread.sources.widen(scope.roots, seconds(scope.window))

    def ingest(self, scope: Scope, report: Reporter) -> None:
        """Wait until every line written before now has been read."""
        self.take_on(scope)
        self.redact_again()
        self.ingest_thread.catch_up(report)
        if labels.sync(self.runtime.db, self.runtime.data):
            self.ingest_thread.catch_up(report)

    def refresh(self, scope: Scope, report: Reporter, *, force: bool = False) -> None:
        """Wait until the findings take in every line written before now. `force` is for a full pass."""
        if force:
            self._try_skipped_again()
        self.ingest(scope, report)
        self.analysis_thread.refresh(scope.min_count, report, offline=scope.offline, force=force)

    def _try_skipped_again(self) -> None:
        if skipped.mark_pending(self.runtime.db):
            self.ingest_thread.try_again()

    def redact_again(self) -> None:
        """After an upgrade or a new pattern, wait until all that is stored has been redacted in the new way."""
        if self.upkeep.redact_again():
            self.analysis_thread.soon()

    def caught_up(self) -> bool:
        return self.ingest_thread.at_rest and self.analysis_thread.at_rest

    def decisions(self) -> "Decisions":
        from sminerd.adopt.decisions import Decisions  # most daemons never see one

        runtime = self.runtime
        redactor = Redactor(runtime.settings.redact.patterns)
        return Decisions(runtime.db, runtime.data, redactor, self.analysis_thread.repropose, self.decided)

    def decided(self) -> None:
        if self.schedule:
            self.schedule.now("backup")

    def verdicts_came(self) -> None:
        self.ingest_thread.wake()
        self.analysis_thread.soon()
        self.decided()

    def forget(self, repo: str) -> Forgotten:
        with self.upkeep.lock:
            forgotten = forgetting.forget(self.runtime.db, self.runtime.data, repo, self.ingest_thread.sources.forgot)
            self.upkeep.back_up()
        self.ingest_thread.sweep_soon()
        self.analysis_thread.soon()
        return forgotten

    def stop(self) -> None:
        self.runtime.end()
        with self._lock:
            if self.watcher:
                self.watcher.follow({})
        for worker in self.workers:
            worker.stop()
        if self.schedule:
            self.schedule.stop()
        if self.runtime.ending is Ending.STOP:
            self._leave_in_order()
        self.runtime.db.close()

    def _leave_in_order(self) -> None:
        """Without a service, this is the only time that the nightly work can be done."""
        try:
            with skips.skipping(Stage.UPKEEP, "nightly"):
                if self.runtime.temporary and self.ingest_thread.last_sweep and self.upkeep.nightly_is_due():
                    self.upkeep.nightly()
                    skips.made_up_for(Stage.UPKEEP, "nightly")
            skipped.save(self.runtime.db)
            self.upkeep.back_up_decisions()
        except Exception as error:
            log.warning("no backup was made: %s", explain(error, self.runtime).message)

    def _sweep(self) -> None:
        if self.watcher:
            self.watcher.follow(self.ingest_thread.sources.watched(), retry=True)
        try:
            labels.sync(self.runtime.db, self.runtime.data)
        finally:
            self.ingest_thread.sweep_soon()
        self.redact_again()

    def _nightly_if_due(self) -> None:
        """A thread that fails shows its own error and tries again by itself. The backup doesn't wait for that."""
        if not self.upkeep.nightly_is_due():
            return
        started = time.time()
        self._try_skipped_again()
        with suppress(SminerError):
            self.ingest_thread.catch_up(_quietly)
        if self.runtime.ended.is_set():
            return
        self.upkeep.nightly()
        with suppress(SminerError):
            refresh = partial(self.analysis_thread.refresh, self.runtime.settings.min_count, _quietly, offline=False)
            refresh()
            if analysis.last_full_pass(self.runtime.db) < started:  # at a first start, the backfill has just had one
                refresh(force=True)
            log.info("nightly backup, pruning and re-cluster took %.1f s", time.time() - started)

    def _analysed(self, changed: frozenset[str] | None) -> None:
        if self._notifier:
            self._notifier.hear_of(changed)
        self._at_rest()

    def _at_rest(self) -> None:
        self._worked = True
        if self._notifier:
            self._notifier.wake()
