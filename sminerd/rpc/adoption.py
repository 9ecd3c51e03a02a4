"""Methods that decide on findings.

The daemon never changes a user's file. To apply a fix, a client asks for the changes (`prepare`), makes them, and then
says so (`accept`). The receipts are stored first, so a client that is killed half way can be run again, or undone.
"""

import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from sminerd.ingest.redact import Redactor
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.findings import Choice, Finding, Status
from sminerd.model.remedies import Plan, Proposal, RemedyKind
from sminerd.model.requests import Accept, Dismiss, Revise, SomeFindings
from sminerd.model.views import Adoption, Findings, FindingView, PatchFile
from sminerd.paths import write_private
from sminerd.remedy import changes
from sminerd.rpc.call import Call
from sminerd.store import findings, meta, receipts
from sminerd.store.database import Connection
from sminerd.workers.analyst import DEADLINE
from sminerd.workers.child import Child
from sminerd.workers.jobs import ProposalJob
from sminerd.workers.results import Results


def _named(db: Connection, request: SomeFindings) -> list[Finding]:
    names = list(dict.fromkeys(findings.resolve(db, prefix) for prefix in request.ids))
    found = findings.load(db, names)
    return [found[name] for name in names]


def _load(call: Call, request: SomeFindings, *, fresh: bool = True) -> list[Finding]:
    if fresh:
        call.fresh(request)
    with call.db.read() as db:
        return _named(db, request)


def _views(call: Call, request: SomeFindings, shown: Sequence[Finding]) -> tuple[FindingView, ...]:
    with call.db.read() as db:
        results = Results(db, call.scope(request))
    results.findings |= {finding.id: finding for finding in shown}
    return tuple(results.view(finding.id) for finding in shown)


def _decide(call: Call, request: SomeFindings, change: Callable[[Finding], Finding]) -> tuple[FindingView, ...]:
    """Change all of the findings or, if one is unknown, none."""
    with call.db.write(durable=True) as db:
        decided = [change(finding) for finding in _named(db, request)]
        for finding in decided:
            findings.decide(db, finding)
    call.daemon.decided()
    return _views(call, request, decided)


def _reopened(finding: Finding) -> Finding:
    return replace(finding, status=Status.OPEN, decided_at=None, reason="", frozen=False)


def dismiss(call: Call, request: Dismiss) -> Findings:
    call.fresh(request)
    reason = Redactor(call.runtime.settings.redact.patterns).clean(request.reason)

    def dismissed(finding: Finding) -> Finding:
        if finding.status is Status.DISMISSED:
            return replace(finding, reason=reason or finding.reason)
        return replace(finding, status=Status.DISMISSED, decided_at=time.time(), reason=reason, frozen=False)

    return Findings(_decide(call, request, dismissed))


def reopen(call: Call, request: SomeFindings) -> Findings:
    call.fresh(request)
    return Findings(_decide(call, request, _reopened))


def _revised(call: Call, chosen: Sequence[Finding], choice: Choice) -> list[Finding]:
    """The findings as they would be with the user's choice, each with a proposal."""
    if choice.rule and len(chosen) > 1:
        raise UsageError("One wording can't serve several findings.", "Give --rule with one id at a time.")
    choice = replace(
        choice, rule=" ".join(Redactor(call.runtime.settings.redact.patterns).clean(choice.rule, 2_000).split())
    )
    stale = [
        _with_choice(one, choice) for one in chosen if one.proposal is None or choice.over(one.choice) != one.choice
    ]
    if not stale:
        return list(chosen)
    with Child() as child:
        proposals = child.call("repropose", ProposalJob(str(call.db.path), stale), dict[str, Proposal], DEADLINE)
    revised = {one.id: replace(one, proposal=_as_chosen(one, proposals.get(one.id), choice)) for one in stale}
    return [revised.get(finding.id, finding) for finding in chosen]


def _with_choice(finding: Finding, choice: Choice) -> Finding:
    """An accepted proposal is frozen. The one change it allows is to add a guard to a line."""
    if finding.status is not Status.ACCEPTED:
        return replace(finding, choice=choice.over(finding.choice), frozen=False)
    if choice != Choice(remedy=RemedyKind.HOOK):
        raise PreconditionError(
            f"{finding.id} has been accepted, so its proposal is frozen.",
            f"Run `sminerctl finding undo {finding.id}` first.",
        )
    is_hook = finding.proposal is not None and finding.proposal.kind is RemedyKind.HOOK
    return finding if is_hook else replace(finding, choice=choice.over(finding.choice), decided_at=time.time())


