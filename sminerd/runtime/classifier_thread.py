"""The classifier's thread: asks about pending messages, then about new findings, and stores each answer at once."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from sminerd.distill import answers, batches
from sminerd.distill.batches import Item
from sminerd.model.findings import ModelWording
from sminerd.model.requests import Query
from sminerd.model.status import ClassifierStatus
from sminerd.model.views import Progress
from sminerd.pipeline import classification
from sminerd.pipeline.results import Scope
from sminerd.runtime import api_calls
from sminerd.runtime.api_calls import ApiCalls, CallsStoppedError
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import Worker
from sminerd.store import classifier, findings, meta, verdicts
from sminerd.store.database import Connection

_LINGER = 900  # seconds for which a batch that isn't full waits for more messages
_DRAFT_TRIES = 2


class Run:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.progress = Progress("classifying")
        self.abandoned = False
        self.cut_short = ""  # why it ended with work left
        self.done = False


class ClassifierThread(Worker):
    def __init__(self, runtime: Runtime, refresh: Callable[[Scope], None]) -> None:
        """`refresh` waits until the findings take in the verdicts so far."""
        super().__init__("classifier", runtime)
        self._refresh = refresh
        self._runs: deque[Run] = deque()
        self._line: ApiCalls | None = None
        self.last_call: float | None = None
        self._finished_revision: int | None = None

    def run(self, scope: Scope, report: Callable[[Progress], None]) -> str:
        """Classify all that is pending, and wait for it. Gives the reason if that couldn't be done."""
        if not self.runtime.settings.classifier.enabled or scope.offline:
            return ""
        run = Run(scope)
        self._runs.append(run)
        try:
            self.wait_until(lambda: run.done, lambda: report(run.progress))
        finally:
            run.abandoned = True  # Ctrl-C stops the spending
        return run.cut_short

    def tick(self) -> None:
        """The scheduled job. It starts a run when a batch is full, or has waited long enough."""
        settings = self.runtime.settings
        if not settings.classifier.enabled or self._runs:
            return
        scope = Scope.of(Query(), settings)
        with self.runtime.db.peek() as db:
            if api_calls.idle_because(db, self.runtime) or meta.get(db, meta.REVISION, 0) == self._finished_revision:
                return
        with self.runtime.db.read() as db:
            full = len(classification.candidates(db, scope, settings)) >= batches.BATCH_SIZES[0]
        if full or abs(time.time() - (self.last_call or 0)) >= _LINGER:
            self._runs.append(Run(scope))
            self.wake()

    def status(self, db: Connection, scope: Scope) -> ClassifierStatus:
        settings = self.runtime.settings
        enabled = settings.classifier.enabled
        return ClassifierStatus(
            enabled,
            api_calls.idle_because(db, self.runtime),
            settings.classifier.model,
            *classifier.spending(db, api_calls.today()),
            backlog=len(classification.candidates(db, scope, settings)) if enabled else 0,
            last_error=api_calls.backoff(db, self.runtime).last_error,
        )

    def abort(self) -> None:
        if current := self._line:
            current.cut()

    def step(self) -> float | None:
        if not self._runs:
            return None
        run = self._runs[0]
        with ApiCalls(self.runtime, offline=run.scope.offline) as self._line:
            try:
                self._work(run, self._line)
            except CallsStoppedError as closed:
                run.cut_short = closed.message
            if self._line.calls:
                self.last_call = time.time()
                self._refresh(run.scope)
        self._runs.popleft().done = True
        return 0

    def _work(self, run: Run, calls: ApiCalls) -> None:
        self._refresh(run.scope)
        while not run.abandoned and self._ask_about_messages(run, calls):
            self._refresh(run.scope)  # which can make signals, and so candidates, of further messages
        with self.runtime.db.read() as db:
            waiting = classification.undrafted(db, run.scope, self.runtime.settings)
            revision = meta.get(db, meta.REVISION, 0)
        for done, undrafted in enumerate(waiting):
            run.progress = Progress("classifying", done, len(waiting))
            if not run.abandoned and self._may_send(undrafted.quoted):
                self._ask_about_finding(undrafted, calls)
        self._finished_revision = None if run.abandoned else revision

    def _ask_about_messages(self, run: Run, calls: ApiCalls) -> bool:
        """Go once through the pending batches. False if there were none."""
        with self.runtime.db.read() as db:
            waiting = classification.message_batches(db, run.scope, self.runtime.settings)
        for done, batch in enumerate(waiting):
            run.progress = Progress("classifying", done, len(waiting))
            if run.abandoned or not self._may_send(batch):
                break
            parse = partial(answers.verdicts, asked=batch, redact=classification.redaction(self.runtime.settings))
            given = calls.ask(batches.about_messages(batch), parse) or []
            with self.runtime.db.write(durable=True) as db:
                verdicts.save(db, given)
                classifier.note_failure(db, {one.turn for one in batch} - {verdict.turn for verdict in given})
        return bool(waiting)

    def _may_send(self, items: Sequence[Item]) -> bool:
        """A run can take minutes, in which a repository may be excluded or forgotten, or a pattern added."""
        with self.runtime.db.read() as db:
            return classification.still_stand(db, items, self.runtime.settings)

    def _ask_about_finding(self, undrafted: classification.Undrafted, calls: ApiCalls) -> None:
        redact = classification.redaction(self.runtime.settings)
        draft = None
        for tried in range(_DRAFT_TRIES):
            quoted = undrafted.quoted[:: tried + 1]
            parse = partial(answers.draft, asked=quoted, members=undrafted.members, redact=redact)
            if draft := calls.ask(batches.about_finding(quoted), parse):
                break
        if self._may_send(undrafted.quoted):
            with self.runtime.db.write(durable=True) as db:
                findings.save_draft(db, undrafted.finding, draft or ModelWording(tuple(undrafted.members)))
