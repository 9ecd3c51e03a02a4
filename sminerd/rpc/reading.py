"""Methods that read results."""

from sminerd.model.audit import Audit
from sminerd.model.findings import Status
from sminerd.model.requests import ListFindings, ListSignals, OneFinding, Query, ReportRequest
from sminerd.model.views import Findings, FindingView, Report, Signals
from sminerd.pipeline import reporting
from sminerd.pipeline.results import repository
from sminerd.rpc.call import Call
from sminerd.runtime.auditing import Auditor
from sminerd.runtime.status import report_notes


def report(call: Call, request: ReportRequest) -> Report:
    scope = call.ingested(request, request.repo and repository(call.db, request.repo))
    with Auditor(call.runtime, scope, exact=False) as auditor:
        call.analyse(scope)
        return auditor.added_to(reporting.report(call.db, scope, report_notes(call.daemon, scope)))


def audit(call: Call, request: ReportRequest) -> Audit:
    scope = call.ingested(request, request.repo and repository(call.db, request.repo))
    with Auditor(call.runtime, scope, exact=True) as auditor:
        call.analyse(scope)
        return auditor.audit()


def list_findings(call: Call, request: ListFindings) -> Findings:
    status = None if request.status == "all" else Status(request.status)
    return Findings(reporting.listed_findings(call.db, call.fresh(request), status))


def known_findings(call: Call, request: Query) -> Findings:
    return Findings(reporting.known_findings(call.db, call.scope(request)))


def show_finding(call: Call, request: OneFinding) -> FindingView:
    return reporting.finding(call.db, call.fresh(request), request.id)


def list_signals(call: Call, request: ListSignals) -> Signals:
    return Signals(reporting.listed_signals(call.db, call.fresh(request), request.kind))
