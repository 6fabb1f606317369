"""Record the steps of training, for the hand-worked table and for the analyses."""

import numpy as np

from runner.neurons.fast.jit import compilable
from runner.neurons.fast.scoring import judge_row, weighted_sum
from runner.neurons.fast.vectors import copy
from runner.neurons.layer_training import measure_errors
from runner.neurons.problem import Problem
from runner.neurons.state import Activate, Integers, LayerWork, Setup, Trace


@compilable
def add_squared_errors(
    batch: Integers, activate: Activate, layer: LayerWork | None, setup: Setup
) -> None:
    """Add each row's (t - y)² to the epoch's sum, before the weights learn from it."""
    work, readout, _, _ = setup
    for row in batch:
        if layer is None:
            y, _ = activate(weighted_sum(work.w, work.x, row, readout, 0.0), readout.k)
            work.squared_error[0] += (work.t[row] - y) ** 2
        else:
            measure_errors(0, row, 0.0, layer, setup)
            for error in layer.errors[0]:
                work.squared_error[0] += error**2


@compilable
def record_before(epoch: int, batch: Integers, setup: Setup) -> None:
    """Record the wanted rows of a batch, as they meet the weights."""
    work, readout, options, counts = setup
    trace, wanted = work.trace, options.recording
    has_wrong_row = False
    for i, row in enumerate(batch):
        z, is_wrong = judge_row(work.w, work.x, row, work.t[row], readout)
        is_wanted = wanted.mistakes_every == 0
        if not has_wrong_row and is_wrong:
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


def as_on_paper(trace: Trace, problem: Problem) -> Trace:
    """Turn one neuron's entries into plain numbers, with the threshold back in z."""
    units = problem.units
    z = trace.z + problem.learner.threshold
    if units.exact:  # a large threshold, taken off and put back, leaves rounding errors
        z = np.rint(z * units.units_per_z) / units.units_per_z
    return trace._replace(z=z, before=units.value(trace.before), after=units.value(trace.after))
