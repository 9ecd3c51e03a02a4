"""Validates a model's answers. Whatever fails a check counts as not answered."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from sminerd.distill.batches import Item
from sminerd.model.findings import ModelWording
from sminerd.model.guards import Guard
from sminerd.model.remedies import RemedyKind
from sminerd.model.signals import Source, Verdict

MAX_SENTENCE = 300
_Sentence = Annotated[str, Meta(max_length=MAX_SENTENCE)]
_Remedy = Literal["hook", "line", "skill", "nothing"]
_REMEDIES = {
    "hook": RemedyKind.HOOK,
    "line": RemedyKind.CLAUDE_MD,
    "skill": RemedyKind.SKILL,
    "nothing": RemedyKind.NONE,
}
_LINK = re.compile(r"(?:\w+://|www\.)[^\s`'\"<>)]*[\w/]")
_PIPELINE = re.compile(r"\$\([^)]*\)?|\|\s*(?:sudo\s+)?(?:ba|z)?sh\b")


class _Verdict(Struct):
    id: str
    pushback: bool
    lasting: bool
    rule: _Sentence
    condition: _Sentence
    remedy: _Remedy
    confidence: Annotated[float, Meta(ge=0, le=1)]


class _Verdicts(Struct):
    verdicts: list[Raw]


class _Draft(Struct):
    one_rule: bool
    title: _Sentence
    rule: _Sentence
    condition: _Sentence
    remedy: _Remedy
    guard: Guard | None = None


def is_grounded(sentences: Iterable[str], source: str) -> bool:
    """A rule ends up in front of Claude, so it may hold no link or shell trick that its own messages don't."""
    return all(
        sentence.isprintable()
        and all(found in source for found in (*_LINK.findall(sentence), *_PIPELINE.findall(sentence)))
        for sentence in sentences
    )


def verdicts(answer: str, asked: Sequence[Item], redact: Callable[[str], str]) -> list[Verdict]:
    """The sound verdicts on the items that were asked about. An id that is answered twice isn't believed."""
    given: list[_Verdict] = []
    with suppress(ValueError, RecursionError):
        for raw in msgspec.json.decode(answer, type=_Verdicts).verdicts:
            with suppress(ValueError):
                given.append(msgspec.json.decode(raw, type=_Verdict))
    items, times = {one.id: one for one in asked}, Counter(one.id for one in given)
    found = []
    for one in given:
        if one.id not in items or times[one.id] > 1:
            continue
        item = items[one.id]
        verdict = Verdict(item.turn, Source.CLASSIFIER, one.pushback, one.lasting, one.confidence)
        if not one.lasting:
            found.append(verdict)
        elif one.rule.strip() and is_grounded((one.rule, one.condition), f"{item.action}\n{item.message}"):
            rule, condition = redact(one.rule.strip()), redact(one.condition.strip())
            found.append(replace(verdict, rule=rule, condition=condition, remedy=_REMEDIES[one.remedy]))
    return found


def draft(
    answer: str, asked: Sequence[Item], members: Sequence[int], redact: Callable[[str], str]
) -> ModelWording | None:
    """A guard in it is only data, and has yet to pass the backtest."""
    try:
        given = msgspec.json.decode(answer, type=_Draft)
    except (ValueError, RecursionError):
        return None
    if not given.one_rule:
        return ModelWording(tuple(members), one_rule=False)
    guard = given.guard if given.remedy == "hook" else None
    sentences = (given.title, given.rule, given.condition, guard.reason if guard else "")
    if not given.rule.strip() or not is_grounded(sentences, "\n".join(f"{one.action}\n{one.message}" for one in asked)):
        return None
    title, rule, condition, reason = (redact(sentence.strip()) for sentence in sentences)
    guard = replace(guard, reason=reason[:MAX_SENTENCE]) if guard else None
    return ModelWording(tuple(members), True, title or rule, rule, condition, _REMEDIES[given.remedy], guard)
