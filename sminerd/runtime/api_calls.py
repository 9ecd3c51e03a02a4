"""Every call to the Messages API goes through here, past consent, the caps and the backoff."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

import msgspec
from msgspec.structs import asdict, replace

from sminerd.config import read_agreed, read_api_key
from sminerd.distill.backoff import Backoff
from sminerd.distill.exchange import Answer, CallOutcome, Question
from sminerd.model.classifier import Preview, Request
from sminerd.model.consent import WayName
from sminerd.model.errors import PreconditionError, SminerError
from sminerd.model.requests import NextTasks, Query
from sminerd.model.settings import DAY
from sminerd.model.tasks import Step, Task
from sminerd.model.ways import rough_cost
from sminerd.pipeline.results import Scope
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import EndingError
from sminerd.store import classifier, meta
from sminerd.store.database import Connection

_BACKOFF = "classifier_backoff"
_IMPORT_SECONDS = 60  # on top of the call's own timeout


class CallsStoppedError(PreconditionError):
    """No further call may be made for now."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The classifier is {reason}.", "`sminerctl status` says more.")


def today() -> int:
    return int(time.time() // DAY)


def backoff(db: Connection, runtime: Runtime) -> Backoff:
    api_key = read_api_key(runtime.data)
    return msgspec.convert(meta.get(db, _BACKOFF, {}), Backoff).of(api_key) if api_key else Backoff()


def idle_because(db: Connection, runtime: Runtime, *, offline: bool = False) -> str:
    """Why no call may be made now, in words that follow "is"; empty if one may."""
    settings, api_key, rest = runtime.settings.classifier, read_api_key(runtime.data), backoff(db, runtime)
    reasons = {
        "off (`sminerctl classifier enable` turns it on)": not settings.enabled or api_key is None,
        "offline": offline or runtime.settings.offline,
        "stopped, as classifier.base_url has changed (run `sminerctl classifier enable` again)": (
            api_key is not None and api_key.base_url != settings.base_url
        ),
        "stopped, as its key was refused (run `sminerctl classifier enable` again)": rest.bad_key,
        f"resting for {rest.remaining(time.time()):,.0f} s after an error": rest.remaining(time.time()) > 0,
        "at its cap for today (classifier.max_calls_per_day)": (
            classifier.spending(db, today()).calls_today >= settings.max_calls_per_day
        ),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def model(runtime: Runtime) -> str:
    settings = runtime.settings
    return (settings.distill.way == "api" and settings.distill.model) or settings.classifier.model


def allowed_tasks(runtime: Runtime, scope: Scope, limit: int | None = None) -> NextTasks:
    """The request for the tasks that the user has agreed to send."""
    settings = runtime.settings.classifier
    agreed, api_key = read_agreed(runtime.data), read_api_key(runtime.data)
    messages_only = not agreed.covers(WayName.API, settings.base_url)
    with_key = api_key.agents if api_key else None  # with no key nothing is sent, and a preview shows what one would
    return NextTasks(
        **asdict(scope_query(scope)),
        limit=limit,
        messages_only=messages_only,
        candidates_only=messages_only and settings.scope == "candidates",
        agents=with_key if messages_only else agreed.agents(WayName.API, settings.base_url),
    )


def scope_query(scope: Scope) -> Query:
    return Query(window=scope.window, min_count=scope.min_count, offline=scope.offline, roots=scope.roots)


def preview(runtime: Runtime, scope: Scope, tasks: Sequence[Task], messages: int) -> Preview:
    with runtime.db.read() as db:
        idle = idle_because(db, runtime, offline=scope.offline)
    requests = tuple(Request("messages" if task.step is Step.READ else "finding", "", task.prompt) for task in tasks)
    cost = rough_cost(sum(len(task.prompt) for task in tasks), model(runtime))
    base_url = runtime.settings.classifier.base_url
    return Preview(base_url, model(runtime), idle, messages, len(requests), *cost, requests)


class ApiCalls:
    """One run of calls, through one child."""

    def __init__(self, runtime: Runtime, *, offline: bool = False, other_model: str = "") -> None:
        self._runtime = runtime
        self._offline = offline
        self._other_model = other_model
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

    def ask(self, task: Task, take: Callable[[str | None], bool]) -> None:
        """`take` is given the model's text, or None if there was none to use, and says whether it was sound.

        Raises CallsStoppedError if the run must end.
        """
        question = self._charge(task)
        try:
            self._child = self._child or Child()
            answer = self._child.call("ask", question, Answer, question.timeout + _IMPORT_SECONDS)
        except SminerError as error:
            if self._runtime.ended.is_set():
                raise EndingError from None
            answer = Answer(CallOutcome.UNAVAILABLE, error.message)
        try:
            if answer.outcome is CallOutcome.UNUSABLE:
                take(None)
            elif answer.outcome is CallOutcome.ANSWERED and not take(answer.text):
                answer = replace(answer, outcome=CallOutcome.UNUSABLE, text="the answer failed validation")
        except EndingError:
            raise
        except SminerError as error:  # rest as after any error, or the same answer would be bought again and again
            answer = replace(answer, outcome=CallOutcome.UNAVAILABLE, text=error.message)
        with self._runtime.db.write() as db:
            classifier.spend(db, today(), 0, answer.input_tokens, answer.output_tokens)
            meta.put(db, _BACKOFF, msgspec.to_builtins(backoff(db, self._runtime).after(answer, time.time())))
        if answer.outcome in (CallOutcome.BAD_KEY, CallOutcome.UNAVAILABLE):
            raise CallsStoppedError(f"not answering ({answer.text})")

    def _charge(self, task: Task) -> Question:
        """The call is counted before it is made, so that a crash loop can't overspend."""
        if self._runtime.ended.is_set():
            raise EndingError
        settings, api_key = self._runtime.settings.classifier, read_api_key(self._runtime.data)
        with self._runtime.db.write(durable=True) as db:
            reason = idle_because(db, self._runtime, offline=self._offline)
            if reason or api_key is None or api_key.base_url != settings.base_url:
                raise CallsStoppedError(reason or "off")
            if self.calls >= settings.max_calls_per_run:
                raise CallsStoppedError("at its cap for one run (classifier.max_calls_per_run)")
            classifier.spend(db, today(), calls=1)
        self.calls += 1
        return Question(api_key, self._other_model or model(self._runtime), settings.timeout, task, self._proxies())

    def _proxies(self) -> dict[str, str]:
        """Those that `service install` kept. A temporary daemon has the variables of the shell that started it."""
        with suppress(OSError, ValueError):
            if not self._runtime.temporary:
                return msgspec.json.decode(self._runtime.data.proxies.read_bytes(), type=dict[str, str])
        return {}
