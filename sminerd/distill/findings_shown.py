"""How the write step shows a finding to a model: its quotes, and what the agent ran after them."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from math import ceil
from statistics import median

from sminerd.distill.work import CUT, ending, opening
from sminerd.model.actions import ActionKind
from sminerd.model.cases import Case, Evidence, History
from sminerd.model.turns import SHELL_ESCAPE, WENT_WRONG, Turn, TurnKind
from sminerd.remedy.track_record import day
from sminerd.shell.names import head

_LATEST, _EARLIER = 6, 4  # quotes
_AROUND = 130  # characters of a message on each side of its quote
_TERSE = 140  # characters: a shorter message is shown with what it answered
_CALLS = 60  # after a message, that are taken to be in answer to it
_COMMANDS = 10  # shown for one finding


class Doings:
    """What happened in a repository's sessions, in one pass over them."""

    def __init__(
        self, history: History, repos: frozenset[str], messages: Collection[int], skills: Collection[str]
    ) -> None:
        self.uses: Counter[str] = Counter()  # of each command and skill
        self.said_before: dict[int, str] = {}  # by message: the end of the agent's text
        self.ran_after: dict[int, list[str]] = {}  # by message: the command lines that then went well
        for turns in history.streams(repos):
            failed = {turn.ref for turn in turns if turn.kind in WENT_WRONG}
            for at, turn in enumerate(turns):
                is_skill = turn.kind is TurnKind.CALL and turn.action.kind is ActionKind.OTHER and turn.text in skills
                if is_skill or (turn.kind is TurnKind.COMMAND and turn.name != SHELL_ESCAPE):
                    self.uses[turn.text if is_skill else turn.name] += 1
                elif turn.kind is TurnKind.MESSAGE and turn.id in messages:
                    self.said_before[turn.id] = turn.detail
                    self.ran_after[turn.id] = _commands_until_next_message(turns[at + 1 : at + _CALLS], failed)


def _commands_until_next_message(turns: Sequence[Turn], failed: Collection[int]) -> list[str]:
    commands = []
    for turn in turns:
        if turn.kind is TurnKind.MESSAGE:
            break
        if turn.action.command and turn.ref not in failed:
            commands.append(turn.action.command.partition("\n")[0])  # a heredoc's body is a file's content
    return commands


def describe(
    case: Case, repo: str, doings: Doings, redact: Callable[[str], str], brevity: int = 1
) -> dict[str, object]:
    """The fields of a finding's line. With a `brevity` of 2 it has half the quotes and commands."""
    latest = max(_LATEST // brevity, 1)
    earlier = case.evidence[:-latest]
    spread_out = earlier[:: ceil(len(earlier) / _EARLIER) or 1]
    chosen = [*spread_out[: _EARLIER // brevity], *case.evidence[-latest:]]
    return {
        "id": case.id,
        "rule": opening(redact(case.title), 400),
        "times": len(case.evidence),
        "sessions": len({one.scene.session for one in case.evidence}),
        "times_in_other_repositories": sum(one.scene.repo != repo for one in case.evidence) if repo else 0,
        "quotes": [_quote(one, doings.said_before, redact) for one in chosen],
        "then_ran": [opening(redact(line), 170) for line in _usual_commands(case, doings)[: _COMMANDS // brevity]],
    }


def _quote(evidence: Evidence, said_before: Mapping[int, str], redact: Callable[[str], str]) -> dict[str, str]:
    message, quote = redact(evidence.excerpt), redact(evidence.sentence)
    start = max(message.find(quote), 0)
    first, last = max(start - _AROUND, 0), start + min(len(quote), 600) + _AROUND
    is_terse = len(message) <= _TERSE
    fields = {
        "date": day(evidence.time),
        "after_command": evidence.scene.command and f"/{redact(evidence.scene.command)}",
        "did": opening(redact(str(evidence.action)).partition("\n")[0], 100) if evidence.confirmed else "",
        "said": ending(redact(said_before.get(evidence.turn, "")), 120) if is_terse else "",
        "text": f"{CUT} " * (first > 0) + message[first:last] + f" {CUT}" * (last < len(message)),
    }
    return {name: text for name, text in fields.items() if text}


def _usual_commands(case: Case, doings: Doings) -> list[str]:
    """The latest example of each command that followed two quotes or more, in their usual order."""
    places: dict[str, list[int]] = {}
    examples: dict[str, str] = {}
    for evidence in case.evidence[-20:]:
        first_of_each = {head(line): line for line in reversed(doings.ran_after.get(evidence.turn, ()))}
        for name, line in first_of_each.items():
            places.setdefault(name, []).append(doings.ran_after[evidence.turn].index(line))
            examples[name] = line
    usual = [name for name in places if name and len(places[name]) >= min(2, len(case.evidence))]
    commonest = sorted(usual, key=lambda name: (-len(places[name]), name))[:_COMMANDS]
    return [examples[name] for name in sorted(commonest, key=lambda name: median(places[name]))]
