"""Runs the judge and the detectors over the turns that await them."""

import logging
from typing import NamedTuple

from sminerd.detect import context, hook_block, session
from sminerd.detect.window import REACH, Heard, Window
from sminerd.judge.model import Judge
from sminerd.model.signals import Block, Signal
from sminerd.model.turns import TurnKind
from sminerd.store import meta, signals, turns, verdicts
from sminerd.store.database import Connection
from sminerd.store.turns import Stretch

log = logging.getLogger(__name__)

_STRETCH = 1_500  # turns at a time, so that a live session never waits long behind a large one
_VERSIONS = "detected_with"


class Detected(NamedTuple):
    new_signals: frozenset[int] = frozenset()
    signals_changed: bool = False
    messages: tuple[Heard, ...] = ()  # those that are new, or judged anew

    def matters(self) -> bool:
        """Whether a finding may have changed."""
        from sminerd.cluster.gate import worth_grouping  # a daemon that sees no live session never needs its word lists

        return self.signals_changed or any(worth_grouping(one.message.text, one.judgement) for one in self.messages)


def go_over_again_if_changed(db: Connection, judge: Judge) -> None:
    """A better detector or judge is run over the stored turns. Ids come from turns, so decisions stay."""
    versions = f"{session.VERSION} {judge.version}"
    if meta.get(db, _VERSIONS) != versions:
        turns.mark_all_pending(db)
        meta.put(db, _VERSIONS, versions)


def detect_next(db: Connection, judge: Judge, stream: str | None = None) -> Detected | None:
    """Decide on one stretch of turns, of the named stream if one is given. None if nothing is pending."""
    stretch = turns.pending_stretch(db, REACH, _STRETCH, stream)
    if stretch is None:
        return None
    turns.finish(db, stretch)
    ids = [stretch.turns[index].id for index in stretch.owned]
    try:
        heard, found, blocks = _decide(db, stretch, judge)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        log.exception("a detector failed; its turns are left as they are")  # so that one session can't stop the rest
        return Detected()
    messages = signals.save_messages(db, ids, {one.turn: (one.message, one.judgement) for one in heard})
    changed, new = signals.save_signals(db, ids, found)
    changed |= signals.save_blocks(db, ids, blocks)
    if messages or changed:
        meta.bump(db, meta.REVISION)
    return Detected(frozenset(new), bool(changed), tuple(one for one in heard if one.turn in messages))


def _decide(db: Connection, stretch: Stretch, judge: Judge) -> tuple[list[Heard], list[Signal], list[Block]]:
    typed = [stretch.turns[index].id for index in stretch.owned if stretch.turns[index].kind is TurnKind.MESSAGE]
    window = Window(stretch.turns, stretch.owned, turns.replaced_prompts(db, stretch.stream, typed) if typed else {})
    ruled = verdicts.in_force(db, typed) if typed else {}
    for index, message in context.messages(window).items():
        turn = stretch.turns[index].id
        window.heard[index] = Heard(turn, message, judge.judge(message), ruled.get(turn))
    return list(window.heard.values()), session.signals(window), list(hook_block.blocks(window))
