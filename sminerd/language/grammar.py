"""The little English grammar that remedies need. Text in another language passes through whole."""

import re

from sminerd.language.conditions import after_condition
from sminerd.language.conditions import condition_of as condition_of
from sminerd.language.sentences import VERBS

OPENERS = re.compile(r"(?:when(?:ever)?|before|after|if|once|while|unless|in|on|at|for|during|every|each)\b", re.I)
_MODAL = re.compile(
    r"\b(?:must|should|shall|don'?t|do not|instead|forbidden|mandatory|prefer(?:s|red)?|we (?:use|need)|you need)\b"
    r"|(?<! is )(?<! are )\b(?:always|never) (?!\w+[^s\W]s\b)|^\W*no |, not |\b(?:project|repo|user) (?:uses|wants)\b",
    re.I,
)
_FILLER = re.compile(r"^(?:(?:and|then|also|please|first|next|finally|now|afterwards|after that)\b,?\s*)+", re.I)
# A word that is followed by its object is a verb, though no list has it.
_OTHER_VERB = re.compile(
    r"(?!(?:For|From|With|Within|Under|Over|After|Before|When|While|Once|Both|Here)\b)"
    r"[A-Z][a-z]{3,}(?<!s)(?<!ed)(?<!ing) (?:the|all|every|your|with) "
)
_LABEL = re.compile(r"^[^:]{1,40}:\s+")


def first_verb(sentence: str) -> str:
    """The verb that an order opens with, after any condition; empty if it is no order."""
    words = _FILLER.sub("", after_condition(sentence.lstrip("*_ "))).lower().replace("’", "'").split()
    first = next((word.strip("*_,.") for word in words if word != "only"), "")
    return first if first in VERBS or first in ("always", "never", "don't") else ""


def is_imperative(sentence: str) -> bool:
    return bool(first_verb(sentence))


def is_directive(sentence: str) -> bool:
    """Whether a sentence of an instruction file tells Claude to do something, rather than describing the project."""
    if is_imperative(sentence) or is_imperative(_LABEL.sub("", sentence)):
        return True
    if _MODAL.search(sentence) or _OTHER_VERB.match(sentence):
        return True
    return not sentence.isascii() and any(char.isalpha() and not char.isascii() for char in sentence)
