"""Weights for sparse rows, which put off the work that would touch every one of them.

Weight decay multiplies all the weights at each step, and averaging adds them all to a sum. Here
each only changes one number in `pending`. But for the bias, which is always up to date:

    the weights = pending[FACTOR] * stored
    their sum   = total + pending[TIMES] * stored
"""

import numpy as np

from runner.examples import Floats
from runner.neurons.fast import sparse
from runner.neurons.fast.jit import compilable
from runner.neurons.state import LazyWeights, SparseRows

FACTOR, TIMES = 0, 1
_SMALLEST_FACTOR = 1e-30
_SMALLEST_WITH_A_SUM = 1e-5  # the sum's two terms nearly cancel, and lose as many digits


def lazy_weights(start: Floats, total: Floats) -> LazyWeights:
    return LazyWeights(start, total, np.array([1.0, 0.0]))


@compilable
def settle(w: LazyWeights) -> None:
    factor, times = w.pending[FACTOR], w.pending[TIMES]
    if times != 0:
        for j in range(len(w.stored) - 1):
            w.total[j] += times * w.stored[j]
    if factor != 1:
        for j in range(len(w.stored) - 1):
            w.stored[j] *= factor
    w.pending[FACTOR], w.pending[TIMES] = 1.0, 0.0


def shrink(w: LazyWeights, factor: float) -> None:
    w.pending[FACTOR] *= factor
    smallest = _SMALLEST_FACTOR if w.pending[TIMES] == 0 else _SMALLEST_WITH_A_SUM
    if not smallest < abs(w.pending[FACTOR]) <= 1:
        settle(w)


def add(total: Floats, times: float, w: LazyWeights) -> None:
    """`total` must be the one that `w` holds."""
    w.pending[TIMES] += times * w.pending[FACTOR]
    total[-1] += times * w.stored[-1]


def add_row(w: LazyWeights, step: float, x: SparseRows, row: int, bias_input: float) -> None:
    stored_step = step / w.pending[FACTOR]
    sparse.add_multiple(w.stored, x, row, stored_step)
    if w.pending[TIMES] != 0:  # the steps so far did not have this change
        sparse.add_multiple(w.total, x, row, -w.pending[TIMES] * stored_step)
    w.stored[-1] += step * bias_input


def copy(target: Floats, source: LazyWeights) -> None:
    """It settles nothing, so that recording a run cannot change how its numbers round."""
    factor = source.pending[FACTOR]
    for j in range(len(target) - 1):
        target[j] = factor * source.stored[j]
    target[-1] = source.stored[-1]
