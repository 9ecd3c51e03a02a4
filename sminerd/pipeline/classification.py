"""What the classifier has yet to be asked about. It is a query, so a crash loses nothing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sminerd.distill import batches
from sminerd.distill.batches import Item
from sminerd.ingest.redact import Redactor
from sminerd.ingest.repos import Exclusions
from sminerd.model.settings import Settings
from sminerd.model.signals import Statement
from sminerd.model.turns import MESSAGE_LIMIT
from sminerd.pipeline.results import Results, Scope
from sminerd.store import classifier, evidence, signals
from sminerd.store.database import Connection


class Undrafted(NamedTuple):
    finding: str
    members: list[int]
    quoted: list[Item]


def redaction(settings: Settings) -> Callable[[str], str]:
    return partial(Redactor(settings.redact.patterns).clean, limit=MESSAGE_LIMIT)


def candidates(db: Connection, scope: Scope, settings: Settings) -> list[Statement]:
    """Likeliest first. Only typed messages are ever among them, and none that is excluded or has a verdict."""
    given_up = {turn for turn, count in classifier.attempts(db).items() if count >= len(batches.BATCH_SIZES)}
    waiting = evidence.messages_in(db, scope.since, scope.roots) - classifier.judged(db) - given_up
    signalled, everything = classifier.signalled(db), settings.classifier.scope == "all"
    found = [
        one
        for one in signals.statements(db, waiting)
        if batches.is_candidate(one.message.text, one.judgement, is_signal=one.id in signalled, everything=everything)
    ]
    return sorted(found, key=batches.likelihood, reverse=True)


def message_batches(db: Connection, scope: Scope, settings: Settings) -> list[list[Item]]:
    redact = redaction(settings)
    items = (batches.item(one.id, one.message, redact) for one in candidates(db, scope, settings))
    return list(batches.batches(items, classifier.attempts(db)))


def undrafted(db: Connection, scope: Scope, settings: Settings) -> list[Undrafted]:
    """The open findings made of words that are new or much changed, best first."""
    results, redact, found = Results(db, scope), redaction(settings), []
    for view in results.ranked():
        finding = results.findings[view.id]
        members = [occurrence.evidence.turn for occurrence in results.occurrences.get(view.id, ())]
        if finding.key or finding.pinned or view.sessions < 2 or not batches.needs_draft(finding.draft, members):
            continue
        recent = [one for one in signals.statements(db, members) if one.time >= scope.since]
        items = [batches.item(one.id, one.message, redact) for one in recent]
        found.append(Undrafted(view.id, members, list(batches.quoted(items))))
    return found


def still_stand(db: Connection, items: Sequence[Item], settings: Settings) -> bool:
    """Whether these are still exactly what would be sent of their messages."""
    exclusions, redact = Exclusions(settings.exclude_repos, ()), redaction(settings)
    allowed = [
        one for one in signals.statements(db, [item.turn for item in items]) if not exclusions.cover(one.repo, "")
    ]
    return {batches.item(one.id, one.message, redact) for one in allowed} == set(items)
