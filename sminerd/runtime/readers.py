"""The child processes that read a backfill."""

import queue
import threading
from collections.abc import Callable

from sminerd import skips
from sminerd.pipeline.reading import ReadJob, ReadResult
from sminerd.runtime.child import Child

CHILDREN = 2
_DEADLINE = 120  # seconds for one slice, which usually takes less than one


class Readers:
    """A pool of children. It exists only while there is a backfill."""

    def __init__(self, finished: Callable[[], None]) -> None:
        self._results: queue.SimpleQueue[tuple[ReadJob, ReadResult]] = queue.SimpleQueue()
        self._jobs: queue.SimpleQueue[ReadJob | None] = queue.SimpleQueue()
        self._finished = finished
        self._closing = False
        self._children = [Child() for _ in range(CHILDREN)]
        self._threads = [threading.Thread(target=self._serve, args=(n,), daemon=True) for n in range(CHILDREN)]
        for thread in self._threads:
            thread.start()

    def submit(self, job: ReadJob) -> None:
        self._jobs.put(job)

    def ready(self, turns: int) -> list[tuple[ReadJob, ReadResult]]:
        """What has been read, up to about this many turns."""
        found = []
        while turns > 0 and not self._results.empty():
            job, done = self._results.get()
            found.append((job, done))
            turns -= len(done.slice.turns) if done.slice else 0
        return found

    def close(self) -> None:
        self._closing = True
        for child in self._children:
            self._jobs.put(None)
            child.kill()
        for thread in self._threads:
            thread.join(5)

    def _serve(self, number: int) -> None:
        while (job := self._jobs.get()) and not self._closing:
            self._results.put((job, self._read(number, job)))
            self._finished()
        self._children[number].close()

    def _read(self, number: int, job: ReadJob) -> ReadResult:
        """A file that brings down two children in a row is reported, so that it can't hold up the others."""
        failure = ""
        for _ in range(2):
            try:
                if not self._children[number].alive and not self._closing:
                    self._children[number].close()
                    self._children[number] = Child()
                return self._children[number].call("read", job, ReadResult, _DEADLINE)
            except Exception as error:
                failure = skips.cause_of(error)
        return ReadResult(failure=failure)
