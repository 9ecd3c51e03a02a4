"""Fit the weights for one question."""

import numpy as np
from msgspec import Struct

from sminerd.judge.features import SLOTS
from sminerd.judge.training.dataset import EXAMPLES, Dataset
from sminerd.judge.training.regression import Bools, Floats, Sparse, intercept, regress

_SMOOTHING = 8.0  # imagined messages, of the usual mix, behind each feature's lean


class Recipe(Struct, frozen=True):
    scales: dict[str, float]  # by feature group: the larger, the less it is held back. A group left out is unused
    penalty: float
    neutral: float  # the scale of a feature that leans neither way, against one that leans by 1 in log-odds
    own_rate: float  # the scale of each history's own intercept
    examples: float  # a factor on the importance of the model-written rows


PUSHBACK = Recipe(
    {
        **dict.fromkeys(["words", "opening_words", "classes", "short_classes", "class_pairs", "openers"], 0.3),
        **dict.fromkeys(["opening_classes", "texture", "reply_yields"], 0.5),
        **dict.fromkeys(["word_pairs", "opening", "reply_opening"], 0.6),
        "terse": 0.5,
        "context": 0.8,
    },
    penalty=7.0,
    neutral=0.3,
    own_rate=0.0,
    examples=1.5,
)
LASTING = Recipe(
    {
        **dict.fromkeys(["opening", "reply_yields"], 0.3),
        **dict.fromkeys(["class_steps", "texture", "form", "strongest_classes", "strongest_form"], 0.4),
        **dict.fromkeys(["class_pairs", "short_classes", "opening_classes"], 0.5),
        **dict.fromkeys(["classes", "openers", "family_counts", "context", "reply_opening"], 0.6),
        **dict.fromkeys(["words", "word_pairs", "families"], 0.9),
    },
    penalty=4.0,
    neutral=0.5,
    own_rate=3.0,
    examples=0.7,
)


def fit_head(data: Dataset, truth: Bools, rows: Bools, recipe: Recipe) -> tuple[Floats, float]:
    """A weight for each slot, and the bias, from the chosen `rows`."""
    importance = data.importance * rows * np.where(data.history == EXAMPLES, recipe.examples, 1.0)
    scales = np.array([recipe.scales.get(name, 0.0) for name in data.group_names])[data.groups]
    kept = rows[data.matrix.rows] & (scales > 0)
    shared = data.matrix.where(kept)
    column_scales = _group_scales(shared, scales[kept]) * (recipe.neutral + _lean(shared, truth, importance))
    at = np.flatnonzero(rows)
    # Each history has an intercept of its own, dropped after the fit: some people state far more rules than others.
    both = Sparse(
        np.append(shared.rows, at),
        np.append(shared.columns, SLOTS + data.history[at] - EXAMPLES),
        np.append(shared.values * column_scales[shared.columns], np.full(len(at), recipe.own_rate)),
        shared.height,
        SLOTS + int(data.history.max()) - EXAMPLES + 1,
    )
    weights = regress(both, truth, importance, recipe.penalty)[:SLOTS] * column_scales
    # The examples are far richer in positives than real messages are, so only labels set the base rate.
    labelled = importance * (data.history != EXAMPLES)
    mixed = 0 < labelled @ truth < labelled.sum()
    return weights, intercept(data.matrix.times(weights), truth, labelled if mixed else importance)


def _group_scales(matrix: Sparse, scales: Floats) -> Floats:
    """Each slot's scale: the mean over its entries, since features of two groups can share a slot."""
    return np.bincount(matrix.columns, scales, SLOTS) / np.maximum(np.bincount(matrix.columns, minlength=SLOTS), 1)


def _lean(matrix: Sparse, truth: Bools, importance: Floats) -> Floats:
    """How far each feature alone moves the log-odds. Scaling by it lets a rare, telling phrase outweigh filler."""
    positive = np.bincount(matrix.columns, (importance * truth)[matrix.rows], SLOTS)
    negative = np.bincount(matrix.columns, (importance * ~truth)[matrix.rows], SLOTS)
    usual = positive.sum() / (positive.sum() + negative.sum())
    ratio = (positive / usual + _SMOOTHING) / (negative / (1 - usual) + _SMOOTHING)
    return np.asarray(np.abs(np.log(ratio)))
