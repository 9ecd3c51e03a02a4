"""Reads the messages that have changed, and those whose reading they change."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from sminerd.cluster.machine_text import TIMES, machine_written
from sminerd.cluster.passages import PASTED
from sminerd.cluster.readings import BY_MACHINE, Reading, form_mark, read, step_mark, steps_of
from sminerd.cluster.standing import is_said_to_last
from sminerd.model.signals import Statement
from sminerd.store import readings, signals
from sminerd.store.database import Connection

_MOST_HOLDERS = 30  # of a step that are looked at: enough to tell whether it was typed in a few sessions


def reread(db: Connection, changed: Collection[int]) -> list[Reading]:
    said = signals.statements(db, changed)
    by_machine, turned = _machine_text(db, said)
    wanted = {*changed, *turned, *_pasted_now(db, said)}
    said += signals.statements(db, wanted.difference(changed))
    elsewhere = {mark: _sessions_with(db, mark, but=wanted) for one in said for mark in _step_marks(one)}
    context = [one for one in _each_before(db, said) if one.id not in wanted]
    return [reading for reading in read([*said, *context], by_machine, elsewhere) if reading.turn in wanted]


def _machine_text(db: Connection, said: Sequence[Statement]) -> tuple[set[int], set[int]]:
    """Of the messages in the same form as one of these: which a program wrote, and of which that has changed."""
    copies: dict[int, str] = {}
    for mark in set(filter(None, map(form_mark, said))):
        alike = readings.holders(db, mark) | {one.id: one.session for one in said if form_mark(one) == mark}
        copies |= alike if len(alike) >= TIMES else {}
    if not copies:
        return set(), set()
    by_machine = machine_written(signals.statements(db, signals.messages_of(db, copies.values()))) & copies.keys()
    return by_machine, by_machine ^ readings.having(db, BY_MACHINE, copies)


def _step_marks(said: Statement) -> list[int]:
    """None for a message with too few steps to be a pasted prompt."""
    steps = steps_of(said)
    return list(map(step_mark, steps)) if len(steps) >= PASTED else []


def _pasted_now(db: Connection, said: Sequence[Statement]) -> set[int]:
    """The earlier copies of a prompt that these may just have shown to be pasted."""
    sessions: dict[int, set[str]] = {}
    for one in said:
        for mark in _step_marks(one):
            sessions.setdefault(mark, set()).add(one.session)
    found: set[int] = set()
    for mark, now in sessions.items():
        earlier = readings.holders(db, mark, _MOST_HOLDERS)
        if len(before := set(earlier.values())) < PASTED <= len(before | now):
            found |= earlier.keys()
    return found


def _sessions_with(db: Connection, mark: int, but: Collection[int]) -> set[str]:
    return {session for turn, session in readings.holders(db, mark, _MOST_HOLDERS).items() if turn not in but}


def _each_before(db: Connection, said: Sequence[Statement]) -> list[Statement]:
    """The messages before those that may ask to have the one before written down."""
    asking = {one.id for one in said if is_said_to_last(one.message.text)}
    found = []
    for session in {one.session for one in said if one.id in asking}:
        typed = signals.statements(db, signals.messages_of(db, [session]))
        found += [before for before, after in pairwise(typed) if after.id in asking]
    return found
