"""Joins a language model's groups with those that word overlap makes of the messages that it hasn't read.

A model's groups are never split or merged here. They only gain new messages that resemble their own.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from sminerd.cluster.repeats import MIN_SESSIONS
from sminerd.language.sentences import sentences
from sminerd.model.distilled import KnownRule, Mention, RuleState
from sminerd.model.signals import SURE_ENOUGH, Group, Judgement, Member, Message, Statement

Grouper = Callable[[Sequence[Statement]], list[Group]]


def model_groups(statements: Mapping[int, Statement], rules: Iterable[KnownRule], by_words: Grouper) -> list[Group]:
    groups = (_group(alike, statements) for alike in _alike(list(rules), by_words))
    return [group for group in groups if group.members]


def unread_among(statements: Iterable[Statement], placed: Container[int], read: Container[int]) -> set[int]:
    """The messages that word overlap may group.

    `placed` are in a model's group. `read` are all that a model has read, whether or not it found a rule in them.
    """
    # The user's label can overrule a model that found nothing in a message.
    return {said.id for said in statements if said.id not in placed and (said.id not in read or said.lasting)}


def joined(by_model: Sequence[Group], by_words: Iterable[Group], unread: Container[int]) -> list[Group]:
    """All groups."""
    groups = list(by_model)
    holders: dict[int, list[int]] = {}
    for number, group in enumerate(groups):
        for member in group.members:
            holders.setdefault(member.id, []).append(number)
    for local in by_words:
        news = tuple(member for member in local.members if member.id in unread)
        others = [member.id for member in local.members if member.id not in unread]
        votes = Counter(number for turn in others for number in holders.get(turn, ()))
        number, count = max(votes.items(), key=lambda vote: (vote[1], -vote[0]), default=(0, 0))
        if 2 * count > len(others):
            groups[number] = replace(groups[number], members=(*groups[number].members, *news))
        elif news:
            groups.append(replace(local, members=news))
    return groups


def _alike(rules: Sequence[KnownRule], by_words: Grouper) -> list[list[KnownRule]]:
    """Each rule alone, but for imported ones: those were worded one by one, and are grouped by their wording."""
    imported = {rule.id: rule for rule in rules if rule.state is RuleState.IMPORTED}
    sure = Judgement(0.0, 1.0, is_pushback=False, is_lasting=True, is_candidate=True)
    wordings = [Statement(n, str(n), "", n, Message(rule.text), sure, lasting=True) for n, rule in imported.items()]
    joined = [
        [imported.pop(member.id) for member in group.members if member.id in imported]
        for group in (by_words(wordings) if wordings else ())
    ]
    alone = [[rule] for rule in rules if rule.state is not RuleState.IMPORTED or rule.id in imported]
    return [*filter(None, joined), *alone]


def _group(rules: Sequence[KnownRule], statements: Mapping[int, Statement]) -> Group:
    title = max(rules, key=lambda rule: len(rule.mentions)).text
    mentions = {one.turn: one for rule in rules for one in rule.mentions if one.turn in statements}
    sure = {turn: one for turn, one in mentions.items() if one.confidence >= SURE_ENOUGH}
    # Unsure mentions can make a finding by recurring. Where the sure ones do that alone, they only blur its quotes.
    if len({statements[turn].session for turn in sure}) >= MIN_SESSIONS:
        mentions = sure
    members = tuple(Member(turn, _quote(one, statements[turn].message.text, title)) for turn, one in mentions.items())
    standing = any(one.standing for one in sure.values())
    return Group(title, members, standing, by_model=True)


def _quote(mention: Mention, message: str, rule: str) -> str:
    """Where the model gave no quote, the sentence that is most like its rule stands for it."""
    return mention.quote or next(iter(get_close_matches(rule, sentences(message), n=1, cutoff=0)), message)
