"""Which messages can change a group. Light enough for the daemon to import."""

from sminerd.cluster.passages import SURE
from sminerd.language.claims import claim
from sminerd.language.own_words import own_words
from sminerd.language.phrasing import is_standing, request_verb
from sminerd.language.sentences import sentences, steps
from sminerd.language.smells import smell
from sminerd.language.terms import CHORES
from sminerd.model.signals import Judgement


def worth_grouping(text: str, judgement: Judgement) -> bool:
    """Whether a message could be a member of a group: it pushes back, is lasting, or asks for more than a chore."""
    if judgement.is_pushback or judgement.is_lasting or judgement.lasting >= SURE or smell(text):
        return True
    asked = (step for sentence in sentences(own_words(text)) for step in steps(sentence) if request_verb(step))
    return any(is_standing(step) or not CHORES.issuperset(claim(step).terms) for step in asked)
