"""Splitting a message into sentences, and a sentence into the things that it asks for."""

import re

from sminerd.language import lexicon
from sminerd.language.conditions import opens_with_condition

VERBS = lexicon.words("verbs")

# A full stop ends a sentence only before a space, so `go.sum` and `v1.2` stay whole.
_BREAK = re.compile(r"[.!?。！？](?:(?<![.!?])|(?=[ \t])(?<!\b[eEiI]\.[ge]\.)(?<!\bvs\.))")
_BREAK_OUTSIDE_QUOTES = re.compile(rf'(?P<quotation>(?<![^\s(])"[^"\s][^"\n]{{0,120}}(?<=\S)")|{_BREAK.pattern}')
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])(?:\s+|$)")
_HAS_WORD = re.compile(r"[^\W_]")
_JOINT = re.compile(
    r"(?:; | [-–—] |,(?P<comma> )| (?=(?P<word>and|then) ))(?:(?:and|then|also|finally) )*"
    r"(?=(?:(?:please|just|always|never|let'?s|can you|can we|we) )*(?P<next>[\w']*))",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    """The sentences and list items of a text, each verbatim and without its bullet."""
    found = []
    breaks = _BREAK_OUTSIDE_QUOTES if '"' in text else _BREAK
    for line in breaks.sub(lambda stop: stop[0] if stop.lastgroup else f"{stop[0]}\n", text).splitlines():
        piece = line.strip().removesuffix("\\")  # typed before Enter to make a new line
        if bullet := _BULLET.match(piece):
            piece = piece[bullet.end() :]
        if _HAS_WORD.search(piece):
            found.append(piece)
    return found


def steps(sentence: str) -> list[str]:
    """The verbatim parts of a sentence that each ask for one thing: "commit, and update the docs" has two."""
    if opens_with_condition(sentence):  # it holds for all of them
        return [sentence]
    found, start = [], 0
    for joint in _JOINT.finditer(sentence):
        step = sentence[start : joint.start()]
        if step.count('"') % 2 or step.count("`") % 2 or step.count("(") > step.count(")"):
            continue
        is_soft = joint["comma"] or joint["word"]
        if is_soft and (joint["next"].lower() not in VERBS or opens_with_condition(step)):
            continue
        found.append(step)
        start = joint.end()
    return [step for step in (*found, sentence[start:]) if _HAS_WORD.search(step)]
