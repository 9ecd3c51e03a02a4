"""The audit child's jobs: run every check, for one repository or for all. They only read the database."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.audit import broken, conflict, fixes, hook, not_loaded, repeated, stale, unused
from sminerd.audit.subject import Observation, Subject
from sminerd.ingest.redact import Redactor
from sminerd.ingest.repos import Exclusions
from sminerd.instructions.disk import Disk
from sminerd.model.audit import Audit, HookCost, KeptRule, Note, NoteKind
from sminerd.model.findings import Finding
from sminerd.model.remedies import Proposal, ReplaceLine
from sminerd.model.skips import Stage
from sminerd.paths import file_state
from sminerd.pipeline.cases import make_case
from sminerd.pipeline.jobs import Audited, AuditJob, ReproposeJob
from sminerd.pipeline.setups import setup_of
from sminerd.remedy.survey import Surveyor
from sminerd.skips import skipping
from sminerd.store import conflicts, evidence, findings, first_seen, places, verdicts
from sminerd.store import sessions as stored_sessions
from sminerd.store.database import Connection, snapshot
from sminerd.store.sessions import StoredSessions
from sminerd.store.turns import StoredHistory


class Examined(Struct, frozen=True):
    """What `examine` hands to `audit`. It isn't redacted yet."""

    observed: list[Observation]
    kept: list[KeptRule]
    costs: tuple[HookCost, ...]
    files: int
    sessions: int
    repos: list[str]
    consulted: dict[str, str]
    first_seen: dict[int, float]


def examine(job: AuditJob) -> Examined:
    """The checks that need no findings, and so can run beside an analysis."""
    with snapshot(Path(job.database)) as db:
        seen_before = first_seen.load(db)
        disk = Disk(seen_before)
        setup = setup_of(db, disk)
        sessions = stored_sessions.load(db, job.since, job.roots, job.repo)
        repos = _repositories(job, sessions, disk, Exclusions(job.excluded, places.forgotten(db)))
        subjects = [Subject(repo, setup, sessions.inside(repo)) for repo in repos]
        runs = hook.runs_in(sessions)
        blocks = hook.blocks_in(sessions, (one for one, _ in evidence.blocks(db, job.since, job.roots, job.repo)))
        observed: list[Observation] = []
        kept: list[KeptRule] = []
        with skipping(Stage.AUDIT, "hook"):
            observed += hook.check(runs, blocks, setup)
        for subject in subjects:
            with skipping(Stage.AUDIT, ("not loaded", subject.repo)):
                observed += not_loaded.check(subject)
            with skipping(Stage.AUDIT, ("broken", subject.repo)):
                tallies = broken.tallies(subject)
                kept += broken.kept(subject, tallies)
                observed += broken.check(subject, tallies)
            with skipping(Stage.AUDIT, ("stale", subject.repo)):
                observed += stale.check(subject)
            with skipping(Stage.AUDIT, ("conflict", subject.repo)):
                observed += conflict.check(subject, conflicts.load(db))
            if subject.repo or not job.repo:  # the user's own skill may be in use in another repository
                with skipping(Stage.AUDIT, ("unused", subject.repo)):
                    observed += unused.check(subject)
    files = len({one.path for subject in subjects for one in subject.documents})
    first = dict(disk.first_seen.items() - seen_before.items())
    return Examined(observed, kept, hook.costs(runs), files, len(sessions), repos, _consulted(disk), first)


def audit(job: AuditJob) -> Audited:
    """It runs `examine` itself, unless the job has that result."""
    examined = msgspec.msgpack.decode(job.examined, type=Examined) if job.examined else examine(job)
    with snapshot(Path(job.database)) as db:
        seen_before = first_seen.load(db)
        disk = Disk(examined.first_seen | seen_before)
        setup, known, observed = setup_of(db, disk), findings.load(db), list(examined.observed)
        with skipping(Stage.AUDIT, "repeated"):
            observed += _repeated(db, job, known, setup)
    redactor = Redactor(job.patterns)
    notes, fixed = [], {}
    for one in observed:
        note = _redacted(one.note, redactor)
        if one.fix and not _holds_secret(one.fix, redactor):
            with skipping(Stage.PROPOSE, (note.file, note.line)):
                fix = fixes.finding_for(replace(one, note=note), one.fix, known, setup)
                note, fixed[fix.id] = replace(note, finding=fix.id), fix
        notes.append(note)
    result = Audit(
        tuple(sorted(dict.fromkeys(notes), key=_rank)),
        tuple(replace(rule, message=redactor.clean_whole(rule.message)) for rule in examined.kept),
        examined.costs,
        examined.files,
        examined.sessions,
    )
    first = dict(disk.first_seen.items() - seen_before.items())
    return Audited(result, list(fixed.values()), examined.repos, _consulted(disk) | examined.consulted, first)


def _consulted(disk: Disk) -> dict[str, str]:
    return {path: file_state(path) for path in disk.consulted}


def revise_fixes(job: ReproposeJob) -> dict[str, Proposal]:
    """The proposals that these fixes would have, given what the user chose."""
    with snapshot(Path(job.database)) as db:
        setup = setup_of(db, Disk())
    return {finding.id: fixes.as_chosen(finding, setup) for finding in job.findings}


def _repositories(job: AuditJob, sessions: StoredSessions, disk: Disk, exclusions: Exclusions) -> list[str]:
    """With "" for the user's own files. The home folder is no repository: its files are those."""
    worked_in = {job.repo} if job.repo else sessions.repos
    others = worked_in - {"", "/", str(Path.home())}
    return ["", *sorted(repo for repo in others if not exclusions.cover(repo, repo) and disk.is_dir(Path(repo)))]


def _repeated(db: Connection, job: AuditJob, known: Mapping[str, Finding], setup: Setup) -> Iterator[Observation]:
    surveyor, ruled = Surveyor(StoredHistory(db), setup), verdicts.in_force(db)
    for name, found in evidence.by_finding(db, job.roots).items():
        said = [one.evidence for one in found if one.evidence.time >= job.since]
        said = [one for one in said if job.repo in ("", one.scene.repo)]
        if said and (proposal := known[name].proposal) and proposal.not_followed:
            yield from repeated.check(make_case(known[name], said, ruled), proposal, surveyor)


def _redacted(note: Note, redactor: Redactor) -> Note:
    """A note quotes the user's files, which no redaction has seen yet."""
    clean = redactor.clean_whole
    return replace(note, message=clean(note.message), evidence=tuple(map(clean, note.evidence)))


def _holds_secret(fix: Proposal, redactor: Redactor) -> bool:
    quoted = [fix.rule, *(edit.old for edit in fix.edits if isinstance(edit, ReplaceLine))]
    return any(map(redactor.holds_secret, [*quoted, fix.guard.reason if fix.guard else ""]))


def _rank(note: Note) -> tuple[int, str, int, str, int]:
    return list(NoteKind).index(note.kind), note.repo, -note.count, note.file, note.line or 0
