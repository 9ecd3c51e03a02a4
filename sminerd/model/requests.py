"""The parameters of the socket's methods. All are optional unless they have no default."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from sminerd.model.findings import Choice
from sminerd.model.signals import SignalKind
from sminerd.model.tasks import MAX_PROMPT, MIN_PROMPT, TaskAnswer

_Ids = Annotated[tuple[str, ...], Meta(min_length=1, max_length=1_000)]
_Limit = Annotated[int, Meta(ge=1)]


class Query(Struct, frozen=True, kw_only=True):
    """What travels with every request. What is left out is as in the daemon's settings."""

    window: str | None = None
    min_count: _Limit | None = None
    offline: bool = False
    roots: tuple[str, ...] = ()  # limits the results to the transcripts in these folders


class ReportRequest(Query, frozen=True, kw_only=True):
    repo: str = ""


class ListFindings(Query, frozen=True, kw_only=True):
    status: Literal["open", "accepted", "dismissed", "all"] = "open"


class ListSignals(Query, frozen=True, kw_only=True):
    kind: SignalKind | None = None


class OneFinding(Query, frozen=True, kw_only=True):
    id: str


class SomeFindings(Query, frozen=True, kw_only=True):
    ids: _Ids


class Revise(SomeFindings, frozen=True, kw_only=True):
    choice: Choice = Choice()


class Accept(SomeFindings, frozen=True, kw_only=True):
    applied: bool = False  # the caller has made the changes that `finding.prepare` gave it


class Undo(SomeFindings, frozen=True, kw_only=True):
    repo: str = ""  # the checkout to take the fixes out of, if not the one that they were applied in
    absent: tuple[str, ...] = ()  # for `finding.undo`: the findings whose fix was not there, so their receipts stay


class Dismiss(SomeFindings, frozen=True, kw_only=True):
    reason: str = ""


class Forget(Query, frozen=True, kw_only=True):
    repo: str


class Limited(Query, frozen=True, kw_only=True):
    limit: _Limit = 50


class Upload(Struct, frozen=True):
    name: str  # what an error calls the file
    data: bytes


class Evaluate(Query, frozen=True, kw_only=True):
    labels: Upload | None = None  # with neither file, the user's own labels
    pairs: Upload | None = None
    live: bool = False


class ImportFeedback(Query, frozen=True, kw_only=True):
    file: Upload


class AddFinding(Query, frozen=True, kw_only=True):
    text: str
    repo: str = ""  # empty for a rule that holds everywhere


class NextTasks(Query, frozen=True, kw_only=True):
    limit: _Limit | None = None
    max_characters: Annotated[int, Meta(ge=MIN_PROMPT, le=MAX_PROMPT)] = MAX_PROMPT  # of a prompt
    messages_only: bool = False  # for a consent that covers only messages and calls: no files, no agent's words
    candidates_only: bool = False  # read only the messages that the local judge finds likely
    try_again: bool = False  # also hand out what was given up
    agents: tuple[str, ...] | None = None  # only these agents' sessions may be shown; None for all


class AnswerTasks(Query, frozen=True, kw_only=True):
    answers: tuple[TaskAnswer, ...]
