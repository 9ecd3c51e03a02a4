"""Looks up repositories off the ingest thread: on macOS, touching a protected folder can block for hours."""

import threading
from collections.abc import Callable, Collection

from sminerd.ingest.checkouts import Project, project_of
from sminerd.store import places
from sminerd.store.database import Database

_PATIENCE = 0.1


class Resolver:
    def __init__(self, db: Database, answered: Callable[[], None]) -> None:
        """`answered` is called when a look-up ends that `roots` had given up waiting for."""
        self._db = db
        self._answered = answered
        self._known: dict[str, Project | None] = {}
        self._failed: dict[str, Exception] = {}
        self._running: set[str] = set()
        self._late: set[str] = set()
        self._changed = threading.Condition()

    def roots(self, folders: Collection[str]) -> dict[str, Project | None] | None:
        """Each folder's project, where it has one; or None if a look-up is still under way.

        Raises what a look-up raised: the project may be an excluded one, so nothing can be stored without it.
        """
        with self._changed:
            unknown = set(folders) - self._known.keys() - self._running
        for folder in unknown:
            self._start(folder)
        with self._changed:
            if self._late.isdisjoint(folders):
                self._changed.wait_for(lambda: self._running.isdisjoint(folders), _PATIENCE)
            if waiting := self._running.intersection(folders):
                self._late |= waiting
                return None
            for folder in self._failed.keys() & folders:
                raise self._failed[folder]
            return {folder: self._known[folder] for folder in folders}

    def reset(self) -> None:
        """Folders come and go, so what was found out is kept only for one burst of work."""
        with self._changed:
            self._known.clear()
            self._failed.clear()

    def _start(self, folder: str) -> None:
        with self._db.peek() as db:
            remembered = places.remembered(db, folder)
        with self._changed:
            threading.Thread(target=self._look_up, args=(folder, remembered), name="resolver", daemon=True).start()
            self._running.add(folder)

    def _look_up(self, folder: str, remembered: str | None) -> None:
        project = failure = None
        try:
            project = project_of(folder, remembered)
        except Exception as error:
            failure = error
        with self._changed:
            if failure:
                self._failed[folder] = failure
            self._known[folder] = project
            self._running.remove(folder)
            late = folder in self._late
            self._late.discard(folder)
            self._changed.notify_all()
        if late:
            self._answered()
