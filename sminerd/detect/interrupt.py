"""An interrupt: the person pressed Esc, or refused a call at the permission prompt.

    Agent:  Bash rm -rf ./vendor    (refused)
    Person: we commit the vendor folder

One keypress can leave a rejection, cancelled siblings, a marker and then a message. That is one signal: the message
if there is one, and else the stopped call.
"""

from collections.abc import Iterator
from itertools import dropwhile, takewhile

from sminerd.detect.context import STOPS, follows_up, is_aftermath, keypress
from sminerd.detect.window import Window
from sminerd.detect.workspace import relative
from sminerd.model.actions import ActionKind
from sminerd.model.signals import Signal, SignalKind
from sminerd.model.turns import Turn, TurnKind
from sminerd.shell import names


def detect(window: Window) -> Iterator[Signal]:
    for judged in window.judged.values():
        if judged.message.after_interrupt:
            yield judged.signal(SignalKind.INTERRUPT)
    for index in sorted(index for kind in STOPS for index in window.owned(kind)):
        if signal := _silent(window, index):
            yield signal


def _silent(window: Window, index: int) -> Signal | None:
    stop = window.turns[index]
    following = next(dropwhile(is_aftermath, window.after(index)), None)
    has_words = following and following.kind is TurnKind.MESSAGE and follows_up(following, stop)
    if has_words or keypress(window.before(index)):
        return None
    if stop.scene.subagent and stop.kind is TurnKind.INTERRUPT:
        return None
    work = list(takewhile(lambda turn: turn.kind is not TurnKind.MESSAGE, window.before(index)))
    call = window.call_of(index) or next((turn for turn in work if turn.kind is TurnKind.CALL), None)
    excerpt = f"(interrupted) {call.action if call else ''}".strip()
    if stop.name == "text":  # the agent was thinking or talking, so no call was stopped and nothing can recur
        spoke = call or any(turn.kind is TurnKind.REPLY for turn in work)
        return Signal(stop.id, SignalKind.INTERRUPT, "", excerpt, confirmed=False, lasting=False) if spoke else None
    # Approving a plan is often logged as refusing it, and a dismissed question only means "let me say it my way".
    if call is None or call.action.kind is ActionKind.ASK:
        return None
    return Signal(stop.id, SignalKind.INTERRUPT, _key(call), excerpt, call.action)


def _key(call: Turn) -> str:
    """A command with its flags, since `git push --force` is not `git push`."""
    if not call.action.is_shell:
        return f"{call.name} {relative(call.text, call.scene)}".strip()
    main = names.main_command(call.text)
    head, argv = (names.name_of(main), main.argv) if main else ("", [])
    flags = sorted({word.partition("=")[0] for word in argv if word.startswith("-") and " " not in word})
    return " ".join([call.name, head, *flags])
