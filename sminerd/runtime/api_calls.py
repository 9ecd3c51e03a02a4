"""The line to the classifier. Every call goes through here, past consent, the caps and the backoff."""

import time
from collections.abc import Callable
from typing import Self, TypeVar

import msgspec

from sminerd.config import read_consent
from sminerd.distill.backoff import Backoff
from sminerd.distill.exchange import Answer, CallOutcome, Question
from sminerd.model.classifier import Request
from sminerd.model.errors import PreconditionError
from sminerd.model.settings import DAY
from sminerd.runtime.child import Child, ChildError
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import EndingError
from sminerd.store import classifier, meta
from sminerd.store.database import Connection

_Parsed = TypeVar("_Parsed")
_BACKOFF = "classifier_backoff"
_IMPORT_SECONDS = 60  # on top of the call's own timeout


class CallsStoppedError(PreconditionError):
    """No further call may be made for now."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The classifier is {reason}.", "`sminerctl status` says more.")


def today() -> int:
    return int(time.time() // DAY)


def backoff(db: Connection, runtime: Runtime) -> Backoff:
    consent = read_consent(runtime.data)
    return msgspec.convert(meta.get(db, _BACKOFF, {}), Backoff).of(consent) if consent else Backoff()


def idle_because(db: Connection, runtime: Runtime, *, offline: bool = False) -> str:
    """Why no call may be made now, in words that follow "is"; empty if one may."""
    settings, consent, rest = runtime.settings.classifier, read_consent(runtime.data), backoff(db, runtime)
    reasons = {
        "off (`sminerctl classifier enable` turns it on)": not settings.enabled or consent is None,
        "offline": offline or runtime.settings.offline,
        "stopped, as classifier.base_url has changed (run `sminerctl classifier enable` again)": (
            consent is not None and consent.base_url != settings.base_url
        ),
        "stopped, as its key was refused (give `sminerctl classifier enable` another)": rest.bad_key,
        f"resting for {rest.remaining(time.time()):,.0f} s after an error": rest.remaining(time.time()) > 0,
        "at its cap for today (classifier.max_calls_per_day)": (
            classifier.spending(db, today()).calls_today >= settings.max_calls_per_day
        ),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


class ApiCalls:
    """One run of calls, through one child."""

    def __init__(self, runtime: Runtime, *, offline: bool = False) -> None:
        self._runtime = runtime
        self._offline = offline
        self._child: Child | None = None
        self.calls = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.close()

    def cut(self) -> None:
        if child := self._child:
            child.kill()

    def ask(self, request: Request, parse: Callable[[str], _Parsed]) -> _Parsed | None:
        """The parsed answer, or something false if it was of no use. Raises CallsStoppedError if the run must end."""
        question = self._charge(request)
        try:
            self._child = self._child or Child()
            answer = self._child.call("ask", question, Answer, question.timeout + _IMPORT_SECONDS)
        except ChildError as error:
            if self._runtime.ended.is_set():
                raise EndingError from None
            answer = Answer(CallOutcome.UNAVAILABLE, error.message)
        parsed = parse(answer.text) if answer.outcome is CallOutcome.ANSWERED else None
        if answer.outcome is CallOutcome.ANSWERED and not parsed:
            answer = msgspec.structs.replace(answer, outcome=CallOutcome.UNUSABLE, text="the answer failed validation")
        with self._runtime.db.write() as db:
            classifier.spend(db, today(), 0, answer.input_tokens, answer.output_tokens)
            meta.put(db, _BACKOFF, msgspec.to_builtins(backoff(db, self._runtime).after(answer, time.time())))
        if answer.outcome in (CallOutcome.BAD_KEY, CallOutcome.UNAVAILABLE):
            raise CallsStoppedError(f"not answering ({answer.text})")
        return parsed

    def _charge(self, request: Request) -> Question:
        """The call is counted before it is made, so that a crash loop can't overspend."""
        if self._runtime.ended.is_set():
            raise EndingError
        settings, consent = self._runtime.settings.classifier, read_consent(self._runtime.data)
        with self._runtime.db.write(durable=True) as db:
            reason = idle_because(db, self._runtime, offline=self._offline)
            if reason or consent is None or consent.base_url != settings.base_url:
                raise CallsStoppedError(reason or "off")
            if self.calls >= settings.max_calls_per_run:
                raise CallsStoppedError("at its cap for one run (classifier.max_calls_per_run)")
            classifier.spend(db, today(), calls=1)
        self.calls += 1
        return Question(consent, settings.model, settings.timeout, request)
