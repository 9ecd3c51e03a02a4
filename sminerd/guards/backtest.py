"""Runs candidate guards over the recorded calls, and sorts what they would have stopped by how the user reacted.

An exchange is one word from the user and all that the agent did after it.
"""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from sminerd.guards.literal import is_standing, says_just_that
from sminerd.guards.remarks import Candidate, remarks_of
from sminerd.guards.replay import Replay, refusals, sieve
from sminerd.model.actions import NO_ACTION, Action, ActionKind
from sminerd.model.cases import Case, History
from sminerd.model.remedies import RemedyKind
from sminerd.model.turns import Channel, Turn, TurnKind

_MAX_HITS = 2000  # kept for each guard; further ones are only counted
_SHORTLY = 2  # exchanges after a reminder, or edits on the wrong branch, in which the user's word is still about them
_BRIEF = 400  # characters; a longer message is a task that mentions many things
_USER = frozenset({TurnKind.MESSAGE, TurnKind.COMMAND, TurnKind.REJECTION, TurnKind.INTERRUPT})


class Hit(Struct):
    """A moment at which the guard would have spoken. A run of edits on the wrong branch is one."""

    action: Action  # empty when the agent stops
    targets: list[str]  # the command line, or the files as seen from the root
    exchange: int
    call: int = 0  # the id of its turn
    objected: bool = False
    offence: str = ""  # the one command of the line that set the guard off


class Exchange(Struct):
    calls: list[Turn]  # those that may matter to a guard
    reactions: list[Turn]  # what the user did next
    last: int = 0  # the id of the agent's last call of any kind; 0 if it made none


class CutStream(Struct, frozen=True):
    """One stream of turns, cut down to its exchanges once for all guards."""

    exchanges: list[Exchange]
    refused: frozenset[int]  # the `ref` of each call that the user rejected
    calls: Counter[ActionKind]  # how many there were of each kind


class Trial:
    """One candidate's record, built up a transcript at a time."""

    def __init__(self, case: Case, candidate: Candidate) -> None:
        self.candidate, self.replay = candidate, Replay(candidate.guard)
        self.repo = case.repos[0] if len(case.repos) == 1 else ""  # where the guard would live; empty for everywhere
        self.started_outside = False  # some of its evidence is from a session that started outside that repository
        self._evidence = {evidence.turn: evidence.confirmed or bool(case.key) for evidence in case.evidence}
        self.insisted = case.chosen is RemedyKind.HOOK  # by the user, or because a line didn't work
        self.stated = len(case.evidence)
        remarks = remarks_of(case)
        # The rule calls for this very guard, whether or not the agent has ever broken it.
        self.is_called_for = candidate.drafted or (
            (not case.evidence or is_standing(remarks)) and says_just_that(remarks, candidate)
        )
        self._reminds = candidate.guard.kind == "reminder"
        self._lingers = self._reminds or (candidate.guard.kind == "branch" and candidate.guard.edits)
        self.hits: list[Hit] = []
        self.unlisted = 0  # hits beyond those kept, all taken to have been let pass
        self.caught = self.missed = 0  # the finding's own objections; for a reminder, its requests
        self.forestalled = 0  # times that the user stated the rule before the agent could break it
        self.elsewhere = 0  # hits that drew an objection which isn't part of the finding
        self.passed = 0  # watched calls that drew no objection
        self._recent: list[Hit] = []

    def follow(self, cut: CutStream, objections: frozenset[int]) -> None:
        replay, self._recent = self.replay, []
        replay.restart()
        self.passed += sum(cut.calls[kind] for kind in replay.watched)
        for number, exchange in enumerate(cut.exchanges):
            for call in exchange.calls:
                if replay.speaks_on(call):
                    self._hit(call, number)
                if replay.takes_notes and call.ref not in cut.refused:
                    replay.note(call)
            if not replay.watched and _ends_in_a_stop(exchange) and replay.speaks_on_stop():
                self._add(Hit(NO_ACTION, sorted(replay.work().edited)[:3], number))
            self._react(cut, number, objections)

    def _hit(self, call: Turn, exchange: int) -> None:
        path, work = self.replay.edited(call), self.replay.work()
        run = self._recent[-1] if self._lingers and self._recent else None
        if not call.action.is_edit:
            self._add(Hit(call.action, [call.text], exchange, call.id, offence=self.replay.offence))
        elif run is None or work.ended or run.targets[0] not in work.edited:
            self._add(Hit(call.action, [path], exchange, call.id))
        else:
            run.exchange = exchange
            if path not in run.targets and len(run.targets) < 50:
                run.targets.append(path)

    def has_evidence_in(self, turns: Sequence[Turn]) -> bool:
        return any(turn.id in self._evidence for turn in turns)

    def _add(self, hit: Hit) -> None:
        self._recent = [*self._recent[-20:], hit]
        if len(self.hits) < _MAX_HITS:
            self.hits.append(hit)
        else:
            self.unlisted += 1

    def _react(self, cut: CutStream, number: int, objections: frozenset[int]) -> None:
        exchange = cut.exchanges[number]
        stated = [self._evidence[turn.id] for turn in exchange.reactions if turn.id in self._evidence]
        if not stated:
            if self._recent and (hits := self._objected_elsewhere(exchange, number, objections)):
                self.elsewhere += self._uphold(hits)
        elif hits := [hit for hit in self._recent if hit.exchange >= number - _SHORTLY * self._lingers]:
            self.caught += self._uphold(hits)
        elif self._reminds:
            next_calls = (call for later in cut.exchanges[number + 1 : number + 1 + _SHORTLY] for call in later.calls)
            in_time = self.replay.is_due() and any(map(self.replay.is_moment, next_calls))
            self.forestalled, self.missed = self.forestalled + in_time, self.missed + (not in_time)
        elif any(stated) and (sweep := self._sweep_in(exchange)):
            self._add(Hit(sweep.action, [sweep.text], number))  # the objection shows what the transcript can't
            self.caught += self._uphold(self._recent[-1:])
        elif any(stated) and exchange.last:
            self.missed += 1
        else:
            self.forestalled += 1

    def _objected_elsewhere(self, exchange: Exchange, number: int, objections: frozenset[int]) -> list[Hit]:
        """The hits that the user answered with a word that is no part of the finding."""
        if self._reminds:
            hits = [hit for hit in self._recent if hit.exchange >= number - _SHORTLY]
            return hits if hits and any(map(self._is_request, exchange.reactions)) else []
        is_last = not self._lingers and self._recent[-1].call == exchange.last
        return self._recent[-1:] if is_last and any(_objects(turn, objections) for turn in exchange.reactions) else []

    def _sweep_in(self, exchange: Exchange) -> Turn | None:
        return None if self.candidate.guessed else next(filter(self.replay.sweeps, exchange.calls), None)

    def _is_request(self, turn: Turn) -> bool:
        pattern = self.candidate.request
        return bool(pattern) and len(turn.text) < _BRIEF and re.search(pattern, turn.text.lower()) is not None

    def _uphold(self, hits: Sequence[Hit]) -> bool:
        fresh = [hit for hit in hits if not hit.objected]
        self.passed -= sum(bool(hit.action) for hit in fresh)
        for hit in fresh:
            hit.objected = True
        return bool(fresh)


