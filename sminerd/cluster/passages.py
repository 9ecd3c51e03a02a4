"""The parts of a message that could each state a rule."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import msgspec
from msgspec import Struct

from sminerd.cluster.swaps import swap_between
from sminerd.language.claims import Claim, claim
from sminerd.language.grammar import is_request, is_standing
from sminerd.language.own_words import own_words
from sminerd.language.sentences import sentences, steps
from sminerd.language.terms import listed_terms
from sminerd.model.signals import Statement

PASTED = 3  # requests, each word for word in as many sessions, that make a pasted prompt
_PASTED_TERMS = 12  # in all of them; fewer are a habit, such as "lint, commit and push"
_ANOTHER_RULE = re.compile(r"\W*(?:also|and|then)\b", re.IGNORECASE)

_pack = msgspec.msgpack.Encoder(order="deterministic").encode
unpack = lru_cache(maxsize=1024)(msgspec.msgpack.Decoder(Claim).decode)


class Passage(Struct, frozen=True, gc=False):
    said: Statement
    text: str  # verbatim
    packed: bytes  # its claim, whose sets would take five times the memory
    swap: str = ""  # for words that don't name it, the rule that the agent's commands show
    standing: bool = False  # it was said as a rule for the future

    @classmethod
    def of(cls, said: Statement, text: str, *, meaning: str = "", swap: str = "", standing: bool = False) -> Self:
        """`meaning` is what it claims, if that is not all of its text."""
        return cls(said, text, _pack(claim(meaning or text)), swap, standing)

    @property
    def claim(self) -> Claim:
        return unpack(self.packed)


def passages(said: Statement, recurring: Sequence[str]) -> list[Passage]:
    """`recurring` are those of its steps that were typed word for word in `PASTED` sessions."""
    return _pasted(said, recurring) or _typed(said)


def rules_in(text: str) -> list[str]:
    """The steps of a text, but a ban stays with what to do instead: "Don't use floats. Use integer cents"."""
    found: list[str] = []
    for step in steps_in(text):
        if found and _is_one_rule(found[-1], step, both := _span(text, found[-1], step)):
            found[-1] = both
        else:
            found.append(step)
    return found


def steps_in(text: str) -> list[str]:
    return [step for sentence in sentences(text) for step in steps(sentence)]


def _span(text: str, first: str, last: str) -> str:
    start = text.find(first)
    end = text.find(last, start + len(first))
    return text[start : end + len(last)] if 0 <= start < end else first


def _is_one_rule(first: str, second: str, both: str) -> bool:
    if not (is_request(first) and is_request(second)):
        return False
    one, other = claim(first), claim(second)
    ban, order = (one, other) if one.rejected else (other, one)
    if not ban.rejected or ban.wanted or order.rejected:
        return False
    if not set(one.terms).isdisjoint(other.terms):
        return True
    if _ANOTHER_RULE.match(both, len(first)):
        return False
    # "Never push to main. Always write tests" are two rules.
    return "use " in (second if one.rejected else first).lower() or (ban is one and not is_standing(second))


def _pasted(said: Statement, recurring: Sequence[str]) -> list[Passage]:
    """A prompt that the person keeps pasting is one passage, from its first recurring step to its last."""
    whole = "\n".join(recurring)
    if sum(map(is_request, recurring)) < PASTED or len(claim(whole).terms) < _PASTED_TERMS:
        return []
    return [Passage.of(said, _span(said.message.text, recurring[0], recurring[-1]), meaning=whole)]


def _typed(said: Statement) -> list[Passage]:
    may_tell = said.lasting or said.judgement.is_pushback or said.judgement.is_lasting  # or else only a request counts
    found = [Passage.of(said, text) for text in rules_in(own_words(said.message.text)) if may_tell or is_request(text)]
    rules = [passage for passage in found if _may_be_rule(passage)]
    swap = said.kind and swap_between(said.message.action, said.message.next_action)
    if swap and not any(swap.is_named_in(passage.text) for passage in rules):
        return [Passage.of(said, said.message.text, meaning=swap.gist, swap=swap.rule)]
    return rules or [passage for passage in found if said.lasting and passage.claim.terms]


def _may_be_rule(passage: Passage) -> bool:
    """It asks for more than the next step. In a correction or sure guidance, a fact will do: "tests live in spec"."""
    text, terms, judgement = passage.text, passage.claim.terms, passage.said.judgement
    if listed_terms("chores").issuperset(terms):  # "commit" is a chore, and "don't commit" a rule
        return is_request(text) and bool(passage.claim.rejected or (terms[1:] and is_standing(text)))
    is_fact = bool(passage.claim.wanted | passage.claim.rejected) and not text.endswith("?")
    is_telling = (is_fact or terms[1:]) if judgement.is_pushback else is_fact and judgement.is_lasting
    return is_request(text) or bool(is_telling and listed_terms("trouble").isdisjoint(terms))
