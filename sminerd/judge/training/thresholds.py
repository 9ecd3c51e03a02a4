"""Choose thresholds from probabilities that were predicted for held-out messages."""

import numpy as np

from sminerd.judge.training.regression import Bools, Floats

# Of confirmed pushback. The aim is 85%, and a threshold does a little worse on new people. Precision levels off just
# above this, so asking for more would only lose recall.
_PRECISION = 0.87
# Where precision levels off, a handful of labels would move the threshold far, and halve the recall for nothing.
_HIGHEST = 0.8
_CANDIDATE_SHARE = 0.465  # of all messages: the promise is half
FEWEST = 20  # positives: a threshold chosen on fewer is noise
_EVEN = 0.5
_WIDE = 0.1


def precise(probabilities: Floats, truth: Bools) -> float:
    """The threshold that keeps precision at its target, between even odds and `_HIGHEST`."""
    if truth.sum() < FEWEST:
        return _EVEN
    ranked, right = _ranking(probabilities, truth)
    # Counting the ranks that meet the target is steadier than taking the last of them.
    good = int((right / np.arange(1, len(right) + 1) >= _PRECISION).sum())
    return min(max(float(ranked[max(good - 1, 0)]), _EVEN), _HIGHEST)


def balanced(probabilities: Floats, truth: Bools) -> float:
    """The threshold at half of the best F1, which is where calibrated probabilities reach it."""
    if truth.sum() < FEWEST:
        return _EVEN
    _, right = _ranking(probabilities, truth)
    return float((right / (np.arange(1, len(right) + 1) + truth.sum())).max())


def wide(pushback: Floats, is_pushback: Bools, lasting: Floats, is_lasting: Bools) -> tuple[float, float]:
    """Two thresholds of equal recall, as low as the share of messages that pass either allows."""
    if min(is_pushback.sum(), is_lasting.sum()) < FEWEST:
        return _WIDE, _WIDE
    for missed in np.linspace(0.02, 0.5, 97):
        least = float(np.quantile(pushback[is_pushback], missed)), float(np.quantile(lasting[is_lasting], missed))
        if ((pushback >= least[0]) | (lasting >= least[1])).mean() <= _CANDIDATE_SHARE:
            break
    return least


def _ranking(probabilities: Floats, truth: Bools) -> tuple[Floats, Floats]:
    """The probabilities from the highest down, and the number of positives so far."""
    order = np.argsort(-probabilities, kind="stable")
    return probabilities[order], np.cumsum(truth[order], dtype=np.float64)
