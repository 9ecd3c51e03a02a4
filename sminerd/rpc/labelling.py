"""Methods for labelling messages, and for scoring sminer on labels."""

from hashlib import blake2b

from sminerd.model.errors import PreconditionError
from sminerd.model.labels import Evaluation, LabelRow, LabelSample, Score
from sminerd.model.requests import Evaluate, Limited, Upload
from sminerd.model.signals import Statement, signal_id
from sminerd.report.evaluation import measure, parse_pairs
from sminerd.rpc.call import Call
from sminerd.rpc.classifying import score_live
from sminerd.rpc.labelled import labelled
from sminerd.store import evidence, signals
from sminerd.text.cues import has_cue
from sminerd.workers import labels
from sminerd.workers.analyst import DEADLINE
from sminerd.workers.child import Child
from sminerd.workers.jobs import Clustering, PairsJob
from sminerd.workers.runtime import load_judge


def sample(call: Call, request: Limited) -> LabelSample:
    """Messages after a tool action that have never been offered: half flagged and half not, in no telling order."""
    scope = call.scope(request)
    call.daemon.ingest(scope, call.report)
    with call.db.read() as db:
        wanted = evidence.messages_in(db, scope.since, scope.roots) - labels.offered(call.runtime.data)
        fresh = [statement for statement in signals.statements(db, wanted) if statement.message.after_tool]
    fresh.sort(key=lambda statement: statement.id)  # a hash, so this is a shuffle
    flagged = [one for one in fresh if one.judgement.is_pushback or has_cue(one.message.text)]
    others = [one for one in fresh if not (one.judgement.is_pushback or has_cue(one.message.text))]
    share = max((request.limit + 1) // 2, request.limit - len(others))
    picked = (flagged[:share] + others)[: request.limit]
    picked.sort(key=lambda statement: blake2b(statement.id.to_bytes(8)).digest())
    return LabelSample(tuple(map(_row, picked)))


def _row(statement: Statement) -> LabelRow:
    message = statement.message
    return LabelRow(
        action=message.action,
        message=message.text,
        correction=None,
        durable=None,
        assistant=message.assistant,
        reply=message.reply,
        next_action=message.next_action,
        channel=message.channel,
        after_interrupt=message.after_interrupt,
        after_tool=message.after_tool,
        id=signal_id(statement.id),
        session=statement.session,
        repo=statement.repo,
    )


def evaluate(call: Call, request: Evaluate) -> Evaluation:
    rows = labelled(call, request)
    pairs = _score_pairs(call, request, request.pairs) if request.pairs else None
    if not rows:
        return Evaluation(None, pairs)
    judge = load_judge(call.runtime.settings.judge.weights)
    truth = [row.correction for row in rows]
    scores = {
        "cues": measure((has_cue(row.message.text) for row in rows), truth),
        "local": measure((judge.judge(row.message).is_pushback for row in rows), truth),
    }
    return Evaluation(scores | (score_live(call, request, rows) if request.live else {}), pairs)


def _score_pairs(call: Call, request: Evaluate, upload: Upload) -> Score:
    pairs = parse_pairs(upload.data, upload.name)
    if not pairs:
        raise PreconditionError(f"{upload.name} has no labelled pairs.", 'Each row needs "a", "b" and "same".')
    job = PairsJob([(pair.a, pair.b) for pair in pairs], Clustering.of(call.runtime.settings, request.offline))
    with Child() as child:
        return measure(child.call("compare_pairs", job, list[bool], DEADLINE), (pair.same for pair in pairs))
