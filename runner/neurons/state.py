"""What the training loop is given and what it fills in, in forms that Numba understands.

A vector of weights ends with the bias. A layer that learns as a whole has one vector, which holds
its neurons one after another.
"""

import enum
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from runner.examples import Floats

Integers = NDArray[np.int64]
RowBytes = NDArray[np.uint8]  # the inputs: one byte for each pixel, or eight for each float
Targets = NDArray[np.int8]
Activate = Callable[[float, float], tuple[float, float]]  # (z, k) gives (y, slope)
Error = Callable[[float, float, float, float, float], float]  # as Loss.error
OwnRule = Callable[[Floats, Integers, float, int], Floats] | None  # (w, rows, rate, epoch) gives w


class SparseRows(NamedTuple):
    """Rows less their zeros. Row i has the entries from starts[i] up to starts[i + 1]."""

    values: Floats
    columns: NDArray[np.uint32]
    starts: NDArray[np.uint64]


class LazyWeights(NamedTuple):
    """The weights that go with sparse rows. fast/lazy.py explains them."""

    stored: Floats
    total: Floats
    pending: Floats


Rows = RowBytes | SparseRows
Weights = Floats | LazyWeights


class Ending(enum.IntEnum):
    RUNNING = 0
    CONVERGED = 1
    DIVERGED = 2
    UPDATE_LIMIT = 3
    STALLED = 4
    STOPPED = 5


class Readout(NamedTuple):
    """How weights and a row become z and a class. fast/units.py explains the units."""

    k: float  # the activation's own setting
    cut: float
    fires_at_tie: bool
    threshold: float
    one: float  # the bias's input
    units_per_z: float
    rounding: float  # the most that rounding can move a sum of whole numbers


class LayerReadout(NamedTuple):
    """As `Readout`, for a layer that learns as a whole."""

    neurons: int
    k: float
    cut: float
    fires_at_tie: bool
    threshold: float
    one: float
    units_per_z: float
    rounding: float


class LayerWork(NamedTuple):
    """Room for such a layer's numbers, one for each neuron."""

    z: Floats
    y: Floats
    errors: Floats  # for each row of the current batch


class Recording(NamedTuple):
    """Which steps to record. Training ends once there are `most` of them."""

    most: int = 0
    skip: int = 0  # rows to pass over first
    mistakes_every: int = 0  # 0 records every row; k records every kth step with a wrong row


class Trace(NamedTuple):
    """An entry for each recorded row."""

    epochs: Integers
    rows: Integers
    ends_batch: Integers
    z: Floats
    outputs: Floats
    before: Floats
    after: Floats  # once the row's whole batch is applied

    @classmethod
    def empty(cls, entries: int, size: int) -> "Trace":
        epochs, rows, ends_batch = np.empty((3, entries), np.int64)
        z, outputs = np.empty((2, entries))
        before, after = np.empty((2, entries, size))
        return cls(epochs, rows, ends_batch, z, outputs, before, after)


class Options(NamedTuple):
    rates: tuple[float, float]  # for class 0 and class 1
    decay: float
    slows_by_root: bool
    shrinkage: float  # rate * l2
    margin: float
    bias_input: float  # `one`, or 0 to hold the bias still
    batch_size: int
    shuffles_until: int  # the last epoch that gets a new order
    picks_mistakes: bool
    order_key: int
    is_step: bool
    keeps_pocket: bool
    keeps_average: bool
    stops_when_clean: bool
    tolerance: float  # negative for none
    max_updates: int
    recording: Recording
    sums_errors: bool


class Work(NamedTuple):
    """The training rows, and all that the loop changes as it goes through them."""

    x: Rows
    t: Targets  # for a layer, each row's class
    order: Integers
    w: Weights
    spare: Floats  # the pocket, or the sum for the average
    errors: Floats  # of the current batch
    stop: NDArray[np.uint8]  # set from another thread
    trace: Trace
    squared_error: Floats  # one number: the sum over this epoch so far


# What is counted from epoch to epoch, in the fields of one record.
COUNTS = ["updates", "steps", "steps_held", "pocket_errors", "draws", "last_row"]
COUNTS += ["shown", "wrong_steps", "recorded"]  # only while recording
Setup = tuple[Work, Any, Options, Any]  # the second is a readout, and the last is that record


class Epochs(NamedTuple):
    """What a solver found in some epochs in a row. Each array has an entry for each epoch."""

    moving: Floats  # the weights at its end
    candidates: Floats  # those that the run would return: the same, the pocket, or a sum
    copies: Floats  # how many vectors a candidate is the sum of
    moved: Floats  # how far the weights went
    updates: Floats
    last_rows: Floats  # the row of the latest update, or -1
    squared_errors: Floats  # the sum of (t - y)², where that is asked for
