"""Methods that show what the classifier would be sent, and that score it."""

from collections.abc import Sequence
from functools import partial

from sminerd.classify import answers, batches
from sminerd.classify.batches import Item
from sminerd.model.classifier import Preview, Request
from sminerd.model.labels import Score
from sminerd.model.requests import Evaluate, Query
from sminerd.model.signals import SURE_ENOUGH, Verdict
from sminerd.model.views import Progress
from sminerd.report.evaluation import Labelled, measure
from sminerd.rpc.call import Call
from sminerd.rpc.labelled import labelled
from sminerd.store import classifier
from sminerd.text.cues import has_cue
from sminerd.workers import line, pending
from sminerd.workers.line import Line
from sminerd.workers.runtime import load_judge


def preview(call: Call, request: Query) -> Preview:
    """Nothing is sent. Verdicts can change the findings, and with them the calls about findings."""
    scope, settings = call.fresh(request), call.runtime.settings
    with call.db.read() as db:
        waiting = pending.message_batches(db, scope, settings)
        drafts = [batches.about_finding(one.quoted) for one in pending.undrafted(db, scope, settings)]
    return _preview(call, request, waiting, drafts)


def preview_eval(call: Call, request: Evaluate) -> Preview:
    items = _items(call, _sendable(call, request, labelled(call, request)))
    return _preview(call, request, list(batches.batches(items, {})), [])


def _preview(call: Call, request: Query, waiting: Sequence[Sequence[Item]], drafts: Sequence[Request]) -> Preview:
    requests, candidates = (*map(batches.about_messages, waiting), *drafts), sum(map(len, waiting))
    settings = call.runtime.settings.classifier
    with call.db.read() as db:
        idle = line.idle_because(db, call.runtime, offline=request.offline)
    cost = batches.rough_cost(requests, candidates)
    return Preview(settings.base_url, settings.model, idle, candidates, len(requests), *cost, requests)


def _sendable(call: Call, request: Query, rows: Sequence[Labelled]) -> list[Labelled]:
    """The user's own labels may come from a repository that they have excluded since."""
    call.daemon.ingest(call.scope(request), call.report)
    with call.db.read() as db:
        hidden = classifier.hidden_sessions(db)
    return [row for row in rows if row.session not in hidden]


def _items(call: Call, rows: Sequence[Labelled]) -> list[Item]:
    redact = pending.redaction(call.runtime.settings)
    return [batches.item(number, row.message, redact) for number, row in enumerate(rows)]


def score_live(call: Call, request: Evaluate, rows: Sequence[Labelled]) -> dict[str, Score]:
    """`classifier` is its word on every row. `pipeline` is what the product would conclude, gate and judge included."""
    rows = _sendable(call, request, rows)
    given = _ask(call, request, _items(call, rows))
    judge = load_judge(call.runtime.settings.judge.weights)
    everything = call.runtime.settings.classifier.scope == "all"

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


def _ask(call: Call, request: Evaluate, items: Sequence[Item]) -> dict[int, Verdict]:
    given: dict[int, Verdict] = {}
    with Line(call.runtime, offline=request.offline) as calls:
        for failures in range(len(batches.BATCH_SIZES)):
            waiting = [item for item in items if item.turn not in given]
            for batch in batches.batches(waiting, {item.turn: failures for item in waiting}):
                call.report(Progress("classifying", len(given), len(items)))
                parse = partial(answers.verdicts, asked=batch, redact=str)
                given |= {one.turn: one for one in calls.ask(batches.about_messages(batch), parse) or ()}
    return given
