"""Rules that count from the first time, because the person said that they are rules.

Always use UK English.
Didn't we go through this? You have no docker here.
Keep functions short. Add that to CLAUDE.md.
"""

import re

from sminerd.cluster.passages import Passage, rules_in
from sminerd.language.claims import claim
from sminerd.language.conditions import FROM_NOW_ON, after_condition
from sminerd.language.grammar import is_standing
from sminerd.language.own_words import own_words
from sminerd.language.rules import as_rule, stands_alone
from sminerd.model.signals import Statement

_LONGEST = 400  # characters; a longer message is the brief for one task, and its "never" holds for that task
_ASIDE = 100  # characters: room for a short task, and a rule
_SURE = 0.8  # the judge's chance of lasting guidance, for a rule in a longer message
_OPENING = 3  # words, as in "you must always"
_FROM_NOW_ON = re.compile(rf"^(?:{FROM_NOW_ON}|whenever|every time)|(?:from now on|going forward)\W*$", re.IGNORECASE)
_REQUIREMENT = re.compile(r"(?!you |we )\S+ (?:should|must)\b", re.IGNORECASE)
_WITHIN_THE_JOB = re.compile(  # "do the plan, and commit after each phase"
    r"\b(?:before|after) (?:each|every) (?:phase|step|stage|part|item|batch|one|of)\b", re.IGNORECASE
)
_SAID_BEFORE = re.compile(
    r"\b(?:did ?n[o']?t we (?:already )?(?:go (?:through|over)|discuss|agree|talk)|how many times"
    r"|(?:i|we)(?:'ve| have)? (?:already|keep) (?:told|telling|said|saying|discussed|agreed)|i(?:'ve| have)? told you"
    r"|remember[:,]|remember that \w)",
    re.IGNORECASE,
)
_WRITE_IT_DOWN = re.compile(
    r"\b(?:(?:add|put|write|save|note|record)(?: (?:that|this|it)(?: rule)?)?(?: down)? (?:to|in|into) "
    r"(?:the |your |my )?@?(?:(?:claude|agents|gemini)\.md|memory)\b(?::| that\b)?"
    r"|remember (?:that|this)(?=[.!:]|$):?)",
    re.IGNORECASE,
)


def is_said_to_last(text: str) -> bool:
    return len(text) <= _LONGEST and (
        is_standing(text) or any(pattern.search(text) for pattern in (_SAID_BEFORE, _WRITE_IT_DOWN))
    )


def standing_rules(said: Statement, before: Statement | None) -> list[Passage]:
    """Only those that stand alone, since one quote is all that there is to go by.

    `before` is the session's previous message, which "add that to CLAUDE.md" may mean.
    """
    if not is_said_to_last(said.message.text):
        return []
    text = own_words(said.message.text)
    request = _WRITE_IT_DOWN.search(text)
    return _to_write_down(said, request, before) if request else _declared(said, text)


def _declared(said: Statement, text: str) -> list[Passage]:
    is_reminder = bool(_SAID_BEFORE.search(text))
    # Amid a design or a brief, "never" mostly holds for that piece of work.
    is_aside = len(text) <= _ASIDE or said.lasting or said.judgement.lasting >= _SURE
    stated = (
        rule for rule in rules_in(text) if is_reminder or _FROM_NOW_ON.search(rule) or (is_aside and _is_declared(rule))
    )
    return [
        Passage.of(said, rule, standing=True)
        for rule in stated
        if stands_alone(as_rule(rule), is_meant_to_last=bool(_FROM_NOW_ON.search(rule)))
    ]


def _is_declared(rule: str) -> bool:
    """The "always" must govern the order: "make it always visible" and "links must always open" are tasks."""
    opening = " ".join(after_condition(as_rule(rule)).split()[:_OPENING])
    return is_standing(opening) and not _REQUIREMENT.match(opening) and not _WITHIN_THE_JOB.search(rule)


def _to_write_down(said: Statement, request: re.Match[str], before: Statement | None) -> list[Passage]:
    """The rule comes after the request, or just before it, or is the whole of the message before."""
    after, ahead = _worded(request.string[request.end() :]), _worded(request.string[: request.start()])
    nearest = [(said, rule) for rule in (*after[:1], *ahead[-1:])]
    if not nearest and before and len(before.message.text) <= _LONGEST:
        nearest = [(before, rule) for rule in _worded(own_words(before.message.text))[-1:]]
    rules = (Passage.of(owner, rule, standing=True) for owner, rule in nearest)
    return [rule for rule in rules if stands_alone(as_rule(rule.text), is_meant_to_last=True)][:1]


def _worded(text: str) -> list[str]:
    return [rule for rule in rules_in(text) if claim(rule).terms]
