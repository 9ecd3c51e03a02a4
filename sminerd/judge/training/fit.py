"""From labelled messages to weights and thresholds."""

import numpy as np

from sminerd.judge.features import feature_version
from sminerd.judge.training import thresholds
from sminerd.judge.training.dataset import EXAMPLES, Dataset
from sminerd.judge.training.heads import LASTING, PUSHBACK, fit_head
from sminerd.judge.training.regression import Bools, Floats, Ints, probability
from sminerd.judge.weights import UNIT, Head, Thresholds, Weights

_FOLDS = 5
_Fitted = tuple[Floats, float]


def fit(data: Dataset) -> Weights:
    pushback, lasting = _fit_both(data, np.ones(len(data.history), np.bool_))
    return Weights(feature_version(), _head(*pushback), _head(*lasting), _thresholds(data))


def _fit_both(data: Dataset, rows: Bools) -> tuple[_Fitted, _Fitted]:
    return (
        fit_head(data, data.pushback, rows & data.pushback_known, PUSHBACK),
        fit_head(data, data.lasting, rows & data.lasting_known, LASTING),
    )


def _thresholds(data: Dataset) -> Thresholds:
    pushback, lasting = _held_out(data)
    real = data.original
    after_tool, known = real & data.after_tool, real & data.lasting_known
    chosen = (
        thresholds.precise(pushback[after_tool], data.pushback[after_tool]),
        thresholds.balanced(lasting[known], data.lasting[known]),
        *thresholds.wide(pushback[real], data.pushback[real], lasting[real], data.lasting[real]),
    )
    return Thresholds(*(round(value, 3) for value in chosen))


def _held_out(data: Dataset) -> tuple[Floats, Floats]:
    """Both probabilities for each labelled row, from weights that were fitted without its fold."""
    predicted = np.zeros((2, len(data.history)))
    folds = _folds(data)
    if (data.original & (data.pushback | data.lasting)).sum() < thresholds.FEWEST:
        return predicted[0], predicted[1]  # every threshold takes its default
    for fold in np.unique(folds[folds != EXAMPLES]):
        held = folds == fold
        for head, (weights, bias) in enumerate(_fit_both(data, ~held)):
            predicted[head, held] = probability(data.matrix.times(weights) + bias)[held]
    return predicted[0], predicted[1]


def _folds(data: Dataset) -> Ints:
    """Whole histories, dealt into folds of like size. With fewer than three, runs of consecutive messages."""
    sizes = np.bincount(data.history[data.original])
    if len(sizes) < 3:
        return np.where(data.history == EXAMPLES, EXAMPLES, data.source * _FOLDS // sizes.sum())
    folds = np.full(len(data.history), EXAMPLES)
    loads = [0] * _FOLDS
    for history in np.argsort(-sizes, kind="stable"):
        lightest = loads.index(min(loads))
        folds[data.history == history] = lightest
        loads[lightest] += sizes[history]
    return folds


def _head(weights: Floats, bias: float) -> Head:
    table = np.clip(np.rint(weights / UNIT), -32767, 32767).astype("<i2")
    return Head(table.tobytes(), round(bias, 3))
