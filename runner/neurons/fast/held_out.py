"""z of the validation and test rows: for each row alone, what `Model.z` would predict.

The units of training suit the training rows only. So these rows meet the weights as plain numbers,
and the steps of model/forward.py mend the rounding, here compiled because they run every epoch.
"""

import numpy as np
from numpy.typing import NDArray

from runner.examples import LONG, MOST_DECIMALS, Examples, Floats
from runner.neurons.fast.jit import compilable, compiled
from runner.neurons.fast.scoring import fill_z
from runner.neurons.fast.units import as_typed
from runner.neurons.fast.vectors import aligned, as_bytes
from runner.neurons.specs import Learner
from runner.neurons.state import Integers, Readout

_UNKNOWN = -1
_POWERS = np.array([10**places for places in range(2 * MOST_DECIMALS + 1)], np.float64)


class HeldOut:
    def __init__(self, learner: Learner, examples: Examples) -> None:
        self.x, self.divisor = examples.x[examples.ends[0] :], float(examples.divisor)
        self.bytes = as_bytes(self.x)
        self.readout = Readout(0.0, learner.cut, True, learner.threshold, self.divisor, 1.0, 0.0)
        # Each row's decimal places and largest number. Floats are looked at only if need be.
        is_pixels = self.x.dtype == np.uint8
        self.places = np.full(len(self.x), 0 if is_pixels else _UNKNOWN, np.int64)
        self.largest = np.full(len(self.x), 255.0)
        self.floats = np.empty((0, 0)) if is_pixels else self.bytes.view(np.float64)
        self.floats.flags.writeable = False

    def z(self, vectors: Floats) -> Floats:
        """Return w·x + b less the threshold, with a row for each vector of weights."""
        (count, size), readout = vectors.shape, self.readout
        z, is_tie = np.empty((count, len(self.x))), np.zeros((count, len(self.x)), np.bool_)
        fill_z(z, aligned(vectors), size, np.ones(count), self.bytes, readout)
        if _mend(z, is_tie, vectors, self.floats, self.places, self.largest, readout):
            for i, row in np.argwhere(is_tie):
                w, x = [*vectors[i], -readout.threshold], [*self.x[row], readout.one, readout.one]
                z[i, row] = sum(as_typed(a) * as_typed(b) for a, b in zip(w, x, strict=True))
        if self.divisor != 1:
            z /= self.divisor
        return z


@compilable
def _is_written_with(places: int, value: float) -> bool:
    return bool(np.rint(value * _POWERS[places]) / _POWERS[places] == value)


@compilable
def _places(values: Floats, one_more: float) -> int:
    """The fewest decimals that write these numbers, or LONG."""
    for places in range(MOST_DECIMALS + 1):
        j = 0
        while j < len(values) and _is_written_with(places, values[j]):
            j += 1
        if j == len(values) and _is_written_with(places, one_more):
            return places
    return LONG


@compiled
def _mend(
    sums: Floats,
    is_tie: NDArray[np.bool_],
    vectors: Floats,
    x: Floats,
    places: Integers,
    largest: Floats,
    readout: Readout,
) -> int:
    """Round sums of short decimals. Mark and count the near ties that are too long for that."""
    ties = 0
    for i in range(len(vectors)):
        w, own_places = vectors[i], _places(vectors[i], readout.threshold)
        size = abs(readout.threshold)
        for weight in w:
            size += abs(weight)
        if own_places == LONG or size == 0:
            continue
        for row in range(len(places)):
            if places[row] == _UNKNOWN:
                places[row], largest[row] = _places(x[row], 0.0), 0.0
                for value in x[row]:
                    largest[row] = max(largest[row], abs(value))
            if places[row] == LONG:
                continue
            error = size * max(largest[row], readout.one) * (len(w) + 4) * 2.0**-52
            power = _POWERS[own_places + places[row]]
            if error * power < 0.4:
                sums[i, row] = np.rint(sums[i, row] * power) / power + 0.0
            elif abs(sums[i, row] - readout.cut * readout.one) <= error:
                is_tie[i, row] = True
                ties += 1
    return ties
