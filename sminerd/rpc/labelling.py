"""Methods for labelling messages, and for scoring sminer on labels."""

from sminerd.evaluate.messages import labelled, local_scores
from sminerd.evaluate.sample import sample as pick
from sminerd.model.classifier import Preview
from sminerd.model.labels import Evaluation, LabelSample
from sminerd.model.requests import Evaluate, Limited
from sminerd.pipeline.labels import unlabelled
from sminerd.rpc.call import Call
from sminerd.runtime.evaluation import preview_live, score_live, score_pairs
from sminerd.runtime.shared import load_judge


def sample(call: Call, request: Limited) -> LabelSample:
    return LabelSample(pick(unlabelled(call.db, call.runtime.data, call.ingested(request)), request.limit))


def evaluate(call: Call, request: Evaluate) -> Evaluation:
    runtime, rows = call.runtime, labelled(request, call.runtime.data.labels)
    pairs = score_pairs(runtime, call.scope(request), request.pairs) if request.pairs else None
    if not rows:
        return Evaluation(None, pairs)
    live = score_live(runtime, call.ingested(request), rows, call.report) if request.live else {}
    return Evaluation(local_scores(rows, load_judge(runtime.settings.judge.weights)) | live, pairs)


def preview(call: Call, request: Evaluate) -> Preview:
    rows = labelled(request, call.runtime.data.labels)
    return preview_live(call.runtime, call.ingested(request), rows)
