"""Takes the steps of an analysis that are due. `pipeline/analysis.py` has an overview."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sminerd.model.analysis import GroupingPart, Proposed
from sminerd.model.settings import Settings
from sminerd.pipeline import analysis
from sminerd.pipeline.analysis import Due
from sminerd.pipeline.jobs import Clustering, GroupingJob, ProposingJob
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Event, Runtime

log = logging.getLogger(__name__)

DEADLINE = 900  # seconds, for a job that may go over the whole history
_SHORT_DEADLINE = 120  # for a few findings' proposals


class Analyser:
    """Only `warm_up` and `abort` are for other threads than the analysis thread."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._child: Child | None = None
        # What has been grouped and not yet told of. A crash loses it, so at first any finding may have changed.
        self._changed: set[str] | None = None
        self._new_signals: set[int] = set()

    def warm_up(self) -> None:
        """Start the next child now, while a backfill leaves a core idle."""
        with suppress(OSError):  # the analysis itself will tell of it
            self._started("regroup", "propose")

    def abort(self) -> None:
        if child := self._child:
            child.kill()

    def is_current(self, min_count: int) -> bool:
        db, settings = self._runtime.db, self._runtime.settings
        return analysis.grouping_due(db, settings) is Due.NOTHING and not analysis.proposing_due(db, min_count)

    def run(self, min_count: int, *, asked: bool, force: bool, offline: bool) -> Event | None:
        """Gives what there is to tell. None if the user decided something meanwhile, and it must be run again."""
        with self._child_closed_after():
            if not (self._group(force=force, offline=offline) and self._propose(min_count, asked=asked)):
                return None
        changed = None if self._changed is None else frozenset(self._changed)
        event = Event(frozenset(self._new_signals), analysed=True, findings=changed)
        self._changed, self._new_signals = set(), set()
        return event

    def _group(self, *, force: bool, offline: bool) -> bool:
        db, settings = self._runtime.db, self._runtime.settings
        clustering = Clustering.of(settings, offline)
        due = Due.EVERYTHING if force else analysis.grouping_due(db, settings)
        if due is Due.NOTHING:
            return True
        if due is Due.NEARBY and (part := self._nearby(clustering)):
            return self._store(settings, part)
        self._changed = None
        parts = self._started().parts("regroup", GroupingJob(str(db.path), clustering), GroupingPart, DEADLINE)
        return all(self._store(settings, part) for part in parts)

    def _nearby(self, clustering: Clustering) -> GroupingPart | None:
        try:
            from sminerd.pipeline.nearby import regroup_nearby  # a daemon that sees no live session does without it

            with self._runtime.db.read() as db:
                return regroup_nearby(db, clustering)
        except Exception:  # the full pass doesn't depend on kept work, and replaces it
            log.exception("grouping near what is new failed, so everything is grouped")
            return None

    def _store(self, settings: Settings, part: GroupingPart) -> bool:
        new = analysis.store_grouping(self._runtime.db, settings, part)
        if new is not None and part.regrouped:
            self._new_signals |= new
            if self._changed is not None and part.regrouped.within:
                self._changed |= {cluster.id for cluster in part.regrouped.grouping.clusters}
        return new is not None

    def _propose(self, min_count: int, *, asked: bool) -> bool:
        db = self._runtime.db
        if asked or self._changed is None:
            job = analysis.proposing_due(db, min_count)
        else:
            news = analysis.could_be_news(db, self._changed, min_count)
            job = ProposingJob(str(db.path), min_count, time.time(), only=news) if news else None
        if job is None:
            return True
        if job.only is None:
            self._changed = None
        deadline = DEADLINE if job.only is None else _SHORT_DEADLINE
        return analysis.store_proposed(db, job, self._started().call("propose", job, Proposed, deadline))

    def _started(self, *jobs: str) -> Child:
        with self._lock:
            self._child = self._child or Child(*jobs)
            return self._child

    @contextmanager
    def _child_closed_after(self) -> Iterator[None]:
        try:
            yield
        finally:
            with self._lock:
                child, self._child = self._child, None
            if child:
                child.close()
