"""Whether a rule's words alone can vouch for a guard, where the history has no catch to show for it."""

import re
from collections.abc import Sequence

from sminerd.guards.remarks import Candidate, Remark, mostly
from sminerd.language.sentences import sentences
from sminerd.language.terms import content_words, stem

# Words that add no condition to a rule about a command, a branch or a file.
_IDLE_WORDS = """always never ever directly straight please prefer instead rather use run pass git flag option branch
    pr file folder directory existing edit touch modify change hand manually install package dependency manager
    project repo repository ask permission approval told first create open everything pull request pre"""


def is_standing(remarks: Sequence[Remark]) -> bool:
    """A rule for the future, such as "never push to main". "Open a draft PR" may be meant just this once."""
    return mostly(remarks, lambda remark: remark.says(r"\b(?:never|always)\b"))


def says_just_that(remarks: Sequence[Remark], candidate: Candidate) -> bool:
    """False for "never force push to main" and a guard on every push to main: the guard would say more."""
    guard = candidate.guard
    covered = _stems(" ".join([_IDLE_WORDS, guard.reason, *guard.commands, *guard.flags]))
    return mostly(remarks, lambda remark: _stems("".join(sentences(remark.words)[:1])) <= covered)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in content_words(re.sub(r"[-|/`]", " ", text.lower()))}
