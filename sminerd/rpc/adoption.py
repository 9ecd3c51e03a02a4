"""Methods that decide on findings. `adopt/decisions.py` says what each does."""

from collections.abc import Sequence

from sminerd.adopt.decisions import AdoptionStep, Decisions
from sminerd.model.findings import Finding
from sminerd.model.requests import Accept, Dismiss, Query, Revise, SomeFindings, Undo
from sminerd.model.views import Adoption, Findings
from sminerd.pipeline.results import views
from sminerd.rpc.call import Call


def _fresh(call: Call, request: Query) -> Decisions:
    call.fresh(request)
    return call.daemon.decisions()


def _findings(call: Call, request: Query, decided: Sequence[Finding]) -> Findings:
    return Findings(views(call.db, call.scope(request), decided))


def _adoption(call: Call, request: Query, step: AdoptionStep) -> Adoption:
    shown = views(call.db, call.scope(request), step.findings)
    return Adoption(shown, step.plan, step.patches, step.backups, step.absent)


def dismiss(call: Call, request: Dismiss) -> Findings:
    return _findings(call, request, _fresh(call, request).dismiss(request.ids, request.reason))


def reopen(call: Call, request: SomeFindings) -> Findings:
    return _findings(call, request, _fresh(call, request).reopen(request.ids))


def revise(call: Call, request: Revise) -> Findings:
    return _findings(call, request, _fresh(call, request).revise(request.ids, request.choice))


def preview(call: Call, request: Revise) -> Adoption:
    return _adoption(call, request, _fresh(call, request).preview(request.ids, request.choice))


def prepare(call: Call, request: SomeFindings) -> Adoption:
    return _adoption(call, request, _fresh(call, request).prepare(request.ids))


def release(call: Call, request: SomeFindings) -> Findings:
    return _findings(call, request, call.daemon.decisions().release(request.ids))


def accept(call: Call, request: Accept) -> Adoption:
    decisions = call.daemon.decisions() if request.applied else _fresh(call, request)
    return _adoption(call, request, decisions.accept(request.ids, applied=request.applied))


def prepare_undo(call: Call, request: Undo) -> Adoption:
    return _adoption(call, request, call.daemon.decisions().prepare_undo(request.ids, request.repo))


def undo(call: Call, request: Undo) -> Findings:
    return _findings(call, request, call.daemon.decisions().undo(request.ids, request.absent))
