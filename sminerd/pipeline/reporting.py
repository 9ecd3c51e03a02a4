"""Puts together what the reading commands show: the report, the lists, and one finding."""

import shlex
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from sminerd.agents.registry import AGENTS
from sminerd.model.errors import NotFoundError
from sminerd.model.findings import Status
from sminerd.model.signals import SignalKind
from sminerd.model.turns import Scene
from sminerd.model.views import Coverage, FindingView, ParserNotes, Report, SignalView
from sminerd.pipeline import coverage
from sminerd.pipeline.results import Results, Scope
from sminerd.report import activity, ranking
from sminerd.store import evidence, files, findings, verdicts
from sminerd.store.database import Database

_REPORT_QUOTES = 5
_ALL_QUOTES = 200


class DaemonNotes(NamedTuple):
    """The parts of a report that only the running daemon knows."""

    roots: tuple[str, ...]
    unread_sessions: int  # too old for the window
    parser: ParserNotes
    notices: tuple[str, ...]


def report(database: Database, scope: Scope, notes: DaemonNotes) -> Report:
    with database.read() as db:
        results = Results(db, scope, _REPORT_QUOTES)
        signals = ranking.in_window(filter(scope.holds, evidence.occurrences(db, scope.roots)), scope.since)
        agents = coverage.by_agent(db, scope)
        recent, older = evidence.sessions(db, scope.since, scope.roots, scope.repo)
        unread = evidence.messages_in(db, scope.since, scope.roots) - verdicts.read_by_model(db)
        blocks = evidence.blocks(db, scope.since, scope.roots, scope.repo)
    still_open = results.ranked(Status.OPEN)
    actionable = tuple(view for view in still_open if not view.ignored)
    older += notes.unread_sessions
    once = results.once()
    _mark_seen(database, (*still_open, *once))
    return Report(
        findings=actionable,
        ignored=tuple(view for view in still_open if view.ignored),
        guardrails=activity.guardrails(blocks, results.findings),
        parser=notes.parser,
        coverage=Coverage(notes.roots, scope.window, scope.min_count, recent, older, len(signals), scope.repo, agents),
        generated_at=ranking.iso(time.time()),
        accepted=results.ranked(Status.ACCEPTED),
        nearly=() if actionable else results.nearly(),
        friction=activity.friction(signals),
        notices=notes.notices,
        once=once,
        undistilled=len(unread),
    )


def listed_findings(database: Database, scope: Scope, status: Status | None) -> tuple[FindingView, ...]:
    """None stands for every status."""
    with database.read() as db:
        results = Results(db, scope)
    listed = results.actionable() if status is Status.OPEN else results.ranked(status)
    _mark_seen(database, listed)
    return listed


def known_findings(database: Database, scope: Scope) -> tuple[FindingView, ...]:
    """For shell completion, so nothing is marked as seen."""
    with database.read() as db:
        results = Results(db, scope)
    return (*results.ranked(), *results.once())


def finding(database: Database, scope: Scope, prefix: str) -> FindingView:
    """With all its quotes, and for each the command that opens its session again."""
    with database.read() as db:
        results = Results(db, scope, _ALL_QUOTES)
        view = results.view(findings.resolve(db, prefix))
        if view.id in findings.excluded(db):
            raise NotFoundError(f"{view.id} is from an excluded repository.", "Take that out of `exclude_repos`.")
        transcripts = files.transcripts(db, [quote.session for quote in view.quotes])
    earliest = {
        one.evidence.scene.session: one.evidence.scene for one in reversed(results.occurrences.get(view.id, []))
    }
    resume = {
        session: _resume(earliest[session])
        for session, path in transcripts.items()
        if AGENTS[earliest[session].agent].exists(path)
    }
    _mark_seen(database, [view])
    return replace(view, quotes=tuple(replace(quote, resume=resume.get(quote.session, "")) for quote in view.quotes))


def _resume(scene: Scene) -> str:
    return f"cd {shlex.quote(scene.cwd)} && {shlex.join(AGENTS[scene.agent].resume_command(scene.session))}"


def listed_signals(database: Database, scope: Scope, kind: SignalKind | None) -> tuple[SignalView, ...]:
    with database.read() as db:
        results = Results(db, scope)
        by_turn = {one.evidence.turn: one for one in evidence.occurrences(db, scope.roots)}
    once = [view.id for view in results.once()]
    listed = results.listed.union(once)
    for name in once:  # what backs a rule that was said once is listed only while the rule is
        by_turn = {one.evidence.turn: one for one in results.occurrences[name]} | by_turn
    found = sorted(
        ranking.in_window(by_turn.values(), scope.since), key=lambda one: (one.evidence.time, one.evidence.turn)
    )
    return tuple(ranking.signal_view(one, listed) for one in found if kind in (None, one.evidence.kind))


def _mark_seen(database: Database, views: Iterable[FindingView]) -> None:
    if new := [view.id for view in views if view.new]:
        with suppress(sqlite3.OperationalError), database.write() as db:  # a full disk is no reason to withhold results
            findings.mark_seen(db, new)
