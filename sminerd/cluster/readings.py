"""A message's reading: its passages, and the marks by which other messages bear on them.

Other messages matter to a reading in just three ways. Their likeness shows that a program wrote it; they have the same
steps, so it is a pasted prompt; or the one before it has the rule that it asks to have written down. Marks find the
first two kinds without a look at every message.
"""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from itertools import compress

from msgspec import Struct

from sminerd.cluster.gate import worth_grouping
from sminerd.cluster.machine_text import form_of, machine_written
from sminerd.cluster.passages import PASTED, Passage, passages, steps_in
from sminerd.cluster.standing import standing_rules
from sminerd.language.own_words import own_words
from sminerd.model.digests import digest
from sminerd.model.signals import Statement
from sminerd.model.skips import Stage
from sminerd.skips import skipping

BY_MACHINE = 0  # the mark of a message that a program wrote


class Reading(Struct, frozen=True, gc=False):
    turn: int
    marks: tuple[int, ...]
    passages: tuple[Passage, ...]


def read_all(statements: Sequence[Statement]) -> Iterator[Reading]:
    """All of a user's typed messages, oldest first. The input's order doesn't matter."""
    return read(statements, machine_written(statements), {})


def read(
    statements: Sequence[Statement], by_machine: Container[int], elsewhere: Mapping[int, Collection[str]]
) -> Iterator[Reading]:
    """`elsewhere` has, by a step's mark, the sessions in which messages other than these have that step."""
    own = {said.id for said in statements if (said.id not in by_machine if said.lasting is None else said.lasting)}
    steps: dict[int, tuple[int, ...]] = {}  # the marks of each message that could state a rule
    for said in statements:
        with skipping(Stage.CLUSTER, said.id):
            if said.id in own and _is_likely(said):
                steps[said.id] = tuple(map(step_mark, steps_of(said)))
    recurring = _recurring(statements, steps, elsewhere)
    previous: dict[str, Statement] = {}
    for said in sorted(statements, key=age):
        found: list[Passage] = []
        if said.id in own:
            with skipping(Stage.CLUSTER, said.id):
                found += standing_rules(said, previous.get(said.session))
                found += _passages(said, steps[said.id], recurring) if said.id in steps else ()
            previous[said.session] = said
        marks = {form_mark(said), BY_MACHINE if said.id in by_machine else None, *steps.pop(said.id, ())}
        yield Reading(said.id, tuple(mark for mark in marks if mark is not None), tuple(found))


def age(said: Statement) -> tuple[float, str, str]:
    return said.time, said.session, said.message.text


def steps_of(said: Statement) -> list[str]:
    return steps_in(own_words(said.message.text))


def form_mark(said: Statement) -> int | None:
    return digest(f"form {form}".encode()) if (form := form_of(said)) else None


def step_mark(step: str) -> int:
    return digest(f"step {step}".encode())


def _is_likely(said: Statement) -> bool:
    return bool(said.lasting or said.kind or worth_grouping(said.message.text, said.judgement))


def _recurring(
    statements: Sequence[Statement], steps: Mapping[int, Sequence[int]], elsewhere: Mapping[int, Collection[str]]
) -> set[int]:
    """The marks of the steps that were typed in enough sessions to be part of a pasted prompt."""
    typed = Counter(mark for marks in steps.values() for mark in marks)
    often = (mark for mark, count in typed.items() if count >= PASTED or mark in elsewhere)
    sessions = {mark: set(elsewhere.get(mark, ())) for mark in often}
    for said in statements:
        for mark in sessions.keys() & steps.get(said.id, ()):
            sessions[mark].add(said.session)
    return {mark for mark, seen in sessions.items() if len(seen) >= PASTED}


def _passages(said: Statement, marks: Sequence[int], recurring: Container[int]) -> list[Passage]:
    is_recurring = [mark in recurring for mark in marks]
    return passages(said, list(compress(steps_of(said), is_recurring)) if sum(is_recurring) >= PASTED else ())
