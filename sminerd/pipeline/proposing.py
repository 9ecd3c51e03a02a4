"""From the stored findings to their proposals. It runs in a child, and only reads the database."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.guards.prove import Proof, prove
from sminerd.guards.record import records
from sminerd.instructions.disk import Disk
from sminerd.model.analysis import Proposed
from sminerd.model.cases import Case, Evidence, History
from sminerd.model.findings import Finding, Status
from sminerd.model.guards import Guard, GuardRecord
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.skips import Stage
from sminerd.model.trends import Outcome
from sminerd.paths import file_state
from sminerd.pipeline.bases import Activity, Bases
from sminerd.pipeline.cases import make_case
from sminerd.pipeline.jobs import ProposingJob, ReproposeJob
from sminerd.pipeline.setups import setup_of
from sminerd.remedy.model_fixes import propose_all
from sminerd.remedy.propose import Prover
from sminerd.report.ranking import activity_in
from sminerd.report.trend import trend
from sminerd.skips import skipping
from sminerd.store import audit, evidence, findings, first_seen, meta, verdicts
from sminerd.store.database import Connection, snapshot
from sminerd.store.turns import StoredHistory

MOST_UNASKED_TURNS = 80_000


def propose(job: ProposingJob) -> Proposed:
    with snapshot(Path(job.database)) as db:
        known, by_finding = findings.load(db, job.only), _evidence(db, job.only)
        wanted = [one for one in known.values() if _is_wanted(one, len(by_finding.get(one.id, ())), job.min_count)]
        activity = evidence.activity(db) if job.only is None else {}
        failing = [one for one in known.values() if _is_not_working(one, by_finding.get(one.id), activity, job.now)]
        as_guards = [replace(one, choice=replace(one.choice, remedy=RemedyKind.HOOK)) for one in failing]
        cases = _cases(db, [*wanted, *as_guards], by_finding)
        seen_before = first_seen.load(db)
        disk = Disk(seen_before)
        setup = setup_of(db, disk)
        kept = Bases(findings.bases(db) if job.only is None else {}, activity, setup)
        stale = [case for case in cases if job.files_changed or not kept.holds(case, known[case.id].proposal)]
        made = _proposals(db, stale, known, setup, _not_yet if _is_too_much(db, job) else kept.prove)
        return Proposed(
            counters=meta.counters(db),
            wanted=frozenset(one.id for one in wanted),
            proposals={one.id: made[one.id] for one in wanted if one.id in made},
            bases=kept.after(cases),
            escalations={one.id: made[one.id] for one in failing if made[one.id].kind is RemedyKind.HOOK},
            records=_guard_records(db, known),
            consulted={path: file_state(path) for path in disk.consulted},
            first_seen=dict(disk.first_seen.items() - seen_before.items()),
        )


def repropose(job: ReproposeJob) -> dict[str, Proposal]:
    """The proposals that findings would have, given what the user chose."""
    with snapshot(Path(job.database)) as db:
        by_finding = _evidence(db, frozenset(one.id for one in job.findings))
        possible = {one.id: one for one in job.findings if one.id in by_finding or one.added_for is not None}
        cases = _cases(db, list(possible.values()), by_finding)
        return _proposals(db, cases, possible, setup_of(db, Disk(first_seen.load(db))), prove)


def _is_too_much(db: Connection, job: ProposingJob) -> bool:
    """No command waits for this job, and a backtest would take seconds."""
    return job.only is not None and audit.history_size(db) > MOST_UNASKED_TURNS


def _not_yet(cases: Sequence[Case], _: History) -> dict[str, Proof]:
    """Without a backtest there is no guard. The next command has the proposal made again, with one."""
    return {case.id: Proof(note="Whether a hook suits it hasn't been tried yet.") for case in cases}


def _evidence(db: Connection, only: frozenset[str] | None) -> dict[str, list[Evidence]]:
    return {name: [one.evidence for one in found] for name, found in evidence.by_finding(db, only=only).items()}


def _is_wanted(finding: Finding, size: int, min_count: int) -> bool:
    if finding.frozen or finding.is_audit_fix:
        return False
    if not size:
        return finding.added_for is not None
    return finding.pinned or finding.standing or size >= min_count


def _cases(db: Connection, wanted: Sequence[Finding], by_finding: Mapping[str, Sequence[Evidence]]) -> list[Case]:
    ruled = verdicts.in_force(db, {one.turn for finding in wanted for one in by_finding.get(finding.id, ())})
    return [make_case(finding, by_finding.get(finding.id, ()), ruled) for finding in wanted]


def _proposals(
    db: Connection, cases: Sequence[Case], known: Mapping[str, Finding], setup: Setup, prover: Prover
) -> dict[str, Proposal]:
    # Between the read and the write step, a finding has a model's wording, and is a draft all the same.
    unwritten = {case.id for case in cases if known[case.id].by_model and not (case.rule or case.fix or case.key)}
    cases = [replace(case, rule=case.title) if case.id in unwritten else case for case in cases]
    return {
        name: replace(proposal, ready=False) if name in unwritten and not proposal.guard else proposal
        for name, proposal in propose_all(cases, StoredHistory(db), setup, prover).items()
    }


def _is_not_working(finding: Finding, found: Sequence[Evidence] | None, activity: Activity, now: float) -> bool:
    """Whether it is an accepted line, and the friction goes on."""
    is_line = finding.status is Status.ACCEPTED and finding.proposal and finding.proposal.kind is not RemedyKind.HOOK
    if not (is_line and found):
        return False
    work = activity_in((one.scene.repo for one in found), activity)
    return trend([one.time for one in found], work, finding.decided_at, now).verdict is Outcome.NOT_WORKING


def _guard_records(db: Connection, known: Mapping[str, Finding]) -> dict[str, GuardRecord]:
    adopted: dict[str, tuple[Guard, float, frozenset[str] | None]] = {
        finding.id: (proposal.guard, finding.decided_at, frozenset([proposal.repo]) if proposal.repo else None)
        for finding in known.values()
        if finding.status is Status.ACCEPTED
        and finding.decided_at
        and (proposal := finding.proposal)
        and proposal.guard
    }
    with skipping(Stage.BACKTEST, "adopted guards"):
        return records(adopted, StoredHistory(db)) if adopted else {}
    return {}
