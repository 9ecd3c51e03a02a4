"""Has a child run the audit when a client asks for it, and keeps the result until what it was made from changes."""

import sqlite3
import threading
import time
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sminerd import __version__
from sminerd.model.audit import Audit
from sminerd.model.errors import SminerError
from sminerd.model.findings import Status
from sminerd.model.settings import DAY, Settings
from sminerd.model.views import Report
from sminerd.paths import claude_dir, file_state
from sminerd.pipeline.jobs import Audited, AuditJob
from sminerd.pipeline.results import Scope
from sminerd.runtime.analysing import DEADLINE
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Runtime
from sminerd.store import audit as audits
from sminerd.store import findings, first_seen, meta
from sminerd.store.database import Connection

_REPORT_SLACK = 0.05  # the share by which the history may grow before a report, too, wants a new audit
_one_at_a_time = threading.Lock()


class _Inputs(Struct, frozen=True):
    circumstances: str
    turns: int
    revision: int
    consulted: dict[str, str] = {}


def audit(runtime: Runtime, scope: Scope, *, exact: bool) -> Audit:
    """Unless it must be `exact`, an audit from earlier today will do while the files are as they were."""
    with _one_at_a_time:
        while (found := _kept(runtime, scope, exact=exact) or _run(runtime, scope)) is None:
            pass  # a repository was forgotten meanwhile, or the user decided something
    with runtime.db.read() as db:
        fixes = findings.load(db, filter(None, (note.finding for note in found.notes)))
    settled = {name for name, fix in fixes.items() if fix.status is not Status.OPEN}
    return replace(found, notes=tuple(note for note in found.notes if note.finding not in settled))


def added_to(report: Report, runtime: Runtime, scope: Scope) -> Report:
    """A full disk or a failed check is no reason to withhold the findings."""
    try:
        return replace(report, audit=audit(runtime, scope, exact=False))
    except (SminerError, sqlite3.OperationalError) as error:
        return replace(report, notices=(*report.notices, f"The audit couldn't be made. {error}"))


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


def _run(runtime: Runtime, scope: Scope) -> Audit | None:
    with runtime.db.read() as db:
        inputs = _inputs(db, scope, runtime.settings)
    patterns, excluded = runtime.settings.redact.patterns, runtime.settings.exclude_repos
    job = AuditJob(str(runtime.db.path), scope.repo, scope.since, scope.roots, patterns, excluded)
    with Child("audit") as child:
        done = child.call("audit", job, Audited, DEADLINE)
    with runtime.db.write() as db:
        if _inputs(db, scope, runtime.settings).circumstances != inputs.circumstances:
            return None
        audits.save(db, scope.repo, done.audit, msgspec.json.encode(replace(inputs, consulted=done.consulted)).decode())
        audits.save_fixes(db, done.repos, done.fixes)
        first_seen.save(db, done.first_seen)
    return done.audit
