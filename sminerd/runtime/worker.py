"""A thread that sleeps until it is woken, and outlives its own failures."""

import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import ClassVar

from sminerd import protocol, skips
from sminerd.model.errors import SminerError
from sminerd.runtime.shared import Ending, Runtime
from sminerd.store.database import is_corruption, is_out_of_space

log = logging.getLogger(__name__)

_TICK = 0.05
_LONGEST_PAUSE = 300.0
_FULL_DISK_PAUSE = 5.0
_SLOW_FAILURE = 60.0  # a command doesn't wait for a second try of work that took this many seconds to fail
_REPORT_IT = "report it with the output of `sminerctl service logs`."


class EndingError(SminerError):
    """The daemon is going away, and the client should try again."""

    code = protocol.ENDING

    def __init__(self) -> None:
        super().__init__("The daemon is ending.", "Try again.")


def explain(error: BaseException, runtime: Runtime) -> SminerError:
    """What the user is told of a failure. A corrupt database also starts its rebuild."""
    if is_corruption(error):
        runtime.end(Ending.REBUILD)
    if isinstance(error, SminerError):
        return error
    if is_out_of_space(error):
        return SminerError(
            f"The disk that holds {runtime.data.root} is full, or can't be written to.",
            "Free some space. sminer waits, and then carries on from where it was.",
        )
    if not runtime.ended.is_set():
        log.error("unexpected failure", exc_info=error)
    return SminerError(
        f"sminerd failed unexpectedly ({type(error).__name__}: {error}).", f"Try again. If it goes on, {_REPORT_IT}"
    )


def stuck(work: str, thread: int | None) -> SminerError:
    """What the user is told of a thread that doesn't come back. Unlike a child, it can't be killed."""
    frame = sys._current_frames().get(thread or 0)
    place = skips.place_of(traceback.extract_stack(frame) if frame else ())
    return SminerError(
        f"sminerd is stuck in {work}, at {place}.",
        "Check that no disk or network folder has stopped answering, then run `sminerctl service restart`. "
        f"If it goes on, {_REPORT_IT}",
    )


def _pause_after(error: BaseException, last_pause: float, took: float) -> float:
    """Seconds until failed work is tried again. However long it takes to fail, it is at rest most of the time."""
    if is_out_of_space(error):
        return _FULL_DISK_PAUSE
    return max(min(2 * last_pause + 1, _LONGEST_PAUSE), 4 * took)


class Worker:
    # Seconds after which a step counts as stuck. This leaves room for two children to reach their deadlines.
    patience: ClassVar[float] = 2_000

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.runtime = runtime
        self._failure: SminerError | None = None  # of the last step
        self._failures = 0
        self._failed_slowly = False
        self._step_began: float | None = None
        self._woken = threading.Event()
        self._awaited = threading.Event()  # only this ends the pause after a failure
        self._stepped = threading.Condition()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def step(self) -> float | None:
        """Do a bounded piece of work. Gives the seconds until the next, or None to sleep until woken."""
        raise NotImplementedError

    def abort(self) -> None:
        """Cut short whatever `step` is waiting for."""

    def doing(self) -> str:
        """For the message that says that it is stuck."""
        return f"its {self._thread.name} thread"

    @property
    def error(self) -> SminerError | None:
        """Why its work isn't getting done."""
        return self._stuck() or self._failure

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Call this once the runtime has ended."""
        self._urge()
        self.abort()
        self._thread.join(0 if self._stuck() else 10)

    def wait_until(self, done: Callable[[], bool], tick: Callable[[], None]) -> None:
        """For a request's thread. Raises the worker's error if it is stuck, or fails twice meanwhile."""
        first = failures = self._failures
        self._urge()
        while True:
            with self._stepped:
                if done():
                    return
                self._stepped.wait(_TICK)
            if self.runtime.ended.is_set():
                raise EndingError
            if error := self._stuck():
                raise error
            if self._failures > failures:
                failures = self._failures
                if (failures > first + 1 or self._failed_slowly) and (error := self._failure):
                    raise error
                self._urge()
            tick()

    def _urge(self) -> None:
        self._awaited.set()
        self.wake()

    def _stuck(self) -> SminerError | None:
        began = self._step_began
        is_stuck = began is not None and time.monotonic() - began > self.patience
        return stuck(self.doing(), self._thread.ident) if is_stuck else None

    def _run(self) -> None:
        pause = 0.0
        while True:
            self._woken.clear()
            self._awaited.clear()
            if self.runtime.ended.is_set():
                return
            self._step_began = began = time.monotonic()
            try:
                delay, alarm = self.step(), self._woken
                self._failure, pause = None, 0.0
            except BaseException as error:  # even a library's `sys.exit` must not end the thread
                took = time.monotonic() - began
                delay = pause = _pause_after(error, pause, took)
                alarm = self._awaited
                self._fail(explain(error, self.runtime), took)
            self._step_began = None
            with self._stepped:
                self._stepped.notify_all()
            if delay != 0 and not self.runtime.ended.is_set():
                alarm.wait(delay)

    def _fail(self, error: SminerError, took: float) -> None:
        if (self._failure is None or self._failure.message != error.message) and not self.runtime.ended.is_set():
            log.warning("%s: %s", self._thread.name, error.message)
        self._failure, self._failed_slowly = error, took > _SLOW_FAILURE
        self._failures += 1
