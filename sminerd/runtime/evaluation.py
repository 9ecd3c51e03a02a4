"""The parts of an evaluation that need a child process or a call to the classifier, and previews of such calls."""

from collections.abc import Sequence
from functools import partial

from sminerd.distill import answers, batches
from sminerd.distill.batches import Item
from sminerd.evaluate.messages import measure
from sminerd.judge.labelled import Labelled, parse_pairs
from sminerd.language.cues import has_cue
from sminerd.model.classifier import Preview, Request
from sminerd.model.errors import PreconditionError
from sminerd.model.labels import Score
from sminerd.model.requests import Upload
from sminerd.model.signals import SURE_ENOUGH, Verdict
from sminerd.model.views import Progress
from sminerd.pipeline import classification
from sminerd.pipeline.jobs import Clustering, PairsJob
from sminerd.pipeline.results import Scope
from sminerd.runtime import api_calls
from sminerd.runtime.analysis_thread import DEADLINE
from sminerd.runtime.api_calls import ApiCalls
from sminerd.runtime.child import Child
from sminerd.runtime.daemon import Reporter
from sminerd.runtime.shared import Runtime, load_judge
from sminerd.store import classifier


def preview(runtime: Runtime, scope: Scope) -> Preview:
    """Nothing is sent. Verdicts can change the findings, and with them the calls about findings."""
    settings = runtime.settings
    with runtime.db.read() as db:
        waiting = classification.message_batches(db, scope, settings)
        drafts = [batches.about_finding(one.quoted) for one in classification.undrafted(db, scope, settings)]
    return _preview(runtime, scope, waiting, drafts)


def preview_live(runtime: Runtime, scope: Scope, rows: Sequence[Labelled]) -> Preview:
    items = _items(runtime, _sendable(runtime, rows))
    return _preview(runtime, scope, list(batches.batches(items, {})), [])


def _preview(runtime: Runtime, scope: Scope, waiting: Sequence[Sequence[Item]], drafts: Sequence[Request]) -> Preview:
    requests, candidates = (*map(batches.about_messages, waiting), *drafts), sum(map(len, waiting))
    settings = runtime.settings.classifier
    with runtime.db.read() as db:
        idle = api_calls.idle_because(db, runtime, offline=scope.offline)
    cost = batches.rough_cost(requests, candidates)
    return Preview(settings.base_url, settings.model, idle, candidates, len(requests), *cost, requests)


def _sendable(runtime: Runtime, rows: Sequence[Labelled]) -> list[Labelled]:
    """The user's own labels may come from a repository that they have excluded since."""
    with runtime.db.read() as db:
        hidden = classifier.hidden_sessions(db)
    return [row for row in rows if row.session not in hidden]


def _items(runtime: Runtime, rows: Sequence[Labelled]) -> list[Item]:
    redact = classification.redaction(runtime.settings)
    return [batches.item(number, row.message, redact) for number, row in enumerate(rows)]


def score_live(runtime: Runtime, scope: Scope, rows: Sequence[Labelled], report: Reporter) -> dict[str, Score]:
    """`classifier` is its word on every row. `pipeline` is what the product would conclude, gate and judge included."""
    rows = _sendable(runtime, rows)
    given = _ask(runtime, scope, _items(runtime, rows), report)
    judge = load_judge(runtime.settings.judge.weights)
    everything = runtime.settings.classifier.scope == "all"

    def concluded(number: int, row: Labelled) -> bool:
        judgement, verdict = judge.judge(row.message), given.get(number)
        is_signal = judgement.is_pushback or row.message.after_interrupt or has_cue(row.message.text)
        sent = batches.is_candidate(row.message.text, judgement, is_signal=is_signal, everything=everything)
        return verdict.pushback if sent and verdict and verdict.confidence >= SURE_ENOUGH else judgement.is_pushback

    truth = [row.correction for row in rows]
    return {
        "classifier": measure((number in given and given[number].pushback for number in range(len(rows))), truth),
        "pipeline": measure((concluded(number, row) for number, row in enumerate(rows)), truth),
    }


def _ask(runtime: Runtime, scope: Scope, items: Sequence[Item], report: Reporter) -> dict[int, Verdict]:
    given: dict[int, Verdict] = {}
    with ApiCalls(runtime, offline=scope.offline) as calls:
        for failures in range(len(batches.BATCH_SIZES)):
            waiting = [item for item in items if item.turn not in given]
            for batch in batches.batches(waiting, {item.turn: failures for item in waiting}):
                report(Progress("classifying", len(given), len(items)))
                parse = partial(answers.verdicts, asked=batch, redact=str)
                given |= {one.turn: one for one in calls.ask(batches.about_messages(batch), parse) or ()}
    return given


def score_pairs(runtime: Runtime, scope: Scope, upload: Upload) -> Score:
    pairs = parse_pairs(upload.data, upload.name)
    if not pairs:
        raise PreconditionError(f"{upload.name} has no labelled pairs.", 'Each row needs "a", "b" and "same".')
    job = PairsJob([(pair.a, pair.b) for pair in pairs], Clustering.of(runtime.settings, scope.offline))
    with Child() as child:
        return measure(child.call("compare_pairs", job, list[bool], DEADLINE), (pair.same for pair in pairs))
