"""Puts a typed message in its context: what the agent had just done, and what it did next."""

from collections.abc import Iterable
from itertools import dropwhile, takewhile

from sminerd.detect.sent_again import attempts
from sminerd.detect.window import Window
from sminerd.model.actions import NO_ACTION
from sminerd.model.signals import Message
from sminerd.model.turns import Channel, Turn, TurnKind

STOPS = (TurnKind.REJECTION, TurnKind.INTERRUPT)
_FOLLOW_UP_SECONDS = 2 * 3_600


def messages(window: Window) -> dict[int, Message]:
    """The window's own typed messages, by index. Of one that was sent again, the first copy of its final words."""
    found = {}
    for index in window.owned(TurnKind.MESSAGE):
        sent = attempts(window, index)
        if index == next(one for one in sent if window.turns[one].text == window.turns[sent[-1]].text):
            found[index] = _in_context(window, window.turns[index], sent[0], sent[-1])
    return found


def _in_context(window: Window, turn: Turn, first: int, final: int) -> Message:
    earlier, later = _up_to_a_message(window.before(first)), _up_to_a_message(window.after(final))
    stops = keypress(window.before(first))
    calls = [other for other in earlier if other.kind is TurnKind.CALL]
    last = stopped_call(stops, calls) or (calls[0] if calls else None)
    acts = (action for other in later if (action := other.action).is_shell or action.is_edit)
    return Message(
        text=turn.text,
        channel=Channel(turn.name),
        after_interrupt=bool(stops) and follows_up(turn, stops[-1]) and _stopped_work(window, first),
        after_tool=bool(calls),
        action=last.action if last else NO_ACTION,
        assistant=turn.detail,
        reply=next((other.text for other in later if other.kind is TurnKind.REPLY), ""),
        next_action=next(acts, NO_ACTION),
    )


def _up_to_a_message(turns: Iterable[Turn]) -> list[Turn]:
    return list(takewhile(lambda turn: turn.kind is not TurnKind.MESSAGE, turns))


def _stopped_work(window: Window, index: int) -> bool:
    """Whether the keypress before a message stopped something, and isn't a signal already."""
    last = next(dropwhile(is_aftermath, window.before(index)), None)
    if last is None:  # a session that carries out an approved plan starts with a marker
        return False
    if last.kind is not TurnKind.MESSAGE:
        return True
    taken_back = last.ref and last.ref == window.turns[index].ref
    return not taken_back and last.name != Channel.REJECTION


def follows_up(message: Turn, stop: Turn) -> bool:
    """A message that comes long after a keypress is about something else."""
    return message.name == Channel.REJECTION or message.time - stop.time <= _FOLLOW_UP_SECONDS


def is_aftermath(turn: Turn) -> bool:
    """Whether one keypress can leave this turn behind: besides the stop itself, the results of sibling calls."""
    return turn.kind not in (TurnKind.MESSAGE, TurnKind.REPLY, TurnKind.CALL, TurnKind.COMMAND)


def keypress(turns: Iterable[Turn]) -> list[Turn]:
    """The rejections and markers at the start of these turns, up to the first sign that the session went on."""
    return [turn for turn in takewhile(is_aftermath, turns) if turn.kind in STOPS]


def stopped_call(stops: Iterable[Turn], calls: Iterable[Turn]) -> Turn | None:
    """The first call that was refused. The calls come nearest first."""
    refused = {stop.ref for stop in stops if stop.ref}
    return next((call for call in reversed(list(calls)) if call.ref in refused), None) if refused else None
