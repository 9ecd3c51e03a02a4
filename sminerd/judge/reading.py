"""Read text as sentences of words and word classes."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from sminerd.judge.lexicon import lexicon, plain_words
from sminerd.language.negation import Stance, stretches
from sminerd.language.sentences import sentences

# A phrase never spans two clauses: "no, problem" is not "no problem".
_CLAUSE_END = re.compile(r",(?!\S)|;(?!\S)|:(?!\S)|，|；|、|—| (?:-|and) ")


class Sentence(Struct, frozen=True, gc=False):
    words: list[str]
    classes: list[str]  # "" stands for a word of no class
    openers: list[str]  # the class that opens each clause, which is where an imperative stands
    asks: bool


def read(text: str) -> list[Sentence]:
    return [sentence for sentence in map(_sentence, sentences(text)) if sentence.words]


def _sentence(text: str) -> Sentence:
    words: list[str] = []
    classes: list[str] = []
    openers: list[str] = []
    for clause in _CLAUSE_END.split(text):
        clause_words = plain_words(clause)
        clause_classes = lexicon().classes(clause, clause_words, dict(_negations(clause)))
        words += clause_words
        classes += clause_classes
        openers += clause_classes[:1]
    return Sentence(words, classes, openers, text.endswith(("?", "？")))


def _negations(clause: str) -> Iterator[tuple[str, str]]:
    """Each word that rules something out, and its class: `ban` in "don't mock", `denial` in "it has no end"."""
    for before, after in pairwise(stretches(clause)):
        if marker := plain_words(clause[before.end : after.start]):
            if after.stance is Stance.RULED_OUT:
                yield marker[0], "ban" if clause.count(" ", 0, before.end) <= 1 else "denial"
            elif before.stance is Stance.RULED_OUT and not before.start:  # the marker follows, as in "npm is banned"
                yield marker[-1], "ban"
