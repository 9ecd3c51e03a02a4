"""A group's title is its most telling quote."""

from collections.abc import Sequence

from sminerd.cluster.passages import Passage
from sminerd.instructions.defuse import short
from sminerd.language.compare import Vector, add, dot, vector
from sminerd.language.grammar import is_request
from sminerd.language.rules import LONGEST_RULE, as_rule, stands_alone


def title(cluster: Sequence[Passage]) -> str:
    """The quote that is most like the others. One that is a rule by itself comes first, and then any request."""
    total: Vector = {}
    for passage in cluster:
        add(total, vector(passage.claim))
    quotes = {passage.swap or as_rule(passage.text): passage for passage in cluster}

    def merit(text: str) -> tuple[bool, bool, float]:
        return quotes[text].standing or stands_alone(text), is_request(text), dot(vector(quotes[text].claim), total)

    return short(max(quotes, key=merit), LONGEST_RULE)
