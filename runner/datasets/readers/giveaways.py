"""Name an input that gives the class away by itself, as a copy of the answer would."""

import math

import numpy as np

from runner.datasets.readers import advice
from runner.datasets.readers.cells import indicated
from runner.datasets.readers.frame import Frame
from runner.datasets.readers.gaps import Rows
from runner.datasets.readers.layout import InputColumn
from runner.examples import Floats, Labels
from runner.names import listed

_SAMPLE = 200  # rows, which rule out nearly every input without a pass over them all


def giveaway_notes(
    frame: Frame, inputs: list[InputColumn], x: Floats, y: Labels, is_training: Rows
) -> list[str]:
    """`x` has the features of those inputs."""
    by_class = [
        np.flatnonzero(is_training & (y == label)) for label in range(y[is_training].max() + 1)
    ]
    if len(inputs) < 2 or len(by_class) < 2 or not all(map(len, by_class)):  # as in a small draw
        return []
    # The logarithm of the number of ways to deal out the classes, for what luck alone could do.
    counts = [len(rows) for rows in by_class]
    ways = math.lgamma(sum(counts) + 1) - sum(math.lgamma(count + 1) for count in counts)
    samples = [x[rows[:_SAMPLE]] for rows in by_class]
    suspects = _lie_apart(*samples)

    found, first = [], 0
    for chosen in inputs:
        categories = chosen["categories"]
        width = len(indicated(categories)) if categories else 1
        own = slice(first, first + width)
        if width > 1:
            tells = _share_no_category(*(sample[:, own] for sample in samples))
            tells = tells and _share_no_category(*(x[rows, own] for rows in by_class))
        else:
            tells = suspects[first] and _lie_apart(*(x[rows, own] for rows in by_class))[0]
        if tells and width * math.log(2) + math.log(len(inputs)) - ways < math.log(0.02):
            found.append(chosen["column"])
        first += width
    if not found or len(found) > 5:  # where many inputs do it, the task is simply easy
        return []
    names = listed([repr(frame.names[j]) for j in found])
    exclude = advice.override("dataset.exclude", [advice.column(frame, j) for j in found])
    subject = f"Column {names} gives" if len(found) == 1 else f"Each of {names} gives"
    return [f"{subject} the class away by itself. If it is a copy of the answer, add {exclude}."]


def _lie_apart(*classes: Floats) -> list[bool]:
    """For each feature, whether no two classes' values overlap. NaN is skipped."""
    lows = np.sort([np.fmin.reduce(rows) for rows in classes], axis=0)
    highs = np.sort([np.fmax.reduce(rows) for rows in classes], axis=0)
    return list(np.min(highs[:-1] < lows[1:], axis=0))


def _share_no_category(*classes: Floats) -> bool:
    return bool(np.sum([(rows == 1).any(axis=0) for rows in classes], axis=0).max() <= 1)
