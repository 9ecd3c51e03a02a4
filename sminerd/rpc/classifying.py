"""Methods for having a language model read the messages."""

from sminerd.distill.feedback import parse
from sminerd.distill.skill import SKILL
from sminerd.model.classifier import Export, Imported, Preview, Skill
from sminerd.model.requests import ImportFeedback, Limited, Query
from sminerd.model.ways import DistillByApi, Tally
from sminerd.pipeline import feedback
from sminerd.rpc.call import Call


def preview(call: Call, request: Query) -> Preview:
    return call.daemon.classifier.preview(call.fresh(request))


def distill_by_api(call: Call, request: DistillByApi) -> Tally:
    return call.daemon.classifier.distill(call.fresh(request), request.model, call.report)


def export_feedback(call: Call, request: Limited) -> Export:
    return feedback.export(call.db, call.runtime.settings, call.ingested(request), request.limit)


def import_feedback(call: Call, request: ImportFeedback) -> Imported:
    corrections = parse(request.file)
    call.ingested(request)
    imported = feedback.take_in(call.db, call.runtime.settings, corrections)
    call.daemon.verdicts_came()
    return imported


def feedback_skill(call: Call, request: Query) -> Skill:
    return SKILL
