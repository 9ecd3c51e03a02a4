"""What `distill` needs of a way to a model."""

import json
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import ClassVar

from sminerctl.client import Client
from sminerctl.distill import consent
from sminerctl.distill.progress import StepBar
from sminerd.model.consent import WayName
from sminerd.model.errors import PreconditionError
from sminerd.model.tasks import MAX_PROMPT, Task, TaskAnswer, Tasks
from sminerd.model.ways import MAX_UNUSABLE_IN_A_ROW, Tally

MAX_ANSWER = 1 << 20  # bytes; no real answer comes near it


class WayError(PreconditionError):
    """The way itself has failed, as when a client is logged out. The task isn't at fault, and goes on waiting."""


class Way(ABC):
    name: ClassVar[WayName]
    recipient: str  # what a consent names; known without starting or asking anything
    model: str = ""
    max_characters: int = MAX_PROMPT

    @abstractmethod
    def prepare(self) -> None:
        """Check that tasks could be sent, without sending any. Raises a SminerError that says what to mend."""

    @abstractmethod
    def describe(self, waiting: Tasks) -> str:
        """Who gets the tasks and who pays, in words that follow "to"."""

    def ask_for_missing_key(self) -> None:  # noqa: B027
        """Called once the user has agreed. Most ways need none."""

    @abstractmethod
    def run(self, client: Client, bar: StepBar, tally: Tally) -> None:
        """Have every task answered. `tally` is kept up to date, so that it is right after an error too."""


class ForegroundWay(Way):
    """A way by which `sminerctl` itself asks the model. The daemon never uses one."""

    at_once: ClassVar[int] = 1  # few, since later tasks are told the rules that earlier ones found

    @abstractmethod
    def ask(self, tasks: Sequence[Task]) -> Generator[TaskAnswer, None, None]:
        """The answers, as they come. Closing the generator ends whatever it has started."""

    def run(self, client: Client, bar: StepBar, tally: Tally) -> None:
        unusable = 0
        agents = consent.agents_covered(self.name, self.recipient)
        while (waiting := client.next_tasks(self.at_once, max_characters=self.max_characters, agents=agents)).tasks:
            step = waiting.tasks[0].step
            bar.show_step(step, tally.calls, waiting.pending)
            with closing(self.ask(waiting.tasks)) as answers:
                for done, answer in enumerate(answers, 1):
                    answered = client.answer_tasks([answer])
                    tally.count(answered)
                    unusable = 0 if answered.accepted else unusable + 1
                    bar.show_step(step, tally.calls, waiting.pending - done)
            if unusable >= MAX_UNUSABLE_IN_A_ROW:
                raise unusable_answers(tally)
        tally.given_up = waiting.given_up


def unusable_answers(tally: Tally) -> WayError:
    return WayError(
        f"The model's answers can't be used: {tally.last_rejection.rstrip('.')}.",
        "Try a stronger model with --model, or another way with --with.",
    )


def task_answer(task_id: str, answer: object) -> TaskAnswer:
    """It travels as text, since the socket can't carry all that JSON can: half a surrogate pair, a huge number."""
    if answer is None:
        return TaskAnswer(task_id, None)
    text = (answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)).encode(errors="replace")
    return TaskAnswer(task_id, text.decode() if text.strip() and len(text) <= MAX_ANSWER else None)
