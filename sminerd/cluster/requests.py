"""The requests that routines are made of, and the parts of a request that can recur while the rest of it varies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sminerd.cluster.passages import Passage, Reading, is_lasting, one_each
from sminerd.language.claims import Claim, claim
from sminerd.language.compare import MAKING
from sminerd.language.phrasing import is_standing, request_verb
from sminerd.language.smells import may_smell, smell
from sminerd.language.terms import term, terms_in

MIN_SESSIONS = 3
ESTABLISHED = 5  # steps. Fewer can meet by chance, and need more in common
STANDING = 0.5  # the least chance for a request that says "always" or the like
PRACTICES = terms_in("practices")
QUALIFIERS = terms_in("qualifiers")

_MEANS_TERMS = 4
_MEANS = re.compile(
    r"\b(?:use|using|via|follow|following|according to|(?:in|as|on|into) an?"
    r"|with(?! (?:the|this|that|these|it|our|my|your)\b)) "
    r"(?:(?! (?:to|for|and|or|as|in|on|of|with|so|if|when|that|which|where) )[^,;(]){2,50}",
    re.IGNORECASE,
)
_HEAD_TERMS = 4
_UPKEEP = MAKING | {term("update")}
_MAKING_VERBS = frozenset({"cut", "open", "start"})  # of a branch or a worktree
# What follows says which one or what for. "With", "before" and the like say how or when, and are part of the rule.
_PARTICULARS = re.compile(r" (?:for|that|which|to|so|of|off|about|around|covering|because|if)\b| \(|[.?!]*$")
_PLACING = re.compile(" (?:in|into|on|with) ")


def requests(readings: Sequence[Reading]) -> list[Passage]:
    """The steps that ask for something, apart from the task that a session opens with, and their parts."""
    asked = [step for reading in readings for step in reading.requests]
    phrases = Counter(pair for step in asked for pair in pairwise(step.claim.terms) if pair[1] in PRACTICES)
    found = []
    for step in asked:
        if step.rider or step.said.message.after_tool or is_lasting(step.said) or chance(step) >= STANDING:
            found += [step, *_head(step, phrases)]
        if not step.claim.rejected:
            found += _means(step)
    return found + _objections(readings)


def chance(step: Passage) -> float:
    """That a request is lasting guidance."""
    if step.said.lasting:
        return 1.0
    return max(step.said.judgement.lasting, STANDING if is_standing(step.text) else 0.0)


def _objections(readings: Sequence[Reading]) -> list[Passage]:
    """The steps that name a smell. One of them must be a request, or there are no words to state the rule in."""
    named = [
        Passage(reading.said, step, Claim((name,), rejected=frozenset({name})), rider=True)
        for reading in readings
        if may_smell(reading.said.message.text)
        for step in reading.steps
        if (name := smell(step))
    ]
    stated = {step.claim for step in named if request_verb(step.text)}
    counts = Counter(step.claim for step in one_each(named))
    return [step for step in named if step.claim in stated and counts[step.claim] >= ESTABLISHED]


def _means(step: Passage) -> Iterator[Passage]:
    for phrase in _MEANS.finditer(step.text):
        means = claim(phrase[0])
        if 0 < len(means.terms) <= _MEANS_TERMS:
            rider = step.rider or bool(claim(step.text[: phrase.start()]).terms)
            yield Passage(step.said, step.text, means, step.gist, rider, means=True)


def _head(step: Passage, phrases: Counter[tuple[str, str]]) -> Iterator[Passage]:
    """The practice in "add a quick test for the parser". A kind that recurs, such as "snapshot test", is kept."""
    terms = step.claim.terms
    if PRACTICES.isdisjoint(terms[:_HEAD_TERMS]) or not request_verb(step.text):
        return
    if step.claim.rejected or step.claim.before or step.claim.after:
        return
    openings = (step.text[: end.start()] for end in _PARTICULARS.finditer(step.text))
    opening = next((text for text in openings if claim(text).terms), "")
    head = [] if _PLACING.search(opening) else [word for word in claim(opening).terms if word not in QUALIFIERS]
    if not head or head[-1] not in PRACTICES or len(head) > _HEAD_TERMS:
        return
    if len(head) > 1 and head[0] not in _UPKEEP | _MAKING_VERBS:
        return
    is_kind = len(head) > 2 and phrases[head[-2], head[-1]] >= MIN_SESSIONS
    deed = head[:1] if head[0] in _UPKEEP else []
    bare = (*deed, *head[-2:]) if is_kind else (*deed, head[-1])
    if bare != terms:
        yield Passage(step.said, step.text, Claim(bare, frozenset(bare)), step.gist, step.rider)
