"""Tasks for a language model, and what becomes of their answers. Any program may answer one."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

MAX_PROMPT = 100_000  # characters
MIN_PROMPT = 10_000  # less leaves no room beside the instructions


class Step(StrEnum):
    READ = "read"  # which messages push back, and which lasting rules they state
    MERGE = "merge"  # which rules mean the same
    WRITE = "write"  # the fix for each rule of one repository


class Task(Struct, frozen=True):
    id: str
    step: Step
    prompt: str  # whole: it holds the instructions, the data and the shape of the answer
    schema: dict[str, Any]  # of the answer; every property is required, and no other is allowed


class Tasks(Struct, frozen=True):
    pending: int  # all that are waiting, these included; later steps appear as earlier ones are answered
    tasks: tuple[Task, ...]
    characters: int = 0  # in the prompts of all that are waiting
    given_up: int = 0  # messages or findings that got no usable answer in several tries
    messages: int = 0  # that wait to be read


class TaskAnswer(Struct, frozen=True):
    id: str
    answer: Any  # the JSON value, or the model's text as it came; null says that the model gave nothing usable


class RejectedAnswer(Struct, frozen=True):
    """Whatever was sound in it is kept. The rest waits as a task again, whose prompt says what was wrong."""

    id: str
    reason: str


class Answered(Struct, frozen=True):
    accepted: int
    rejected: tuple[RejectedAnswer, ...]
    pending: int
