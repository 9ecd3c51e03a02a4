"""Whether a person's sentence already stands alone as a rule, so that an agent could obey it with no context.

When in doubt it doesn't: the finding is then a draft, which costs its owner a moment, where a bad line costs trust.
"""

import re

from sminerd.language import lexicon
from sminerd.language.claims import claim
from sminerd.language.conditions import after_condition, condition_of
from sminerd.language.grammar import first_verb, is_directive, is_foreign, is_imperative, is_standing, without_preamble
from sminerd.language.negation import Stance, stretches
from sminerd.language.sentences import sentences
from sminerd.language.terms import content_words, listed_terms, terms
from sminerd.language.tokens import tokens

LONGEST_RULE = 200  # characters
# With no comma before it, "again" is part of the rule: "don't run the tests again" doesn't ban the tests.
_CLOSING = re.compile(
    r"(?:,? (?:please|pls|thanks|(?:as |like )?i said)|, (?:remember|ok|again))*[\s.,:;!。！]*$", re.IGNORECASE
)
# A rule's form that has no verb of command: a ban, a habit of the project, or something that it lacks.
_GENERAL = re.compile(
    r"do not |stop \w+ing |no \w|we (?:always |never |only |do ?n[o']?t )?(?:use|prefer) |we (?:always|never) "
    r"|(?:you|we) (?:have no|don'?t have) |there(?:'s| is) no .* here$|\w.* (?:must|(?:is|are) not allowed)\b",
    re.IGNORECASE,
)
# It points at something that was on the screen, at that one day or at that one machine.
_OF_THE_MOMENT = re.compile(
    r"""\b(?: this(?!\ (?:repo|repository|project|codebase|machine)\b) | that(?!\ (?:is|are|has|have|you)\b) | these
            | those | above | below | now | yet | today | let'?s | the\ same | the\ other | everything | something
            | esto | eso | isso | ça | cela | это )\b | ^(?:should|i)\b
      | [这這那它] | [こそあ][れの] | [이그저][거것] | [?？…] | \.\. | \#\d | https?:// | \[REDACTED
      | /home/ | /users/ | /root/ | ~/ | \$home\b | \b[a-z]:\\""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_VERB = re.compile(r"(?:do ?n[o']?t|never|stop) \w+", re.IGNORECASE)
_IRREVERSIBLE = lexicon.words("irreversible")
_MANNER = lexicon.words("manner")
_PRONOUNS = frozenset({"it", "its", "they", "them"})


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
    said = claim(rule)
    if not _says_enough(rule) or not is_self_contained(rule) or orders_what_is_hard_to_undo(rule):
        return False
    is_general = is_standing(rule) or bool(said.rejected)
    if is_foreign(rule):  # an order can't be told from a complaint
        return is_general
    is_order = is_imperative(rule) and (is_general or bool(condition_of(rule)))
    return is_order or bool(_GENERAL.match(rule.replace("’", "'"))) or (is_meant_to_last and is_directive(rule))


def _says_enough(rule: str) -> bool:
    """One term is enough for "no emoji" and "use pnpm". A verb with no object is too vague: "don't guess"."""
    said = claim(rule)
    is_choice = (bool(said.rejected) or "use" in tokens(rule)) and not _BARE_VERB.fullmatch(rule)
    return len(said.terms) > 1 or (is_choice and not listed_terms("chores").issuperset(said.terms))


def is_self_contained(text: str) -> bool:
    """A pronoun needs a clause before it: "don't edit go.sum, regenerate it" has one, and "show it to Kim" hasn't."""
    order = after_condition(text)
    first_clause = next((order[: one.end] for one in stretches(order) if terms(order[one.start : one.end])), order)
    is_closed = not text.count('"') % 2 and not text.count("`") % 2 and text.count("(") == text.count(")")
    points = _OF_THE_MOMENT.search(text) or not _PRONOUNS.isdisjoint(tokens(first_clause))
    return is_closed and len(text) <= LONGEST_RULE and not points


def orders_what_is_hard_to_undo(text: str) -> bool:
    """Such as "always push". Neither "never push to main" nor "lint before you push" orders a push."""
    wanted = (text[one.start : one.end] for one in stretches(text) if one.stance is Stance.WANTED)
    return any(_IRREVERSIBLE.intersection(content_words(part)) for part in wanted)


def says_how(rule: str) -> bool:
    """Whether it could hold for any task, going by its verb. "Use the logger" could, and "revert it" couldn't."""
    return first_verb(rule) in _MANNER or not is_imperative(rule)
