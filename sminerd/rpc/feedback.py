"""Methods for classifying from inside Claude Code."""

from sminerd.classify import feedback
from sminerd.classify.skill import SKILL
from sminerd.model.classifier import Export, ExportedSession, Imported, Skill
from sminerd.model.requests import ImportFeedback, Limited, Query
from sminerd.model.signals import Source
from sminerd.rpc.call import Call
from sminerd.store import classifier, evidence, signals, verdicts
from sminerd.workers.pending import redaction


def export(call: Call, request: Limited) -> Export:
    scope, redact = call.scope(request), redaction(call.runtime.settings)
    call.daemon.ingest(scope, call.report)
    with call.db.read() as db:
        unreviewed = evidence.messages_in(db, scope.since, scope.roots) - classifier.judged(db, Source.IMPORT)
        pending = feedback.sessions_to_review(signals.statements(db, unreviewed))
        sessions = tuple(
            ExportedSession(
                said[0].session,
                *classifier.whereabouts(db, said[-1].id),
                tuple(redact(one.message.text) for one in said),
            )
            for said in pending[: request.limit]
        )
    with call.db.write(durable=True) as db:
        classifier.set_exported(db, (one.id for said in pending[: request.limit] for one in said))
    return Export(len(pending), sessions)


def take_in(call: Call, request: ImportFeedback) -> Imported:
    entries = feedback.parse(request.file)
    call.daemon.ingest(call.scope(request), call.report)
    with call.db.read() as db:
        exported, statements = classifier.exported(db), signals.statements(db)
        reviewed = classifier.judged(db, Source.IMPORT)
    named = {entry.session_id for entry in entries}
    quotable = [one for one in statements if one.session in named]
    given, rejected = feedback.match(entries, quotable, exported, redaction(call.runtime.settings))
    others = exported - reviewed - {verdict.turn for verdict in given}
    with call.db.write(durable=True) as db:
        verdicts.save(db, [*given, *(feedback.passed_over(one) for one in statements if one.id in others)])
        classifier.set_exported(db, ())
    call.daemon.ingester.wake()
    call.daemon.analyst.soon()
    call.daemon.decided()
    return Imported(len(given), len(others), tuple(rejected))


def skill(call: Call, request: Query) -> Skill:
    return SKILL
