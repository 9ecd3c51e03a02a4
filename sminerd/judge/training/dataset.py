"""Turn labelled messages into arrays."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from sminerd.judge.features import SLOTS, features, slots, strength
from sminerd.judge.labelled import Labelled
from sminerd.judge.training.examples import examples, long_prompts
from sminerd.judge.training.regression import Bools, Floats, Ints, Sparse

EXAMPLES = -1  # in place of a history's number
_EXAMPLE_IMPORTANCE = 1.0  # against a mean of 1 for the labels
_STRUNG_IMPORTANCE = 0.7  # strung prompts repeat the examples' sentences, and are the least like real messages
_UNANSWERED = 0.25  # the share of a message's importance that goes to its copy without the reply


class Dataset(Struct, frozen=True):
    """A row for each message, and another without its reply: a verdict is needed before the reply comes."""

    matrix: Sparse  # a column for each slot
    groups: Ints  # for each entry of the matrix, its place in `group_names`
    group_names: tuple[str, ...]
    pushback: Bools
    pushback_known: Bools  # not for a prompt that was strung together from examples
    lasting: Bools
    lasting_known: Bools
    after_tool: Bools
    history: Ints
    source: Ints  # the row that this one is a copy of, or its own number
    importance: Floats
    original: Bools  # a labelled message as it was: not an example, and not a copy


def dataset(labels: Sequence[Labelled]) -> Dataset:
    written = examples()
    strung = long_prompts(written)
    extra = [*written, *strung]
    numbers = {name: n for n, name in enumerate(sorted({row.history for row in labels}))}
    rows = [*labels, *extra]
    history = np.array([numbers[row.history] for row in labels] + [EXAMPLES] * len(extra))
    importance = np.append(
        _importance(labels), [_EXAMPLE_IMPORTANCE] * len(written) + [_STRUNG_IMPORTANCE] * len(strung)
    )
    answered = [n for n, row in enumerate(rows) if row.message.reply]
    copies = importance[answered] * _UNANSWERED
    importance[answered] -= copies
    rows += [replace(rows[n], message=replace(rows[n].message, reply="")) for n in answered]
    source = np.array([*range(len(history)), *answered])
    return Dataset(
        *_matrix(rows),
        pushback=np.array([row.correction for row in rows]),
        pushback_known=source < len(labels) + len(written),
        lasting=np.array([bool(row.durable) for row in rows]),
        lasting_known=np.array([row.durable is not None for row in rows]),
        after_tool=np.array([row.message.after_tool for row in rows]),
        history=history[source],
        source=source,
        importance=np.append(importance, copies),
        original=np.arange(len(rows)) < len(labels),
    )


def _importance(labels: Sequence[Labelled]) -> Floats:
    """Less for each message of a large history, and for a prompt that one person pastes again and again."""
    keys = [(row.history, row.message.text.casefold()[:60]) for row in labels]
    sizes, repeats = Counter(row.history for row in labels), Counter(keys)
    importance = np.array([sizes[key[0]] ** -0.3 * repeats[key] ** -0.7 for key in keys], np.float64)
    return importance / float(importance.mean())


def _matrix(rows: Sequence[Labelled]) -> tuple[Sparse, Ints, tuple[str, ...]]:
    numbers: dict[str, int] = {}
    columns: list[int] = []
    runs: list[tuple[int, int, float, int]] = []
    for n, row in enumerate(rows):
        for group, names in features(row.message).items():
            columns += sorted(slots(group, names))  # a set's order changes from run to run
            runs.append((n, numbers.setdefault(group, len(numbers)), strength(group, len(names)), len(names)))
    at, groups, values, sizes = zip(*runs, strict=True)
    matrix = Sparse(np.repeat(at, sizes), np.array(columns), np.repeat(values, sizes), len(rows), SLOTS)
    return matrix, np.repeat(groups, sizes), tuple(numbers)
