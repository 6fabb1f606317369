"""What the training loop is given and what it fills in, as tuples that Numba understands."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from runner.examples import Floats

Integers = NDArray[np.int64]
Rows = NDArray[np.uint8]  # the inputs' bytes: one for each pixel, or eight for each float

STORED, SHUFFLE, SHUFFLE_ONCE, RANDOM_MISTAKE = range(4)
ORDERS = ("stored", "shuffle", "shuffle_once", "random_mistake")
LAST, POCKET, AVERAGE, BEST_VALIDATION = range(4)
KEEPS = ("last", "pocket", "average", "best_validation")
RUNNING, CONVERGED, DIVERGED, UPDATE_LIMIT, STALLED, STOPPED = range(6)

# The loop's counters.
UPDATES, STEPS, STEPS_HELD, WRONG_STEPS, POCKET_ERRORS, COPIES, DRAWS, SHOWN, TRACED = range(9)
# The columns of a curve point: accuracy and loss of the three parts, then two counts.
TRAIN_ACCURACY, TRAIN_LOSS, VALIDATION_ACCURACY, VALIDATION_LOSS = range(4)
EPOCH_UPDATES, EPOCH_WRONG_STEPS = 6, 7


class Model(NamedTuple):
    """How weights and a row become an output and a loss. Levels are in the weights' units."""

    shape: int
    steepness: float
    fires_at_tie: bool
    cut: float
    low_target: float
    cross_entropy: bool
    threshold: float
    one: float  # the bias's input
    units_per_z: float
    doubt: float  # the most that rounding can move a sum of whole numbers


class Plan(NamedTuple):
    epochs: int
    rates: tuple[float, float]  # for class 0 and class 1
    batch_size: int
    order: int
    order_key: int
    keep: int
    bias_input: float  # `one`, or 0 to hold the bias still
    margin: float  # negative for none; 0 makes a tie a mistake
    shrinkage: float  # rate * l2
    decay: float
    stops_when_clean: bool
    tolerance: float  # negative for none
    patience: int
    max_updates: int
    snapshot_every: int


class Work(NamedTuple):
    """Weight vectors end with the bias."""

    weights: Floats
    before: Floats  # the weights as the epoch began
    spare: Floats  # the pocket, or the sum for the average
    candidate: Floats  # what the last epoch would return: the weights, the pocket or that sum
    kept: Floats  # the result so far
    order: Integers
    errors: Floats  # of the current batch
    counters: Integers
    z: Floats  # of every row: under the candidate, and in the end under the kept weights
    curves: Floats
    snapshots: Floats
    stop: NDArray[np.uint8]  # set from another thread


class Recorder(NamedTuple):
    """Room for steps. Training stops when it is full; with no room, nothing is recorded."""

    skip: int  # rows to pass over first
    mistakes_every: int  # 0 records every row; k records every kth step with a wrong row
    steps: Floats  # epoch, row, z, output, whether the row ends its batch
    before: Floats
    after: Floats
