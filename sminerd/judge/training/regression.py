"""Logistic regression on a sparse matrix."""

from collections import deque
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

_STEPS = 30
_MEMORY = 5


class Sparse(Struct, frozen=True):
    """A matrix as the row, column and value of each entry."""

    rows: Ints
    columns: Ints
    values: Floats
    height: int
    width: int

    def times(self, by_column: Floats) -> Floats:
        return np.asarray(np.bincount(self.rows, self.values * by_column[self.columns], self.height), np.float64)

    def transposed_times(self, by_row: Floats) -> Floats:
        return np.asarray(np.bincount(self.columns, self.values * by_row[self.rows], self.width), np.float64)

    def where(self, kept: Bools) -> "Sparse":
        """The same shape with only some of the entries."""
        return Sparse(self.rows[kept], self.columns[kept], self.values[kept], self.height, self.width)


def probability(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def regress(matrix: Sparse, truth: Bools, importance: Floats, penalty: float) -> Floats:
    """A weight for each column, under an L2 penalty. The intercept that is fitted with them is not returned."""
    used, columns = np.unique(matrix.columns, return_inverse=True)
    dense = Sparse(matrix.rows, columns, matrix.values, matrix.height, len(used))

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = point[1:]
        odds = dense.times(weights) + point[0]
        errors = importance * (probability(odds) - truth)
        value = importance @ (np.logaddexp(0, odds) - truth * odds) + penalty / 2 * (weights @ weights)
        return float(value), np.append(errors.sum(), dense.transposed_times(errors) + penalty * weights)

    result = np.zeros(matrix.width)
    result[used] = _minimise(loss, np.zeros(len(used) + 1))[1:]
    return result


def intercept(log_odds: Floats, truth: Bools, importance: Floats) -> float:
    """The shift that makes the mean probability equal the share of positives."""
    low, high = -12.0, 12.0
    while high - low > 1e-4:
        middle = (low + high) / 2
        too_high = importance @ (probability(log_odds + middle) - truth) > 0
        low, high = (low, middle) if too_high else (middle, high)
    return low


def _minimise(loss: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """L-BFGS with a backtracking line search."""
    value, slope = loss(point)
    past: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    for _ in range(_STEPS):
        step = -_newton_step(slope, past)
        while (trial := loss(point + step))[0] > value + 1e-4 * (slope @ step) + 1e-9:
            step /= 2
        change = trial[1] - slope
        if step @ change < 1e-9:
            break
        past.append((step, change))
        point, (value, slope) = point + step, trial
    return point


def _newton_step(slope: Floats, past: deque[tuple[Floats, Floats]]) -> Floats:
    """The slope times the inverse of the curvature that the past steps have shown."""
    if not past:
        return slope / max(float(np.linalg.norm(slope)), 1.0)
    result = slope.copy()
    shares = []
    for step, change in reversed(past):
        shares.append((step @ result) / (step @ change))
        result -= shares[-1] * change
    step, change = past[-1]
    result *= (step @ change) / (change @ change)
    for step, change in past:
        result += (shares.pop() - (change @ result) / (step @ change)) * step
    return result
