"""`feedback export` and `import`: messages go out to be read by a model, and its corrections come back."""

from collections.abc import Sequence

from sminerd.agents.registry import DEFAULT
from sminerd.distill import feedback
from sminerd.ingest.redact import Redactor
from sminerd.model.classifier import Export, ExportedSession, Imported
from sminerd.model.distilled import RuleState
from sminerd.model.settings import Settings
from sminerd.model.signals import Source
from sminerd.pipeline.results import Scope
from sminerd.store import classifier, evidence, rules, signals, verdicts
from sminerd.store.database import Database


def export(database: Database, settings: Settings, scope: Scope, limit: int) -> Export:
    """Only Claude Code's sessions: whoever installed the skill that runs this agreed to send no others."""
    redact = Redactor(settings.redact.patterns).clean_whole
    with database.read() as db:
        unreviewed = evidence.messages_in(db, scope.since, scope.roots, DEFAULT.name)
        unreviewed -= classifier.judged(db, Source.IMPORT)
        pending = feedback.sessions_to_review(signals.statements(db, unreviewed))
        sessions = tuple(
            ExportedSession(
                said[0].session,
                *classifier.whereabouts(db, said[-1].id),
                tuple(redact(one.message.text) for one in said),
            )
            for said in pending[:limit]
        )
    with database.write(durable=True) as db:
        classifier.set_exported(db, (one.id for said in pending[:limit] for one in said))
    return Export(len(pending), sessions)


def take_in(database: Database, settings: Settings, entries: Sequence[feedback.Correction]) -> Imported:
    with database.read() as db:
        exported, statements = classifier.exported(db), signals.statements(db)
        reviewed = classifier.judged(db, Source.IMPORT)
    named = {entry.session_id for entry in entries}
    quotable = [one for one in statements if one.session in named]
    given, rejected = feedback.match(entries, quotable, exported, Redactor(settings.redact.patterns).clean_whole)
    others = exported - reviewed - {verdict.turn for verdict, _ in given}
    with database.write(durable=True) as db:
        verdicts.save(db, [verdict for verdict, _ in given])
        verdicts.save(db, [feedback.passed_over(one) for one in statements if one.id in others])
        rules.withdraw(db, [verdict.turn for verdict, _ in given])
        for verdict, mention in given:
            rules.mention(db, rules.named(db, verdict.rule, RuleState.IMPORTED), mention)
        classifier.set_exported(db, ())
    return Imported(len(given), len(others), tuple(rejected))
