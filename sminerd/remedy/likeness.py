"""Whether a line of the user's says a rule, a near one or its opposite."""

import re
from collections.abc import Sequence

from sminerd.language.claims import Claim, claim
from sminerd.language.compare import Relation, relation, similarity
from sminerd.language.grammar import is_directive

NEAR_ENOUGH = 0.4  # to put a rule on another's line
ONE_TERM_ENOUGH = 0.65  # for a rule and a line that share a single term
_ADDITION = re.compile(r"(?:\b(?:and|also|plus) (?:the )?|(?<=[ `])(?=--?\w))(\S+)")


def relation_to_line(wordings: Sequence[str], clause: str) -> Relation:
    """Stricter than between two messages: a wrong match hides a finding or rewrites a line of the user's."""
    rule = wordings[0]
    how, score = relation(rule, clause), similarity(rule, clause)
    asked, written = claim(rule), claim(clause)
    shares_several = len(set(asked.terms) & set(written.terms)) > 1
    if not is_directive(clause):  # it describes the project, and must have the rule's very words to count
        return how if how is Relation.SAME and shares_several and score >= 0.8 else Relation.UNRELATED
    if score < NEAR_ENOUGH:
        return Relation.UNRELATED
    if _contradicts(asked, written, how) or (how is Relation.SAME and _differ_in_number(rule, clause)):
        return Relation.OPPOSITE
    if how is Relation.OPPOSITE:
        return Relation.UNRELATED
    if how is Relation.SAME and _widens(rule, clause):
        return Relation.NEAR
    if _is_choice(asked) and asked.wanted <= written.wanted:  # "Use A for C" covers "Use A, not B"
        return Relation.SAME
    if not shares_several:
        return how if how is Relation.SAME and score >= ONE_TERM_ENOUGH else Relation.UNRELATED
    votes = [relation(said, clause) is Relation.SAME for said in wordings[1:]]
    return Relation.SAME if sum(votes) > len(votes) / 2 else how


def _is_choice(said: Claim) -> bool:
    return bool(said.wanted and said.rejected)


def _contradicts(rule: Claim, line: Claim, how: Relation) -> bool:
    for choice, other in ((rule, line), (line, rule)):
        if _is_choice(choice) and choice.rejected <= other.wanted and not choice.wanted <= other.wanted:
            return True  # "Use A, not B" against "Use B for C"
    if rule.rejected and rule.rejected == line.rejected and len(rule.wanted) == len(line.wanted) == 1:
        return rule.wanted != line.wanted  # "Use A, not B" against "Use C, not B"
    if rule.rejected and line.rejected:  # two prohibitions clash only if each wants what the other rules out
        return bool(rule.rejected & line.wanted and line.rejected & rule.wanted)
    return how is Relation.OPPOSITE


def _differ_in_number(rule: str, clause: str) -> bool:
    """Terms leave numbers out, yet "wrap at 80" and "wrap at 120" can't both hold."""
    first, second = (set(re.findall(r"\b\d+(?:\.\d+)*\b", text)) for text in (rule, clause))
    return bool(first and second) and first.isdisjoint(second)


def _widens(rule: str, clause: str) -> bool:
    """The rule asks for all that the line does, and for one more thing or flag."""
    asked, written = claim(rule), set(claim(clause).terms)
    added = claim(" ".join(_ADDITION.findall(rule))).terms
    return written <= set(asked.terms) and any(term in asked.wanted and term not in written for term in added)