def _as_chosen(finding: Finding, proposal: Proposal | None, choice: Choice) -> Proposal:
    if finding.frozen and finding.proposal and finding.proposal.kind is choice.remedy:
        return finding.proposal
    if proposal is None:
        raise PreconditionError(f"{finding.id} has no evidence left to make a fix from.", "Pick another finding.")
    if choice.remedy and proposal.kind is not choice.remedy:
        why = " ".join((proposal.ignored, *proposal.notes)).strip()
        raise PreconditionError(f"{finding.id} can't have the remedy {choice.remedy}. {why}", "Choose another remedy.")
    return proposal


def revise(call: Call, request: Revise) -> Findings:
    revised = {finding.id: finding for finding in _revised(call, _load(call, request), request.choice)}
    return Findings(_decide(call, request, lambda finding: revised.get(finding.id, finding)))


def _plan(call: Call, chosen: Sequence[Finding]) -> Plan:
    proposals = {finding.id: finding.proposal for finding in chosen if finding.proposal}
    with call.db.read() as db:
        # A finding's receipt for another remedy goes under another name: only the files that it created matter.
        earlier = {
            name if name in proposals and proposals[name].kind is remedy else f"{name} {remedy}": receipt
            for name, remedy, receipt in receipts.load(db, findings.load(db))
        }
    return changes.plan(proposals, earlier)


def preview(call: Call, request: Revise) -> Adoption:
    """What accepting would change. Nothing is stored, not even the choice."""
    chosen = _revised(call, _load(call, request), request.choice)
    return Adoption(_views(call, request, chosen), _plan(call, chosen))


def _freeze(call: Call, request: SomeFindings) -> tuple[list[Finding], Plan]:
    chosen = [replace(finding, frozen=True) for finding in _revised(call, _load(call, request), Choice())]
    plan = _plan(call, chosen)
    with call.db.write(durable=True) as db:
        for finding in chosen:
            assert finding.proposal
            findings.decide(db, finding)
            receipts.save(db, finding.id, finding.proposal.kind, plan.receipts[finding.id])
    return chosen, plan


def _backups(call: Call, chosen: Sequence[Finding]) -> str:
    folder = call.runtime.data.backups / chosen[0].id
    with call.db.write() as db:
        receipts.note_artifact(db, [finding.id for finding in chosen], str(folder.relative_to(call.runtime.data.root)))
    return str(folder)


def prepare(call: Call, request: SomeFindings) -> Adoption:
    chosen, plan = _freeze(call, request)
    return Adoption(_views(call, request, chosen), plan, backups=_backups(call, chosen))


def release(call: Call, request: SomeFindings) -> Findings:
    """The client couldn't make the changes that it was given, so the proposals follow the files again."""
    return Findings(_decide(call, request, lambda finding: replace(finding, frozen=finding.status is Status.ACCEPTED)))


def accept(call: Call, request: Accept) -> Adoption:
    if request.applied and not all(finding.frozen for finding in _load(call, request, fresh=False)):
        raise PreconditionError("These fixes were not prepared.", "Call finding.prepare, and make its changes first.")
    plan = Plan() if request.applied else _freeze(call, request)[1]
    patches = _write_patches(call, plan)

    def accepted(finding: Finding) -> Finding:
        if finding.status is Status.ACCEPTED:
            return finding
        return replace(finding, status=Status.ACCEPTED, decided_at=time.time(), reason="")

    return Adoption(_decide(call, request, accepted), plan, patches)


def _write_patches(call: Call, plan: Plan) -> tuple[PatchFile, ...]:
    data = call.runtime.data
    written: list[PatchFile] = []
    for patch in plan.patches:
        name = "-".join(patch.findings[:8])
        number = sum(other.path.startswith(str(data.patches / name)) for other in written)
        path = data.patches / (f"{name}.{number + 1}.patch" if number else f"{name}.patch")
        with call.db.write() as db:
            receipts.note_artifact(db, patch.findings, str(path.relative_to(data.root)))
        write_private(path, patch.text)
        written.append(PatchFile(str(path), patch.root))
    return tuple(written)


def prepare_undo(call: Call, request: SomeFindings) -> Adoption:
    chosen = _load(call, request, fresh=False)
    with call.db.read() as db:
        stored = [receipt for _, _, receipt in receipts.load(db, [finding.id for finding in chosen])]
    return Adoption(_views(call, request, chosen), changes.revert(stored), backups=_backups(call, chosen))


def undo(call: Call, request: SomeFindings) -> Findings:
    """The client has made the changes that `prepare_undo` gave it."""
    views = _decide(
        call, request, lambda finding: finding if finding.status is Status.DISMISSED else _reopened(finding)
    )
    names = [view.id for view in views]
    with call.db.write(durable=True) as db:
        receipts.discard(db, names)
        meta.bump(db, meta.PRECIOUS)
        for path in receipts.own_patches(db, names):
            (call.runtime.data.root / path).unlink(missing_ok=True)
    return Findings(views)
