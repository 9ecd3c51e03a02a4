"""Compares what sminer found in a history with its labels. docs/internals/scoring.md defines the measures."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from sminerd.evaluate.histories import HistoryLabel
from sminerd.evaluate.mining import MinedFinding, MinedSignal
from sminerd.model.signals import SignalKind

_PUSHBACK = (SignalKind.CORRECTION, SignalKind.INTERRUPT, SignalKind.REWIND)
_TOP = 5  # findings
_BIG = 5  # statements of one rule
_OPENING = 24  # letters and digits, by which an excerpt is matched to a message of its session


class Ratio(Struct, frozen=True):
    part: int
    whole: int

    def __str__(self) -> str:
        return f"{self.part}/{self.whole}" + (f" ({self.part / self.whole:.0%})" if self.whole else "")


class Measures(NamedTuple):
    precision: Ratio
    recall: Ratio
    top_five_real: Ratio
    all_real: Ratio
    ready_real: Ratio
    big_rules_found: Ratio
    all_rules_found: Ratio


class GradedFinding(Struct, frozen=True):
    finding: MinedFinding
    rules: frozenset[str]  # the labelled rules that it is the first to find; none if it is noise


class HistoryScore(Struct, frozen=True):
    measures: Measures
    unlabelled: int  # confirmed corrections that match no label, and so count neither way
    findings: tuple[GradedFinding, ...]


class _SignalWithRow(NamedTuple):
    signal: MinedSignal
    row: int | None  # the place of its message among the labels


def score(
    labels: Sequence[HistoryLabel], findings: Sequence[MinedFinding], signals: Sequence[MinedSignal]
) -> HistoryScore:
    matches = _match(labels, filter(_has_words, signals))
    flagged = {row for signal, row in matches if signal.confirmed and signal.kind in _PUSHBACK}
    counted = [(row in flagged, label.correction) for row, label in enumerate(labels) if label.after_tool]
    graded = _grade(labels, findings, matches)
    found = {rule for one in graded for rule in one.rules}
    statements = Counter(rule for label in labels for rule in label.groups)
    measures = Measures(
        precision=_share(truth for is_flagged, truth in counted if is_flagged and truth is not None),
        recall=_share(is_flagged for is_flagged, truth in counted if truth),
        top_five_real=_share(one.rules for one in graded[:_TOP]),
        all_real=_share(one.rules for one in graded),
        ready_real=_share(one.rules for one in graded if one.finding.ready),
        big_rules_found=_share(rule in found for rule, times in statements.items() if times >= _BIG),
        all_rules_found=_share(rule in found for rule in statements),
    )
    unlabelled = sum(row is None and one.confirmed and one.kind is SignalKind.CORRECTION for one, row in matches)
    return HistoryScore(measures, unlabelled, tuple(graded))


def pooled(scores: Sequence[HistoryScore]) -> HistoryScore:
    """Counts are added, so a large history weighs more."""
    columns = zip(*(one.measures for one in scores), strict=True)
    totals = (Ratio(sum(one.part for one in column), sum(one.whole for one in column)) for column in columns)
    return HistoryScore(Measures(*totals), sum(one.unlabelled for one in scores), ())


def _has_words(signal: MinedSignal) -> bool:
    is_typed = signal.kind in _PUSHBACK or signal.kind is SignalKind.REPEATED_INSTRUCTION
    return is_typed and not signal.excerpt.startswith("(interrupted)")


def _match(labels: Sequence[HistoryLabel], signals: Iterable[MinedSignal]) -> list[_SignalWithRow]:
    """By time, or else by words: a queued message is logged once when it is typed, and again when it is sent."""
    at_time = {label.timestamp: row for row, label in enumerate(labels)}
    opening_with = {(label.session, _opening(label.message)): row for row, label in enumerate(labels)}
    return [
        _SignalWithRow(
            signal, at_time.get(signal.timestamp, opening_with.get((signal.session, _opening(signal.excerpt))))
        )
        for signal in signals
    ]


def _opening(text: str) -> str:
    return "".join(re.findall(r"\w", text.lower())[:_OPENING])


def _grade(
    labels: Sequence[HistoryLabel], findings: Sequence[MinedFinding], matches: Sequence[_SignalWithRow]
) -> list[GradedFinding]:
    """The findings made of words, in order. A second finding for one rule is noise."""
    graded = []
    taken: set[str] = set()
    for finding in findings:
        if rows := [row for signal, row in matches if finding.id in signal.findings]:
            stated = Counter(rule for row in set(rows) if row is not None for rule in labels[row].groups)
            rules = frozenset(rule for rule, times in stated.items() if times >= max(2, len(rows) / 2)) - taken
            taken |= rules
            graded.append(GradedFinding(finding, rules))
    return graded


def _share(outcomes: Iterable[object]) -> Ratio:
    hits = list(map(bool, outcomes))
    return Ratio(sum(hits), len(hits))
