"""z, accuracy and loss of fixed weights, by the same arithmetic as training."""

from collections.abc import Callable
from typing import Any

import numpy as np

from runner.examples import Floats
from runner.neurons.activations import fires
from runner.neurons.fast import lazy, sparse
from runner.neurons.fast.jit import compilable, compiled, kernel, kernel_with
from runner.neurons.fast.vectors import dots, fetch_row, whole_dot
from runner.neurons.state import (
    Activate,
    Error,
    LayerReadout,
    LazyWeights,
    Readout,
    RowBytes,
    Rows,
    SparseRows,
    Targets,
    Weights,
)

RowLoss = Callable[[float, float, float], float]  # (t, z, k) gives the loss's value

compilable(fires)


@compilable
def _finish(
    wx: float, w: Floats, copies: float, x: Rows, row: int, level: float, readout: Readout
) -> float:
    """Return w·x + bias - level, given w·x.

    `w` may be the sum of several copies: dividing last keeps the ties of their average exact.
    """
    bias = w[-1] - level * copies
    total = wx + bias * readout.one
    # Whole numbers can multiply to more than a float holds, which matters only near a tie.
    if abs(total) < readout.rounding and copies == 1:
        total = float(np.int64(bias) * np.int64(readout.one) + whole_dot(w, x, row))
    return float(total / (readout.units_per_z * copies))


def _sparse_sum(w: Floats, x: SparseRows, row: int, readout: Readout, margin: float) -> float:
    return _finish(sparse.dot(w, x, row), w, 1.0, x, row, readout.threshold + margin, readout)


def _lazy_sum(w: LazyWeights, x: SparseRows, row: int, readout: Readout, margin: float) -> float:
    wx = sparse.dot(w.stored, x, row) * w.pending[lazy.FACTOR]
    return _finish(wx, w.stored, 1.0, x, row, readout.threshold + margin, readout)


@kernel_with({LazyWeights: _lazy_sum, SparseRows: _sparse_sum})
def weighted_sum(w: Floats, x: RowBytes, row: int, readout: Readout, margin: float) -> float:
    """Return one row's z = w·x + b, less the threshold and the margin."""
    return _finish(dots((w,), x, row)[0], w, 1.0, x, row, readout.threshold + margin, readout)


@compilable
def is_wrong(z: float, t: int, readout: Readout) -> bool:
    return bool(fires(z, readout.cut, readout.fires_at_tie) != (t == 1))


@compilable
def neuron_in(w: Any, k: int, neurons: int) -> slice:
    """One neuron's part of a layer's vector."""
    size = len(w) // neurons
    return slice(k * size, (k + 1) * size)


def _judge_layer(w: Floats, x: Rows, row: int, t: int, readout: LayerReadout) -> tuple[float, bool]:
    winner, largest = 0, -np.inf
    for k in range(readout.neurons):
        z = weighted_sum(w[neuron_in(w, k, readout.neurons)], x, row, readout, 0.0)
        if z > largest:
            winner, largest = k, z
    return largest, winner != t


@kernel_with({LayerReadout: _judge_layer})
def judge_row(w: Weights, x: Rows, row: int, t: int, readout: Readout) -> tuple[float, bool]:
    """Return a row's z, or a layer's largest, and whether the row is put in a wrong class."""
    z = weighted_sum(w, x, row, readout, 0.0)
    return z, is_wrong(z, t, readout)


@kernel
def count_errors(w: Weights, x: Rows, t: Targets, readout: Readout, enough: int) -> int:
    """Count the wrong rows, but no further than `enough`."""
    errors = 0
    for row in range(len(t)):
        errors += judge_row(w, x, row, t[row], readout)[1]
        if errors >= enough:
            break
    return errors


@kernel_with({SparseRows: sparse.fill_dots})
def fill_dots(z: Floats, first: int, vectors: Floats, size: int, x: RowBytes) -> None:
    """Write w·x from column `first` on, in a row of z for each vector of weights.

    Reading x costs most, so four vectors share it.
    """
    last = len(vectors) - 1
    for a in range(0, len(vectors), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        four = (vectors[a, :size], vectors[b, :size], vectors[c, :size], vectors[d, :size])
        for row in range(len(x)):
            if size > 64:
                fetch_row(x, min(row + 2, len(x) - 1))
            at = np.uint64(first + row)  # unsigned, which spares a check for negatives
            if a == last:
                z[a, at] = dots((four[0],), x, row)[0]
            else:
                z[a, at], z[b, at], z[c, at], z[d, at] = dots(four, x, row)


@compiled
def finish_z(
    z: Floats, vectors: Floats, copies: Floats, x: Rows, rows: int, readout: Readout
) -> None:
    """Turn w·x of the training rows into z."""
    for i in range(len(vectors)):
        w = vectors[i]
        for row in range(rows):
            z[i, row] = _finish(z[i, row], w, copies[i], x, row, readout.threshold, readout)


def fill_scores(
    scores: Floats, z: Floats, t: Targets, ends: tuple[int, ...], loss: RowLoss, readout: Readout
) -> None:
    """Give each row of z an accuracy and a mean loss on each part of the examples."""
    for i in range(len(z)):
        start = 0
        for part, end in enumerate(ends):
            wrong, total = 0, 0.0
            for row in range(start, end):
                wrong += is_wrong(z[i, row], t[row], readout)
                total += loss(t[row], z[i, row], readout.k)
            count = max(end - start, 1)
            scores[i, part, 0], scores[i, part, 1] = (count - wrong) / count, total / count
            start = end


def fill_outputs(outputs: Floats, z: Floats, activate: Activate, k: float) -> None:
    for row in range(len(z)):
        outputs[row] = activate(z[row], k)[0]


def fill_derivatives(
    found: Floats,
    z: Floats,
    t: Floats,
    activate: Activate,
    loss: RowLoss,
    error: Error,
    curvature: Error,
    k: float,
) -> None:
    for row in range(len(z)):
        y, slope = activate(z[row], k)
        found[0, row] = loss(t[row], z[row], k)
        found[1, row] = error(t[row], z[row], y, slope, k)
        found[2, row] = curvature(t[row], z[row], y, slope, k)
