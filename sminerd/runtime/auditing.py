"""Has a child run the audit when a client asks for it, and keeps the result until what it was made from changes."""

import sqlite3
import threading
import time
from contextlib import ExitStack, suppress
from hashlib import sha256
from typing import NamedTuple, Self

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from sminerd import __version__
from sminerd.model.audit import Audit
from sminerd.model.errors import SminerError
from sminerd.model.findings import Status
from sminerd.model.settings import DAY, Settings
from sminerd.model.views import Report
from sminerd.paths import claude_dir, file_state
from sminerd.pipeline import analysis
from sminerd.pipeline.analysis import Due
from sminerd.pipeline.jobs import Audited, AuditJob
from sminerd.pipeline.results import Scope
from sminerd.runtime.analysing import DEADLINE
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import explain
from sminerd.store import audit as audits
from sminerd.store import findings, first_seen, meta
from sminerd.store.database import Connection

_REPORT_SLACK = 0.05  # the share by which the history may grow before a report, too, wants a new audit
_TURNS_FOR_TWO_CHILDREN = 150_000  # beyond them, an analysis and an audit together would take too much memory
_one_at_a_time = threading.Lock()
_one_begun_early = threading.Lock()


class _Inputs(Struct, frozen=True):
    circumstances: str
    turns: int
    revision: int
    consulted: dict[str, str] = {}


class _Begun(NamedTuple):
    """An audit whose child is examining the history."""

    child: Child
    job: AuditJob
    inputs: _Inputs


class Auditor:
    """For one request. Enter it once the transcripts are read, and ask it once the findings are up to date."""

    def __init__(self, runtime: Runtime, scope: Scope, *, exact: bool) -> None:
        """Unless it must be `exact`, an audit from earlier today will do while the files are as they were."""
        self._runtime, self._scope, self._exact = runtime, scope, exact
        self._begun: _Begun | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        """While everything is grouped, the other core begins the audit. What fails here is told of when it is asked."""
        with suppress(SminerError, OSError, sqlite3.OperationalError):
            if self._can_begin_early() and _one_begun_early.acquire(blocking=False):
                self._held.callback(_one_begun_early.release)
                self._begun = self._begin()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def audit(self) -> Audit:
        with _one_at_a_time:
            while (found := _kept(self._runtime, self._scope, exact=self._exact) or self._run()) is None:
                pass  # a repository was forgotten meanwhile, or the user decided something
        with self._runtime.db.read() as db:
            fixes = findings.load(db, filter(None, (note.finding for note in found.notes)))
        settled = {name for name, fix in fixes.items() if fix.status is not Status.OPEN}
        return replace(found, notes=tuple(note for note in found.notes if note.finding not in settled))

    def added_to(self, report: Report) -> Report:
        """A full disk or a failed check is no reason to withhold the findings."""
        try:
            return replace(report, audit=self.audit())
        except Exception as cause:
            error = explain(cause, self._runtime)
            notice = f"The audit couldn't be made. {error.message} {error.hint}"
            return replace(report, notices=(*report.notices, notice))

    def _can_begin_early(self) -> bool:
        runtime = self._runtime
        if analysis.grouping_due(runtime.db, runtime.settings) is not Due.EVERYTHING:
            return False
        with runtime.db.read() as db:
            is_small = audits.history_size(db) <= _TURNS_FOR_TWO_CHILDREN
        return is_small and _kept(runtime, self._scope, exact=self._exact) is None

    def _begin(self) -> _Begun:
        scope, settings = self._scope, self._runtime.settings
        with self._runtime.db.read() as db:
            inputs = _inputs(db, scope, settings)
        patterns, excluded = settings.redact.patterns, settings.exclude_repos
        job = AuditJob(str(self._runtime.db.path), scope.repo, scope.since, scope.roots, patterns, excluded)
        child = self._held.enter_context(Child())
        child.begin("examine", job)
        return _Begun(child, job, inputs)

    def _run(self) -> Audit | None:
        (child, job, inputs), self._begun = self._begun or self._begin(), None
        with self._held:
            examined = bytes(child.result("examine", Raw, DEADLINE))  # the daemon has no need to know its shape
            done = child.call("audit", replace(job, examined=examined), Audited, DEADLINE)
        with self._runtime.db.write() as db:
            if _inputs(db, self._scope, self._runtime.settings).circumstances != inputs.circumstances:
                return None
            made_from = msgspec.json.encode(replace(inputs, consulted=done.consulted)).decode()
            audits.save(db, self._scope.repo, done.audit, made_from)
            audits.save_fixes(db, done.repos, done.fixes)
            first_seen.save(db, done.first_seen)
        return done.audit


def _inputs(db: Connection, scope: Scope, settings: Settings) -> _Inputs:
    view = (scope.window, scope.roots, time.time() // DAY, audits.what_is_hidden(db), audits.conflict_count(db))
    setting = (__version__, str(claude_dir()), settings.exclude_repos, settings.redact, meta.get(db, meta.DECISIONS, 0))
    circumstances = sha256(repr((setting, view)).encode()).hexdigest()  # a pattern to redact may itself be a secret
    return _Inputs(circumstances, audits.history_size(db), meta.get(db, meta.REVISION, 0))


def _kept(runtime: Runtime, scope: Scope, *, exact: bool) -> Audit | None:
    with runtime.db.read() as db:
        stored, now = audits.load(db, scope.repo), _inputs(db, scope, runtime.settings)
        if stored is None:
            return None
        named = {note.finding for note in stored[0].notes if note.finding}
        has_its_fixes = findings.load(db, named).keys() == named
    then = msgspec.json.decode(stored[1], type=_Inputs)
    is_same = (then.turns, then.revision) == (now.turns, now.revision)
    is_close = not exact and 0 <= now.turns - then.turns <= _REPORT_SLACK * then.turns
    is_current = has_its_fixes and then.circumstances == now.circumstances and (is_same or is_close)
    return stored[0] if is_current and all(file_state(path) == was for path, was in then.consulted.items()) else None
