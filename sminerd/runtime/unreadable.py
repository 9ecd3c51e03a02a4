"""The transcripts that couldn't be read, why, and when each is tried again."""

import logging
import time
from collections.abc import Container

from sminerd import skips
from sminerd.model.skips import Stage

log = logging.getLogger(__name__)

_REST = 3_600  # seconds; a file that hangs its reader would otherwise take minutes of every sweep


class UnreadableFiles:
    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}  # by path
        self._resting: dict[str, float] = {}  # path -> until when

    def refused(self, path: str, reason: str) -> None:
        """The fault is the file's, as with its permissions. It costs nothing to try again at each sweep."""
        if self.reasons.get(path) != reason:
            log.warning("can't read %s: %s", path, reason)
            self.reasons[path] = reason

    def failed(self, path: str, cause: str) -> None:
        """The fault is sminer's."""
        skips.count(Stage.READ, path, cause)
        self._resting[path] = time.monotonic() + _REST
        self.refused(path, f"sminer failed on it ({cause})")

    def was_read(self, path: str) -> None:
        self.reasons.pop(path, None)
        skips.made_up_for(Stage.READ, path)

    def is_resting(self, path: str) -> bool:
        return time.monotonic() < self._resting.get(path, 0)

    def end_rests(self) -> None:
        self._resting = {}

    def keep_only(self, present: Container[str]) -> None:
        self.reasons = {path: reason for path, reason in self.reasons.items() if path in present}
