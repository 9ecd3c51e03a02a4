"""A line as a remedy: added, put on a near line, put in the place of its opposite, split off, moved or stressed."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.instructions.defuse import short
from sminerd.language.claims import claim
from sminerd.language.compare import Relation
from sminerd.language.grammar import is_directive
from sminerd.model.remedies import AddLine, Edit, Operation, ReplaceLine
from sminerd.model.setup import Loading
from sminerd.remedy.wording import finished
from sminerd.remedy.written import InstructionLine, Match

STRESS = "IMPORTANT: "
_STRESSED = re.compile(r"\b(?:IMPORTANT|CRITICAL|MUST|NEVER|ALWAYS)\b")


class Place(Struct, frozen=True):
    path: Path
    repo: str
    exclusive: bool = False  # the user's choice or a command's file: no other file's line will do
    heading: str = ""


class Revision(Struct, frozen=True):
    action: Operation
    edits: tuple[Edit, ...]
    notes: tuple[str, ...] = ()


def new_rule(sentence: str, matches: Sequence[Match], place: Place) -> Revision:
    """For a rule that isn't written down where it is needed. Only a line's opposite ever loses its words."""
    opposites = [match for match in matches if match.relation is Relation.OPPOSITE]
    superseded = next((match for match in opposites if _is_ours(match, place)), None)
    notes = tuple(
        f"{_cite(match)} says the opposite; it is left for you to change."
        for match in opposites[:3]
        if match is not superseded
    )
    if superseded:
        note = f"It replaces {_cite(superseded)}, which says the opposite."
        return Revision(Operation.SUPERSEDE, (_swap(superseded, sentence),), (note, *notes))
    near = next((match for match in matches if match.relation is Relation.NEAR and _is_ours(match, place)), None)
    if near is None or not near.line.marker:
        return Revision(Operation.ADD, (AddLine(str(place.path), f"- {sentence}", place.heading),), notes)
    merged = _merged(near.clause, sentence)
    if near.line.is_bundle:
        note = f"{_cite(near)} is on the same subject, in a line that bundles rules."
        return Revision(Operation.SPLIT, (_split(near, merged),), (note, *notes))
    return Revision(Operation.EDIT, (_swap(near, merged),), (f"{_cite(near)} is on the same subject.", *notes))


def moved(sentence: str, match: Match, place: Place) -> Revision:
    """For a rule in a file that wasn't loaded. AGENTS.md keeps its line, since other agents read it."""
    edits: tuple[Edit, ...] = (AddLine(str(place.path), f"- {sentence}", place.heading),)
    document, line = match.document, match.line
    is_spare = document.loading is Loading.ON_PATHS and document.editable and document.repo == place.repo
    if not (is_spare and line.editable and line.marker and len(line.clauses) == 1):
        return Revision(Operation.ADD, edits, (f"It is repeated in {place.path}, which is loaded.",))
    edits = (
        AddLine(str(place.path), f"- {_text(line)}", place.heading),
        ReplaceLine(str(document.path), line.source, ()),
    )
    return Revision(Operation.EDIT, edits, (f"It moves to {place.path}, which is loaded.",))


def sharpened(sentence: str, match: Match, place: Place, *, is_reworded: bool) -> Revision | None:
    """For a rule that Claude read and didn't follow. None if a line can do no more."""
    if not (match.document.editable and match.line.editable):
        if _STRESSED.search(match.clause) and _is_file(match, place):
            return None
        edit = AddLine(str(place.path), f"- {STRESS}{sentence}", place.heading)
        return Revision(Operation.ADD, (edit,), ("It gets a line of its own, with emphasis.",))
    is_incomplete = bool(claim(sentence).rejected - set(claim(match.line.source).terms))
    is_incomplete |= is_reworded and sentence.rstrip(".").lower() not in match.line.source.lower()
    clause = _merged(match.clause, sentence) if is_incomplete else match.clause
    if match.line.is_bundle:
        note = "Its line bundles several rules, so each gets a line of its own."
        return Revision(Operation.SPLIT, (_split(match, clause),), (note,))
    if is_incomplete:
        return Revision(Operation.EDIT, (_swap(match, clause),), ("The line gains the words that it lacks.",))
    if _STRESSED.search(match.line.source):
        return None
    marker = match.line.marker
    stressed = (f"{marker}{STRESS}{match.line.source[len(marker) :]}",)
    edit_in_place = ReplaceLine(str(match.document.path), match.line.source, stressed)
    return Revision(Operation.EDIT, (edit_in_place,), ("The line gains emphasis.",))


def _merged(clause: str, sentence: str) -> str:
    """The user's clause gives way only to a sentence that says all that it does."""
    old, new = claim(clause), claim(sentence)
    is_contained = set(old.terms) <= set(new.terms) and old.rejected <= new.rejected and old.wanted <= new.wanted
    return sentence if is_contained else f"{finished(clause)} {sentence}"


def _is_ours(match: Match, place: Place) -> bool:
    """Whether the line may change: what one repository shows must not alter the rules for all, nor the reverse."""
    document = match.document
    is_peer = document.repo == place.repo and document.loading is Loading.ALWAYS and not place.exclusive
    return match.line.editable and document.editable and (is_peer or _is_file(match, place))


def _is_file(match: Match, place: Place) -> bool:
    return os.path.realpath(match.document.path) == os.path.realpath(place.path)


def _swap(match: Match, sentence: str) -> ReplaceLine:
    """Put a sentence in the place of one clause, and keep the rest of its line."""
    line = match.line
    if match.clause in line.source and len(line.clauses) == 1:
        new = line.source.replace(match.clause, sentence, 1)
    else:
        new = line.marker + " ".join(sentence if clause == match.clause else _whole(clause) for clause in line.clauses)
    return ReplaceLine(str(match.document.path), line.source, (new,))


def _split(match: Match, sentence: str) -> ReplaceLine:
    """A sentence that only explains stays with the rule before it."""
    rules: list[str] = []
    for clause in match.line.clauses:
        text = _whole(sentence if clause == match.clause else clause)
        if rules and not is_directive(clause):
            rules[-1] += f" {text}"
        else:
            rules.append(text)
    marker = match.line.marker or "- "
    return ReplaceLine(str(match.document.path), match.line.source, tuple(marker + rule for rule in rules))


def _whole(clause: str) -> str:
    return finished(clause[0].upper() + clause[1:] if re.match(r"[a-z']+ ", clause) else clause)


def _text(line: InstructionLine) -> str:
    return " ".join(line.source[len(line.marker) :].split())


def _cite(match: Match) -> str:
    return f'{match.place} ("{short(match.clause, 60)}")'
