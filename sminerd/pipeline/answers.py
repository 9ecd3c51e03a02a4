"""Stores what a language model's answers have been found to hold. An answer is kept whole or not at all."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from sminerd.model.distilled import Checked, MessageReading, ModelFix, RuleState
from sminerd.model.signals import SURE_ENOUGH, Source, Verdict
from sminerd.pipeline.jobs import CheckedAnswer
from sminerd.store import conflicts, findings, rules, tasks, verdicts
from sminerd.store.database import Connection


def store(db: Connection, answers: Iterable[CheckedAnswer]) -> None:
    for answer in answers:
        if answer.task:
            _store(db, answer.checked)
            tasks.note_answer(db, answer.task, answer.checked.faults)
            tasks.close(db, answer.task.id)
    rules.drop_unmentioned(db)


def _store(db: Connection, checked: Checked) -> None:
    _store_readings(db, checked.readings)
    for merged in checked.merges:
        rules.merge(db, merged.rules, merged.text)
    if checked.merges or checked.compared:
        rules.mark_compared(db, checked.compared)
    for name, fix in _with_duplicates_joined(db, checked).items():
        findings.save_fix(db, name, fix)
    conflicts.save(db, checked.conflicts)


def _with_duplicates_joined(db: Connection, checked: Checked) -> dict[str, ModelFix]:
    """Two findings that one fix covers become one rule, so that its count and trend take in both.

    Each is given that fix, since either's id may be the one that lasts.
    """
    fixes = dict(checked.fixes)
    known = findings.load(db, checked.fixes)
    for main in set(checked.duplicates.values()):
        names = [main, *(name for name, other in checked.duplicates.items() if other == main)]
        ids = [rules.worded(db, known[name].title) for name in names if name in known and not known[name].pinned]
        if len(found := set(filter(None, ids))) == len(names):
            rules.merge(db, sorted(found), known[main].title)
            members = tuple(sorted({turn for name in names for turn in fixes[name].members}))
            fixes |= dict.fromkeys(names, replace(fixes[main], members=members))
    return fixes


def _store_readings(db: Connection, readings: Sequence[MessageReading]) -> None:
    verdicts.save(db, [verdict_of(reading) for reading in readings])
    for stated in (stated for reading in readings for stated in reading.rules):
        rule = stated.rule if isinstance(stated.rule, int) else rules.named(db, stated.rule, RuleState.NEW)
        rules.mention(db, rule, stated.mention)


def verdict_of(reading: MessageReading) -> Verdict:
    """An unsure mention doesn't make its message lasting, though it counts if its rule recurs."""
    lasting = any(stated.mention.confidence >= SURE_ENOUGH for stated in reading.rules)
    return Verdict(reading.turn, Source.CLASSIFIER, reading.pushback, lasting)


def settle(db: Connection, twins: Mapping[int, int | None]) -> None:
    """Mark as read the messages that need no task. Each takes after its twin; one with none is left to the judge."""
    given = {one.turn: one for one in verdicts.load(db, filter(None, twins.values())) if one.source is not Source.LABEL}
    not_asked = Verdict(0, Source.CLASSIFIER, pushback=False, lasting=False, confidence=0)
    verdicts.save(db, [replace(given.get(twin or 0, not_asked), turn=turn) for turn, twin in twins.items()])
    rules.copy_mentions(db, {turn: twin for turn, twin in twins.items() if twin})
