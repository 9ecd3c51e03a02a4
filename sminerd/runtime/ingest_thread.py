"""The ingest thread: sweeps, reads what is new, and has the detectors go over it.

A file that an event names is read at once, in this thread. A large backlog goes to child processes, a slice at a
time and newest first, and each step takes only a few slices, so a backfill can't starve a live session.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sminerd import skips
from sminerd.agents import registry
from sminerd.ingest.repos import fingerprint
from sminerd.model.ingest import Slice, Stamp
from sminerd.model.skips import Stage
from sminerd.model.views import Progress
from sminerd.pipeline import detection, intake, reading
from sminerd.pipeline.reading import ReadJob, ReadResult
from sminerd.runtime import memory, readers
from sminerd.runtime.backlog import Backlog, Ticket
from sminerd.runtime.readers import Readers
from sminerd.runtime.resolver import Resolver
from sminerd.runtime.settling import Settling
from sminerd.runtime.shared import Event, Runtime, load_judge
from sminerd.runtime.sources import Sources
from sminerd.runtime.unreadable import UnreadableFiles
from sminerd.runtime.worker import Worker
from sminerd.store import files

_INLINE_BYTES = 2 << 20  # reading this much takes about as long as a child's first import
_NEARLY_READ = 64 << 20  # bytes that take about as long as the analysis child's start
_IN_FLIGHT = 8 * readers.CHILDREN
_COMMIT_TURNS = 1_000  # many small files share a commit, which costs as much as storing a few hundred turns


class Listener(NamedTuple):
    backfilling: Callable[[], None]  # a large backlog has nearly been read
    changed: Callable[[], None]  # what was read may have changed a finding
    rested: Callable[[], None]  # all has been read


class IngestThread(Worker):
    patience = 120

    def __init__(self, runtime: Runtime, listener: Listener) -> None:
        super().__init__("ingest", runtime)
        self.sources = Sources(runtime)
        self.backlog = Backlog()
        self.unreadable = UnreadableFiles()
        self.last_sweep: float | None = None
        self.at_rest = False
        self._listener = listener
        self._resolver = Resolver(runtime.db, self._resolved)
        self._readers: Readers | None = None
        self._read_to_end: dict[bytes, Stamp] | None = None
        self._settling = Settling()
        self._matters = False
        # Other threads leave word in these, and wake this one.
        self._touched: set[str] = set()
        self._tickets: deque[Ticket] = deque()
        self._sweep_wanted = False
        self._unpark_wanted = False
        self._reload_wanted = False

    def touched(self, path: str) -> None:
        self._touched.add(path)
        self.wake()

    def sweep_soon(self) -> None:
        self._sweep_wanted = True
        self.wake()

    def try_again(self) -> None:
        """The next sweep also takes the files that it had failed on, and those whose bookmarks have been set back."""
        self.unreadable.end_rests()
        self._reload_wanted = True

    def _resolved(self) -> None:
        self._unpark_wanted = True
        self.wake()

    def catch_up(self, report: Callable[[Progress], None]) -> None:
        """Wait until every line written before now has been read and gone over."""
        ticket = Ticket()
        self._tickets.append(ticket)
        self.wait_until(
            lambda: ticket.done, lambda: report(Progress("reading", ticket.total - len(ticket.owed), ticket.total))
        )

    def stop(self) -> None:
        super().stop()
        self._close_readers()

    def doing(self) -> str:
        reading = list(self.backlog.reading)
        return f"reading {reading[0]}" if len(reading) == 1 else super().doing()

    def step(self) -> float | None:
        try:
            return self._step()
        except BaseException:  # start over from what is stored, or a command would wait for a file that nobody reads
            self._close_readers()
            self.backlog.put_all_back()
            self._sweep_wanted = True
            raise

    def _step(self) -> float | None:
        self.at_rest = False
        if self._sweep_wanted or self._tickets:
            self._sweep()
        if self._unpark_wanted:
            self._unpark_wanted = False
            self.backlog.unpark()
        self._follow_events()
        worked = self._work_off_backlog()
        if self._detect(live=False):
            return 0
        self.backlog.settle()
        if worked or self.backlog.reading:
            return 0 if worked else self._settling.next_due()
        self._rest()
        is_waiting = self.backlog.tickets or self.backlog.awaits_repository()
        return self._settling.next_due() or (1 if is_waiting else None)

    def _follow_events(self) -> None:
        for _ in range(len(self._touched)):
            file = self._touched.pop()
            if agent := self.sources.keeper_of(file):
                self._settling.add(file, agent.settling_time)
        for file in self._settling.take_due():
            for path, stamp in self.sources.changed_by(file).items():
                self._read_live(path, stamp)

    def _sweep(self) -> None:
        self._sweep_wanted = False
        tickets = list(self._tickets)
        with self.runtime.db.write() as db:
            detection.go_over_again_if_changed(db, load_judge(self.runtime.settings.judge.weights))
            if self.sources.reconcile(db) or self._reload_wanted or self._read_to_end is None:
                self._reload_wanted = False
                self._read_to_end, self._matters = files.stamps(db, registry.parsers()), True
        known, found = self._read_to_end, self.sources.transcripts()
        keys = {path: fingerprint(path) for path in found}
        self.sources.older = [
            path for path in found if keys[path] not in known and not self.sources.covers(found[path])
        ]
        for path, stamp in sorted(found.items(), key=lambda item: item[1].modified_ns):
            if (was := known.get(keys[path])) != stamp and self._is_wanted(path, stamp):
                self.backlog.add(path, _unread(stamp, was))
        if gone := known.keys() - keys.values():
            with self.runtime.db.write() as db:
                files.drop_unreadable(db, gone)
            self._read_to_end = {key: stamp for key, stamp in known.items() if key not in gone}
        self.unreadable.keep_only(found)
        self.backlog.owe(self._tickets.popleft() for _ in tickets)
        self.last_sweep = time.time()

    def _is_wanted(self, path: str, stamp: Stamp) -> bool:
        return self.sources.covers(stamp) and not self.unreadable.is_resting(path)

    def _read_live(self, path: str, stamp: Stamp) -> None:
        was = (self._read_to_end or {}).get(fingerprint(path))
        if stamp == was or not self._is_wanted(path, stamp):
            return
        self.backlog.add(path, _unread(stamp, was))
        if path not in self.backlog.reading and _unread(stamp, was) <= _INLINE_BYTES:
            job = self._job(self.backlog.take(path))
            self._take([(job, reading.read(job))], live=True)

    def _work_off_backlog(self) -> bool:
        """Store a few slices, if any are ready. True if so."""
        if self._readers is None and self.backlog.exceeds(_INLINE_BYTES):
            self._readers = Readers(self.wake)
        if self._readers is None:
            if not self.backlog.waiting:
                return False
            job = self._job(self.backlog.take())
            self._take([(job, reading.read(job))], live=False)
            return True
        while self.backlog.waiting and len(self.backlog.reading) < _IN_FLIGHT:
            self._readers.submit(self._job(self.backlog.take()))
        if not self.backlog.exceeds(_NEARLY_READ):
            self._listener.backfilling()
            self._matters = True
        ready = self._readers.ready(_COMMIT_TURNS)
        self._take(ready, live=False)
        return bool(ready)

    def _job(self, path: str) -> ReadJob:
        with self.runtime.db.peek() as db:
            bookmark = files.bookmark(db, fingerprint(path))
        return ReadJob(self.sources.agent_of(path).name, path, bookmark, self.runtime.settings.redact.patterns)

    def _take(self, reads: list[tuple[ReadJob, ReadResult]], *, live: bool) -> None:
        slices = [(job, read.slice) for job, read in reads if read.slice]
        for job, read in reads:
            if read.slice is None:
                self._give_up(job.path, read)
        stored = self._store_what_can_be(slices)
        for read_slice in stored:
            self._advance(read_slice)
        streams = [read_slice.stream for read_slice in stored if read_slice.turns]
        while streams and self._detect(streams, live=live):
            pass

    def _give_up(self, path: str, read: ReadResult) -> None:
        if read.failure:
            self.unreadable.failed(path, read.failure)
            self.backlog.drop(path)
            return
        if read.problem:
            self.unreadable.refused(path, read.problem)
        self.backlog.finish(path)

    def _store_what_can_be(self, slices: list[tuple[ReadJob, Slice]]) -> list[Slice]:
        """In one commit or, if that fails, in one each, so that a bad slice doesn't keep the others out."""
        try:
            return self._store(slices) if slices else []
        except Exception as error:
            if len(slices) > 1:
                return [read for one in slices for read in self._store_what_can_be([one])]
            path = slices[0][0].path
            self._give_up(path, ReadResult(failure=skips.note(Stage.READ, path, error)))
            return []

    def _store(self, slices: list[tuple[ReadJob, Slice]]) -> list[Slice]:
        """Gives those that were stored. The others go back to wait."""
        placed = [(job, read, self._resolver.roots(intake.folders_of(read))) for job, read in slices]
        stored = []
        with self.runtime.db.write() as db:
            for job, read, roots in placed:
                if roots is None:
                    self.backlog.park(job.path)
                elif self._job(job.path) != job:  # a `forget` or a change of settings came between
                    self.backlog.put_back(job.path, 0)
                else:
                    intake.store(db, registry.AGENTS[job.agent], read, roots, self.sources.exclusions(db))
                    stored.append(read)
        return stored

    def _advance(self, read: Slice) -> None:
        self.unreadable.was_read(read.path)
        if read.stamp is None:
            self.backlog.put_back(read.path, _INLINE_BYTES + 1)
            return
        if self._read_to_end is not None:
            self._read_to_end[fingerprint(read.path)] = read.stamp
        self.backlog.finish(read.path)

    def _detect(self, streams: Sequence[str | None] = (None,), *, live: bool) -> bool:
        """Go over one stretch of pending turns in each stream, or in any one. False if there was none."""
        judge = load_judge(self.runtime.settings.judge.weights)
        found = detection.detect_next(self.runtime.db, judge, streams)
        if new := frozenset[int]().union(*(detected.new_signals for detected in found)):
            self.runtime.events.publish(Event(new, live))
        if not live or self._readers:  # a backlog is analysed once, at its end, with what was typed meanwhile
            self._matters |= any(detected.matters for detected in found)
        elif any(detected.matters for detected in found):
            self._listener.changed()
        return bool(found)

    def _rest(self) -> None:
        self._close_readers()
        if not self.backlog.parked:
            self._resolver.reset()
        if self._matters:
            self._matters = False
            self._listener.changed()
        self.at_rest = self.last_sweep is not None and not self.backlog.awaits_repository()
        self._listener.rested()

    def _close_readers(self) -> None:
        if self._readers:
            self._readers.close()
            self._readers = None
            self.runtime.db.release_memory()  # before the analysis, which is the peak
            memory.hand_back()


def _unread(stamp: Stamp, was: Stamp | None) -> int:
    grew = was is not None and was.inode == stamp.inode and was.size <= stamp.size
    return stamp.size - was.size if was and grew else stamp.size
