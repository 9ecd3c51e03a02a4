"""Routines: requests that come back in session after session, usually with no pushback.

One message seldom shows that "and update the docs" is lasting guidance. So every request is filed under its anchors,
the pairs of terms that stand side by side in it, and the requests under one anchor are weighed as a whole.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import fmean

from msgspec import Struct

from sminerd.cluster.link import SAMPLE
from sminerd.cluster.passages import Passage, Reading, is_lasting, one_each, sessions, vetoed
from sminerd.cluster.rarity import Rarity
from sminerd.text import lexicon
from sminerd.text.claims import claim
from sminerd.text.compare import MAKING
from sminerd.text.phrasing import is_standing, request_verb
from sminerd.text.terms import CHORES, RARE, is_name, prior_share, terms_in

MIN_SESSIONS = 3
FLOOR = 0.02  # the chance of lasting guidance below which a request is left out
EXPECTED = 0.45  # the least sum of its steps' chances for a routine
STANDING = 0.5  # the least chance for a request that says "always" or the like
SALIENCE = 0.35  # the share of a step's weight that must be in the routine's core
COINCIDENCE = 0.6  # divided by the number of steps and added to SALIENCE: a few loose matches happen by chance
OVERLAP = 0.6  # of the smaller core, for two routines to be one
# Evidence is the log of the mean chance of lasting guidance, plus these for a routine that is all of one sort.
FOR_RIDERS = 1.5
FOR_SALIENCE = 1.0
FOR_TASKS = -1.5
ENOUGH = -1.0
FOR_SIZE = 0.5  # times the log of its size, when routines compete for statements

_PRACTICES = terms_in("practices")
_QUALIFIERS = terms_in("qualifiers")
_TASK_VERBS = lexicon.words("tasks")
_MEANS_TERMS = 4
_MEANS = re.compile(
    r"\b(?:use|using|via|follow|following|according to|(?:in|as|on|into) an?"
    r"|with(?! (?:the|this|that|these|it|our|my|your)\b)) "
    r"(?:(?! (?:to|for|and|or|as|in|on|of|with|so|if|when|that|which|where) )[^,;(]){2,50}",
    re.IGNORECASE,
)

Anchor = tuple[str, str, bool]  # two terms in alphabetical order, and whether they are rejected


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
        if _lasting(step) < FLOOR:
            continue
        if step.rider or step.said.message.after_tool or is_lasting(step.said) or _lasting(step) >= STANDING:
            found.append(step)
        if not step.claim.rejected:
            found += _means(step)
    return found


def _means(step: Passage) -> Iterator[Passage]:
    for phrase in _MEANS.finditer(step.text):
        means = claim(phrase[0])
        if 0 < len(means.terms) <= _MEANS_TERMS:
            rider = step.rider or bool(claim(step.text[: phrase.start()]).terms)
            yield Passage(step.said, step.text, means, step.gist, rider, means=True)


def _by_anchor(requests: Sequence[Passage]) -> dict[Anchor, list[Passage]]:
    filed = defaultdict(list)
    for step in requests:
        for anchor in _anchors(step):
            filed[anchor].append(step)
    return {anchor: steps for anchor, steps in filed.items() if len(steps) >= MIN_SESSIONS}


def _anchors(step: Passage) -> Iterator[Anchor]:
    terms, rejected = [term for term in step.claim.terms if term not in _QUALIFIERS], step.claim.rejected
    for first, second in pairwise(terms):
        if first not in CHORES or second not in CHORES or is_standing(step.text):
            yield min(first, second), max(first, second), first in rejected and second in rejected
    # One term is enough where it is a practice on its own ("does it need tests?") or names a means.
    for term in terms:
        is_means = step.means and prior_share(term) == RARE and term not in CHORES
        if is_means or (term in _PRACTICES and MAKING.issuperset(set(terms) - {term})):
            yield term, term, term in rejected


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
        step: rarity.mass(core.intersection(step.claim.terms)) / rarity.mass(step.claim.terms) for step in steps
    }
    ranked = sorted((step for step in steps if salience[step] >= SALIENCE), key=lambda step: -salience[step])
    kept = one_each(_compatible([], ranked))
    if sessions(kept) < MIN_SESSIONS or sum(map(_lasting, kept)) < EXPECTED:
        return None
    mean_salience = fmean(salience[step] for step in kept)
    if mean_salience < SALIENCE + COINCIDENCE / len(kept):
        return None
    return _Routine(core, kept, _evidence(kept) + FOR_SALIENCE * mean_salience)


def _evidence(steps: Sequence[Passage]) -> float:
    riders = {step.said.message.text for step in steps if step.rider}  # it must ride on different tasks
    return (
        math.log(fmean(map(_lasting, steps)))
        + FOR_RIDERS * len(riders) / len(steps)
        + FOR_TASKS * fmean(map(_is_task, steps))
    )


def _is_task(step: Passage) -> bool:
    if step.means or is_standing(step.text):
        return False
    verb = request_verb(step.text)
    is_bare_run = verb == "run" and len(step.claim.terms) <= 2 and not step.rider and not step.text.endswith("?")
    return is_bare_run or verb in _TASK_VERBS


def _lasting(step: Passage) -> float:
    if step.said.lasting:
        return 1.0
    return max(step.said.judgement.lasting, STANDING if is_standing(step.text) else 0.0)


def _reworded(first: _Routine, second: _Routine, rarity: Rarity) -> bool:
    shared = first.core & second.core
    masses = rarity.mass(first.core), rarity.mass(second.core)
    alike = rarity.mass(shared) >= OVERLAP * (min(masses) if len(shared) > 1 else math.sqrt(math.prod(masses)))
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
