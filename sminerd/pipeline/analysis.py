"""The analysis child's jobs: from the stored signals to findings and their proposals. They only read the database."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.registry import DEFAULT
from sminerd.cluster.embed import Embedder, embedder_for
from sminerd.cluster.group import group, same_rule
from sminerd.cluster.identity import identify
from sminerd.cluster.keyed import group_by_key
from sminerd.cluster.repeats import repeated_instructions
from sminerd.guards.record import records
from sminerd.instructions.disk import Disk
from sminerd.model.cases import Evidence
from sminerd.model.findings import Analysis, Finding, Grouping, Status
from sminerd.model.guards import Guard, GuardRecord
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.trends import Outcome
from sminerd.paths import file_state
from sminerd.pipeline.cases import make_case
from sminerd.pipeline.jobs import AnalysisJob, Clustering, PairsJob, ProposalJob
from sminerd.remedy.propose import propose
from sminerd.report.ranking import activity_in
from sminerd.report.trend import trend
from sminerd.store import evidence, findings, meta, signals, verdicts
from sminerd.store.database import Connection, snapshot
from sminerd.store.turns import StoredHistory


def _embedder(clustering: Clustering) -> Embedder:
    settings = clustering.embeddings
    return embedder_for(settings.provider, settings.model, settings.url, clustering.offline)


def analyse(job: AnalysisJob) -> Analysis:
    with snapshot(Path(job.database)) as db:
        known = findings.load(db)
        grouping, repeats = _regroup(db, known, job.clustering)
        by_finding = _evidence(db, grouping, repeats)
        ruled = verdicts.in_force(db)
        clustered = [
            replace(known.get(cluster.id) or Finding(cluster.id, cluster.key), title=cluster.title)
            for cluster in grouping.clusters
            if by_finding[cluster.id]
        ]
        wanted = [
            one for one in clustered if not one.frozen and (one.pinned or len(by_finding[one.id]) >= job.min_count)
        ]
        failing = _lines_not_working(db, clustered, by_finding, job.now)
        cases = [make_case(finding, by_finding[finding.id], ruled) for finding in wanted]
        cases += [
            replace(make_case(finding, by_finding[finding.id], ruled), chosen=RemedyKind.HOOK) for finding in failing
        ]
        proposals = propose(cases, StoredHistory(db), DEFAULT.setup(Disk()))
        escalations = {finding.id: proposals.by_finding[finding.id] for finding in failing}
        return Analysis(
            grouping=grouping,
            repeats=repeats,
            proposals={finding.id: proposals.by_finding[finding.id] for finding in wanted},
            escalations={name: proposal for name, proposal in escalations.items() if proposal.kind is RemedyKind.HOOK},
            records=_guard_records(db, known),
            consulted={path: file_state(path) for path in proposals.consulted},
            revision=meta.get(db, meta.REVISION, 0),
            decisions=meta.get(db, meta.DECISIONS, 0),
        )


def repropose(job: ProposalJob) -> dict[str, Proposal]:
    """The proposals that findings would have, given what the user chose."""
    with snapshot(Path(job.database)) as db:
        counted, ruled = evidence.occurrences(db, counted=True), verdicts.in_force(db)
        cases = [
            make_case(finding, found, ruled)
            for finding in job.findings
            if (found := [occurrence.evidence for occurrence in counted if occurrence.finding == finding.id])
        ]
        return propose(cases, StoredHistory(db), DEFAULT.setup(Disk())).by_finding


def compare_pairs(job: PairsJob) -> list[bool]:
    embedder = _embedder(job.clustering)
    return [same_rule(a, b, embedder, job.clustering.threshold) for a, b in job.pairs]


def _regroup(db: Connection, known: Mapping[str, Finding], clustering: Clustering) -> tuple[Grouping, list[int]]:
    statements = {statement.id: statement for statement in signals.statements(db)}
    groups = group(list(statements.values()), _embedder(clustering), clustering.threshold)
    retracted = {turn for turn, statement in statements.items() if statement.lasting is False}
    grouping = identify(groups, group_by_key(evidence.occurrences(db)), known, findings.members(db), retracted)
    rules = (
        [statements[turn] for turn in cluster.members if turn in statements]
        for cluster in grouping.clusters
        if not cluster.key
    )
    return grouping, list(repeated_instructions(rules))


def _evidence(db: Connection, grouping: Grouping, repeats: Sequence[int]) -> dict[str, list[Evidence]]:
    """Each cluster's signals, oldest first, as they will be once the analysis is stored."""
    found = evidence.anticipated(db, repeats)
    return {
        cluster.id: sorted(
            (replace(found[turn], sentence=sentence) for turn, sentence in cluster.members.items() if turn in found),
            key=lambda one: (one.time, one.turn),
        )
        for cluster in grouping.clusters
    }


def _lines_not_working(
    db: Connection, clustered: Sequence[Finding], by_finding: Mapping[str, Sequence[Evidence]], now: float
) -> list[Finding]:
    lines = [
        finding
        for finding in clustered
        if finding.status is Status.ACCEPTED and finding.proposal and finding.proposal.kind is not RemedyKind.HOOK
    ]
    activity = evidence.activity(db) if lines else {}

    def outcome(finding: Finding) -> Outcome:
        found = by_finding[finding.id]
        work = activity_in((one.scene.repo for one in found), activity)
        return trend([one.time for one in found], work, finding.decided_at, now).verdict

    return [finding for finding in lines if outcome(finding) is Outcome.NOT_WORKING]


def _guard_records(db: Connection, known: Mapping[str, Finding]) -> dict[str, GuardRecord]:
    adopted: dict[str, tuple[Guard, float, frozenset[str] | None]] = {
        finding.id: (proposal.guard, finding.decided_at, frozenset([proposal.repo]) if proposal.repo else None)
        for finding in known.values()
        if finding.status is Status.ACCEPTED
        and finding.decided_at
        and (proposal := finding.proposal)
        and proposal.guard
    }
    return records(adopted, StoredHistory(db)) if adopted else {}
