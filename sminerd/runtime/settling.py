"""Holds file events back until what was written can be read.

SQLite makes a commit visible a moment after its last write to the file, and no event tells of that. Waiting also
turns the many writes of a streamed answer into a few looks at the database.
"""

import time


class Settling:
    def __init__(self) -> None:
        self._due: dict[str, tuple[float, float]] = {}  # file -> when its first event has settled, and its last

    def add(self, file: str, seconds: float) -> None:
        settled = time.monotonic() + seconds
        self._due[file] = self._due.get(file, (settled,))[0], settled

    def take_due(self) -> list[str]:
        """The files to look at now. One whose last event hasn't settled comes again."""
        now = time.monotonic()
        files = [file for file, (first, _) in self._due.items() if first <= now]
        for file in files:
            if (last := self._due.pop(file)[1]) > now:
                self._due[file] = last, last
        return files

    def next_due(self) -> float | None:
        """In seconds from now, and above zero."""
        return max(min(self._due.values())[0] - time.monotonic(), 0.001) if self._due else None
