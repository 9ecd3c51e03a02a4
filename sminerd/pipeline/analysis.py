"""The analysis child's jobs: from the stored signals to findings and their proposals. They only read the database."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from sminerd.cluster.distilled import with_model_rules
from sminerd.cluster.embed import BUILTIN, Embedder, embedder_for
from sminerd.cluster.group import group, same_rule
from sminerd.cluster.identity import identify
from sminerd.cluster.keyed import group_by_key
from sminerd.cluster.repeats import repeats
from sminerd.guards.record import records
from sminerd.instructions.disk import Disk
from sminerd.model.cases import Evidence
from sminerd.model.classifier import is_loopback
from sminerd.model.findings import Analysis, Finding, Grouping, Status
from sminerd.model.guards import Guard, GuardRecord
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.signals import Source
from sminerd.model.trends import Outcome
from sminerd.paths import file_state
from sminerd.pipeline.cases import make_case
from sminerd.pipeline.jobs import AnalysisJob, Clustering, PairsJob, ProposalJob
from sminerd.pipeline.setups import setup_of
from sminerd.remedy.model_fixes import propose_all
from sminerd.report.ranking import activity_in
from sminerd.report.trend import trend
from sminerd.store import evidence, findings, first_seen, meta, rules, signals, verdicts
from sminerd.store.database import Connection, snapshot
from sminerd.store.turns import StoredHistory


def _embedder(clustering: Clustering) -> Embedder:
    settings = clustering.embeddings
    return embedder_for(settings.provider, settings.model, settings.url, clustering.offline)


def analyse(job: AnalysisJob) -> Analysis:
    with snapshot(Path(job.database)) as db:
        known = findings.load(db)
        grouping, repeated = _regroup(db, known, job.clustering)
        by_finding = _evidence(db, grouping, repeated)
        clustered = [
            replace(known.get(one.id) or Finding(one.id, one.key), title=one.title, standing=one.standing)
            for one in grouping.clusters
            if by_finding[one.id]
        ]
        # One with a key too is an audit's fix, whose proposal the audit makes.
        added = [
            one for one in known.values() if one.added_for is not None and not one.key and not by_finding.get(one.id)
        ]
        wanted = [
            one
            for one in (*clustered, *added)
            if not one.frozen and (one.pinned or one.standing or len(by_finding[one.id]) >= job.min_count)
        ]
        failing = _lines_not_working(db, clustered, by_finding, job.now)
        as_guards = [replace(one, choice=replace(one.choice, remedy=RemedyKind.HOOK)) for one in failing]
        seen_before = first_seen.load(db)
        disk = Disk(seen_before)
        proposals = _propose(db, [*wanted, *as_guards], by_finding, disk)
        return Analysis(
            grouping=grouping,
            repeats=repeated,
            proposals={one.id: proposals[one.id] for one in wanted},
            escalations={one.id: proposals[one.id] for one in failing if proposals[one.id].kind is RemedyKind.HOOK},
            records=_guard_records(db, known),
            consulted={path: file_state(path) for path in disk.consulted},
            revision=meta.get(db, meta.REVISION, 0),
            decisions=meta.get(db, meta.DECISIONS, 0),
            first_seen=dict(disk.first_seen.items() - seen_before.items()),
        )


def repropose(job: ProposalJob) -> dict[str, Proposal]:
    """The proposals that findings would have, given what the user chose."""
    with snapshot(Path(job.database)) as db:
        by_finding = {name: [one.evidence for one in found] for name, found in evidence.by_finding(db).items()}
        possible = [one for one in job.findings if one.id in by_finding or one.added_for is not None]
        return _propose(db, possible, by_finding, Disk(first_seen.load(db)))


def _propose(
    db: Connection, wanted: Sequence[Finding], by_finding: Mapping[str, Sequence[Evidence]], disk: Disk
) -> dict[str, Proposal]:
    ruled = verdicts.in_force(db)
    cases = [make_case(finding, by_finding.get(finding.id, ()), ruled) for finding in wanted]
    # Between the read and the write step, a finding has a model's wording, and is a draft all the same.
    read = {mention.turn for rule in rules.load(db).values() for mention in rule.mentions}
    unwritten = {
        case.id
        for case in cases
        if not (case.rule or case.fix or case.key)
        and 2 * sum(one.turn in read for one in case.evidence) > len(case.evidence)
    }
    cases = [replace(case, rule=case.title) if case.id in unwritten else case for case in cases]
    return {
        name: replace(proposal, ready=False) if name in unwritten and not proposal.guard else proposal
        for name, proposal in propose_all(cases, StoredHistory(db), setup_of(db, disk)).items()
    }


def compare_pairs(job: PairsJob) -> list[bool]:
    embedder = _embedder(job.clustering)
    return [same_rule(a, b, embedder, job.clustering.threshold) for a, b in job.pairs]


def _regroup(db: Connection, known: Mapping[str, Finding], clustering: Clustering) -> tuple[Grouping, dict[int, bool]]:
    statements = {statement.id: statement for statement in signals.statements(db)}
    model_rules = rules.load(db).values()
    server = clustering.embeddings
    may_send = is_loopback(server.url) or evidence.agents_seen(db) <= set(server.agents)
    threshold = clustering.threshold if may_send or server.provider == "builtin" else None  # it was set for the server
    by_words = partial(group, embedder=_embedder(clustering) if may_send else BUILTIN, threshold=threshold)
    groups = with_model_rules(statements, model_rules, verdicts.read_by_model(db), by_words)
    mentioned = {mention.turn for rule in model_rules for mention in rule.mentions}
    retracted = {one.turn for one in verdicts.load(db) if one.source is Source.LABEL and not one.lasting}
    grouping = identify(groups, group_by_key(evidence.occurrences(db)), known, findings.members(db), retracted)
    return grouping, repeats(grouping.clusters, statements, mentioned)


def _evidence(db: Connection, grouping: Grouping, repeated: Iterable[int]) -> dict[str, list[Evidence]]:
    """Each cluster's evidence, oldest first, as it will be once the analysis is stored."""
    found = evidence.anticipated(db, repeated)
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
