"""Backups, pruning, and redacting again what is stored."""

import threading
import time

from sminerd.ingest.repos import fingerprint
from sminerd.model.settings import DAY, seconds
from sminerd.pipeline import redaction
from sminerd.runtime.shared import Runtime
from sminerd.runtime.sources import Sources
from sminerd.store import erasure, meta, recovery

NIGHTLY = "nightly"  # when it last succeeded
_BACKED_UP = "backed_up"
_NIGHT_HOUR = 3


def last_night(now: float) -> float:
    """The latest 03:00, local time."""
    return now - (now + time.localtime(now).tm_gmtoff - _NIGHT_HOUR * 3_600) % DAY


class Upkeep:
    def __init__(self, runtime: Runtime, sources: Sources) -> None:
        self._runtime = runtime
        self._sources = sources
        self._redacted_with: tuple[str, ...] | None = None  # the patterns that all stored text has been through
        self.lock = threading.RLock()  # held while a backup is written, and while `forget` erases them

    def last_nightly(self) -> float | None:
        with self._runtime.db.peek() as db:
            last: float | None = meta.get(db, NIGHTLY)
        return last

    def nightly_is_due(self) -> bool:
        """Also if the machine slept through the night, or its clock has been set back."""
        last, now = self.last_nightly(), time.time()
        return last is None or not last_night(now) <= last <= now + DAY

    def nightly(self) -> None:
        settings, now = self._runtime.settings, time.time()
        keep = max(seconds(settings.retention), seconds(settings.window), self._sources.span)
        self.back_up()  # first, so that a clock that has leapt ahead can't prune what no backup holds
        present = set(map(fingerprint, self._sources.transcripts()))
        with self._runtime.db.write() as db:
            if keep < now:
                erasure.prune(db, now - keep)
            if not self._runtime.temporary:  # which may not be looking at every root
                erasure.drop_files(db, present)
            meta.put(db, NIGHTLY, now)

    def redact_again(self) -> bool:
        """True if what is stored had to be gone over."""
        runtime = self._runtime
        if runtime.settings.redact.patterns == self._redacted_with:
            return False
        with self.lock:
            patterns = runtime.settings.redact.patterns
            gone_over = redaction.catch_up(runtime.db, runtime.data, patterns)
            self._redacted_with = patterns
        return gone_over

    def back_up_decisions(self) -> None:
        """Decisions and paid verdicts can't be read again from transcripts, so they don't wait for the night."""
        with self._runtime.db.peek() as db:
            due = meta.get(db, meta.PRECIOUS, 0) != meta.get(db, _BACKED_UP, 0)
        if due:
            self.back_up()

    def back_up(self) -> None:
        with self.lock:
            with self._runtime.db.peek() as db:
                precious = meta.get(db, meta.PRECIOUS, 0)
            recovery.back_up(self._runtime.db, self._runtime.data)
            with self._runtime.db.write() as db:
                meta.put(db, _BACKED_UP, precious)
