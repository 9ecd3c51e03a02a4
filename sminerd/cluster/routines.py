"""Routines: requests that come back in session after session, usually with no pushback.

One message seldom shows that "and update the docs" is lasting guidance. So every request is filed under its anchors,
the pairs of terms that stand side by side in it, and the requests under one anchor are weighed as a whole.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from statistics import fmean, median

from msgspec import Struct

from sminerd.cluster.link import SAMPLE
from sminerd.cluster.passages import Passage, Reading, one_each, sessions, vetoed
from sminerd.cluster.rarity import Rarity
from sminerd.cluster.requests import ESTABLISHED, MIN_SESSIONS, PRACTICES, QUALIFIERS, chance, requests
from sminerd.language import lexicon
from sminerd.language.claims import claim
from sminerd.language.compare import DEEDS, MAKING
from sminerd.language.phrasing import is_standing, request_verb
from sminerd.language.sentences import VERBS
from sminerd.language.terms import CHORES, RARE, is_name, prior_share, term

EXPECTED = 0.45  # the least sum of its steps' chances for a routine
SALIENCE = 0.35  # the share of a step's weight that must be in the routine's core
COINCIDENCE = 0.6  # divided by the number of steps and added to SALIENCE: a few loose matches happen by chance
CROWDED = 100  # requests in a history, from which a few share a phrase by chance
LEANING = 0.1  # the least median chance, so that one sure message doesn't carry two others
LONG_PHRASE = 3  # terms
TIGHT = 0.85  # the salience at which they are one wording
KIN = 0.6  # the salience from which a step joins a routine that was found without it
USUAL = 0.25  # of its steps, for a term to be one way of saying a routine
OVERLAP = 0.6  # of the smaller core, for two routines to be one
# Evidence is the log of the mean chance of lasting guidance, plus these for a routine that is all of one sort.
FOR_RIDERS = 1.5
FOR_SALIENCE = 1.0
FOR_TASKS = -1.5
ENOUGH = -1.0
FOR_SIZE = 0.5  # times the log of its size, when routines compete for statements

_TASK_VERBS = lexicon.words("tasks")

Anchor = tuple[str, str, bool]  # two terms in alphabetical order, and whether they are rejected


class _Routine(Struct, frozen=True):
    core: frozenset[str]  # the terms that most of its steps have
    steps: list[Passage]
    evidence: float


def routines(readings: Sequence[Reading], rarity: Rarity) -> list[list[Passage]]:
    """The steps of each routine, the most typical first. A statement gives a step to one routine at most."""
    found: list[_Routine] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for routine in _best_first(_by_anchor(requests(readings)), rarity):
        near = sorted({at for word in routine.core - CHORES for at in by_term[word][:20]})
        if same := next((found[at] for at in near if _reworded(found[at], routine, rarity)), None):
            same.steps.extend(_compatible(same.steps, routine.steps))
            continue
        for word in routine.core:
            by_term[word].append(len(found))
        found.append(routine)
    return [routine.steps for routine in found]


def _by_anchor(steps: Sequence[Passage]) -> dict[Anchor, list[Passage]]:
    filed = defaultdict(list)
    for step in steps:
        for anchor in _anchors(step):
            filed[anchor].append(step)
    return {anchor: under for anchor, under in filed.items() if len(under) >= MIN_SESSIONS}


def _anchors(step: Passage) -> Iterator[Anchor]:
    terms, rejected = [word for word in step.claim.terms if word not in QUALIFIERS], step.claim.rejected
    for first, second in pairwise(terms):
        if first not in CHORES or second not in CHORES or is_standing(step.text):
            yield min(first, second), max(first, second), first in rejected and second in rejected
    # One term is enough where it is a practice on its own ("does it need tests?") or names a means.
    for word in terms:
        is_means = step.means and prior_share(word) == RARE and word not in CHORES
        if is_means or (word in PRACTICES and MAKING.issuperset(set(terms) - {word})):
            yield word, word, word in rejected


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
            elsewhere = (step for other in _anchors(routine.steps[0]) for step in filed.get(other, ()))
            routine.steps.extend(_kin(routine, [step for step in elsewhere if step.said.id not in taken], rarity))
            taken.update(step.said.id for step in routine.steps)
            yield routine
        heapq.heappush(queue, place)


def _kin(routine: _Routine, steps: Sequence[Passage], rarity: Rarity) -> list[Passage]:
    """The steps under its other anchors that say little but its core. Left there, they may be too few to count."""
    if len(routine.core) < 2:
        return []
    mass = rarity.mass(routine.core)
    whole = (step for step in steps if routine.core.issubset(step.claim.terms))
    return one_each(_compatible(routine.steps, [step for step in whole if mass >= KIN * rarity.mass(step.claim.terms)]))


def _routine(steps: list[Passage], rarity: Rarity) -> _Routine | None:
    """Of the steps under an anchor, those that are mostly about what they have in common."""
    if sessions(steps) < MIN_SESSIONS:
        return None
    counts = Counter(word for step in steps for word in step.claim.terms)
    core = frozenset(word for word, count in counts.items() if 2 * count > len(steps))
    salience = {
        step: rarity.mass(core.intersection(step.claim.terms)) / rarity.mass(step.claim.terms) for step in steps
    }
    ranked = sorted((step for step in steps if salience[step] >= SALIENCE), key=lambda step: -salience[step])
    kept = one_each(_compatible([], _without_strays(ranked)))
    if sessions(kept) < MIN_SESSIONS or sum(map(chance, kept)) < EXPECTED:
        return None
    mean_salience = fmean(salience[step] for step in kept)
    if mean_salience < SALIENCE + COINCIDENCE / len(kept):
        return None
    if rarity.requests >= CROWDED and salience[kept[-1]] < TIGHT and _may_be_chance(kept, core):
        return None
    return _Routine(core, kept, _evidence(kept) + FOR_SALIENCE * mean_salience)


def _without_strays(steps: list[Passage]) -> list[Passage]:
    """A task can have a routine's words: "fix the slow tests first" among "write the tests first"."""
    others = [step for step in steps if step.means or request_verb(step.text) not in _TASK_VERBS]
    return others if len(others) > len(steps) / 2 else steps


