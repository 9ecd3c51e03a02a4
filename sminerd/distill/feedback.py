"""The route that needs no key: a model inside Claude Code reads exported messages, and its findings come back."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from sminerd.distill.grounding import ShownText
from sminerd.distill.shapes import UnusableError
from sminerd.model.classifier import Rejected
from sminerd.model.distilled import Mention
from sminerd.model.errors import UsageError
from sminerd.model.requests import Upload
from sminerd.model.signals import Source, Statement, Verdict
from sminerd.paths import decode_saved

MAX_SENTENCE = 300
_Text = Annotated[str, Meta(pattern=r"\S")]
_CONFIDENCES = {"high": 0.9, "medium": 0.7, "low": 0.4}
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_TELLING = 3  # a session is as promising as its best few messages, however long it is


class Correction(Struct, frozen=True):
    quote: _Text
    durable_rule: _Text
    session_id: str
    confidence: Annotated[float, Meta(ge=0, le=1)] | Annotated[str, Meta(pattern="(?i)^(high|medium|low)$")]
    applicability_condition: str | None = None


def sessions_to_review(unreviewed: Iterable[Statement]) -> list[list[Statement]]:
    """Each session's messages, with the likeliest session first."""
    sessions: dict[str, list[Statement]] = {}
    for statement in unreviewed:
        sessions.setdefault(statement.session, []).append(statement)
    return sorted(sessions.values(), key=lambda said: -sum(sorted(map(_likelihood, said))[-_TELLING:]))


def _likelihood(statement: Statement) -> float:
    return statement.judgement.lasting + statement.judgement.pushback / 2


def parse(file: Upload) -> list[Correction]:
    try:
        return msgspec.json.decode(decode_saved(file.data), type=list[Correction])
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{file.name} is not a list of corrections: {error}. Nothing was imported.",
            "Give a JSON list of objects with quote, durable_rule, applicability_condition, confidence and session_id.",
        ) from None


def _plain(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).casefold().split())


def match(
    entries: Sequence[Correction],
    statements: Sequence[Statement],
    exported: Collection[int],
    redact: Callable[[str], str],
) -> tuple[list[tuple[Verdict, Mention]], list[Rejected]]:
    """A verdict for each entry whose quote is in its session."""
    by_id = {one.id: one for one in statements}
    verdicts: dict[int, tuple[Verdict, Mention]] = {}
    rejected = []
    for entry in entries:
        quote = _plain(entry.quote).strip("… ") or entry.quote
        said = {one.id: redact(one.message.text) for one in statements if one.session == entry.session_id}
        holders = [turn for turn, text in said.items() if quote in _plain(text)]
        rule, condition = (" ".join(text.split()) for text in (entry.durable_rule, entry.applicability_condition or ""))
        if reason := _objection(rule, condition, [said[turn] for turn in holders]):
            rejected.append(Rejected(redact(entry.quote)[:MAX_SENTENCE], entry.session_id[:100], reason))
            continue
        turn = min(holders, key=lambda turn: (turn in verdicts, turn not in exported, _plain(said[turn]) != quote))
        confidence = (
            _CONFIDENCES[entry.confidence.strip().lower()] if isinstance(entry.confidence, str) else entry.confidence
        )
        verdict = Verdict(
            turn, Source.IMPORT, _pushes_back(by_id[turn]), True, confidence, redact(rule), redact(condition)
        )
        given = verdict, Mention(turn, "", confidence=confidence)
        verdicts[turn] = max(verdicts.get(turn, given), given, key=lambda one: one[0].confidence)
    return list(verdicts.values()), rejected


def _objection(rule: str, condition: str, holders: Sequence[str]) -> str:
    if not holders:
        return "no message of that session holds it"
    if max(len(rule), len(condition)) > MAX_SENTENCE:
        return f"its rule or condition is longer than {MAX_SENTENCE} characters"
    try:
        for sentence in (rule, condition):
            ShownText(holders).check_sentence(sentence)
    except UnusableError:
        return "its rule holds a link, a shell command or a control character that the message doesn't"
    return ""


def passed_over(statement: Statement) -> Verdict:
    """A message that was reviewed and not picked isn't lasting."""
    return Verdict(statement.id, Source.IMPORT, _pushes_back(statement), lasting=False)


def _pushes_back(statement: Statement) -> bool:
    """An import doesn't say, and a routine request is no pushback, so the local judge's word stands."""
    return statement.kind is not None and statement.judgement.is_pushback
