"""A message that is sent again counts once.

    Person: no, use pnpm             (cancelled, or the request failed)
    Person: no, use pnpm here

Said again after the agent has answered, it is a second message.
"""

from collections.abc import Iterable

from sminerd.detect.window import CONTEXT_TURNS, Window
from sminerd.language.tokens import tokens
from sminerd.model.turns import Turn, TurnKind

_REACH = CONTEXT_TURNS // 4  # most of the context is left for what came before the first attempt and after the last


def attempts(window: Window, index: int) -> list[int]:
    """The indexes of all the attempts to send the message at `index`, itself among them, in order."""
    nearby = range(max(index - _REACH, 0), min(index + _REACH + 1, len(window.turns)))
    run: list[int] = []
    for other in (near for near in nearby if window.turns[near].kind is TurnKind.MESSAGE):
        if run and not _repeats(window.turns[run[-1]], window.turns[run[-1] + 1 : other], window.turns[other]):
            if other > index:
                break
            run = []
        run.append(other)
    return run


def _repeats(first: Turn, between: Iterable[Turn], second: Turn) -> bool:
    kinds = {turn.kind for turn in between}
    in_its_place = bool(first.ref) and first.ref == second.ref
    unanswered = kinds.isdisjoint((TurnKind.CALL, TurnKind.REPLY))
    if first.text == second.text:
        return in_its_place or unanswered or TurnKind.INTERRUPT in kinds
    return unanswered and (second.text.startswith(first.text) or (in_its_place and _is_edited(first.text, second.text)))


def _is_edited(first: str, second: str) -> bool:
    """Whether most of the first text's words are in the second. If not, the person went on to something else."""
    words = set(tokens(first))
    return 2 * len(words.intersection(tokens(second))) > len(words)
