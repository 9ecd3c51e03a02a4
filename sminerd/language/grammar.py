"""The little grammar that sminer knows: what leads up to an order, what an order is, and what makes one lasting."""

import re
from functools import lru_cache

from sminerd.language.conditions import FROM_NOW_ON, after_condition
from sminerd.language.sentences import VERBS
from sminerd.language.tokens import lowered

_PREAMBLE = re.compile(
    r"""(?:(?:
        (?: no+ | wait | stop | wrong | again | good | great | nice | perfect | right | sure | well | sorry | thanks
          | remember | reminder | note | important | rule | looks\ good | that'?s\ (?:wrong|not\ right)
          | (?:así\ )?no | não | non | nein | нет | 아니야? )\s*(?:(?!\.\w)[,.!:;–—]+|-\s|$)
      | (?: nope | nah | ok(?:ay)? | yes | yeah | yep | hm+ | oh | ugh | actually | btw | also | and | but | then | now
          | so | just | please | pls | from\ now\ on | going\ forward | in\ (?:the\ )?future | next\ time
          | (?:remember|don'?t\ forget)\ (?:to|that) | no(?=\ (?:don'?t|do\ not|never|use|we|please|always)\b)
          | (?:as\ |like\ )?i(?:'ve|\ have)?\ (?:already\ |just\ )?(?:told\ you|said)
            (?:\ (?:before|already|twice|that|to))*
          | how\ many\ times\ do\ i\ have\ to\ (?:tell\ you|say\ (?:it|this))\??
          | por\ favor | bitte )(?![\w'-]|\.\w)[,.!:;]*(?:\s[-–—])?
      | (?:不对|不是|不行|错了|我说过了?|違う|違います|いや|だから)[，、。！,!：]
    )\s*)+""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS = re.compile(
    r"(?:(?:can|could|would|will|should|did|do|have) (?:you|we|u)|let'?s|(?:you|we) (?:should|must|need|have to|forgot)"
    r"|i(?: want|'d like| would like| need| prefer)|why (?:not|did you|didn'?t|don'?t)|do(?:es)? .* need"
    r"|too m(?:any|uch))\b",
    re.IGNORECASE,
)
_OBLIGES = re.compile(
    r"\b(?:must|should|shall|don'?t|do not|instead|forbidden|mandatory|prefer(?:s|red)?|we (?:use|need)|you need"
    r"|(?:project|repo|user) (?:uses|wants)|not allowed)\b|^\W*no |, not ",
    re.IGNORECASE,
)
# Not after "is", nor before a verb such as "fails": "it is always slow" and "it never passes" are reports.
_STANDING = re.compile(
    r"\b(?:(?=always|never)(?<! is )(?<! are )(?<!'s )(?<!\bi )(?<![\"“「])"
    r"(?:always|never(?! (?:mind|seen|been|heard|had|said|got)\b))\b(?! \w+(?:[^s\W]s|sses|[^e]ed)\b)"
    rf"|(?:{FROM_NOW_ON}|whenever|every time|(?:before|after) (?:each|every)"
    r"|siempre|sempre|nunca|toujours|jamais|immer(?! noch)|niemals"
    r"|всегда|никогда)(?!\w))|每次|永[远遠]|以[后後]|一律|必ず|常に|今後|항상|절대|앞으로"
)
_LEAD_IN = re.compile(r"^(?:[^:]{1,40}:\s+|[Ww]e )")  # "Tests: run them with nox", "we write tests first"


def without_preamble(sentence: str) -> str:
    """The rest, verbatim, after any pushback and politeness: "use uv", of "No, I told you: please use uv"."""
    found = _PREAMBLE.match(sentence.replace("’", "'"))
    return sentence[found.end() :] if found else sentence


def first_verb(sentence: str) -> str:
    """The verb that an order opens with, after any preamble or condition; empty if it is no order."""
    order = without_preamble(after_condition(without_preamble(sentence.lstrip("*_ "))))
    words = (word.strip("*_,.:") for word in order.lower().replace("’", "'").split())
    first = next((word for word in words if word != "only"), "")
    return first if first in VERBS or first in ("always", "never", "don't", "dont") else ""


def is_imperative(sentence: str) -> bool:
    return bool(first_verb(sentence))


@lru_cache(maxsize=256)  # reading a message asks it of each sentence several times
def is_request(sentence: str) -> bool:
    """Whether a sentence of a message asks for something, however politely: "does it need tests?" does."""
    return is_directive(sentence) or bool(_ASKS.match(without_preamble(sentence)))


def is_directive(sentence: str) -> bool:
    """Whether a sentence tells the agent what to do, and doesn't just describe. In another script, it is taken to."""
    if is_imperative(sentence) or ((lead_in := _LEAD_IN.match(sentence)) and is_imperative(sentence[lead_in.end() :])):
        return True
    return is_foreign(sentence) or is_standing(sentence) or bool(_OBLIGES.search(sentence))


def is_foreign(text: str) -> bool:
    """Whether it has a letter that English lacks."""
    return not text.isascii() and any(char.isalpha() and not char.isascii() for char in text)


def is_standing(text: str) -> bool:
    """Whether the words themselves say that they hold from now on."""
    return bool(_STANDING.search(lowered(text)))