def _ends_in_a_stop(exchange: Exchange) -> bool:
    if not exchange.reactions:
        return bool(exchange.calls) and not exchange.calls[-1].scene.subagent
    first = exchange.reactions[0]
    return first.kind is TurnKind.COMMAND or (first.kind is TurnKind.MESSAGE and first.name == Channel.PROMPT)


def _objects(turn: Turn, objections: frozenset[int]) -> bool:
    return turn.kind is TurnKind.REJECTION or turn.id in objections


def _cut_down(turns: Sequence[Turn], matters: re.Pattern[str]) -> CutStream:
    stopped = refusals(turns)
    refused = frozenset(ref for ref, kind in stopped.items() if kind is TurnKind.REJECTION)
    unseen = stopped.keys() - refused  # stopped before the user could react
    exchanges, kinds = [Exchange([], [])], []
    for turn in turns:
        if turn.kind in _USER:
            exchanges[-1].reactions.append(turn)
        elif turn.kind is TurnKind.CALL and turn.ref not in unseen:
            if exchanges[-1].reactions:
                exchanges.append(Exchange([], []))
            exchanges[-1].last = turn.id
            action = turn.action
            kinds.append(action.kind)
            if action.is_edit or (action.is_shell and matters.search(turn.text)):
                exchanges[-1].calls.append(turn)
    return CutStream(exchanges, refused, Counter(kinds))


def run(trials: Sequence[Trial], history: History) -> None:
    """One pass over the history for all trials together."""
    repos = frozenset(trial.repo for trial in trials)
    matters = sieve(trial.candidate.guard for trial in trials)
    objections = history.objections()
    entered: list[tuple[Trial, CutStream]] = []  # sessions that started elsewhere and then came into the repository
    for stream in history.streams() if "" in repos else history.streams_through(repos):
        visited, start = {turn.scene.repo for turn in stream}, stream[0].scene
        whole = _cut_down(stream, matters) if "" in repos or repos & visited else None
        for trial in trials:
            if whole and (not trial.repo or visited == {trial.repo}):
                trial.follow(whole, objections)
            elif trial.repo in visited:
                inside = [turn for turn in stream if turn.scene.repo == trial.repo]
                if start.repo == trial.repo or start.subagent:
                    trial.follow(_cut_down(inside, matters), objections)
                else:
                    trial.started_outside |= trial.has_evidence_in(inside)
                    entered.append((trial, _cut_down(inside, matters)))
    for trial, cut in entered:
        if trial.started_outside:  # only then is the guard installed so that such sessions run it
            trial.follow(cut, objections)
