"""Passes tasks to subagents, and their answers back, as files: Claude Code cuts a command's output short."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sminerctl.client import Client
from sminerctl.distill.way import task_answer
from sminerd.model.tasks import RejectedAnswer, Step, Task
from sminerd.paths import DataDir, decode_saved, write_private

_AT_ONCE = 4
# What the Read tool gives in one call is limited in tokens and in lines.
_PART_BYTES, _PART_LINES = 30_000, 1_500
_ANSWER = ".answer.json"


class Assignment(Struct, frozen=True):
    step: Step
    brief: str  # the subagent's prompt


class Round(Struct, frozen=True):
    answered: int  # answer files that were found
    rejected: tuple[RejectedAnswer, ...]
    pending: int
    tasks: tuple[Assignment, ...]


def next_round(client: Client, agents: tuple[str, ...]) -> Round:
    """A task with no answer file comes again, and loses none of its tries."""
    written = sorted(_folder().glob(f"*{_ANSWER}"))
    answers = [
        task_answer(one.name.removesuffix(_ANSWER), decode_saved(one.read_bytes(), "replace")) for one in written
    ]
    rejected = client.answer_tasks(answers).rejected if answers else ()
    for path in (*written, *_folder().glob("*.txt")):  # an answer that has come meanwhile stays
        path.unlink(missing_ok=True)
    waiting = client.next_tasks(_AT_ONCE, agents=agents)
    return Round(len(answers), rejected, waiting.pending, tuple(map(_assign, waiting.tasks)))


def clear() -> None:
    shutil.rmtree(_folder(), ignore_errors=True)


def _folder() -> Path:
    return DataDir().tasks.resolve()


def _assign(task: Task) -> Assignment:
    parts = {_folder() / f"{task.id}.{number}.txt": part for number, part in enumerate(_parts(task.prompt), 1)}
    for path, part in parts.items():
        write_private(path, part)
    listed = "\n".join(map(str, parts))
    return Assignment(task.step, f"Read the task in:\n{listed}\nWrite your answer to:\n{_folder() / task.id}{_ANSWER}")


def _parts(prompt: str) -> Iterator[bytes]:
    """Cut between lines."""
    lines: list[bytes] = []
    size = 0
    for line in prompt.encode().splitlines(keepends=True):
        if lines and (size + len(line) > _PART_BYTES or len(lines) == _PART_LINES):
            yield b"".join(lines)
            lines, size = [], 0
        lines.append(line)
        size += len(line)
    yield b"".join(lines)
