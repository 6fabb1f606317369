"""Record the steps of training, for the hand-worked table and for the analyses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from runner.examples import Floats, Indices
from runner.neurons.fast.jit import compilable
from runner.neurons.fast.scoring import is_wrong, weighted_sum
from runner.neurons.fast.units import Units
from runner.neurons.fast.vectors import copy
from runner.neurons.state import Activate, Counts, Integers, Readout, Work


@dataclass(frozen=True)
class Trace:
    """One entry for each recorded row. Weight vectors end with the bias."""

    epochs: Indices
    rows: Indices
    z: Floats  # with the threshold still in it, as on paper
    outputs: Floats
    ends_batch: Floats
    before: Floats
    after: Floats  # once the row's whole batch is applied
    wrong_steps: int  # how many steps had a wrong row in them, recorded or not


class Recorder(NamedTuple):
    """Room for steps. Training stops when it is full; with no room, nothing is recorded."""

    skip: int  # rows to pass over first
    mistakes_every: int  # 0 records every row; k records every kth step with a wrong row
    steps: Floats  # epoch, row, z, output, whether the row ends its batch
    before: Floats
    after: Floats


@dataclass(frozen=True)
class Recording:
    """Which steps to record. Training ends once there are `most` of them."""

    most: int = 0
    skip: int = 0
    mistakes_every: int = 0

    def recorder(self, size: int) -> Recorder:
        before, after = np.empty((2, self.most, size))
        return Recorder(self.skip, self.mistakes_every, np.empty((self.most, 5)), before, after)


NOTHING = Recording()


@compilable
def record_before(
    recorder: Recorder,
    epoch: int,
    batch: Integers,
    activate: Activate,
    work: Work,
    readout: Readout,
    counts: Counts,
) -> int:
    """Record the wanted rows of a batch, and return the place of the first new entry."""
    first_entry: int = counts.recorded
    every, has_wrong_row = recorder.mistakes_every, False
    for i, row in enumerate(batch):
        z = weighted_sum(work.w, work.x, row, readout, 0.0)
        is_wanted = every == 0
        if not has_wrong_row and is_wrong(z, work.t[row], readout):
            has_wrong_row = True
            is_wanted = is_wanted or counts.wrong % every == 0
            counts.wrong += 1
        counts.shown += 1
        if is_wanted and counts.shown > recorder.skip and counts.recorded < len(recorder.steps):
            entry = recorder.steps[counts.recorded]
            entry[0], entry[1], entry[2] = epoch, row, z
            entry[3], entry[4] = activate(z, readout.k)[0], i == len(batch) - 1
            copy(recorder.before[counts.recorded], work.w)
            counts.recorded += 1
    return first_entry


@compilable
def record_after(recorder: Recorder, first_entry: int, w: Floats, counts: Counts) -> bool:
    """Give the batch's entries their new weights, and tell whether the recorder is full."""
    for entry in range(first_entry, counts.recorded):
        copy(recorder.after[entry], w)
    return bool(counts.recorded == len(recorder.steps))


def trace_of(
    recorder: Recorder, counts: Counts, last_epoch: int, units: Units, threshold: float
) -> Trace:
    """Turn what was recorded up to an epoch into plain numbers."""
    count = np.count_nonzero(recorder.steps[: counts.recorded, 0] <= last_epoch)
    epochs, rows, z, outputs, ends_batch = recorder.steps[:count].T
    z = z + threshold
    if units.exact:  # a large threshold, taken off and put back, leaves rounding errors
        z = np.rint(z * units.units_per_z) / units.units_per_z
    before, after = units.value(recorder.before[:count]), units.value(recorder.after[:count])
    epochs, rows = epochs.astype(np.intp), rows.astype(np.intp)
    return Trace(epochs, rows, z, outputs, ends_batch, before, after, int(counts.wrong))
