"""Methods by which the user adds a finding, or joins some."""

from sminerd.model.requests import AddFinding, SomeFindings
from sminerd.model.views import FindingView
from sminerd.pipeline import curation, reporting
from sminerd.pipeline.results import repository
from sminerd.rpc.call import Call


def add(call: Call, request: AddFinding) -> FindingView:
    call.ingested(request)
    repo = request.repo and repository(call.db, request.repo)
    name = curation.add(call.db, call.runtime.settings, request.text, repo)
    call.daemon.decided()
    return reporting.finding(call.db, call.fresh(request), name)


def merge(call: Call, request: SomeFindings) -> FindingView:
    call.fresh(request)
    name = curation.merge(call.db, request.ids)
    call.daemon.decided()
    return reporting.finding(call.db, call.fresh(request), name)
