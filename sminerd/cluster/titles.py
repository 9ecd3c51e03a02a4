"""A group's title is its most telling quote."""

from collections.abc import Sequence

from sminerd.cluster.passages import Passage
from sminerd.instructions.defuse import short
from sminerd.language.compare import Vector, add, dot, vector
from sminerd.language.grammar import is_request
from sminerd.language.rules import LONGEST_RULE, as_rule, is_self_contained, stands_alone


def title(cluster: Sequence[Passage]) -> str:
    """The quote that is most like the others. If it was put as a rule, often or outright, it is such a one."""
    total: Vector = {}
    for passage in cluster:
        add(total, vector(passage.claim))
    worded = [(passage.swap or as_rule(passage.text), passage) for passage in cluster]
    rules = [(text, passage) for text, passage in worded if passage.standing or stands_alone(text)]
    are_rules = 2 * len(rules) >= len(worded) or any(passage.standing for passage in cluster)
    likest_first = sorted(rules if are_rules else worded, key=lambda quote: -dot(vector(quote[1].claim), total))
    quotes = [text for text, _ in likest_first]
    requests = list(filter(is_request, quotes)) or quotes
    return short(next(filter(is_self_contained, requests), requests[0]), LONGEST_RULE)
