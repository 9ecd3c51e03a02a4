"""How adopted guards have fared: the calls that they could apply to, and what came of their blocks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from sminerd.detect.workaround import workaround
from sminerd.guards.replay import Replay, refusals, scanned
from sminerd.guards.script.patterns import is_any, is_source
from sminerd.model.cases import History
from sminerd.model.guards import Guard, GuardRecord, guard_of
from sminerd.model.settings import DAY
from sminerd.model.turns import Turn, TurnKind

_AFTERMATH = 60  # turns after a block that can tell what came of it
_OFTEN = 3  # overrulings
_OVERRULES = re.compile(
    r"\b(?:do|run|push|merge|commit|edit) (?:it |that )?anyway\b"
    r"|(?<!n't )(?<!not )(?<!never )"
    r"\b(?:disable|remove|ignore|skip|bypass|override|turn off) (?:the|that|this) (?:hook|guard)",
    re.IGNORECASE,
)


def records(
    adopted: Mapping[str, tuple[Guard, float, frozenset[str] | None]], history: History
) -> dict[str, GuardRecord]:
    """By finding id. Each guard comes with the time of its adoption and its repositories; None stands for all."""
    tallies = {finding: _AdoptedGuard(finding, *adoption) for finding, adoption in adopted.items()}
    for stream in history.streams() if tallies else ():
        for tally in tallies.values():
            tally.follow([turn for turn in stream if tally.repos is None or turn.scene.repo in tally.repos])
    return {finding: tally.record() for finding, tally in tallies.items()}


class _AdoptedGuard:
    def __init__(self, finding: str, guard: Guard, since: float, repos: frozenset[str] | None) -> None:
        self.finding, self.guard, self.since, self.repos = finding, guard, since, repos
        self.replay = Replay(guard)
        self.days: Counter[int] = Counter()
        self.outcomes: Counter[str] = Counter()
        # `git push --force` could apply to every push. A command that is banned whole should vanish, and then its
        # own calls would measure nothing, so it is held against all shell calls.
        self.bases = [" ".join(word for word in pattern.split() if word[0] != "-") for pattern in guard.commands]
        if guard.kind == "replacement" or (guard.kind == "command" and {*self.bases} & {*guard.commands}):
            self.bases = []

    def follow(self, turns: Sequence[Turn]) -> None:
        self.replay.restart()
        stopped = refusals(turns)
        calls: dict[int, Turn] = {}
        for at, turn in enumerate(turns):
            if turn.kind is TurnKind.CALL:
                calls[turn.ref] = turn
                self._count(turn, stopped.get(turn.ref))
            elif turn.time >= self.since and guard_of(turn) == self.finding:
                if at and guard_of(turns[at - 1]) == self.finding and turns[at - 1].ref in (0, turn.ref):
                    continue  # an agent can write one block on two lines
                self.outcomes[self._outcome(calls.get(turn.ref), turns[at + 1 : at + 1 + _AFTERMATH])] += 1

    def _count(self, call: Turn, stopped: TurnKind | None) -> None:
        if self._applies_to(call):
            self.days[int(call.time // DAY)] += 1
        if self.guard.stance != "ask":
            return
        # An ask leaves no mark in a transcript, only the user's answer. To approve a commit is no overruling.
        if call.time >= self.since and self.replay.speaks_on(call) and self.replay.is_first(call):
            if stopped is TurnKind.REJECTION:
                self.outcomes["saved"] += 1
            elif stopped is None and self.guard.kind != "command":
                self.outcomes["overruled"] += 1
        if stopped is None and self.replay.takes_notes:
            self.replay.note(call)

    def _applies_to(self, call: Turn) -> bool:
        if call.action.is_edit:
            return self.guard.edits or (not self.guard.commands and is_source(call.text))
        if not call.action.is_shell or not self.guard.commands:
            return False
        if not self.bases:
            return True
        return self.replay.may_matter(call) and any(is_any(command, self.bases) for command in scanned(call.text))

    def _outcome(self, call: Turn | None, later: Sequence[Turn]) -> str:
        if call is None:  # a reminder at a stop
            return "saved"
        if workaround(call, later):
            return "bypassed"
        said = [at for at, turn in enumerate(later) if turn.kind is TurnKind.MESSAGE]
        if not said:
            return "saved"
        answer = later[said[0] + 1 : said[1] if said[1:] else None]
        stopped = refusals(answer)
        done_after_all = workaround(call, answer) or any(
            turn.kind is TurnKind.CALL and turn.action == call.action and turn.ref not in stopped for turn in answer
        )
        # On another branch the very same call is what the guard asked for.
        overruled = (done_after_all and self.guard.kind != "branch") or _OVERRULES.search(later[said[0]].text)
        return "overruled" if overruled else "saved"

    def record(self) -> GuardRecord:
        saves, bypassed, overruled = (self.outcomes[outcome] for outcome in ("saved", "bypassed", "overruled"))
        return GuardRecord(dict(self.days), saves, bypassed, overruled, overruled >= _OFTEN and overruled > saves)
