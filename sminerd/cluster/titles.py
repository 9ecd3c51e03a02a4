"""Choosing the words that state a group's rule."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import filterfalse, pairwise
from statistics import fmean

from sminerd.cluster.passages import Passage, Reading
from sminerd.cluster.rarity import Rarity
from sminerd.cluster.swaps import shared_swap
from sminerd.cluster.trimming import Trimmer, is_cut_off, without_addresses
from sminerd.language.claims import claim
from sminerd.language.phrasing import as_instruction, dangling, is_remark, request_verb
from sminerd.language.sentences import sentences, steps
from sminerd.language.terms import CHORES

LONGEST = 160
_WORDY = 12  # words
_MOST = 0.6
# Words that tie a sentence to the moment it was said in.
_OF_THE_MOMENT = re.compile(
    r"\b(?:this|these|that|those|it|them|here|above|i|my|me|now|again|\d+)\b|https?://|/[\w.-]+/|\.\.| [+&] ",
    re.IGNORECASE,
)
_NO_OBJECT = re.compile(r"(?:Add|Create|Do|Make|Put|Run|Update) (?:as|for|from|in|on|to|with) ")
_INNER_WORD = re.compile(r"(?<=\w )[A-Za-z]{2,}(?=[ ,]|$)")
_GENERAL = re.compile(
    r"\b(?:always|never|every|each|any|before|after|when|whenever|if needed|instead|use)\b", re.IGNORECASE
)


def quotes(members: Sequence[Passage], readings: Mapping[int, Reading]) -> list[Passage]:
    """Each member's passage, widened to what most of the messages go on to say: "Don't use X. We use Y"."""
    if len(members) < 2:
        return list(members)
    parts = [readings[member.said.id].passages for member in members]
    counts = Counter(term for found in parts for term in {term for part in found for term in part.claim.terms})
    common = {term for term, count in counts.items() if count > max(_MOST * len(members), 1)}
    widened = []
    for member, found in zip(members, parts, strict=True):
        wider = (part for part in found if member.text in part.text and member.text != part.text)
        shared = [part for part in wider if _is_all_shared(part.text, common) or _is_other_half(part, member)]
        widened.append(max(shared, key=lambda part: len(part.text), default=member))
    return widened


def title(members: Sequence[Passage], rarity: Rarity) -> str:
    """The clearest statement of the rule among its quotes, as an instruction."""
    rules = [member.text for member in members if member.said.rule]
    if rules:
        shares = _shares([claim(rule).terms for rule in rules])
        return " ".join(max(rules, key=lambda rule: _fit(rule, shares, rarity)).split()).rstrip(".")
    words = _cut(_clearest([member.text for member in members], rarity))
    swap = shared_swap(members)
    if swap and not swap.named_in(words):
        return f"Use `{swap.replacement}` instead of `{swap.rejected}`"
    return words


def template_title(copies: Sequence[Passage]) -> str:
    """The opening of the commonest wording, less its remarks and addresses."""
    wordings = Counter(copy.text for copy in copies)
    parts = sentences(without_addresses(wordings.most_common(1)[0][0]))
    return _cut(as_instruction("\n".join(list(filterfalse(is_remark, parts)) or parts)))


def _clearest(texts: Sequence[str], rarity: Rarity) -> str:
    """The best of some quotes, as an instruction."""
    worded = {text: as_instruction(text) for text in dict.fromkeys(texts)}
    if len(worded) == 1:
        return worded[texts[0]]
    trimmer = Trimmer(texts)
    shares = _shares([claim(text).terms for text in texts])
    worded = {text: trimmer.trimmed(words) for text, words in worded.items()}
    usage = _shares([_word_pairs(worded[text]) for text in texts])

    def merit(text: str) -> float:
        # Wording that the others use too is free of slips and typos.
        usual = fmean([usage[pair] for pair in _word_pairs(worded[text])] or [0.0])
        return _fit(worded[text], shares, rarity) * _clarity(text, worded[text]) * (1 + usual / 2)

    return _usual_case(worded[max(worded, key=merit)], worded.values())


def _word_pairs(text: str) -> set[str]:
    return {f"{first} {second}" for first, second in pairwise(text.lower().split())}


def _usual_case(text: str, others: Iterable[str]) -> str:
    """A name that was typed in a hurry gets the capitals that it mostly has."""
    spellings = Counter(word for other in others for word in _INNER_WORD.findall(other))

    def usual(found: re.Match[str]) -> str:
        word = found[0]
        return max((word, word.capitalize(), word.upper()), key=spellings.__getitem__) if word.islower() else word

    return _INNER_WORD.sub(usual, text)


def _is_other_half(wider: Passage, step: Passage) -> bool:
    """Whether the step is the alternative to a prohibition: "don't write to production, use the sandbox"."""
    if request_verb(step.text) != "use" or step.claim.rejected or len(steps(wider.text)) != 2:
        return False
    return bool(wider.claim.rejected) and len(sentences(wider.text)) == 1


def _is_all_shared(text: str, common: Collection[str]) -> bool:
    """Whether each step is mostly made of what the members have in common, and is more than "commit"."""
    for step in (step for sentence in sentences(text) for step in steps(sentence)):
        terms = claim(step).terms
        if terms and (CHORES.issuperset(terms) or 2 * sum(term in common for term in terms) <= len(terms)):
            return False
    return True


def _shares(sets: Sequence[Collection[str]]) -> dict[str, float]:
    """For each term, the share of the other members that have it too."""
    counts = Counter(term for terms in sets for term in terms)
    return {term: (count - 1) / (len(sets) - 1) if len(sets) > 1 else 1.0 for term, count in counts.items()}


def _fit(text: str, shares: Mapping[str, float], rarity: Rarity) -> float:
    """Rises with the terms that members share, and falls with any other."""
    terms = claim(text).terms
    shared = math.fsum(rarity.weight(term) * shares.get(term, 0.0) for term in terms)
    return shared / math.pow(1 + rarity.mass(terms), 0.5)


def _clarity(quote: str, text: str) -> float:
    return (
        (1.0 if request_verb(quote) else 0.6)
        * (0.7 if text.startswith(("A ", "An ", "The ")) else 1.0)
        * (1.0 if len(text) <= LONGEST else 0.5)
        * (1.2 if _GENERAL.search(text) else 1.0)
        * (0.9 if quote.endswith("?") else 1.0)
        * (0.8 if text.startswith("Check whether you should") else 1.0)
        * (0.5 if dangling(text) or is_cut_off(text) or _NO_OBJECT.match(text) else 1.0)
        * 0.8 ** len(_OF_THE_MOMENT.findall(text))
        * (1 + 0.08 * min(len(text.split()), 6))
        * (0.8 if text.count(" ") == 1 else 1.0)
        * 0.95 ** max(len(text.split()) - _WORDY, 0)
    )


def _cut(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    if (stop := text.rfind(". ", LONGEST // 3, LONGEST)) > 0:
        return text[:stop]
    return text[: LONGEST - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"
