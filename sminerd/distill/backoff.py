"""When the classifier must rest. It is stored, so that a restart doesn't cut a rest short."""

from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from sminerd.distill.exchange import Answer, CallOutcome
from sminerd.model.classifier import Consent
from sminerd.model.settings import DAY

_FIRST_REST = 10
_LONGEST_REST = 3_600
# So many unusable answers in a row point at the service, not at a message: one bad message causes three at most.
_UNUSABLE_IN_A_ROW = 12


def _digest(consent: Consent) -> str:
    return blake2b(f"{consent.base_url} {consent.key}".encode(), digest_size=8).hexdigest()


class Backoff(Struct, frozen=True):
    key: str = ""  # a digest of the key that this is about
    bad_key: bool = False
    since: float = 0
    seconds: float = 0
    unusable: int = 0
    last_error: str = ""

    def of(self, consent: Consent) -> "Backoff":
        """A new key starts afresh."""
        return self if self.key == _digest(consent) else Backoff(_digest(consent))

    def remaining(self, now: float) -> float:
        """A clock that was set back a long way ends the rest, which would otherwise go on as long."""
        return max(self.since + self.seconds - now, 0) if now > self.since - DAY else 0

    def after(self, answer: Answer, now: float) -> "Backoff":
        if answer.outcome is CallOutcome.ANSWERED:
            return Backoff(self.key)
        failed = replace(self, last_error=answer.text)
        if answer.outcome is CallOutcome.BAD_KEY:
            return replace(failed, bad_key=True)
        if answer.outcome is CallOutcome.UNUSABLE and self.unusable + 1 < _UNUSABLE_IN_A_ROW:
            return replace(failed, unusable=self.unusable + 1)
        rest = min(max(3 * self.seconds, _FIRST_REST), _LONGEST_REST)
        return replace(failed, since=now, seconds=max(rest, min(answer.retry_after, DAY)))
