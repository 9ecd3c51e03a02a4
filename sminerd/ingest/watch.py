"""Turns file events under the roots into hints that a path has changed."""

import logging
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

log = logging.getLogger(__name__)

# Unfiltered, the daemon's own reads would wake it.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, changed: Callable[[str], None], unsure: Callable[[], None]) -> None:
        """`changed` gets a file's path. `unsure` is called when only a sweep can tell what happened."""
        self._changed = changed
        self._unsure = unsure
        self._lock = threading.Lock()
        self._observers: dict[str, tuple[BaseObserver, int]] = {}
        self.problems: dict[str, str] = {}

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        if isinstance(event, events.EventsLostEvent | events.DirMovedEvent | events.DirDeletedEvent):
            self._unsure()
        elif not event.is_directory:
            self._changed(path)

    def follow(self, roots: Mapping[str, bool], *, retry: bool = False) -> bool:
        """Watch exactly these roots, mending any watch that has died. True if one was started: it missed events.

        `roots` says of each whether its subfolders are watched too.
        A root that couldn't be watched is tried again only with `retry`, since each try walks all of its folders.
        """
        wanted = set(roots)
        with self._lock:
            for root, (observer, inode) in list(self._observers.items()):
                alive = observer.is_alive() and all(emitter.is_alive() for emitter in observer.emitters)
                if root not in wanted or not (alive and observer.emitters) or _inode(root) != inode:
                    _stop(self._observers.pop(root)[0])
            self.problems = {root: problem for root, problem in self.problems.items() if root in wanted}
            missing = wanted - self._observers.keys() - (set() if retry else self.problems.keys())
            for root in missing:
                self._start(root, recursive=roots[root])
            return not missing.isdisjoint(self._observers)

    def _start(self, root: str, *, recursive: bool) -> None:
        if (inode := _inode(root)) is None:
            return
        observer = Observer()
        try:
            observer.schedule(self, root, recursive=recursive, event_filter=_WANTED)
            observer.start()
        except OSError as error:
            _stop(observer)
            if root not in self.problems:
                log.warning("can't watch %s (%s); sweeps will find its changes", root, error)
            self.problems[root] = str(error)
        else:
            self._observers[root] = observer, inode
            self.problems.pop(root, None)


def _inode(root: str) -> int | None:
    try:
        return Path(root).stat().st_ino
    except OSError:
        return None


def _stop(observer: BaseObserver) -> None:
    with suppress(OSError, RuntimeError):  # it never started, or its folder is gone
        observer.stop()
