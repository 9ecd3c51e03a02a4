"""Methods that read results."""

import shlex
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sminerd.ingest.repos import git_root
from sminerd.model.errors import NotFoundError
from sminerd.model.findings import Status
from sminerd.model.requests import ListFindings, ListSignals, OneFinding, Query, ReportRequest
from sminerd.model.views import Coverage, Findings, FindingView, Report, Signals
from sminerd.paths import is_within
from sminerd.report import activity, ranking
from sminerd.rpc.call import Call
from sminerd.rpc.control import notices, parser_notes
from sminerd.store import evidence, files, findings, places
from sminerd.store.database import Connection
from sminerd.workers.results import Results, Scope

_REPORT_QUOTES = 5
_ALL_QUOTES = 200


def repository(call: Call, folder: str) -> str:
    """The repository that a folder stands for, also if it is a worktree or is gone."""
    with call.db.peek() as db:
        remembered = places.remembered(db, folder)
    # A mistyped path, or a plain folder under a repository of dotfiles, must not stand for the repository above it.
    root = git_root(folder) if Path(folder).is_dir() else None
    return remembered or (root if root != str(Path.home()) else None) or folder.rstrip("/\\") or folder


def report(call: Call, request: ReportRequest) -> Report:
    scope = call.fresh(request, request.repo and repository(call, request.repo))
    with call.db.read() as db:
        results = Results(db, scope, _REPORT_QUOTES)
        still_open = results.ranked(Status.OPEN)
        actionable = tuple(view for view in still_open if not view.ignored)
        signals = ranking.in_window(filter(scope.holds, evidence.occurrences(db, scope.roots)), scope.since)
        made = Report(
            findings=actionable,
            ignored=tuple(view for view in still_open if view.ignored),
            guardrails=activity.guardrails(evidence.blocks(db, scope.since, scope.roots, scope.repo), results.findings),
            parser=parser_notes(db, call.daemon),
            coverage=_coverage(call, db, scope, len(signals)),
            generated_at=ranking.iso(time.time()),
            accepted=results.ranked(Status.ACCEPTED),
            nearly=() if actionable else results.nearly(),
            friction=activity.friction(signals),
            notices=notices(db, call.daemon),
        )
    _mark_seen(call, still_open)
    return made


def _coverage(call: Call, db: Connection, scope: Scope, signals: int) -> Coverage:
    recent, older = evidence.sessions(db, scope.since, scope.roots, scope.repo)
    roots = scope.roots or call.runtime.settings.roots
    unread = [
        path
        for path in call.daemon.ingester.reach.older
        if not Path(path).name.startswith("agent-")
        and (not scope.roots or any(is_within(path, root) for root in roots))
    ]
    return Coverage(roots, scope.window, scope.min_count, recent, older + len(unread), signals, scope.repo)


def _mark_seen(call: Call, views: Iterable[FindingView]) -> None:
    if new := [view.id for view in views if view.new]:
        with suppress(sqlite3.OperationalError), call.db.write() as db:  # a full disk is no reason to withhold results
            findings.mark_seen(db, new)


def list_findings(call: Call, request: ListFindings) -> Findings:
    scope = call.fresh(request)
    with call.db.read() as db:
        results = Results(db, scope)
    if request.status == "open":
        listed = results.actionable()
    else:
        listed = results.ranked(None if request.status == "all" else Status(request.status))
    _mark_seen(call, listed)
    return Findings(listed)


def known_findings(call: Call, request: Query) -> Findings:
    """For shell completion: it waits for nothing, and marks nothing as seen."""
    with call.db.read() as db:
        return Findings(Results(db, call.scope(request)).ranked())


def show_finding(call: Call, request: OneFinding) -> FindingView:
    scope = call.fresh(request)
    with call.db.read() as db:
        results = Results(db, scope, _ALL_QUOTES)
        view = results.view(findings.resolve(db, request.id))
        if view.id in findings.excluded(db):
            raise NotFoundError(f"{view.id} is from an excluded repository.", "Take that out of `exclude_repos`.")
        transcripts = files.transcripts(db, [quote.session for quote in view.quotes])
    # Claude Code finds a session only from the folder that it started in, which is mostly its repository or worktree.
    folders = {
        one.evidence.scene.session: one.evidence.scene.cwd for one in reversed(results.occurrences.get(view.id, []))
    }
    resume = {
        session: f"cd {shlex.quote(folders[session])} && claude --resume {shlex.quote(session)}"
        for session, path in transcripts.items()
        if Path(path).exists()
    }
    _mark_seen(call, [view])
    return replace(view, quotes=tuple(replace(quote, resume=resume.get(quote.session, "")) for quote in view.quotes))


def list_signals(call: Call, request: ListSignals) -> Signals:
    scope = call.fresh(request)
    with call.db.read() as db:
        listed = Results(db, scope).listed
        found = ranking.in_window(evidence.occurrences(db, scope.roots), scope.since)
    return Signals(
        tuple(ranking.signal_view(one, listed) for one in found if request.kind in (None, one.evidence.kind))
    )
