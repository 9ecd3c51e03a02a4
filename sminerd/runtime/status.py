"""What the daemon says of itself: totals, jobs, and the problems that the user should know of."""

import os
import sqlite3
import time

from msgspec.structs import replace

from sminerd import __version__, skips
from sminerd.model.settings import DAY
from sminerd.model.skips import as_problems
from sminerd.model.status import DaemonStatus, Job, Problem
from sminerd.model.views import ParserNotes, Totals, Unreadable
from sminerd.pipeline import coverage
from sminerd.pipeline.reporting import DaemonNotes
from sminerd.pipeline.results import Results, Scope
from sminerd.report.ranking import iso
from sminerd.runtime.daemon import Daemon
from sminerd.runtime.shared import load_judge
from sminerd.runtime.upkeep import last_night
from sminerd.store import database, evidence, files, meta, recovery
from sminerd.store.database import Connection

_WEEK = 7 * DAY


def totals(daemon: Daemon, scope: Scope) -> Totals:
    with daemon.runtime.db.read() as db:
        sessions, _ = evidence.sessions(db, scope.since, scope.roots)
        found = len(Results(db, scope).actionable())
        return Totals(sessions, *evidence.totals(db), found, parser_notes(db, daemon), notices(db, daemon))


def report_notes(daemon: Daemon, scope: Scope) -> DaemonNotes:
    roots, unread = (
        scope.roots or daemon.runtime.settings.roots,
        daemon.ingest_thread.sources.older_sessions(scope.roots),
    )
    with daemon.runtime.db.read() as db:
        return DaemonNotes(roots, unread, parser_notes(db, daemon), notices(db, daemon))


def notices(db: Connection, daemon: Daemon) -> tuple[str, ...]:
    return tuple(f"{problem.message} {problem.hint}" for problem in problems(db, daemon))


def parser_notes(db: Connection, daemon: Daemon) -> ParserNotes:
    notes = files.parser_notes(db)
    failing = (
        Unreadable(path, reason) for path, reason in sorted(daemon.ingest_thread.unreadable.reasons.copy().items())
    )
    return replace(notes, unreadable=(*notes.unreadable, *failing))


def status(daemon: Daemon, scope: Scope) -> DaemonStatus:
    """It waits for nothing, so that it answers during a backfill too."""
    daemon.ingest_thread.sources.check(scope.roots)
    behind = len(daemon.ingest_thread.backlog) + len(daemon.ingest_thread.backlog.parked)
    with daemon.runtime.db.read() as db:
        turns, signals = evidence.totals(db)
        actionable = Results(db, scope).actionable()
        return DaemonStatus(
            running=True,
            pid=os.getpid(),
            turns=turns,
            signals=signals,
            findings=len(actionable),
            new_findings=sum(view.new for view in actionable),
            sessions=evidence.sessions(db, scope.since, scope.roots)[0],
            version=__version__,
            temporary=daemon.runtime.temporary,
            caught_up=daemon.caught_up() and not behind,
            files_behind=behind,
            roots=tuple(daemon.ingest_thread.sources.roots),
            jobs=_jobs(db, daemon),
            problems=problems(db, daemon),
            classifier=daemon.classifier.status(db, scope),
            parser=parser_notes(db, daemon),
            recent_unknown_types=files.unknown_types_since(db, time.time() - _WEEK),
            offline=daemon.runtime.settings.offline,
            agents=coverage.by_agent(db, scope),
        )


def _jobs(db: Connection, daemon: Daemon) -> tuple[Job, ...]:
    schedule = daemon.schedule
    tonight = last_night(time.time()) + DAY
    times = {
        "sweep": (daemon.ingest_thread.last_sweep, schedule and schedule.next_run("sweep")),
        "analysis": ((meta.get(db, meta.ANALYSED) or {}).get("time"), schedule and tonight),
        "nightly": (
            daemon.upkeep.last_nightly(),
            schedule and (schedule.next_run("nightly") if daemon.upkeep.nightly_is_due() else tonight),
        ),
    }
    if schedule and not daemon.runtime.temporary and daemon.runtime.settings.classifier.enabled:
        times["classify"] = (daemon.classifier.last_call, schedule.next_run("classify"))
    return tuple(
        Job(name, iso(last) if last else None, iso(due) if due else None) for name, (last, due) in times.items()
    )


def problems(db: Connection, daemon: Daemon) -> tuple[Problem, ...]:
    """What the user should know of, in `status` and in the report."""
    found = [Problem(error.message, error.hint) for worker in daemon.workers if (error := worker.error)]
    found += daemon.schedule.problems() if daemon.schedule else ()
    found += as_problems(skips.current())
    if error := daemon.runtime.live_settings.error:
        found.append(Problem(f"The old settings are still in force. {error.message}", error.hint))
    if outdated := load_judge(daemon.runtime.settings.judge.weights).problem:
        found.append(outdated)
    for root, cause in (daemon.watcher.problems.copy() if daemon.watcher else {}).items():
        hint = "Raise the limit: `sudo sysctl fs.inotify.max_user_watches=524288 fs.inotify.max_user_instances=512`."
        found.append(Problem(f"{root} can't be watched ({cause}), so new lines take up to a minute to show.", hint))
    if waiting := len(daemon.ingest_thread.backlog.parked):
        hint = "On macOS, allow sminerd to read the project's folder under Privacy & Security."
        found.append(Problem(f"{waiting} transcripts are waiting for their repository's folder to answer.", hint))
    if (notice := meta.get(db, recovery.NOTICE)) and time.time() - notice["time"] < _WEEK:
        found.append(Problem(notice["text"], "Look over your latest decisions, then delete that file."))
    return tuple(dict.fromkeys(found))


def damage(daemon: Daemon) -> str:
    """What is wrong with the database, after reading every page of it. Nothing is mended."""
    try:
        with daemon.runtime.db.read() as db:
            database.check(db)
    except (sqlite3.DatabaseError, database.CorruptError) as error:
        if not database.is_corruption(error):
            raise
        return str(error)
    return ""
