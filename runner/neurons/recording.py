"""Record the steps of training, for the hand-worked table and for the analyses."""

import numpy as np

from runner.neurons.fast.jit import compilable
from runner.neurons.fast.scoring import is_wrong, weighted_sum
from runner.neurons.fast.vectors import copy
from runner.neurons.problem import Problem
from runner.neurons.state import Integers, Setup, Trace


def empty_trace(entries: int, size: int) -> Trace:
    epochs, rows, ends_batch = np.empty((3, entries), np.int64)
    z, outputs = np.empty((2, entries))
    before, after = np.empty((2, entries, size))
    return Trace(epochs, rows, ends_batch, z, outputs, before, after)


@compilable
def record_before(epoch: int, batch: Integers, setup: Setup) -> None:
    """Record the wanted rows of a batch, as they meet the weights."""
    work, readout, options, counts = setup
    trace, wanted = work.trace, options.recording
    has_wrong_row = False
    for i, row in enumerate(batch):
        z = weighted_sum(work.w, work.x, row, readout, 0.0)
        is_wanted = wanted.mistakes_every == 0
        if not has_wrong_row and is_wrong(z, work.t[row], readout):
            has_wrong_row = True
            is_wanted = is_wanted or counts.wrong_steps % wanted.mistakes_every == 0
            counts.wrong_steps += 1
        counts.shown += 1
        if is_wanted and counts.shown > wanted.skip and counts.recorded < wanted.most:
            entry = counts.recorded
            trace.epochs[entry], trace.rows[entry] = epoch, row
            trace.ends_batch[entry] = i == len(batch) - 1
            trace.z[entry] = z
            copy(trace.before[entry], work.w)
            counts.recorded += 1


@compilable
def record_after(first_entry: int, setup: Setup) -> bool:
    """Give the batch's entries their new weights, and tell whether the trace is full."""
    work, _, options, counts = setup
    for entry in range(first_entry, counts.recorded):
        copy(work.trace.after[entry], work.w)
    return bool(counts.recorded == options.recording.most)


def as_on_paper(trace: Trace, count: int, problem: Problem) -> Trace:
    """Turn the first entries into plain numbers, with the threshold back in z."""
    trace, units = Trace._make([column[:count] for column in trace]), problem.units
    z = trace.z + problem.learner.threshold
    if units.exact:  # a large threshold, taken off and put back, leaves rounding errors
        z = np.rint(z * units.units_per_z) / units.units_per_z
    return trace._replace(z=z, before=units.value(trace.before), after=units.value(trace.after))
