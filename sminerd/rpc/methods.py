"""The method table. docs/socket-api.md describes each."""

from functools import cache
from importlib import import_module
from typing import Any, get_type_hints

import msgspec

from sminerd import protocol
from sminerd.model.errors import UsageError
from sminerd.rpc.call import Call

GOODBYE = protocol.GOODBYE  # the server's own, as it is about the connection

# Each is a function in this package that takes the call and a `request`, whose annotation says how the parameters are
# read. Its module is imported at the first call, so that a daemon holds no code that nobody has asked for.
METHODS = {
    "daemon.hello": "control.hello",
    "daemon.status": "control.status",
    "daemon.stop": "control.stop",
    "daemon.check": "control.check",
    "notification.test": "control.test_notification",
    "ingest": "control.ingest",
    "analyze": "control.analyze",
    "report": "reading.report",
    "audit": "reading.audit",
    "signal.list": "reading.list_signals",
    "finding.list": "reading.list_findings",
    "finding.known": "reading.known_findings",
    "finding.show": "reading.show_finding",
    "finding.add": "curating.add",
    "finding.merge": "curating.merge",
    "finding.dismiss": "adoption.dismiss",
    "finding.reopen": "adoption.reopen",
    "finding.revise": "adoption.revise",
    "finding.preview": "adoption.preview",
    "finding.prepare": "adoption.prepare",
    "finding.release": "adoption.release",
    "finding.accept": "adoption.accept",
    "finding.prepare_undo": "adoption.prepare_undo",
    "finding.undo": "adoption.undo",
    "watch": "control.watch",
    "forget": "control.forget",
    "label.sample": "labelling.sample",
    "eval": "labelling.evaluate",
    "eval.preview": "labelling.preview",
    "distill.next": "distilling.next_tasks",
    "distill.answer": "distilling.answer_tasks",
    "classifier.preview": "classifying.preview",
    "distill.api": "classifying.distill_by_api",
    "feedback.export": "classifying.export_feedback",
    "feedback.import": "classifying.import_feedback",
    "feedback.skill": "classifying.feedback_skill",
}


def function_of(method: str) -> Any:
    module, name = METHODS[method].split(".")
    return getattr(import_module(f"sminerd.rpc.{module}"), name)


@cache
def request_type(method: str) -> Any:
    return get_type_hints(function_of(method))["request"]


def dispatch(call: Call, method: object, params: object) -> object:
    if not isinstance(method, str) or method not in METHODS:
        raise UsageError(
            f"This daemon has no method {str(method)[:60]!r}.",
            "If sminer was upgraded, run `sminerctl service restart`. docs/socket-api.md lists the methods.",
        )
    try:
        request = msgspec.convert({} if params is None else params, request_type(method), builtin_types=(bytes,))
    except msgspec.ValidationError as error:
        raise UsageError(f"Bad parameters for {method}: {error}.", "See docs/socket-api.md.") from None
    return function_of(method)(call, request)
