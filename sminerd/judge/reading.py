"""Read text as sentences of words and word classes."""

import re

from msgspec import Struct

from sminerd.judge.lexicon import lexicon, plain_words

# Each starts with the characters that it can start with, which lets a search skip to them.
_SENTENCE_END = re.compile(r"([\n。！？.!?])(?:(?<![.!?])|\s+)")
# A phrase never spans two clauses: "não, use X" is not "não use X".
_CLAUSE_END = re.compile(r",(?!\S)|;(?!\S)|:(?!\S)|，|；|、|—| (?:-|and) ")


class Sentence(Struct, frozen=True, gc=False):
    words: list[str]
    classes: list[str]  # "" stands for a word of no class
    openers: list[str]  # the class that opens each clause, which is where an imperative stands
    asks: bool


def read(text: str) -> list[Sentence]:
    pieces = [*_SENTENCE_END.split(text), ""]
    sentences = [_sentence(body + end) for body, end in zip(pieces[::2], pieces[1::2], strict=True) if body]
    return [sentence for sentence in sentences if sentence.words]


def _sentence(text: str) -> Sentence:
    words: list[str] = []
    classes: list[str] = []
    openers: list[str] = []
    classes_in = lexicon().classes
    for clause in _CLAUSE_END.split(text):
        clause_words = plain_words(clause)
        clause_classes = classes_in(clause, clause_words)
        words += clause_words
        classes += clause_classes
        openers += clause_classes[:1]
    return Sentence(words, classes, openers, text.rstrip().endswith(("?", "？")))
