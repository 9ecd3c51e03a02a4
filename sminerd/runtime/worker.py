"""A thread that sleeps until it is woken, and outlives its own failures."""

import logging
import threading
from collections.abc import Callable

from sminerd import protocol
from sminerd.model.errors import SminerError
from sminerd.runtime.shared import Ending, Runtime
from sminerd.store.database import is_corruption, is_out_of_space

log = logging.getLogger(__name__)

_TICK = 0.05
_LONGEST_PAUSE = 300.0
_FULL_DISK_PAUSE = 5.0


class EndingError(SminerError):
    """The daemon is going away, and the client should try again."""

    code = protocol.ENDING

    def __init__(self) -> None:
        super().__init__("The daemon is ending.", "Try again.")


def explain(error: Exception, runtime: Runtime) -> SminerError:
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
        f"sminerd failed unexpectedly ({type(error).__name__}: {error}).",
        "Try again. If it goes on, report it with the output of `sminerctl service logs`.",
    )


class Worker:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self.runtime = runtime
        self.error: SminerError | None = None
        self._failures = 0
        self._woken = threading.Event()
        self._stepped = threading.Condition()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def step(self) -> float | None:
        """Do a bounded piece of work. Gives the seconds until the next, or None to sleep until woken."""
        raise NotImplementedError

    def abort(self) -> None:
        """Cut short whatever `step` is waiting for."""

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Call this once the runtime has ended."""
        self.wake()
        self.abort()
        self._thread.join(10)

    def wait_until(self, done: Callable[[], bool], tick: Callable[[], None]) -> None:
        """For a request's thread. Raises the worker's error if it fails twice meanwhile."""
        first = failures = self._failures
        self.wake()
        while True:
            with self._stepped:
                if done():
                    return
                self._stepped.wait(_TICK)
            if self.runtime.ended.is_set():
                raise EndingError
            if self._failures > first + 1 and self.error:
                raise self.error
            if self._failures > failures:
                failures = self._failures
                self.wake()
            tick()

    def _run(self) -> None:
        pause = 0.0
        while not self.runtime.ended.is_set():
            self._woken.clear()
            try:
                delay = self.step()
                self.error, pause = None, 0.0
            except Exception as error:
                delay = pause = _FULL_DISK_PAUSE if is_out_of_space(error) else min(2 * pause + 1, _LONGEST_PAUSE)
                self._fail(explain(error, self.runtime))
            with self._stepped:
                self._stepped.notify_all()
            if delay != 0 and not self.runtime.ended.is_set():
                self._woken.wait(delay)

    def _fail(self, error: SminerError) -> None:
        if (self.error is None or self.error.message != error.message) and not self.runtime.ended.is_set():
            log.warning("%s: %s", self._thread.name, error.message)
        self.error = error
        self._failures += 1
