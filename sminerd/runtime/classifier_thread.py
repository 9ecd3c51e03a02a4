"""The classifier's thread: answers `distill`'s tasks through the API, when asked and on a schedule."""

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from msgspec.structs import asdict, replace

from sminerd.distill.read import is_bare
from sminerd.distill.work import MAX_TRIES
from sminerd.model.classifier import Preview
from sminerd.model.consent import HOW_TO_WIDEN, MESSAGES_ONLY
from sminerd.model.requests import AnswerTasks, Query
from sminerd.model.status import ClassifierStatus
from sminerd.model.tasks import Step, Task, TaskAnswer
from sminerd.model.views import Progress
from sminerd.model.ways import Tally
from sminerd.pipeline.results import Scope
from sminerd.runtime import api_calls
from sminerd.runtime.api_calls import ApiCalls, CallsStoppedError
from sminerd.runtime.distilling import Distiller
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import Worker
from sminerd.store import classifier, evidence, meta, signals, tasks, verdicts
from sminerd.store.database import Connection

_ENOUGH = 20  # messages that are worth a call at once
_LINGER = 900  # seconds for which fewer wait for more


class ApiRun:
    def __init__(self, scope: Scope, other_model: str = "") -> None:
        self.scope = scope
        self.other_model = other_model
        self.tally = Tally()
        self.progress = Progress("classifying")
        self.abandoned = False
        self.done = False


class ClassifierThread(Worker):
    patience = math.inf  # a step is a whole run of calls, each of which has its own deadline

    def __init__(self, runtime: Runtime, refresh: Callable[[Scope], None]) -> None:
        """`refresh` waits until the findings take in the answers so far."""
        super().__init__("classifier", runtime)
        self._distiller = Distiller(runtime, refresh)
        self._runs: deque[ApiRun] = deque()
        self._calls: ApiCalls | None = None
        self.last_call: float | None = None
        self._last_run = 0.0
        self._finished_revision: int | None = None

    def run(self, scope: Scope, report: Callable[[Progress], None]) -> str:
        """If the classifier is on, answer all that waits. Gives the reason if that couldn't be done."""
        if not self.runtime.settings.classifier.enabled or scope.offline:
            return ""
        return self.distill(scope, "", lambda progress: report(replace(progress, stage="classifying"))).cut_short

    def distill(self, scope: Scope, other_model: str, report: Callable[[Progress], None]) -> Tally:
        """Answer all that waits. The stage that it reports is the step."""
        run = ApiRun(scope, other_model)
        self._runs.append(run)
        try:
            self.wait_until(lambda: run.done, lambda: report(run.progress))
        finally:
            run.abandoned = True  # Ctrl-C stops the spending
        return run.tally

    def notices(self) -> tuple[str, ...]:
        settings = self.runtime.settings
        is_narrow = api_calls.allowed_tasks(self.runtime, Scope.of(Query(), settings)).messages_only
        return (f"{MESSAGES_ONLY} {HOW_TO_WIDEN}",) if settings.classifier.enabled and is_narrow else ()

    def preview(self, scope: Scope) -> Preview:
        waiting = self._distiller.next(api_calls.allowed_tasks(self.runtime, scope))
        return api_calls.preview(self.runtime, scope, waiting.tasks, waiting.messages)

    def tick(self) -> None:
        """The scheduled job. It starts a run when enough messages are waiting, or have waited long enough."""
        settings = self.runtime.settings
        if not settings.classifier.enabled or self._runs:
            return
        scope = Scope.of(Query(), settings)
        with self.runtime.db.peek() as db:
            if api_calls.idle_because(db, self.runtime) or meta.get(db, meta.REVISION, 0) == self._finished_revision:
                return
        with self.runtime.db.read() as db:
            backlog = self._backlog(db, scope)
        # With no message waiting, a merge or a fix still may: only a run can tell.
        since = (self.last_call or 0) if backlog else self._last_run
        if backlog >= _ENOUGH or abs(time.time() - since) >= _LINGER:
            self._runs.append(ApiRun(scope))
            self.wake()

    def status(self, db: Connection, scope: Scope) -> ClassifierStatus:
        enabled = self.runtime.settings.classifier.enabled
        return ClassifierStatus(
            enabled,
            api_calls.idle_because(db, self.runtime),
            api_calls.model(self.runtime),
            *classifier.spending(db, api_calls.today()),
            backlog=self._backlog(db, scope) if enabled else 0,
            last_error=api_calls.backoff(db, self.runtime).last_error,
            messages_only=bool(self.notices()),
        )

    def _backlog(self, db: Connection, scope: Scope) -> int:
        """The messages that wait to be read. It is quick, and so may count some that will need no task."""
        everything = not api_calls.allowed_tasks(self.runtime, scope).candidates_only
        given_up = {int(turn) for turn, tries in tasks.refusals(db, Step.READ).items() if tries.count >= MAX_TRIES}
        unread = evidence.messages_in(db, scope.since, scope.roots) - verdicts.read_by_model(db) - given_up
        said = signals.statements(db, unread)
        return sum(not is_bare(one) for one in said if everything or one.kind or one.judgement.is_candidate)

    def abort(self) -> None:
        if calls := self._calls:
            calls.cut()

    def step(self) -> float | None:
        if not self._runs:
            return None
        run = self._runs[0]
        with ApiCalls(self.runtime, offline=run.scope.offline, other_model=run.other_model) as self._calls:
            try:
                self._work(run, self._calls)
            except CallsStoppedError as stopped:
                run.tally.cut_short = stopped.message
            self._last_run = time.time()
            if self._calls.calls:
                self.last_call = self._last_run
        self._runs.popleft().done = True
        return 0

    def _work(self, run: ApiRun, calls: ApiCalls) -> None:
        """One task at a time, so that each obeys the consent, exclusions and patterns of that moment."""
        while not run.abandoned:
            waiting = self._distiller.next(api_calls.allowed_tasks(self.runtime, run.scope, limit=1))
            run.tally.given_up = waiting.given_up
            if not waiting.tasks:
                with self.runtime.db.peek() as db:
                    self._finished_revision = meta.get(db, meta.REVISION, 0)
                return
            [task] = waiting.tasks
            run.progress = Progress(task.step, run.tally.calls, run.tally.calls + waiting.pending)
            if not run.abandoned:
                calls.ask(task, partial(self._take, run, task))

    def _take(self, run: ApiRun, task: Task, answer: str | None) -> bool:
        query = asdict(api_calls.scope_query(run.scope))
        answered = self._distiller.answer(AnswerTasks(answers=(TaskAnswer(task.id, answer),), **query))
        run.tally.count(answered)
        return bool(answered.accepted)
