"""When the classifier must rest. It is stored, so that a restart doesn't cut a rest short."""

from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from sminerd.distill.exchange import Answer, CallOutcome
from sminerd.model.classifier import ApiKey
from sminerd.model.settings import DAY
from sminerd.model.ways import MAX_UNUSABLE_IN_A_ROW

_FIRST_REST = 10
_LONGEST_REST = 3_600


def _digest(api_key: ApiKey) -> str:
    return blake2b(f"{api_key.base_url} {api_key.key} {api_key.given_at}".encode(), digest_size=8).hexdigest()


class Backoff(Struct, frozen=True):
    key: str = ""  # a digest of the key that this is about
    bad_key: bool = False
    since: float = 0
    seconds: float = 0
    unusable: int = 0
    last_error: str = ""

    def of(self, api_key: ApiKey) -> "Backoff":
        """Each `classifier enable` starts afresh, even with the same key."""
        return self if self.key == _digest(api_key) else Backoff(_digest(api_key))

    def remaining(self, now: float) -> float:
        """A clock that was set back a long way ends the rest, which would otherwise go on as long."""
        return max(self.since + self.seconds - now, 0) if now > self.since - DAY else 0

    def after(self, answer: Answer, now: float) -> "Backoff":
        if answer.outcome is CallOutcome.ANSWERED:
            return Backoff(self.key)
        failed = replace(self, last_error=answer.text)
        if answer.outcome is CallOutcome.BAD_KEY:
            return replace(failed, bad_key=True)
        if answer.outcome is CallOutcome.UNUSABLE and self.unusable + 1 < MAX_UNUSABLE_IN_A_ROW:
            return replace(failed, unusable=self.unusable + 1)
        rest = min(max(3 * self.seconds, _FIRST_REST), _LONGEST_REST)
        return replace(failed, since=now, seconds=max(rest, min(answer.retry_after, DAY)))
