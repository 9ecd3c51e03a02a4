"""Which messages can change a group. Light enough for the daemon to import."""

from sminerd.model.signals import Judgement


def worth_grouping(text: str, judgement: Judgement) -> bool:
    """Whether a message could be a member of a group."""
    return len(text) > 5 and (judgement.is_lasting or judgement.is_pushback or judgement.lasting >= 0.15)
