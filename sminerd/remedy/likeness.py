"""Whether a line of the user's says a rule, a near one or its opposite."""

import re

from sminerd.language.claims import claim
from sminerd.language.compare import Relation, relation
from sminerd.language.grammar import is_directive

_ADDITION = re.compile(r" (?:and|plus) | `?--?\w")  # one more thing or flag than the line asks for


def relation_to_line(rule: str, clause: str) -> Relation:
    """Stricter than between two messages, since a wrong match hides a finding."""
    asked, written = claim(rule), claim(clause)
    how = relation(rule, clause)
    is_whole = set(asked.terms) <= set(written.terms)
    if not is_directive(clause):  # it describes the project
        return how if how is Relation.SAME and is_whole else Relation.UNRELATED
    if how is Relation.OPPOSITE:
        return how
    if asked.wanted and asked.rejected and asked.wanted <= written.wanted and asked.rejected.isdisjoint(written.wanted):
        return how if how is Relation.UNRELATED else Relation.SAME  # "Use A for C" covers "Use A, not B"
    if len(set(asked.terms) & set(written.terms)) < 2 and not is_whole:
        return Relation.UNRELATED
    is_wider = asked.wanted > written.wanted and asked.rejected == written.rejected and _ADDITION.search(rule)
    return Relation.NEAR if is_wider else how
