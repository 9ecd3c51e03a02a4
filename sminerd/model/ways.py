"""What a run of tasks has done and what it may cost, whichever way it takes to a model."""

from typing import NamedTuple

from msgspec import Struct

from sminerd.model.requests import Query
from sminerd.model.tasks import Answered

# So many unusable answers in a row point at the model, not at a task, which is given up sooner.
MAX_UNUSABLE_IN_A_ROW = 12

_CHARACTERS_A_TOKEN = 3.5
_SENT_FOR_EACH_ANSWERED = 4  # tokens, with some thinking
# List prices in dollars for a million tokens in and out, by the first name that a model's name holds.
_PRICES = {"haiku-4": (1.0, 5.0), "haiku": (0.1, 0.5), "opus": (4.0, 20.0), "sonnet": (2.0, 10.0)}


class DistillByApi(Query, frozen=True, kw_only=True):
    model: str = ""  # empty: as in the daemon's settings


class Tally(Struct):
    calls: int = 0
    accepted: int = 0
    rejected: int = 0
    given_up: int = 0  # messages or findings
    last_rejection: str = ""
    cut_short: str = ""  # why the daemon's calls ended with work left

    def count(self, answered: Answered) -> None:
        """Note what became of one call's answer."""
        self.calls += 1
        self.accepted += answered.accepted
        self.rejected += len(answered.rejected)
        if answered.rejected:
            self.last_rejection = answered.rejected[-1].reason


class Cost(NamedTuple):
    input_tokens: int
    output_tokens: int
    dollars: float


def rough_cost(characters: int, model: str) -> Cost:
    """For prompts of this length in all. A model that isn't known is priced as Sonnet."""
    sent = round(characters / _CHARACTERS_A_TOKEN)
    answered = sent // _SENT_FOR_EACH_ANSWERED
    price_in, price_out = next((price for name, price in _PRICES.items() if name in model), _PRICES["sonnet"])
    return Cost(sent, answered, round((sent * price_in + answered * price_out) / 1e6, 4))
