"""The stretch of a session that detectors look at."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from sminerd.model.own_runs import is_own_run
from sminerd.model.signals import Judgement, Message, Signal, SignalKind, Verdict
from sminerd.model.turns import Turn, TurnKind

# What is decided about a turn depends only on the turns within this many of it. So new turns never need the whole
# session read again, and the result is the same in whatever pieces the turns arrived.
CONTEXT_TURNS = 100


class JudgedMessage(Struct, frozen=True):
    """A typed message with all that has been said of it."""

    turn: int
    message: Message
    judgement: Judgement
    verdict: Verdict | None = None

    @property
    def pushback(self) -> bool:
        return self.verdict.pushback if self.verdict else self.judgement.is_pushback

    def signal(self, kind: SignalKind, context: str = "") -> Signal:
        return Signal(
            self.turn,
            kind,
            action=self.message.action,
            next_action=self.message.next_action,
            context=context,
            confirmed=self.pushback,
            lasting=self.verdict.lasting if self.verdict else self.judgement.is_lasting,
        )


class Window:
    def __init__(self, turns: Sequence[Turn], owned: Sequence[int], replaced: Mapping[int, str]) -> None:
        """`owned` indexes the turns to decide on; the others are context, or copies that another session owns.

        `replaced` has, by turn id, the earlier and answered prompt that hangs under the same line.
        """
        self.turns = turns
        self.replaced = replaced
        self.judged: dict[int, JudgedMessage] = {}  # by index, once the messages have been judged
        self._owned: dict[TurnKind, list[int]] = {}
        for index in owned:
            if not is_own_run(turns[index].scene.command):
                self._owned.setdefault(turns[index].kind, []).append(index)

    def owned(self, kind: TurnKind) -> Sequence[int]:
        return self._owned.get(kind, ())

    def before(self, index: int, reach: int = CONTEXT_TURNS) -> Iterator[Turn]:
        """The earlier turns, nearest first."""
        return reversed(self.turns[max(index - reach, 0) : index])

    def after(self, index: int, reach: int = CONTEXT_TURNS) -> Sequence[Turn]:
        return self.turns[index + 1 : index + 1 + reach]

    def call_of(self, index: int, reach: int = CONTEXT_TURNS) -> Turn | None:
        """The call that a failure, rejection or block is about."""
        ref = self.turns[index].ref
        calls = (turn for turn in self.before(index, reach) if turn.ref == ref and turn.kind is TurnKind.CALL)
        return next(calls, None) if ref else None
