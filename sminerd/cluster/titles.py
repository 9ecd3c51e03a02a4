"""Choosing the words that state a group's rule."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from sminerd.cluster.passages import Passage, Reading
from sminerd.cluster.rarity import Rarity
from sminerd.cluster.swaps import shared_swap
from sminerd.text.claims import claim
from sminerd.text.phrasing import as_instruction, request_verb
from sminerd.text.sentences import sentences, steps

LONGEST = 160
_QUOTES = 20  # a title is chosen among this many members
# Words that tie a sentence to the moment it was said in.
_OF_THE_MOMENT = re.compile(
    r"\b(?:this|these|that|those|it|them|here|above|i|my|me|now|again|\d+)\b|https?://|/[\w.-]+/|\.\.", re.IGNORECASE
)


def title(members: Sequence[Passage], readings: Mapping[int, Reading], rarity: Rarity) -> str:
    """The clearest statement of the rule that brought these passages together, as an instruction."""
    if rules := [member for member in members if member.said.rule]:
        shares = _shares([rule.claim.terms for rule in rules])
        return " ".join(max(rules, key=lambda rule: _fit(rule, shares, rarity)).text.split()).rstrip(".")
    words = _cut(as_instruction(_clearest(members, readings, rarity).text))
    swap = shared_swap(members)
    if swap and not swap.named_in(words):
        return f"Use `{swap.replacement}` instead of `{swap.rejected}`"
    return words


def template_title(copies: Sequence[Passage]) -> str:
    """The opening of the commonest wording."""
    wordings = Counter(copy.text for copy in copies)
    return _cut(as_instruction(re.sub(r":? *https?://\S*[^\s.,]", "", wordings.most_common(1)[0][0])))


def _clearest(members: Sequence[Passage], readings: Mapping[int, Reading], rarity: Rarity) -> Passage:
    # What most of the messages go on to say is part of the rule too: "Don't use X. We use Y".
    parts = {member: readings[member.said.id].passages() for member in members[:_QUOTES]}
    around = _shares([{term for passage in found for term in passage.claim.terms} for found in parts.values()])
    shares = _shares([member.claim.terms for member in members])
    shares |= {term: share for term, share in around.items() if share > 0.6}
    candidates = [
        passage
        for member, found in parts.items()
        for passage in found
        if passage.text in member.text or (member.text in passage.text and _is_all_shared(passage.text, shares))
    ]
    return max(candidates or members, key=lambda passage: _fit(passage, shares, rarity) * _clarity(passage.text))


def _is_all_shared(text: str, shares: Mapping[str, float]) -> bool:
    """Whether each step is mostly made of what the members have in common."""
    claims = (claim(step) for sentence in sentences(text) for step in steps(sentence))
    return all(
        2 * sum(shares.get(term, 0.0) > 0.6 for term in said.terms) > len(said.terms) for said in claims if said.terms
    )


def _shares(sets: Sequence[Collection[str]]) -> dict[str, float]:
    return {term: count / len(sets) for term, count in Counter(term for terms in sets for term in terms).items()}


def _fit(passage: Passage, shares: Mapping[str, float], rarity: Rarity) -> float:
    """Rises with the terms that members share, and falls with any other."""
    terms = passage.claim.terms
    shared = math.fsum(rarity.weight(term) * shares.get(term, 0.0) for term in terms)
    return shared / math.pow(1 + rarity.mass(terms), 0.5)


def _clarity(quote: str) -> float:
    text = as_instruction(quote)
    return (
        (1.0 if request_verb(quote) else 0.7)
        * (1.0 if len(text) <= LONGEST else 0.5)
        * (0.9 if quote.endswith("?") else 1.0)
        * 0.85 ** len(_OF_THE_MOMENT.findall(text))
        * (1 + 0.02 * min(len(text.split()), 8))
    )


def _cut(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    if (stop := text.rfind(". ", LONGEST // 3, LONGEST)) > 0:
        return text[:stop]
    return text[: LONGEST - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"
