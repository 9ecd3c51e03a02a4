"""The one reading of conditions: the clause that says when a rule applies, such as "before you push"."""

import re

WHEN = r"when(?:ever)?|if|once|while|every time|each time"
BEFORE = r"before|prior to|antes|avant|bevor|vor|перед"
AFTER = r"after|después|depois|après|nach|после"
FROM_NOW_ON = r"from now on|going forward|in (?:the )?future(?=,|$)"

_OPENER = rf"(?:{WHEN}|{BEFORE}|{AFTER}|unless|until)\b"
_OPENS = re.compile(f"{_OPENER}|{FROM_NOW_ON}", re.IGNORECASE)
_CLAUSE = re.compile(
    rf"""^(?P<leading>{_OPENER}\ [^,;:]+)[,:]\s
       | (?<!check)(?<!see)(?<!verify)(?<!know)(?<!ask)(?<!even)\ \(?(?P<trailing>{_OPENER}\ [^,;:.!?()]+)\)?[.!?]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_VAGUE = frozenset({"needed", "necessary", "possible", "applicable", "required", "any", "so", "not", "that", "this"})


def condition_of(sentence: str) -> str:
    """The condition that opens or ends a sentence, verbatim. "If needed" and "after that" say nothing, and are none."""
    found = _CLAUSE.search(sentence)
    clause = (found["leading"] or found["trailing"]).strip() if found else ""
    return "" if clause.lower().rpartition(" ")[2] in _VAGUE else clause


def opens_with_condition(text: str) -> bool:
    return bool(_OPENS.match(text))


def after_condition(sentence: str) -> str:
    """What follows an opening condition: "run the tests", of "Before you push, run the tests"."""
    found = _CLAUSE.match(sentence)
    return sentence[found.end() :] if found and found["leading"] else sentence
