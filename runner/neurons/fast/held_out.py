"""z of the validation and test rows: for each row alone, what `Model.z` would predict.

The units of training suit the training rows only. So these rows meet the weights as plain numbers,
and the steps of model/forward.py mend the rounding, here compiled because they run every epoch.
"""

import numpy as np
from numpy.typing import NDArray

from runner.examples import (
    POWERS,
    Examples,
    Floats,
    common_denominator,
    dense_row,
    is_sparse,
    largest_by_row,
    places_by_row,
)
from runner.neurons.fast.jit import compilable, compiled
from runner.neurons.fast.scoring import fill_dots
from runner.neurons.fast.units import as_typed
from runner.neurons.fast.vectors import aligned, as_bytes, as_rows
from runner.neurons.specs import Learner

_UNKNOWN = -1.0
compilable(common_denominator)


class HeldOut:
    def __init__(self, learner: Learner, examples: Examples) -> None:
        self.learner, self.first, self.divisor = learner, examples.ends[0], float(examples.divisor)
        self.x = examples.x[self.first :]
        self.rows = as_rows(self.x)
        # Each row's power of ten and largest number. Floats are looked at only if need be.
        self.measures = np.empty((2, self.x.shape[0]))
        self.floats = as_bytes(np.empty((0, 1))).view(np.float64)
        if self.x.dtype == np.uint8:
            self.measures[0], self.measures[1] = 1, max(255, self.divisor)
        elif is_sparse(self.x):
            self.measures[0] = np.append(POWERS, 0)[places_by_row(self.x)]
            self.measures[1] = np.maximum(largest_by_row(self.x), self.divisor)
        else:
            self.measures[0] = _UNKNOWN
            self.floats = as_bytes(self.x).view(np.float64)

    def fill(self, z: Floats, vectors: Floats) -> None:
        """Fill in these rows' columns of z, which has a row for each vector of weights."""
        threshold, cut, one = self.learner.threshold, float(self.learner.cut), self.divisor
        is_tie = np.empty((len(z), self.x.shape[0]), np.bool_)
        fill_dots(z, self.first, aligned(vectors), vectors.shape[1], self.rows)
        numbers = np.empty((len(vectors), vectors.shape[1] + 1))
        numbers[:, :-1], numbers[:, -1] = vectors, -threshold
        if _finish(z, is_tie, numbers, self.floats, self.measures, cut, one):
            for i, row in np.argwhere(is_tie):
                inputs = np.append(dense_row(self.x, row), (one, one))
                terms = np.flatnonzero((inputs != 0) & (numbers[i] != 0))
                pairs = zip(numbers[i, terms], inputs[terms], strict=True)
                z[i, self.first + row] = float(sum(as_typed(w) * as_typed(x) for w, x in pairs))
        if one != 1:
            z[:, self.first :] /= one


@compilable
def _is_whole(value: float, power: float) -> bool:
    return bool(np.rint(value * power) / power == value)


@compilable
def _power(values: Floats) -> float:
    """The lowest power of ten that makes these numbers whole, or 0 if they are not short."""
    for power in POWERS:
        j = 0
        while j < len(values) and _is_whole(values[j], power):
            j += 1
        if j == len(values):
            return float(power)
    return 0.0


@compiled
def _finish(
    z: Floats,
    is_tie: NDArray[np.bool_],
    numbers: Floats,  # in each row the weights, the bias, and minus the threshold
    x: Floats,
    measures: Floats,
    cut: float,
    one: float,
) -> int:
    """Add the bias, and round sums of short decimals. Mark and count near ties too long for it."""
    ties, powers, largest = 0, measures[0], measures[1]
    for i in range(len(numbers)):
        w, sums, marks = numbers[i], z[i, -len(powers) :], is_tie[i]
        bias, own_power, size = (w[-2] + w[-1]) * one, _power(w), 0.0
        if own_power == 0:
            own_power = common_denominator(w)
        if own_power != 0:
            for weight in w:
                size += abs(weight)
        if size == 0:
            for row in range(len(sums)):
                sums[row], marks[row] = sums[row] + bias, False
            continue
        if powers[0] == _UNKNOWN:
            for row in range(len(x)):
                powers[row], largest[row] = _power(x[row]), one
                for j in range(x.shape[1] if powers[row] else 0):
                    largest[row] = max(largest[row], abs(x[row, j]))
        # With no branches, the processor takes several rows at once.
        for row in range(len(sums)):
            total, power = sums[row] + bias, own_power * powers[row]
            error = size * largest[row] * (len(w) + 3) * 2.0**-52
            can_round = (power > 0) & (error * power < 0.4)
            rounded = np.rint(total * power) / power + 0.0
            sums[row] = rounded if can_round else total
            is_near = (power > 0) & (not can_round) & (abs(total - cut * one) <= error)
            is_near &= error < 1e100  # weights that have blown up have no ties
            marks[row] = is_near
            ties += is_near
    return ties
