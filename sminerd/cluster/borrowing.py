"""Letting messages that a classifier has not seen meet those that it has.

A classifier's rule is clustered in place of the words. Left at that, the same sentence would be in one group with a
verdict and in another without, and a dismissed rule would return under a new id.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sminerd.language.claims import claim
from sminerd.language.compare import similarity
from sminerd.language.terms import CHORES
from sminerd.model.signals import Group, Statement

_LENDERS = 20  # of a group, which bounds the comparisons


def with_borrowed_rules(statements: Sequence[Statement], by_words: Iterable[Group]) -> list[Statement]:
    """Each statement without a rule takes that of the nearest one in its group. `by_words` went by own words alone."""
    rules = _settled(statements)
    for found in by_words:
        lenders = {member.sentence: rules[member.id] for member in found.members if member.id in rules}
        wordings = list(lenders)[-_LENDERS:]
        for member in found.members:
            if wordings and member.id not in rules:
                rules[member.id] = lenders[_nearest(member.sentence, wordings)]
    return [replace(said, rule=rules[said.id], lasting=True) if said.id in rules else said for said in statements]


def _settled(statements: Sequence[Statement]) -> dict[int, str]:
    """By statement, its rule. Copies of a message share one, unless its words say too little: "no, undo that"."""
    ruled = [said for said in statements if said.rule and said.lasting is not False]
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for said in ruled:
        votes[said.message.text][said.rule] += 1
    disputed = (text for text, rules in votes.items() if len(rules) > 1)
    agreed = {text: votes[text].most_common(1)[0][0] for text in disputed if len(set(claim(text).terms) - CHORES) > 1}
    return {said.id: agreed.get(said.message.text, said.rule) for said in ruled}


def _nearest(sentence: str, wordings: Sequence[str]) -> str:
    return max(wordings, key=lambda wording: similarity(sentence, wording))
