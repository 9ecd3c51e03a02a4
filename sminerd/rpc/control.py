"""Methods that run a stage, or tell of the daemon itself."""

import os
from typing import Any

from msgspec.structs import replace

from sminerd import config
from sminerd.model.health import Checkup, Delivery
from sminerd.model.requests import Forget, Query
from sminerd.model.status import DaemonStatus
from sminerd.model.views import Forgotten, Totals
from sminerd.notify import desktop, wording
from sminerd.pipeline import results
from sminerd.rpc.call import Call
from sminerd.runtime import status as daemon_status
from sminerd.runtime import watching


def hello(call: Call, request: Query) -> dict[str, Any]:
    return {"pid": os.getpid(), "temporary": call.runtime.temporary, "settings": config.digests(call.runtime.settings)}


def stop(call: Call, request: Query) -> dict[str, Any]:
    call.runtime.end()
    return hello(call, request)


def ingest(call: Call, request: Query) -> Totals:
    return daemon_status.totals(call.daemon, call.ingested(request))


def analyze(call: Call, request: Query) -> Totals:
    scope = call.scope(request)
    call.daemon.refresh(scope, call.report, force=True)
    cut_short = call.daemon.classifier.run(scope, call.report)
    totals = daemon_status.totals(call.daemon, scope)
    stopped = (f"{cut_short} The local judge stands in.",) if cut_short else ()
    return replace(totals, notices=(*totals.notices, *stopped, *call.daemon.classifier.notices()))


def status(call: Call, request: Query) -> DaemonStatus:
    return daemon_status.status(call.daemon, call.scope(request))


def check(call: Call, request: Query) -> Checkup:
    return Checkup(daemon_status.damage(call.daemon), desktop.probe(), call.runtime.settings.notifications.enabled)


def test_notification(call: Call, request: Query) -> Delivery:
    """Sent even if notifications are off, and not counted against the day's limit."""
    return desktop.send(wording.TEST)


def watch(call: Call, request: Query) -> dict[str, object]:
    watching.watch(
        call.daemon, call.scope(request), lambda event: call.send(event=event), call.report, call.client_has_spoken
    )
    return {}


def forget(call: Call, request: Forget) -> Forgotten:
    return call.daemon.forget(results.repository(call.db, request.repo))
