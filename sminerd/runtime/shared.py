"""What all of the daemon's threads share."""

import logging
import queue
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sminerd import config
from sminerd.judge.model import Judge
from sminerd.model.errors import SminerError
from sminerd.model.settings import Settings
from sminerd.paths import DataDir, config_file, file_state
from sminerd.store.database import Database

log = logging.getLogger(__name__)

_BACKLOG = 10_000  # events that a subscriber may leave unread before it misses some


class Ending(Enum):
    STOP = auto()
    REBUILD = auto()  # the database is corrupt
    RESTART = auto()  # the data directory was deleted


class Event(NamedTuple):
    """A hint that something was committed. Nothing is lost if nobody hears it."""

    signals: frozenset[int] = frozenset()  # the turns that have just become signals
    live: bool = False  # they come from a file event, not from a backfill
    analysed: bool = False
    findings: frozenset[str] | None = frozenset()  # those that the analysis changed; None if it may be any


class Events:
    def __init__(self) -> None:
        self._subscribers: list[queue.Queue[Event]] = []

    def publish(self, event: Event) -> None:
        for subscriber in list(self._subscribers):
            if subscriber.qsize() < _BACKLOG:
                subscriber.put(event)

    @contextmanager
    def subscription(self) -> Iterator["queue.Queue[Event]"]:
        subscriber: queue.Queue[Event] = queue.Queue()
        self._subscribers.append(subscriber)
        try:
            yield subscriber
        finally:
            self._subscribers.remove(subscriber)


class LiveSettings:
    """Follows the config file, and keeps the old settings while the new ones are bad."""

    def __init__(self, flags: Mapping[str, Any], data: DataDir) -> None:
        self._flags = flags
        self._files = (str(config_file()), str(data.key), str(data.agreed))
        self._lock = threading.Lock()
        self._seen = list(map(file_state, self._files))
        self.current = config.load(flags)
        self.error: SminerError | None = None

    def reload(self) -> bool:
        """True if a file has changed."""
        with self._lock:
            seen, self._seen = self._seen, list(map(file_state, self._files))
            if seen == self._seen:
                return False
            try:
                settings = config.load(self._flags)
                load_judge(settings.judge.weights)
            except SminerError as error:
                log.warning("keeping the old settings: %s", error.message)
                self.error = error
            else:
                self.current, self.error = settings, None
            return True


@lru_cache(maxsize=1)
def load_judge(weights: str) -> Judge:
    """The judge for the setting `judge.weights`. Raises UsageError for a bad file."""
    judge = Judge.load_or_packaged(Path(weights) if weights else None)
    if judge.problem:
        log.warning("%s %s", judge.problem.message, judge.problem.hint)
    return judge


class Runtime:
    def __init__(self, data: DataDir, db: Database, settings: LiveSettings, *, temporary: bool) -> None:
        self.data = data
        self.db = db
        self.live_settings = settings
        self.temporary = temporary
        self.events = Events()
        self.ended = threading.Event()
        self.ending = Ending.STOP

    @property
    def settings(self) -> Settings:
        return self.live_settings.current

    def end(self, how: Ending = Ending.STOP) -> None:
        if not self.ended.is_set():
            self.ending = how
        self.ended.set()
