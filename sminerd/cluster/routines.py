"""Routines: requests that come back in session after session, usually with no pushback.

One message seldom shows that "and update the docs" is lasting guidance. So every request is filed under its anchors,
the pairs of terms that stand close together in it, and the requests under one anchor are weighed as a whole.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import fmean

from msgspec import Struct

from sminerd.cluster.link import SAMPLE
from sminerd.cluster.passages import Passage, Reading, is_lasting, one_each, sessions, vetoed
from sminerd.cluster.rarity import Rarity
from sminerd.text import lexicon
from sminerd.text.claims import claim
from sminerd.text.phrasing import request_verb
from sminerd.text.terms import CHORES, RARE, is_name, prior_share, terms_in

MIN_SESSIONS = 3
REACH = 2
SALIENCE = 0.4
FOR_PRACTICE = 0.7
FOR_SESSIONS = 0.3
FOR_RIDER = 1.2
FOR_SALIENCE = 1.0
FOR_TASK = 1.0
FOR_SIZE = 0.5
FOR_MEANS = 0.3
ENOUGH = -2.3
DOUBT = 1
USUAL = 0.08
STANDING = 0.5
CHORE = 0.3
OVERLAP = 0.7

_PRACTICES = terms_in("practices")
_TASK_VERBS = lexicon.words("tasks")
_STANDING = re.compile(
    r"\b(?:always|never|from now on|every time|each time|whenever|remember to|don'?t forget)\b", re.I
)
_MEANS = re.compile(
    r"\b(?:use|using|via|follow|following|according to|(?:in|as|on|into) an?"
    r"|with(?! (?:the|this|that|these|it|our|my|your)\b)) "
    r"(?:(?! (?:to|for|and|or|as|in|on|of|with|so|if|when|that|which|where) )[^,;(]){2,50}",
    re.IGNORECASE,
)

Anchor = tuple[str, str, bool]


class _Routine(Struct, frozen=True):
    core: frozenset[str]  # the terms that most of its steps have
    steps: list[Passage]
    evidence: float


def routines(readings: Sequence[Reading], rarity: Rarity) -> list[list[Passage]]:
    """The steps of each routine, the most typical first. A statement gives a step to one routine at most."""
    found: list[_Routine] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for routine in _best_first(_by_anchor(_requests(readings)), rarity):
        near = sorted({at for term in routine.core - CHORES for at in by_term[term][:20]})
        if same := next((found[at] for at in near if _reworded(found[at], routine, rarity)), None):
            same.steps.extend(_compatible(same.steps, routine.steps))
            continue
        for term in routine.core:
            by_term[term].append(len(found))
        found.append(routine)
    return [routine.steps for routine in found]


def _requests(readings: Sequence[Reading]) -> list[Passage]:
    """The steps that ask for something, apart from the task that a session opens with, and their means."""
    found = []
    for step in (step for reading in readings for step in reading.requests):
        if step.rider or step.said.message.after_tool or is_lasting(step.said) or _STANDING.search(step.text):
            found.append(step)
        for phrase in _MEANS.finditer(step.text) if not step.claim.rejected else ():
            if 0 < len((means := claim(phrase[0])).terms) <= 4:
                found.append(
                    Passage(step.said, step.text, means, step.gist, step.rider or phrase.start() > 8, means=True)
                )
    return found


def _by_anchor(requests: Sequence[Passage]) -> dict[Anchor, list[Passage]]:
    filed = defaultdict(list)
    counts = Counter(term for step in requests for term in step.claim.terms)
    for step in requests:
        terms, rejected = step.claim.terms, step.claim.rejected
        for at, first in enumerate(terms):
            if counts[first] < MIN_SESSIONS:
                continue
            if (step.means and prior_share(first) == RARE and first not in CHORES) or (
                len(terms) == 1 and first in _PRACTICES
            ):
                filed[first, first, first in rejected].append(step)
            for second in terms[at + 1 : at + 1 + REACH]:
                if counts[second] >= MIN_SESSIONS and (first not in CHORES or second not in CHORES):
                    filed[min(first, second), max(first, second), first in rejected and second in rejected].append(step)
    return {anchor: steps for anchor, steps in filed.items() if len(steps) >= MIN_SESSIONS}


def _best_first(filed: dict[Anchor, list[Passage]], rarity: Rarity) -> Iterator[_Routine]:
    """A greedy cover: the best anchor takes its statements, and the others are weighed again without them."""
    queue = [(-math.inf, anchor) for anchor in sorted(filed)]
    taken: set[int] = set()
    while queue:
        _, anchor = heapq.heappop(queue)
        routine = _routine([step for step in filed[anchor] if step.said.id not in taken], rarity)
        if routine is None or routine.evidence < ENOUGH:
            continue
        place = (-routine.evidence - FOR_SIZE * math.log(len(routine.steps)), anchor)
        if not queue or place <= queue[0]:
            taken.update(step.said.id for step in routine.steps)
            yield routine
        heapq.heappush(queue, place)


def _routine(steps: list[Passage], rarity: Rarity) -> _Routine | None:
    """Of the steps under an anchor, those that are mostly about what they have in common."""
    if sessions(steps) < MIN_SESSIONS:
        return None
    counts = Counter(term for step in steps for term in step.claim.terms)
    core = frozenset(term for term, count in counts.items() if 2 * count > len(steps))
    salience = {
        step: _mass(core.intersection(step.claim.terms), rarity) / _mass(step.claim.terms, rarity) for step in steps
    }
    ranked = sorted((step for step in steps if salience[step] >= SALIENCE), key=lambda step: -salience[step])
    kept = one_each(_compatible([], ranked))
    if sessions(kept) < MIN_SESSIONS:
        return None
    evidence = (
        math.log((sum(map(_lasting, kept)) + DOUBT * USUAL) / (len(kept) + DOUBT))
        + FOR_PRACTICE * bool(core & _PRACTICES)
        + FOR_SESSIONS * math.log(sessions(kept) / MIN_SESSIONS)
        + FOR_RIDER * (fmean(step.rider for step in kept) - 0.5)
        + FOR_SALIENCE * (fmean(salience[step] for step in kept) - 0.8)
        + FOR_MEANS * fmean(step.means for step in kept)
        - FOR_TASK * fmean(not step.means and request_verb(step.text) in _TASK_VERBS for step in kept)
    )
    return _Routine(core, kept, evidence)


def _mass(terms: Iterable[str], rarity: Rarity) -> float:
    return math.fsum(rarity.weight(term) * (CHORE if term in CHORES else 1) for term in terms)


def _lasting(step: Passage) -> float:
    if step.said.lasting:
        return 1.0
    return max(step.said.judgement.lasting, STANDING if _STANDING.search(step.text) else 0.0)


def _reworded(first: _Routine, second: _Routine, rarity: Rarity) -> bool:
    shared = _mass(first.core & second.core, rarity)
    alike = shared >= OVERLAP * math.sqrt(_mass(first.core, rarity) * _mass(second.core, rarity))
    return alike and len(_compatible(first.steps, second.steps)) > len(second.steps) / 2


def _compatible(members: Sequence[Passage], steps: Sequence[Passage]) -> list[Passage]:
    """The steps that agree with the most typical one. A vague one must not bridge two specific ones, though."""
    kept: list[Passage] = []
    specific = {step.claim: step for step in members if _is_specific(step)}
    for step in steps:
        rivals = [*(members or steps)[:1], *(islice(specific.values(), SAMPLE) if _is_specific(step) else ())]
        if not any(vetoed(step, rival) for rival in rivals):
            kept.append(step)
            if _is_specific(step):
                specific.setdefault(step.claim, step)
    return kept


def _is_specific(step: Passage) -> bool:
    return bool(step.claim.rejected) or step.gist is not None or any(map(is_name, step.claim.terms))
