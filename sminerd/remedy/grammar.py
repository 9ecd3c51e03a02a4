"""The little English grammar that remedies need. Text in another language passes through whole."""

import re

from sminerd.text.sentences import sentences

_VERBS = """
    add address analyse analyze apply archive ask audit avoid branch build bump call capture change check checkout
    clean close comment commit compare confirm consult copy create cut delegate delete deploy describe do document draft
    drop edit ensure explain export extract fetch file find fix follow format generate give go implement import include
    inspect install investigate keep leave link lint list log look make mark mention merge migrate move name notify open
    organise organize paste pin plan post prefer prefix prepare print publish pull push put raise read rebase rebuild
    record refactor regenerate release remove rename replace reply report rerun resolve respond restart return reuse
    review run save scan search send set show sign skip split squash stage start stop summarise summarize switch sync
    tag take tell test treat update upload use validate verify wait watch wrap write
"""
VERBS = frozenset(_VERBS.split())
OPENERS = re.compile(r"(?:when(?:ever)?|before|after|if|once|while|unless|in|on|at|for|during|every|each)\b", re.I)
_WHEN = r"(?:when(?:ever)?|before|after|if|once|while|every time|each time|prior to)"
_LEADING = re.compile(rf"({_WHEN} [^,;:]{{3,80}})[,:] ", re.I)
_TRAILING = re.compile(
    rf"(?<!check)(?<!see)(?<!verify)(?<!know)(?<!ask)(?<!even) \(?({_WHEN} [^,;:.!?()]{{3,60}})\)?[.!?]*$", re.I
)
_VAGUE = re.compile(
    r"(?:if|when) (?:needed|necessary|possible|applicable|any|so|not|required)\b|\w+ (?:that|this)$", re.I
)
_MODAL = re.compile(
    r"\b(?:must|should|shall|don'?t|do not|instead|forbidden|mandatory|prefer(?:s|red)?|we (?:use|need)|you need)\b"
    r"|(?<! is )(?<! are )\b(?:always|never) (?!\w+[^s\W]s\b)|^\W*no |, not |\b(?:project|repo|user) (?:uses|wants)\b",
    re.I,
)
_FILLER = re.compile(r"^(?:(?:and|then|also|please|first|next|finally|now|afterwards|after that)\b,?\s*)+", re.I)
_JOINT = re.compile(r"((?:[,;]\s+|\s+(?=and |then ))(?:(?:and|then|finally)\s+)*)(?=(\w+))", re.I)
_LABEL = re.compile(r"^[^:]{1,40}:\s+")


def condition_of(sentence: str) -> str:
    """The clause that says when a rule applies, such as "before you push"."""
    found = _LEADING.match(sentence) or _TRAILING.search(sentence)
    return found[1].strip() if found and not _VAGUE.match(found[1]) else ""


def is_imperative(sentence: str) -> bool:
    words = _FILLER.sub("", _LEADING.sub("", sentence.lstrip("*_ "))).lower().replace("’", "'").split()
    first = next((word.strip("*_,") for word in words if word != "only"), "")
    return first in VERBS or first in ("always", "never", "don't")


def is_directive(sentence: str) -> bool:
    """Whether a sentence of an instruction file tells Claude to do something, rather than describing the project."""
    if is_imperative(sentence) or is_imperative(_LABEL.sub("", sentence)) or _MODAL.search(sentence):
        return True
    return not sentence.isascii() and any(char.isalpha() and not char.isascii() for char in sentence)


def steps(text: str) -> list[str]:
    """The sentences of a text, each cut again wherever "and", "then" or a comma leads to a new order."""
    found = []
    for sentence in sentences(text):
        start = 0
        for joint in _JOINT.finditer(sentence):
            head = sentence[start : joint.start()]
            if joint[2].lower() in VERBS and is_imperative(head) and _is_balanced(head):
                found.append(head)
                start = joint.end()
        found.append(sentence[start:])
    return [step for step in (_FILLER.sub("", step) for step in found) if step]


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and not text.count("`") % 2 and not text.count('"') % 2
