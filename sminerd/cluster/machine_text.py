"""Finds the messages that a program wrote, where only their repetition gives them away.

One transcript doesn't show whether a prompt came from a keyboard. Many do: a script opens session after session in
the same words, a loop sends one prompt over and over, and a button's text never changes. A person's own routine is
short, and a procedure that they paste is edited now and then and followed by conversation.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from sminerd.model.signals import Statement

TIMES = 3  # fewer repeats than this show nothing
_OPENING = 40  # characters; messages that share so many at their start were filled into one form
_SCRIPT_SESSIONS = 6  # a person may well start a few like errands in a row
_SCRIPT_GAP = 3 * 3600  # seconds; a script starts its next session when the last one ends
_ROUTINE = 100  # characters; up to this, a person types the same words again and again

_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"\S*[\d/`]\S*")  # what a form leaves open: a number, a path, a branch
_THIRD_PERSON = re.compile(r"\bthe user\b(?![\w-])", re.IGNORECASE)
_CODE_LOCATION = re.compile(r"\w\.\w+\W{0,3}(?::|(?:\w+ ){0,2}lines? )\d", re.IGNORECASE)


def machine_written(statements: Sequence[Statement]) -> set[int]:
    """The ids of the messages that are not the person's words. Pass all of a user's messages, in any order."""
    ordered = sorted(statements, key=lambda said: (said.time, said.id))
    said_in = Counter(said.session for said in ordered)
    at_work = {said.session for said in ordered if said.message.after_tool or said.message.next_action}
    forms = defaultdict(list)
    for said in ordered:
        if form := form_of(said):
            forms[form].append(said)
    found = list(_looped(ordered))
    for copies in forms.values():
        if len(copies) < TIMES:
            continue
        unattended = all(said_in[said.session] == 1 and not said.message.after_tool for said in copies)
        only_talk = at_work.isdisjoint(said.session for said in copies)
        if (unattended and _is_script(copies)) or (only_talk and _is_errand(copies)) or _is_review(copies):
            found += copies
        else:
            found += _canned(copies)
    return {said.id for said in found}


def form_of(said: Statement) -> str:
    """Its opening; empty if it is too short to tell. Only `TIMES` messages of one form can be a program's."""
    text = _NUMBER.sub("0", said.message.text[: 10 * _OPENING])
    return text[:_OPENING] if len(text) >= _OPENING else ""


def _without_numbers(said: Statement) -> str:
    return _NUMBER.sub("0", said.message.text)


def _looped(ordered: Iterable[Statement]) -> Iterator[Statement]:
    """A loop's prompt: it comes back each time that the agent stops work, with nothing else said between."""
    for _, session in groupby(sorted(ordered, key=lambda said: said.session), lambda said: said.session):
        for text, same in groupby(session, _without_numbers):
            run = list(same)
            rounds = 1 + sum(said.message.after_tool and not said.message.after_interrupt for said in run[1:])
            if len(text) > _ROUTINE and rounds >= TIMES:
                yield from run


def _is_script(copies: Sequence[Statement]) -> bool:
    """One session after another: "Run the workflow for story 3.1", then 3.2, and so on."""
    return len(copies) >= _SCRIPT_SESSIONS and median(b.time - a.time for a, b in pairwise(copies)) < _SCRIPT_GAP


def _is_errand(copies: Sequence[Statement]) -> bool:
    """An app asks for a title or a summary: another text in the same form each time, and an answer with no work."""
    texts = set(map(_without_numbers, copies))
    return len(texts) == len(copies) and all(len(text) > _ROUTINE for text in texts)


def _canned(copies: Sequence[Statement]) -> list[Statement]:
    """A button's prompt is long and never edited. It comes through an app, or speaks of the person as "the user"."""
    sent = [said for said in copies if said.hosted or _THIRD_PERSON.search(said.message.text)]
    openings = {_NAME.sub("", said.message.text)[: 2 * _ROUTINE] for said in copies}  # an app appends what varies
    is_fixed = len(openings) == 1 and len(openings.pop()) > _ROUTINE
    return sent if is_fixed and len({said.session for said in sent}) >= TIMES else []


def _is_review(copies: Sequence[Statement]) -> bool:
    """A review bot's comments, pasted: the same first line to the letter, then other remarks on lines of code."""
    split = [said.message.text.partition("\n") for said in copies]
    preambles, remarks = {first for first, _, _ in split}, {rest for _, _, rest in split}
    on_code = [rest for rest in remarks if len(rest) > _ROUTINE and _CODE_LOCATION.search(rest)]
    return len(preambles) == 1 and len(on_code) >= TIMES and 2 * len(on_code) > len(remarks)
