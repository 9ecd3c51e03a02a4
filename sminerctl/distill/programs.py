"""Runs the programs that answer tasks, and leaves none of them behind."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from sminerctl.distill.way import MAX_ANSWER, WayError, task_answer
from sminerctl.render.clean import one_line
from sminerd.model.tasks import TaskAnswer

_POLL_SECONDS = 0.02
_GRACE_SECONDS = 2  # for a program to tidy up before it is killed
_MAX_OUTPUT = 32 * MAX_ANSWER


class Invocation(NamedTuple):
    arguments: Sequence[str]
    stdin: str
    folder: str | None = None
    environment: Mapping[str, str] | None = None


class Exited(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def last_words(self) -> str:
        return one_line((self.stderr.strip() or self.stdout.strip()).rpartition("\n")[2], 300)


def answers_from(
    invocations: Mapping[str, Invocation], read: Callable[[Exited], object], timeout: float
) -> Generator[TaskAnswer, None, None]:
    """Run a program for each task id, all at once. If one fails, the others' answers come first: they are paid for."""
    failure = None
    with ExitStack() as cleanup:
        running = {task_id: _Program(one, timeout, cleanup) for task_id, one in invocations.items()}
        while running:
            time.sleep(_POLL_SECONDS)
            for task_id in [task_id for task_id, program in running.items() if program.is_over()]:
                try:
                    yield task_answer(task_id, read(running.pop(task_id).result()))
                except WayError as error:
                    failure = failure or error
    if failure:
        raise failure


def run_once(invocation: Invocation, timeout: float) -> Exited:
    with ExitStack() as cleanup:
        program = _Program(invocation, timeout, cleanup)
        while not program.is_over():
            time.sleep(_POLL_SECONDS)
        return program.result()


class _Program:
    """Its input and output are nameless files, as a pipe would block on a program that doesn't read or close it."""

    def __init__(self, invocation: Invocation, timeout: float, cleanup: ExitStack) -> None:
        stdin, self._stdout, self._stderr = (cleanup.enter_context(TemporaryFile()) for _ in range(3))  # noqa: SIM115
        stdin.write(invocation.stdin.encode())
        stdin.seek(0)
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        try:
            self._process = subprocess.Popen(
                invocation.arguments,
                stdin=stdin,
                stdout=self._stdout,
                stderr=self._stderr,
                cwd=invocation.folder,
                env=invocation.environment,
                start_new_session=True,  # so that its own children can be ended with it
            )
        except OSError as error:
            raise WayError(f"Can't start {invocation.arguments[0]}: {error.strerror}.", "Install it again.") from None
        self._ended = False
        cleanup.callback(self._end)

    def is_over(self) -> bool:
        return self._process.poll() is not None or time.monotonic() > self._deadline or self._floods()

    def result(self) -> Exited:
        code = self._process.poll()
        self._end()
        if self._floods():
            raise WayError(f"The program printed over {_MAX_OUTPUT >> 20} MB.", "It must print one JSON answer.")
        if code is None:
            raise WayError(f"There was no answer within {self._timeout:g} s.", "distill.timeout allows more.")
        return Exited(code, _text(self._stdout), _text(self._stderr))

    def _floods(self) -> bool:
        return any(os.fstat(file.fileno()).st_size > _MAX_OUTPUT for file in (self._stdout, self._stderr))

    def _end(self) -> None:
        if self._ended:
            return
        try:
            self._signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
        finally:  # also at a second Ctrl-C
            self._signal(signal.SIGKILL)
            self._process.wait()
            self._ended = True

    def _signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
            os.killpg(self._process.pid, number)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8-sig", "replace")
