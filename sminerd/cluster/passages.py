"""The parts of a message that could each state a rule."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import filterfalse

from msgspec import Struct

from sminerd.language.claims import Claim, claim
from sminerd.language.compare import conflict
from sminerd.language.own_words import own_words
from sminerd.language.phrasing import is_remark, request_verb
from sminerd.language.sentences import sentences, steps
from sminerd.model.signals import Statement
from sminerd.model.turns import MESSAGE_LIMIT

SURE = 0.5  # the chance of lasting guidance from which a short message counts whatever its grammar
SHORT = 200  # characters: a message this short may state one rule in two or three sentences
LONGEST = 400  # characters: a longer sentence is a paste or a description
_ACKNOWLEDGEMENT = 7  # characters: "yes, " before a request doesn't make it a rider
# The number of a release differs every time, and would part its requests as a different name does.
_NEXT_VERSION = re.compile(r"(\b(?:bump|release|tag)\b.{0,30}?) v?\d+\.\d+\.\d+\b", re.IGNORECASE)


class Passage(Struct, frozen=True, eq=False):
    said: Statement
    text: str  # verbatim, or a classifier's rule
    claim: Claim
    gist: Claim | None = None  # of a short correction: all that it rejects, and what it says to use
    rider: bool = False  # it follows something else in its message
    means: bool = False  # the claim is only the part of the text that says how: "with uv", "on a new branch"


class Reading:
    """A statement, taken apart. Most of what people type asks for nothing, and is never analysed further."""

    def __init__(self, said: Statement) -> None:
        self.said = said
        self._text = said.rule or own_words(said.message.text)
        self.sentences = [said.rule] if said.rule else [s for s in sentences(self._text) if len(s) <= LONGEST]
        if len(said.message.text) >= MESSAGE_LIMIT and len(self.sentences) > 1:
            self.sentences.pop()  # the message was stored cut short
        self.steps = self.sentences if said.rule else [step for s in self.sentences for step in steps(s)]
        self._gist = self._find_gist() if said.judgement.is_pushback and len(self._text) <= SHORT else None
        is_sure = said.lasting or (said.judgement.lasting >= SURE and len(self._text) <= SHORT)
        could_ask = filterfalse(is_remark, self.steps) if is_sure and not said.lasting else self.steps
        asking = map(self._passage, could_ask if is_sure else filter(request_verb, self.steps))
        self.requests = [passage for passage in asking if passage.claim.terms]

    @cached_property
    def passages(self) -> list[Passage]:
        """Its steps, its sentences and, if it is short, the whole, leaving out any that adds no term."""
        is_whole = len(self._text) <= SHORT and self._text in self.said.message.text
        analysed = {request.text: request for request in self.requests}
        distinct: dict[tuple[str, ...], Passage] = {}
        for text in dict.fromkeys([*self.steps, *self.sentences, *[self._text] * is_whole]):
            passage = analysed.get(text) or self._passage(text)
            distinct.setdefault(passage.claim.terms, passage)
        return [passage for terms, passage in distinct.items() if terms]

    def _passage(self, text: str) -> Passage:
        said = claim(_NEXT_VERSION.sub(r"\1", text) if text.count(".") > 1 else text)
        return Passage(self.said, text, said, self._gist, rider=self._text.find(text) > _ACKNOWLEDGEMENT)

    def _find_gist(self) -> Claim:
        return claim("; ".join(step for step in self.steps if claim(step).rejected or request_verb(step) == "use"))


def vetoed(a: Passage, b: Passage) -> bool:
    """A sentence that two corrections share doesn't join them if the rest conflicts: "Don't edit X. Regenerate it"."""
    return conflict(a.claim, b.claim) or (a.gist is not None and b.gist is not None and conflict(a.gist, b.gist))


def sessions(found: Iterable[Passage]) -> int:
    return len({passage.said.session for passage in found})


def one_each(found: Iterable[Passage]) -> list[Passage]:
    """The first passage of each statement."""
    first: dict[int, Passage] = {}
    for passage in found:
        first.setdefault(passage.said.id, passage)
    return list(first.values())


def is_lasting(said: Statement) -> bool:
    """The verdict on this statement alone, before any recurrence."""
    return said.judgement.is_lasting if said.lasting is None else said.lasting
