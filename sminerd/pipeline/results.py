"""Reads findings out of the store, for one request's window."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from sminerd.ingest.checkouts import project_of
from sminerd.ingest.spelling import as_among
from sminerd.model.audit import FIX_KEY, NoteKind
from sminerd.model.cases import Occurrence
from sminerd.model.findings import Finding, Status
from sminerd.model.requests import Query
from sminerd.model.settings import Settings, seconds
from sminerd.model.signals import Source
from sminerd.model.views import FindingView
from sminerd.report import ranking
from sminerd.store import evidence, findings, places, verdicts
from sminerd.store.database import Connection, Database

MAX_ONCE = 5


class Scope(Struct, frozen=True):
    """A query with the daemon's settings filled in."""

    window: str
    min_count: int
    offline: bool
    roots: tuple[str, ...] = ()
    repo: str = ""

    @classmethod
    def of(cls, query: Query, settings: Settings, repo: str = "") -> Self:
        roots = tuple(map(os.path.realpath, query.roots))
        offline = query.offline or settings.offline
        return cls(query.window or settings.window, query.min_count or settings.min_count, offline, roots, repo)

    @property
    def since(self) -> float:
        return time.time() - seconds(self.window)

    def holds(self, occurrence: Occurrence) -> bool:
        return self.repo in ("", occurrence.evidence.scene.repo)


class Results:
    def __init__(self, db: Connection, scope: Scope, quotes: int = 3) -> None:
        self.occurrences = {
            name: held
            for name, found in evidence.by_finding(db, scope.roots).items()
            if (held := list(filter(scope.holds, found)))
        }
        self.findings = findings.load(db)
        classified = {
            turn for turn, said in verdicts.in_force(db).items() if said.lasting and said.source is not Source.LABEL
        }
        self.frame = ranking.Frame(scope.since, time.time(), scope.min_count, evidence.activity(db), classified, quotes)
        excluded = findings.excluded(db)
        in_scope = [
            finding
            for name, finding in self.findings.items()
            if name not in excluded and (name in self.occurrences or scope.repo in ("", finding.added_for))
        ]
        # An audit's fix is listed by `audit` until the user has decided on it.
        in_scope = [one for one in in_scope if one.status is not Status.OPEN or not one.is_audit_fix]
        self.listed = {
            one.id for one in in_scope if ranking.is_listed(one, self.occurrences.get(one.id, ()), self.frame)
        }
        self._standing = [one.id for one in in_scope if one.standing and one.id not in self.listed]

    def view(self, name: str) -> FindingView:
        finding = self.findings[name]
        view = ranking.finding_view(finding, self.occurrences.get(name, ()), self.frame)
        if not finding.is_audit_fix:
            return view
        said = finding.proposal.quote if finding.proposal else ""
        return replace(view, audit=NoteKind(finding.key.removeprefix(FIX_KEY)), note=said)

    def ranked(self, status: Status | None = None) -> tuple[FindingView, ...]:
        """The listed findings, the ignored among them."""
        return ranking.ranked(self.view(name) for name in self.listed if status in (None, self.findings[name].status))

    def actionable(self) -> tuple[FindingView, ...]:
        return tuple(view for view in self.ranked(Status.OPEN) if not view.ignored)

    def said_as_rules(self) -> list[FindingView]:
        """The findings below min-count that were said as standing rules in the window: most often, then latest."""
        views = (view for view in map(self.view, self._standing) if view.count)
        return sorted(views, key=lambda view: (view.count, view.last_seen, view.id), reverse=True)

    def once(self) -> tuple[FindingView, ...]:
        return tuple(view for view in self.said_as_rules() if view.ready and not view.ignored)[:MAX_ONCE]

    def nearly(self, most: int = 3) -> tuple[FindingView, ...]:
        """The hidden findings that have recurred, or need just one more occurrence."""
        least = max(min(2, self.frame.min_count - 1), 1)
        hidden = self.occurrences.keys() - self.listed - {view.id for view in self.once()}
        close = [name for name in hidden if len(ranking.in_window(self.occurrences[name], self.frame.since)) >= least]
        return tuple(sorted(ranking.ranked(map(self.view, close)), key=lambda view: -view.count))[:most]


def repository(database: Database, folder: str) -> str:
    """The repository that a folder stands for, also if it is a worktree or is gone."""
    with database.peek() as db:
        remembered, known = places.remembered(db, folder), places.repositories(db)
    # A mistyped path must not stand for the repository above it.
    project = project_of(folder, remembered) if remembered or Path(folder).is_dir() else None
    return as_among(project.root if project else folder.rstrip("/\\") or folder, known)


def views(database: Database, scope: Scope, shown: Sequence[Finding]) -> tuple[FindingView, ...]:
    """These findings as they are given, which may not be as they are stored."""
    with database.read() as db:
        results = Results(db, scope)
    results.findings |= {finding.id: finding for finding in shown}
    return tuple(results.view(finding.id) for finding in shown)
