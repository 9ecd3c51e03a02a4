"""Which messages can be in a group."""

from sminerd.cluster.standing import is_said_to_last
from sminerd.language.grammar import is_standing
from sminerd.language.negation import rules_out_something
from sminerd.model.signals import Judgement

LEAST_CHANCE = 0.05  # of lasting guidance; below it, a message is nearly always a task


def worth_grouping(text: str, judgement: Judgement) -> bool:
    return judgement.is_pushback or chance(text, judgement) >= LEAST_CHANCE or is_said_to_last(text)


def chance(text: str, judgement: Judgement) -> float:
    """That it is lasting guidance. An "always" overrules the judge, as does a ban in Korean, which it can't read."""
    is_korean = not text.isascii() and any("가" <= char <= "힣" for char in text)
    return 1.0 if is_standing(text) or (is_korean and rules_out_something(text)) else judgement.lasting
