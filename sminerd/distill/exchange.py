"""One call to the Messages API and its outcome, as they pass between the daemon and its child."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.classifier import Consent, Request


class CallOutcome(StrEnum):
    ANSWERED = "answered"
    UNUSABLE = "unusable"  # refused, cut off or too large: smaller batches may do better
    BAD_KEY = "bad_key"
    UNAVAILABLE = "unavailable"  # a rate limit, an outage or a refusal of the whole account: the batch isn't at fault


class Question(Struct, frozen=True):
    consent: Consent
    model: str
    timeout: float
    request: Request


class Answer(Struct, frozen=True):
    outcome: CallOutcome
    text: str  # the answer, or else what went wrong
    input_tokens: int = 0
    output_tokens: int = 0
    retry_after: float = 0
