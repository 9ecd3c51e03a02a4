"""One typed method for each of the daemon's calls. Commands never touch the wire."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, Self, TypeVar

import msgspec
from msgspec.structs import asdict

from sminerctl.connection import Connection, DaemonGoneError
from sminerd.model.audit import Audit
from sminerd.model.classifier import Export, Imported, Preview, Skill
from sminerd.model.findings import Choice
from sminerd.model.health import Checkup, Delivery
from sminerd.model.labels import Evaluation, LabelSample
from sminerd.model.requests import Query, Upload
from sminerd.model.signals import SignalKind
from sminerd.model.status import DaemonStatus
from sminerd.model.tasks import MAX_PROMPT, Answered, TaskAnswer, Tasks
from sminerd.model.views import Adoption, Findings, FindingView, Forgotten, Progress, Report, Signals, Totals
from sminerd.model.ways import Tally
from sminerd.paths import DataDir

_Result = TypeVar("_Result")
_TRIES = 4
_RESTART_SECONDS = 5


def _unheard(_: Progress | None) -> None:
    pass


class Client:
    """Use it in a `with` block. `progress` is called while the daemon catches up, and with None when it has."""

    def __init__(self, query: Query | None = None, progress: Callable[[Progress | None], None] = _unheard) -> None:
        self._query = query or Query()
        self._progress = progress
        self._connection: Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._disconnect()

    @property
    def connection(self) -> Connection:
        """Starts a temporary daemon if none is running."""
        self._connection = self._connection or Connection.open(DataDir())
        return self._connection

    def connect_if_running(self, timeout: float = 15) -> bool:
        self._connection = self._connection or Connection.to_running(DataDir(), timeout)
        return self._connection is not None

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _frames(self, method: str, params: dict[str, Any], *, endless: bool = False) -> Iterator[dict[str, Any]]:
        """Every method can be repeated, so one that meets a daemon ending is put to the next daemon."""
        tries = 0
        while True:
            try:
                for frame in self.connection.exchange(method, asdict(self._query) | params, endless=endless):
                    self._progress(msgspec.convert(frame["progress"], Progress) if "progress" in frame else None)
                    tries = 0 if "event" in frame else tries
                    yield frame
                return
            except DaemonGoneError:
                lasting = self._connection is not None and not self._connection.temporary
                self._disconnect()
                if (tries := tries + 1) == _TRIES or (lasting and not self._await_return()):
                    raise
                time.sleep(0.05 * tries)

    def _await_return(self) -> bool:
        """A temporary daemon mustn't take over a request from `sminerd`, whose roots and `--offline` it lacks."""
        deadline = time.monotonic() + _RESTART_SECONDS
        while not self.connect_if_running() and time.monotonic() < deadline:
            time.sleep(0.05)
        return self._connection is not None

    def _call(self, method: str, result: type[_Result], **params: Any) -> _Result:
        try:
            *_, last = self._frames(method, params)
        finally:
            self._progress(None)
        return msgspec.convert(last["result"], result, builtin_types=(bytes,), str_keys=True)

    def status(self, timeout: float = 15) -> DaemonStatus:
        """Starts no daemon."""
        try:
            if self.connect_if_running(timeout):
                *_, last = self.connection.exchange("daemon.status", self._query)
                return msgspec.convert(last["result"], DaemonStatus)
        except DaemonGoneError:
            self._disconnect()
        return DaemonStatus(running=False)

    def check(self) -> Checkup:
        return self._call("daemon.check", Checkup)

    def test_notification(self) -> Delivery:
        return self._call("notification.test", Delivery)

    def ingest(self) -> Totals:
        return self._call("ingest", Totals)

    def analyze(self) -> Totals:
        return self._call("analyze", Totals)

    def report(self, repo: str = "") -> Report:
        return self._call("report", Report, repo=repo)

    def audit(self, repo: str = "") -> Audit:
        return self._call("audit", Audit, repo=repo)

    def signals(self, kind: SignalKind | None = None) -> Signals:
        return self._call("signal.list", Signals, kind=kind)

    def findings(self, status: Literal["open", "accepted", "dismissed", "all"] = "open") -> Findings:
        return self._call("finding.list", Findings, status=status)

    def known_findings(self) -> Findings:
        """All findings as they were last analysed, at once."""
        return self._call("finding.known", Findings)

    def finding(self, name: str) -> FindingView:
        return self._call("finding.show", FindingView, id=name)

    def dismiss(self, ids: Sequence[str], reason: str = "") -> Findings:
        return self._call("finding.dismiss", Findings, ids=ids, reason=reason)

    def reopen(self, ids: Sequence[str]) -> Findings:
        return self._call("finding.reopen", Findings, ids=ids)

    def add_finding(self, text: str, repo: str = "") -> FindingView:
        return self._call("finding.add", FindingView, text=text, repo=repo)

    def merge(self, ids: Sequence[str]) -> FindingView:
        return self._call("finding.merge", FindingView, ids=ids)

    def revise(self, ids: Sequence[str], choice: Choice) -> Findings:
        return self._call("finding.revise", Findings, ids=ids, choice=choice)

    def preview(self, ids: Sequence[str], choice: Choice) -> Adoption:
        return self._call("finding.preview", Adoption, ids=ids, choice=choice)

    def prepare(self, ids: Sequence[str]) -> Adoption:
        return self._call("finding.prepare", Adoption, ids=ids)

    def release(self, ids: Sequence[str]) -> Findings:
        return self._call("finding.release", Findings, ids=ids)

    def accept(self, ids: Sequence[str], *, applied: bool = False) -> Adoption:
        return self._call("finding.accept", Adoption, ids=ids, applied=applied)

    def prepare_undo(self, ids: Sequence[str], repo: str = "") -> Adoption:
        return self._call("finding.prepare_undo", Adoption, ids=ids, repo=repo)

    def undo(self, ids: Sequence[str], repo: str = "", absent: Sequence[str] = ()) -> Findings:
        return self._call("finding.undo", Findings, ids=ids, repo=repo, absent=absent)

    def forget(self, repo: str) -> Forgotten:
        return self._call("forget", Forgotten, repo=repo)

    def label_sample(self, limit: int) -> LabelSample:
        return self._call("label.sample", LabelSample, limit=limit)

    def evaluate(self, labels: Upload | None, pairs: Upload | None, *, live: bool = False) -> Evaluation:
        return self._call("eval", Evaluation, labels=labels, pairs=pairs, live=live)

    def evaluation_preview(self, labels: Upload | None, pairs: Upload | None) -> Preview:
        return self._call("eval.preview", Preview, labels=labels, pairs=pairs)

    def classifier_preview(self) -> Preview:
        return self._call("classifier.preview", Preview)

    def next_tasks(
        self,
        limit: int | None = None,
        *,
        max_characters: int = MAX_PROMPT,
        try_again: bool = False,
        agents: Sequence[str] | None = None,
    ) -> Tasks:
        return self._call(
            "distill.next", Tasks, limit=limit, max_characters=max_characters, try_again=try_again, agents=agents
        )

    def answer_tasks(self, answers: Sequence[TaskAnswer]) -> Answered:
        return self._call("distill.answer", Answered, answers=answers)

    def distill_by_api(self, model: str = "") -> Tally:
        return self._call("distill.api", Tally, model=model)

    def export_feedback(self, limit: int) -> Export:
        return self._call("feedback.export", Export, limit=limit)

    def import_feedback(self, file: Upload) -> Imported:
        return self._call("feedback.import", Imported, file=file)

    def feedback_skill(self) -> Skill:
        return self._call("feedback.skill", Skill)

    def watch(self) -> Iterator[dict[str, Any]]:
        """Events, for ever. Each has the fields of a `SignalView` or a `FindingView`, and `event` says which."""
        return (frame["event"] for frame in self._frames("watch", {}, endless=True) if "event" in frame)
