"""What the three steps have in common: work that waits, cut into tasks, each with a prompt and a check."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import groupby
from typing import Any, ClassVar

from msgspec import Struct

from sminerd.model.distilled import Checked, Refusal
from sminerd.model.tasks import Step

MAX_TRIES = 3
CUT = "[…]"
_SHRINK = 4  # after each unusable answer a task holds this many times less, so that one bad item can't hold up the rest


class Terms(Struct, frozen=True):
    """What holds for all tasks of one request."""

    max_characters: int
    redact: Callable[[str], str]  # applied again, since the user may have added a pattern after a text was stored
    refusals: Mapping[str, Refusal] = {}  # by subject


class Work(ABC):
    """One step's work. A subject is the id of a message, a rule or a finding."""

    step: ClassVar[Step]
    schema: ClassVar[dict[str, Any]]

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.instructions = files(__package__).joinpath("prompts", f"{self.step}.md").read_text("utf-8")

    @property
    @abstractmethod
    def waiting(self) -> Sequence[str]:
        """The subjects that have no answer yet."""

    @abstractmethod
    def batches(self, subjects: Sequence[str]) -> Iterable[Sequence[str]]:
        """These subjects, shared out among tasks that fit."""

    @abstractmethod
    def prompt(self, subjects: Sequence[str]) -> str:
        """It leaves out the subjects that no longer wait."""

    @abstractmethod
    def check(self, subjects: Sequence[str], answer: Any) -> Checked:
        """What is sound in an answer, and what is wrong with the rest. Raises UnusableError if nothing is sound."""

    @abstractmethod
    def name_of(self, subject: str, subjects: Sequence[str]) -> str:
        """What the task's prompt calls it."""

    def tries(self, subject: str) -> int:
        return refusal.count if (refusal := self.terms.refusals.get(subject)) else 0

    def last_fault(self, subject: str) -> str:
        """For the prompt that asks again."""
        return refusal.fault if (refusal := self.terms.refusals.get(subject)) else ""

    def packed(self, sizes: Mapping[str, int], room: int, most: int) -> Iterator[list[str]]:
        """The subjects in order, in as few and as even batches as hold `room` characters and `most` subjects."""
        for tries, alike in groupby(sorted(sizes, key=self.tries), self.tries):
            subjects = list(alike)
            limit = max(most // _SHRINK**tries, 1)
            fewest = len(list(_fill(subjects, sizes, room, limit)))
            even = list(_fill(subjects, sizes, room, -(-len(subjects) // fewest)))
            yield from even if len(even) == fewest else _fill(subjects, sizes, room, limit)


def _fill(subjects: Sequence[str], sizes: Mapping[str, int], room: int, most: int) -> Iterator[list[str]]:
    batch: list[str] = []
    used = 0
    for subject in subjects:
        if batch and (len(batch) == most or used + sizes[subject] > room):
            yield batch
            batch, used = [], 0
        batch.append(subject)
        used += sizes[subject]
    yield batch


def json_line(**fields: Any) -> str:
    """Quoted data for a prompt, without its empty fields. No text can break out of its string."""
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False) + "\n"


def as_many_as_fit(lines: Iterable[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        if (room := room - len(line)) < 0:
            break
        kept.append(line)
    return kept


def opening(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} {CUT}"


def ending(text: str, most: int) -> str:
    return text if len(text) <= most else f"{CUT} {text[-most:]}"
