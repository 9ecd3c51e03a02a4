"""Which messages can be in a group. The daemon asks this of live messages, so it loads no stemmer."""

from sminerd.cluster.standing import is_said_to_last
from sminerd.language.grammar import is_standing
from sminerd.model.signals import Judgement

LEAST_CHANCE = 0.05  # of lasting guidance; below it, a message is nearly always a task


def worth_grouping(text: str, judgement: Judgement) -> bool:
    return judgement.is_pushback or judgement.lasting >= LEAST_CHANCE or is_standing(text) or is_said_to_last(text)
