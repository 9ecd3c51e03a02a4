"""Runs the judge, and then the detectors, over the turns that await them.

The turns are read in one step and the results written in another, so that no write lock is held while they run.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sminerd import skips
from sminerd.detect import context, hook_block, session
from sminerd.detect.window import CONTEXT_TURNS, JudgedMessage, Window
from sminerd.judge.model import Judge
from sminerd.model.signals import HookBlock, Signal, Verdict
from sminerd.model.skips import Stage
from sminerd.model.turns import TurnKind
from sminerd.store import meta, own_runs, readings, signals, turns, verdicts
from sminerd.store.database import Connection, Database
from sminerd.store.turns import Stretch

_STRETCH = 1_500  # turns at a time, so that a live session never waits long behind a large one
_VERSIONS = "detected_with"


class _Pending(NamedTuple):
    stretch: Stretch
    replaced: Mapping[int, str]  # by a prompt's id, the earlier prompt that it replaced
    verdicts: Mapping[int, Verdict]
    is_own_run: bool = False  # the stream is a subagent of one of sminer's own runs


class _Found(NamedTuple):
    messages: list[JudgedMessage]
    signals: list[Signal]
    blocks: list[HookBlock]


class Detected(NamedTuple):
    """What one stretch changed in the store."""

    new_signals: frozenset[int] = frozenset()
    matters: bool = False  # a message, a signal or a block is new or different, so a finding may be


def go_over_again_if_changed(db: Connection, judge: Judge) -> None:
    """A better detector or judge is run over the stored turns. Ids come from turns, so decisions stay."""
    versions = f"{session.VERSION} {judge.version}"
    if meta.get(db, _VERSIONS) != versions:
        turns.mark_all_pending(db)
        meta.put(db, _VERSIONS, versions)


def detect_next(database: Database, judge: Judge, streams: Sequence[str | None] = (None,)) -> list[Detected]:
    """Go over one stretch of turns in each named stream; None stands for any. Empty if nothing is pending."""
    while True:
        with database.peek() as db:
            revision = meta.get(db, meta.REVISION, 0)
            waiting = [one for stream in dict.fromkeys(streams) if (one := _pending(db, stream))]
        if not waiting:
            return []
        found = [_run(one, judge) for one in waiting]
        with database.write() as db:
            if meta.get(db, meta.REVISION, 0) == revision:  # or else a verdict or a `forget` came between
                return [_store(db, one.stretch, result) for one, result in zip(waiting, found, strict=True)]


def _pending(db: Connection, stream: str | None) -> _Pending | None:
    stretch = turns.pending_stretch(db, CONTEXT_TURNS, _STRETCH, stream)
    if stretch is None:
        return None
    scene = stretch.turns[0].scene if stretch.turns else None
    if scene and scene.subagent and own_runs.is_started_by_one(db, stretch.stream, scene.session):
        return _Pending(stretch, {}, {}, is_own_run=True)
    typed = [stretch.turns[index].id for index in stretch.owned if stretch.turns[index].kind is TurnKind.MESSAGE]
    if not typed:
        return _Pending(stretch, {}, {})
    return _Pending(stretch, turns.replaced_prompts(db, stretch.stream, typed), verdicts.in_force(db, typed))


def _run(pending: _Pending, judge: Judge) -> _Found:
    """A turn that a detector fails on is left out. Those around it are decided as ever."""
    stretch = pending.stretch
    owned = () if pending.is_own_run else stretch.owned
    found = _Found([], [], [])
    for part in skips.in_halves_if_it_fails(
        Stage.DETECT, partial(_decide, pending, judge), owned, lambda index: stretch.turns[index].id
    ):
        found.messages.extend(part.messages)
        found.signals.extend(part.signals)
        found.blocks.extend(part.blocks)
    return found


def _decide(pending: _Pending, judge: Judge, owned: Sequence[int]) -> _Found:
    window = Window(pending.stretch.turns, owned, pending.replaced)
    for index, message in context.messages(window).items():
        turn = window.turns[index].id
        with skips.skipping(Stage.JUDGE, turn):
            window.judged[index] = JudgedMessage(turn, message, judge.judge(message), pending.verdicts.get(turn))
    return _Found(list(window.judged.values()), session.signals(window), list(hook_block.blocks(window)))


def _store(db: Connection, stretch: Stretch, found: _Found) -> Detected:
    turns.finish(db, stretch)
    own_runs.mark_subagents_pending(db, stretch.turns)
    ids = [stretch.turns[index].id for index in stretch.owned]
    changed = signals.save_messages(db, ids, {one.turn: (one.message, one.judgement) for one in found.messages})
    of_signals, new = signals.save_signals(db, ids, found.signals)
    changed |= of_signals | signals.save_blocks(db, ids, found.blocks)
    if changed:
        readings.mark_ungrouped(db, changed)
    return Detected(frozenset(new), bool(changed))
