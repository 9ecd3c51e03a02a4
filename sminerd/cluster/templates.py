"""Long prompts that come back: the person's own template, an app's canned text, or a script's."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from msgspec import Struct

from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.link import link
from sminerd.cluster.passages import Passage, Reading, sessions
from sminerd.cluster.rarity import Rarity
from sminerd.cluster.requests import MIN_SESSIONS
from sminerd.language.claims import Claim, claim
from sminerd.language.phrasing import request_verb
from sminerd.language.sentences import sentences, steps
from sminerd.model.signals import Statement

FIXED_TERMS = 12  # in the shared steps; anything shorter is a routine
ALIKE = 0.45
LASTING = 0.15  # the least mean chance of lasting guidance
CANNED = 250  # characters: a person who says this much again changes something in it
SCRIPT_RUN = 8
SCRIPT_GAP = 3 * 3600
_NUMBER = re.compile(r"\d+")
_ABOUT_THE_USER = re.compile(
    r"\bthe user (?:likes|wants|requested|asked|clicked|has (?:asked|requested))\b", re.IGNORECASE
)


class Template(Struct, frozen=True):
    fixed: list[Passage]  # for each copy, from its first sentence that the others share to its last
    is_guidance: bool


def scripted(statements: Sequence[Statement]) -> set[int]:
    """Prompts that a script typed: one session after another, with nothing else said, and only a number changing.

    `statements` are oldest first.
    """
    said_in = Counter(said.session for said in statements)
    runs = defaultdict(list)
    for said in statements:
        if said_in[said.session] == 1 and not said.message.after_tool and not said.lasting:
            runs[_NUMBER.sub("0", said.message.text)].append(said)
    return {
        said.id
        for run in runs.values()
        if len({said.message.text for said in run}) >= SCRIPT_RUN
        and median(b.time - a.time for a, b in pairwise(run)) < SCRIPT_GAP
        for said in run
    }


def templates(readings: Sequence[Reading], rarity: Rarity) -> list[Template]:
    """Sets of long messages, from several sessions, that share several steps word for word."""
    readings = [reading for reading in readings if len(reading.steps) > 1]
    copies = defaultdict(set)
    for reading in readings:
        for step in reading.steps:
            copies[step.lower()].add(reading.said.session)
    fixed = []
    for reading in readings:
        same = [step for step in reading.steps if len(copies[step.lower()]) >= MIN_SESSIONS]
        if len(same) > 1 and len(terms := claim(". ".join(same)).terms) >= FIXED_TERMS:
            fixed.append(Passage(reading.said, _span(reading.said.message.text, same), Claim(terms)))
    return [
        Template(parts, _is_guidance(parts))
        for parts in link([[[part]] for part in fixed], BUILTIN, rarity, ALIKE)
        if sessions(parts) >= MIN_SESSIONS and (_varies(parts) or len(parts[0].said.message.text) >= CANNED)
    ]


def _span(text: str, parts: Sequence[str]) -> str:
    start, end = text.find(parts[0]), text.rfind(parts[-1])
    return text[start : end + len(parts[-1])] if 0 <= start <= end else parts[0]


def _varies(parts: Sequence[Passage]) -> bool:
    return len({part.said.message.text for part in parts}) > 1


def _is_guidance(parts: Sequence[Passage]) -> bool:
    if not _varies(parts) or _ABOUT_THE_USER.search(parts[0].said.message.text[:CANNED]):
        return False
    if sum(bool(request_verb(step)) for part in sentences(parts[0].text) for step in steps(part)) < 2:
        return False
    return fmean(part.said.lasting or part.said.judgement.lasting for part in parts) >= LASTING
