"""Apply the local judge, in plain Python."""

import hashlib
import math
from functools import lru_cache
from pathlib import Path
from typing import Self

from sminerd.judge.features import features, slots, strength
from sminerd.judge.weights import UNIT, OtherFeaturesError, unpack
from sminerd.model.errors import UsageError
from sminerd.model.signals import Judgement, Message
from sminerd.model.status import Problem

PACKAGED = Path(__file__).with_name("weights.bin")
_CURE = "Unset judge.weights to use the packaged file, or make a new one with `python -m sminerd.judge.train`."
_RETRAIN = (
    "Train it again with `python -m sminerd.judge.train LABELS -o FILE` and restart sminer, or unset judge.weights."
)


class Judge:
    """Says of a typed message whether it pushes back, and whether it is lasting guidance."""

    def __init__(self, data: bytes) -> None:
        weights = unpack(data)
        self.version: str = hashlib.sha256(data).hexdigest()[:16]  # the file holds its feature version
        self._pushback, self._pushback_bias = weights.pushback.weights(), weights.pushback.bias
        self._lasting, self._lasting_bias = weights.lasting.weights(), weights.lasting.bias
        self._thresholds = weights.thresholds
        self.problem: Problem | None = None  # why these are not the weights that the user asked for
        # Each new turn of a live session has the last few messages decided again.
        self._judged = lru_cache(maxsize=128)(self._weigh)

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """The judge with the weights at `path`, or with the packaged ones."""
        path = path or PACKAGED
        try:
            return cls(path.read_bytes())
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise UsageError(f"Can't use {path} as the judge's weights: {cause}.", _CURE) from error

    @classmethod
    def load_or_packaged(cls, path: Path | None) -> Self:
        """As `load`, but an upgrade must not stop sminer: weights for other features give way to the packaged ones."""
        try:
            return cls.load(path)
        except UsageError as error:
            if not isinstance(error.__cause__, OtherFeaturesError):
                raise
            judge = cls.load()
            judge.problem = Problem(f"{error.message} The packaged weights are used instead.", _RETRAIN)
            return judge

    def judge(self, message: Message) -> Judgement:
        return self._judged(message)

    def _weigh(self, message: Message) -> Judgement:
        pushback_odds, lasting_odds = self._pushback_bias, self._lasting_bias
        pushback_of, lasting_of = self._pushback, self._lasting
        for group, names in features(message).items():
            if not names:
                continue
            for_pushback = for_lasting = 0
            for slot in slots(group, names):
                for_pushback += pushback_of[slot]
                for_lasting += lasting_of[slot]
            value = UNIT * strength(group, len(names))
            pushback_odds += value * for_pushback
            lasting_odds += value * for_lasting
        pushback, lasting, least = _probability(pushback_odds), _probability(lasting_odds), self._thresholds
        return Judgement(
            pushback,
            lasting,
            is_pushback=pushback >= least.pushback,
            is_lasting=lasting >= least.lasting,
            is_candidate=pushback >= least.candidate_pushback or lasting >= least.candidate_lasting,
        )


def _probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
