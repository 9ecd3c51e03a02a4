"""Whether a person's sentence already stands alone as a rule, so that an agent could obey it with no context.

When in doubt it doesn't: the finding is then a draft, which costs its owner a moment, where a bad line costs trust.
"""

import re

from sminerd.language.claims import claim
from sminerd.language.conditions import condition_of
from sminerd.language.grammar import is_directive, is_imperative, is_standing, without_preamble
from sminerd.language.sentences import sentences
from sminerd.language.terms import listed_terms, terms

LONGEST_RULE = 200  # characters
_CLOSING = re.compile(r"(?:,? (?:please|pls|thanks|again|remember|ok))*[\s.,:;!。！]*$", re.IGNORECASE)
# A rule's form, with no "always" or "never": a ban, a habit of the project, or something that it lacks.
_GENERAL = re.compile(
    r"(?:do ?n[o']?t|avoid|stop \w+ing|no \w|prefer|we (?:use|don'?t use|do not use|prefer|only use)"
    r"|(?:you|we) (?:have no|don'?t have)|there(?:'s| is) no .* here$|.*\b(?:must|(?:is|are) not allowed))",
    re.IGNORECASE,
)
# It points at something that was on the screen, or at that one day.
_OF_THE_MOMENT = re.compile(
    r"""\b(?: th(?:is|at)(?!\ (?:repo|repository|project|codebase|machine)\b) | these | those | them | above | below
            | it | its | i | now | yet | today | anything | for\ now | this\ time | the\ same | the\ other | else
            | esto | eso | isso | ça | cela | das\ hier | это )\b
      | [这這那它]|[こそあ][れの]|[이그저][거것]|[?？…]|\.\.|\#\d|https?://|\[REDACTED|\[Image
      | (?:/home/|/users/|/root/|/tmp/\w|~/|\$home\b|[a-z]:\\)""",
    re.IGNORECASE | re.VERBOSE,
)


def as_rule(quote: str) -> str:
    """The quote on one line, less the pushback and politeness around it. No word of the rule itself changes."""
    parts = [without_preamble(" ".join(part.split())) for part in sentences(quote)]
    return _CLOSING.sub("", " ".join(map(capitalised, filter(None, parts)))) or " ".join(quote.split())


def capitalised(text: str) -> str:
    """`npm`, and any other first word that may be a name, keeps its case."""
    first = text.partition(" ")[0].rstrip(",")
    is_ordinary = first.replace("'", "").isalpha() and listed_terms("common").issuperset(terms(first))
    return text[:1].upper() + text[1:] if is_ordinary or is_imperative(first) else text


def stands_alone(rule: str, *, is_meant_to_last: bool = False) -> bool:
    """`rule` comes from `as_rule`. If it is known to be meant to last, any order will do: "Keep functions short"."""
    if not is_self_contained(rule) or orders_what_is_hard_to_undo(rule):
        return False
    said = claim(rule)
    if not said.terms or (listed_terms("chores").issuperset(said.terms) and len(said.terms) < 2):
        return False
    is_order = is_imperative(rule) or not rule.isascii()
    is_general = is_standing(rule) or bool(said.rejected) or bool(condition_of(rule))
    return (is_order and is_general) or bool(_GENERAL.match(rule)) or (is_meant_to_last and is_directive(rule))


def is_self_contained(text: str) -> bool:
    is_closed = not text.count('"') % 2 and not text.count("`") % 2 and text.count("(") == text.count(")")
    return is_closed and len(text) <= LONGEST_RULE and not _OF_THE_MOMENT.search(text)


def orders_what_is_hard_to_undo(text: str) -> bool:
    """Such as "always push". Neither "never push to main" nor "lint before you push" orders a push."""
    return any(claim(sentence).wanted & listed_terms("irreversible") for sentence in sentences(text))
