"""One call to the Messages API and its outcome, as they pass between the daemon and its child."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.classifier import ApiKey
from sminerd.model.tasks import Task


class CallOutcome(StrEnum):
    ANSWERED = "answered"
    UNUSABLE = "unusable"  # refused, cut off or too large: a smaller task may do better
    BAD_KEY = "bad_key"
    UNAVAILABLE = "unavailable"  # a rate limit, an outage, a proxy or a blocked region: the task isn't at fault


class Question(Struct, frozen=True):
    api_key: ApiKey
    model: str
    timeout: float
    task: Task
    proxies: dict[str, str] = {}  # variables that a service's own file can't hold, since they have a password


class Answer(Struct, frozen=True):
    outcome: CallOutcome
    text: str  # the answer, or else what went wrong
    input_tokens: int = 0
    output_tokens: int = 0
    retry_after: float = 0
