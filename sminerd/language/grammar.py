"""The little English grammar that remedies need. Text in another language passes through whole."""

import re

from sminerd.language.sentences import VERBS

OPENERS = re.compile(r"(?:when(?:ever)?|before|after|if|once|while|unless|in|on|at|for|during|every|each)\b", re.I)
_WHEN = r"(?:when(?:ever)?|before|after|if|once|while|every time|each time|prior to)"
_LEADING = re.compile(rf"({_WHEN} [^,;:]{{3,80}})[,:] ", re.I)
_TRAILING = re.compile(
    rf"(?<!check)(?<!see)(?<!verify)(?<!know)(?<!ask)(?<!even) \(?({_WHEN} [^,;:.!?()]{{3,60}})\)?[.!?]*$", re.I
)
_VAGUE = re.compile(
    r"(?:if|when) (?:it is |it's )?(?:needed|necessary|possible|applicable|any|so|not|required)\b|\w+ (?:that|this)$",
    re.I,
)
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


def condition_of(sentence: str) -> str:
    """The clause that says when a rule applies, such as "before you push"."""
    found = _LEADING.match(sentence) or _TRAILING.search(sentence)
    return found[1].strip() if found and not _VAGUE.match(found[1]) else ""


def first_verb(sentence: str) -> str:
    """The verb that an order opens with, after any condition; empty if it is no order."""
    words = _FILLER.sub("", _LEADING.sub("", sentence.lstrip("*_ "))).lower().replace("’", "'").split()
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
