"""Rules that are stated outright: in a correction, or in a message that is lasting on its own."""

import re
from collections.abc import Sequence

from sminerd.cluster.passages import SHORT, SURE, Passage, Reading, is_lasting, sessions
from sminerd.cluster.requests import MIN_SESSIONS
from sminerd.cluster.swaps import swap_in
from sminerd.language.claims import Claim
from sminerd.language.phrasing import is_standing, request_verb
from sminerd.language.terms import CHORES, RARE, prior_share, term
from sminerd.model.signals import Statement

NEARLY = 0.5  # the chance of pushback
TERSE = 100  # characters
_MOST = 6  # passages of one statement
# Asking for one of these is a chore, but forbidding it is a rule.
_DEEDS = frozenset(map(term, ["add", "comment", "commit", "create", "main", "merge", "pr", "push"]))
_COMPLAINT = re.compile(
    r"\b(?:still|same|bro?ken?|fail\w*|crash\w*|errors?|work\w*|wrong|look\w*"
    r"|doesn'?t|didn'?t(?! (?:ask|tell|want))|can'?t|won'?t"
    r"|sigue|todavía|ainda|immer noch|fehler|erreur|опять|ошибк\w+)\b|还是|报错|まだ|エラー|\?",
    re.IGNORECASE,
)


def stated(reading: Reading) -> list[Passage]:
    """The passages in which a statement may state a rule, the fullest first."""
    said = reading.said
    if not (is_lasting(said) or said.judgement.is_pushback or swap_in(said) or _nearly_corrects(said)):
        return []
    found = sorted(reading.passages, key=lambda passage: -len(passage.claim.terms))
    if directions := [passage for passage in found if _has_substance(passage) and _directs(passage)]:
        return directions[:_MOST]
    if said.lasting or swap_in(said):
        return found[:_MOST] or [Passage(said, said.message.text, Claim(()))]
    # A rule can be a plain fact: "no, fixtures live in conftest".
    is_sure = said.judgement.is_pushback or said.judgement.lasting >= SURE
    is_fact = is_sure and len(said.message.text) <= SHORT and not _COMPLAINT.search(said.message.text)
    return [passage for passage in found[:1] if is_fact and _has_substance(passage)]


def lasting_part(cluster: Sequence[Passage]) -> list[Passage]:
    """The members that count: all of them where the rule recurs, else those that are lasting on their own."""
    recurs = sessions(cluster) > 1 or len(cluster) >= MIN_SESSIONS
    return [passage for passage in cluster if recurs or is_lasting(passage.said)]


def _nearly_corrects(said: Statement) -> bool:
    """Short of the judge's threshold, a terse objection can still join others that say the same."""
    return said.judgement.pushback >= NEARLY and len(said.message.text) <= TERSE


def _has_substance(passage: Passage) -> bool:
    """Neither "commit and push" nor a lone everyday word."""
    said = passage.claim
    if CHORES.issuperset(said.terms):
        return not _DEEDS.isdisjoint(said.rejected) or (len(said.terms) > 1 and is_standing(passage.text))
    return len(said.terms) > 1 or bool(said.rejected) or prior_share(said.terms[0]) == RARE


def _directs(passage: Passage) -> bool:
    return bool(passage.claim.rejected or request_verb(passage.text))