def _may_be_chance(steps: Sequence[Passage], core: frozenset[str]) -> bool:
    """Whether a few requests share no more than a noun: "warm the page cache", "log the page cache"."""
    if len(steps) >= ESTABLISHED:
        return False
    if median(step.said.lasting or step.said.judgement.lasting for step in steps) < LEANING:
        return True
    asking = [step for step in steps if request_verb(step.text) or step.said.judgement.is_pushback]
    if len(core - DEEDS) >= LONG_PHRASE and len(asking) >= MIN_SESSIONS:
        return False
    return sum(_does(step, core) for step in steps) < MIN_SESSIONS


def _does(step: Passage, core: frozenset[str]) -> bool:
    """Whether a step's verb is the routine's own. In a script whose verbs aren't known, it is taken to be."""
    if is_standing(step.text) or not step.text.isascii():
        return True
    if step.means:
        return len(step.claim.terms) > 1 or prior_share(step.claim.terms[0]) == RARE
    verb = request_verb(step.text)
    return term(verb) in core | MAKING or (verb in VERBS and verb != "do" and term(verb) not in step.claim.terms)


def _evidence(steps: Sequence[Passage]) -> float:
    riders = {step.said.message.text for step in steps if step.rider}  # it must ride on different tasks
    return (
        math.log(fmean(map(chance, steps)))
        + FOR_RIDERS * len(riders) / len(steps)
        + FOR_TASKS * fmean(map(_is_task, steps))
    )


def _is_task(step: Passage) -> bool:
    if step.means or is_standing(step.text):
        return False
    verb = request_verb(step.text)
    is_bare_run = verb == "run" and len(step.claim.terms) <= 2 and not step.rider and not step.text.endswith("?")
    return is_bare_run or verb in _TASK_VERBS


def _reworded(first: _Routine, second: _Routine, rarity: Rarity) -> bool:
    shared = first.core & second.core
    masses = rarity.mass(first.core), rarity.mass(second.core)
    alike = rarity.mass(shared) >= OVERLAP * (min(masses) if len(shared) > 1 else math.sqrt(math.prod(masses)))
    alike = alike or _shortens(second, first)
    return alike and len(_compatible(first.steps, second.steps)) > len(second.steps) / 2


def _shortens(short: _Routine, full: _Routine) -> bool:
    """Whether one is a commoner routine with words left out: "make a branch" for "make a topic branch"."""
    if len(short.steps) >= len(full.steps):
        return False
    counts = Counter(word for step in full.steps for word in claim(step.text).terms)
    usual = [word for word in short.core if counts[word] >= USUAL * len(full.steps)]
    return len(usual) == len(short.core) or (len(usual) >= LONG_PHRASE and 2 * len(usual) > len(short.core))


def _compatible(members: Sequence[Passage], steps: Sequence[Passage]) -> list[Passage]:
    """The steps that agree with the most typical one. A vague one must not bridge two specific ones, though."""
    kept: list[Passage] = []
    specific = {step.claim: step for step in members if _is_specific(step)}
    for step in steps:
        nearest = max(members[:SAMPLE] or steps[:1], key=partial(_shared_terms, step))
        rivals = [nearest, *(islice(specific.values(), SAMPLE) if _is_specific(step) else ())]
        if not any(vetoed(step, rival) for rival in rivals):
            kept.append(step)
            if _is_specific(step):
                specific.setdefault(step.claim, step)
    return kept


def _shared_terms(a: Passage, b: Passage) -> int:
    return len(set(a.claim.terms).intersection(b.claim.terms))


def _is_specific(step: Passage) -> bool:
    return bool(step.claim.rejected) or step.gist is not None or any(map(is_name, step.claim.terms))
