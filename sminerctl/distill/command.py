"""The `command` way: any program that reads a prompt on stdin, and prints JSON."""

from collections.abc import Generator, Sequence

from sminerctl.distill.programs import Exited, Invocation, answers_from
from sminerctl.distill.way import ForegroundWay, WayError
from sminerd.model.consent import WayName
from sminerd.model.errors import UsageError
from sminerd.model.settings import DistillSettings
from sminerd.model.tasks import Task, TaskAnswer, Tasks


class CommandWay(ForegroundWay):
    name = WayName.COMMAND

    def __init__(self, settings: DistillSettings) -> None:
        if not settings.command.strip():
            raise UsageError("The `command` way needs a command.", "Give one, as in --command 'llm -m gpt-5'.")
        self.recipient = settings.command
        self._timeout = settings.timeout

    def prepare(self) -> None:
        """A shell command can't be checked without running it."""

    def describe(self, waiting: Tasks) -> str:
        return f"the command `{self.recipient}`. sminer can't tell where that sends them, or what it costs"

    def ask(self, tasks: Sequence[Task]) -> Generator[TaskAnswer, None, None]:
        invocations = {task.id: Invocation(("/bin/sh", "-c", self.recipient), task.prompt) for task in tasks}
        return answers_from(invocations, _read, self._timeout)


def _read(exited: Exited) -> str:
    if exited.code:
        said = f": {exited.last_words.rstrip('.')}" if exited.last_words else ""
        raise WayError(
            f"The command exited with {exited.code}{said}.", "It must read a prompt on stdin, print JSON, and exit 0."
        )
    return exited.stdout
