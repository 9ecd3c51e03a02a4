"""Which files have bytes to read, in what order, and who is waiting for them. Only the ingest thread changes it."""

import time
from collections.abc import Iterable

_PATIENCE = 10.0  # seconds that a command waits for a file whose repository is still being looked up


class Ticket:
    """A wait for every line that was written before it was made."""

    def __init__(self) -> None:
        self.owed: set[str] = set()
        self.total = 0
        self.done = False


class Backlog:
    def __init__(self) -> None:
        self.waiting: dict[str, int] = {}  # path -> bytes to read; the last goes first
        self.reading: set[str] = set()
        self.parked: dict[str, float] = {}  # path -> since when its repository has been awaited
        self.tickets: list[Ticket] = []
        self._again: set[str] = set()

    def __len__(self) -> int:
        return len(self.waiting) + len(self.reading)

    def add(self, path: str, size: int) -> None:
        """Put a file at the front."""
        if path in self.reading:
            self._again.add(path)
        else:
            self.waiting.pop(path, None)
            self.waiting[path] = size

    def take(self, path: str | None = None) -> str:
        if path is None:
            path, _ = self.waiting.popitem()
        self.waiting.pop(path, None)
        self.reading.add(path)
        return path

    def exceeds(self, size: int) -> bool:
        total = 0
        return any((total := total + more) > size for more in self.waiting.values())

    def put_back(self, path: str, size: int) -> None:
        self.reading.discard(path)
        self._again.discard(path)
        self.add(path, size)

    def put_all_back(self) -> None:
        for path in list(self.reading):
            self.put_back(path, 0)

    def finish(self, path: str) -> None:
        """The file has been read to its end, or can't be."""
        if path in self._again:
            self.parked.pop(path, None)
            self.put_back(path, 0)
        else:
            self.drop(path)

    def drop(self, path: str) -> None:
        """Wait no longer for the file, even if it has changed meanwhile."""
        self.parked.pop(path, None)
        self._again.discard(path)
        self.reading.discard(path)
        for ticket in self.tickets:
            ticket.owed.discard(path)

    def park(self, path: str) -> None:
        self.reading.discard(path)
        self._again.discard(path)
        self.parked.setdefault(path, time.monotonic())

    def unpark(self) -> None:
        for path in self.parked:
            self.add(path, 0)

    def owe(self, tickets: Iterable[Ticket]) -> None:
        for ticket in tickets:
            ticket.owed = {*self.waiting, *self.reading, *self.parked}
            ticket.total = len(ticket.owed)
            self.tickets.append(ticket)

    def _stuck(self) -> set[str]:
        return {path for path, since in self.parked.items() if time.monotonic() - since > _PATIENCE}

    def awaits_repository(self) -> bool:
        """Whether a look-up is under way that is still worth waiting for."""
        return len(self.parked) > len(self._stuck())

    def settle(self) -> None:
        """Call this when no turn awaits the detectors."""
        stuck = self._stuck()
        for ticket in self.tickets:
            ticket.done = ticket.owed <= stuck
        self.tickets = [ticket for ticket in self.tickets if not ticket.done]
