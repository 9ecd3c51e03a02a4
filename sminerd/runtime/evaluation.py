"""The parts of an evaluation that need a child process or a call to the classifier."""

from collections.abc import Mapping, Sequence
from functools import partial

from sminerd.distill.read import ReadWork, is_bare, wording
from sminerd.distill.shapes import UnusableError
from sminerd.distill.work import MAX_TRIES, Terms
from sminerd.evaluate.messages import measure
from sminerd.ingest.redact import Redactor
from sminerd.judge.labelled import Labelled, parse_pairs
from sminerd.language.cues import has_cue
from sminerd.model.classifier import Preview
from sminerd.model.distilled import Checked, Refusal
from sminerd.model.errors import PreconditionError
from sminerd.model.labels import Score
from sminerd.model.requests import Upload
from sminerd.model.signals import Statement
from sminerd.model.tasks import MAX_PROMPT, Task
from sminerd.model.views import Progress
from sminerd.pipeline.jobs import Clustering, PairsJob
from sminerd.pipeline.results import Scope
from sminerd.runtime import api_calls
from sminerd.runtime.analysing import DEADLINE
from sminerd.runtime.api_calls import ApiCalls
from sminerd.runtime.child import Child
from sminerd.runtime.daemon import Reporter
from sminerd.runtime.shared import Runtime, load_judge
from sminerd.store import classifier


def preview_live(runtime: Runtime, scope: Scope, rows: Sequence[Labelled]) -> Preview:
    work = _read_work(runtime, _statements(runtime, _sendable(runtime, scope, rows)), {})
    tasks = [_task(work, subjects) for subjects in work.batches(work.waiting)]
    return api_calls.preview(runtime, scope, tasks, len(work.waiting))


def _sendable(runtime: Runtime, scope: Scope, rows: Sequence[Labelled]) -> list[Labelled]:
    """The user's own labels may come from a repository that they have excluded since, or from a new agent."""
    with runtime.db.read() as db:
        hidden = classifier.hidden_sessions(db, api_calls.allowed_tasks(runtime, scope).agents)
    return [row for row in rows if row.session not in hidden]


def _statements(runtime: Runtime, rows: Sequence[Labelled]) -> list[Statement]:
    """Each row as a session of its own, since the rows of a labels file don't follow one another."""
    judge = load_judge(runtime.settings.judge.weights)
    return [Statement(n, str(n), "", 0, row.message, judge.judge(row.message)) for n, row in enumerate(rows)]


def _read_work(runtime: Runtime, unread: Sequence[Statement], refusals: Mapping[str, Refusal]) -> ReadWork:
    redact = Redactor(runtime.settings.redact.patterns).clean_whole
    return ReadWork(Terms(MAX_PROMPT, redact, refusals), unread, {}, messages_only=True)


def _task(work: ReadWork, subjects: Sequence[str]) -> Task:
    return Task("", work.step, work.prompt(subjects), work.schema)


def score_live(runtime: Runtime, scope: Scope, rows: Sequence[Labelled], report: Reporter) -> dict[str, Score]:
    """`classifier` is its word on every row. `pipeline` has the local judge's for the rows that wouldn't be sent."""
    rows = _sendable(runtime, scope, rows)
    said = _statements(runtime, rows)
    pushes_back = _ask(runtime, scope, said, report)
    everything = not api_calls.allowed_tasks(runtime, scope).candidates_only

    def concluded(one: Statement) -> bool:
        local = one.judgement.is_pushback
        is_signal = local or one.message.after_interrupt or has_cue(one.message.text)
        is_sent = is_signal or (not is_bare(one) and (everything or one.judgement.is_candidate))
        return pushes_back.get(wording(one), local) if is_sent else local

    truth = [row.correction for row in rows]
    return {
        "classifier": measure((pushes_back.get(wording(one), False) for one in said), truth),
        "pipeline": measure(map(concluded, said), truth),
    }


def _ask(runtime: Runtime, scope: Scope, said: Sequence[Statement], report: Reporter) -> dict[str, bool]:
    """Whether each wording pushes back, by the read step. Nothing is stored."""
    pushes_back: dict[str, bool] = {}
    refusals: dict[str, Refusal] = {}

    def take(work: ReadWork, subjects: Sequence[str], answer: str | None) -> bool:
        try:
            checked = work.check(subjects, answer)
        except UnusableError as error:
            checked = Checked(faults=dict.fromkeys(subjects, str(error)))
        pushes_back.update({wording(said[one.turn]): one.pushback for one in checked.readings})
        refusals.update({one: Refusal(work.tries(one) + 1, fault) for one, fault in checked.faults.items()})
        return bool(checked.readings)

    with ApiCalls(runtime, offline=scope.offline) as calls:
        for _ in range(MAX_TRIES):
            work = _read_work(runtime, [one for one in said if wording(one) not in pushes_back], dict(refusals))
            for subjects in work.batches(work.waiting):
                report(Progress("classifying", len(pushes_back), len(said)))
                calls.ask(_task(work, subjects), partial(take, work, subjects))
    return pushes_back


def score_pairs(runtime: Runtime, scope: Scope, upload: Upload) -> Score:
    pairs = parse_pairs(upload.data, upload.name)
    if not pairs:
        raise PreconditionError(f"{upload.name} has no labelled pairs.", 'Each row needs "a", "b" and "same".')
    job = PairsJob([(pair.a, pair.b) for pair in pairs], Clustering.of(runtime.settings, scope.offline))
    with Child() as child:
        return measure(child.call("compare_pairs", job, list[bool], DEADLINE), (pair.same for pair in pairs))
