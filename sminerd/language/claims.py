"""What a sentence asks for and what it rules out, as terms."""

import re
from functools import lru_cache

from msgspec import Struct

from sminerd.language.negation import Stance, stretches
from sminerd.language.terms import is_name, terms

_PLACE = re.compile(r"\b(?:in|inside|for) (\S+)")
_NONE: frozenset[str] = frozenset()  # shared, because an empty set takes as much memory as a full one


class Claim(Struct, frozen=True, array_like=True):
    terms: tuple[str, ...]  # distinct, in order of appearance
    wanted: frozenset[str]  # a term on both sides, or only in a reason or a condition, is in neither set
    rejected: frozenset[str]
    before: frozenset[str]  # what the wanted thing must precede
    after: frozenset[str]
    places: frozenset[str]  # names that only say where: "no prints in main.py"


@lru_cache(maxsize=1024)
def claim(text: str) -> Claim:
    found = [(term, part.stance) for part in stretches(text) for term in terms(text[part.start : part.end])]
    stances = (Stance.WANTED, Stance.RULED_OUT, Stance.BEFORE, Stance.AFTER)
    wanted, rejected, before, after = (frozenset(term for term, has in found if has is stance) for stance in stances)
    places = frozenset(filter(is_name, terms(" ".join(where)))) if (where := _PLACE.findall(text)) else _NONE
    sides = (wanted - rejected, rejected - wanted, before, after, places)
    return Claim(tuple(dict(found)), *(side or _NONE for side in sides))
