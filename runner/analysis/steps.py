"""Training step by step, as a table worked by hand; or with a line for each epoch."""

from dataclasses import replace
from typing import Any

import numpy as np

from runner.config.spec import RunSpec
from runner.datasets.preparation import Data
from runner.model.paper import as_written
from runner.model.prediction import model_of
from runner.neurons.fitting import Fit, fit
from runner.neurons.state import Recording, Trace

MOST_TRACE_STEPS = 1000
MOST_TRACE_FEATURES = 12
_WINDOW_NUMBERS = 4_000_000

Lines = tuple[list[str], list[list[Any]], str]  # the columns, the rows, and a note on what is cut


def replay_layer(spec: RunSpec, data: Data, recording: Recording) -> list[Trace]:
    """The first trial again, through the same loop, with each neuron's steps recorded."""
    training = spec.learner.training
    keep = "last" if training.patience is None else training.keep  # else it cannot change a step
    learner = replace(spec.learner, training=replace(training, keep=keep))
    return fit(learner, data.examples, spec.seed, recording=recording).traces


def window(data: Data) -> int:
    """How many steps to record at a time, so that memory stays small. Each holds every weight."""
    return max(_WINDOW_NUMBERS // ((len(data.features) + 6) * (len(data.table.classes) - 1)), 1)


def hand_table(spec: RunSpec, data: Data) -> Lines:
    """A line for each step of each neuron. With no epochs, for each row's forward pass."""
    rows: list[list[Any]] = []
    done, steps = 0, min(window(data), MOST_TRACE_STEPS + 1)
    while len(rows) <= MOST_TRACE_STEPS:
        record = replay_layer if spec.learner.training.epochs else _forward_passes
        traces = record(spec, data, Recording(steps, skip=done))
        longest = max(len(trace.rows) for trace in traces)
        for i in range(longest):
            for k, trace in enumerate(traces):
                if i < len(trace.rows) and len(rows) <= MOST_TRACE_STEPS:
                    rows.append(step_row(spec, data, trace, i, k))
        done += longest
        if longest < steps:
            break

    notes = []
    if len(rows) > MOST_TRACE_STEPS:
        unit = "steps" if len(traces) == 1 else "lines"
        notes.append(f"The table stops after {MOST_TRACE_STEPS:,} {unit}.")
    if len(data.features) > MOST_TRACE_FEATURES:
        notes.append(f"It shows the first {MOST_TRACE_FEATURES} of {len(data.features)} inputs.")
    return step_columns(data), rows[:MOST_TRACE_STEPS], " ".join(notes)


def _forward_passes(spec: RunSpec, data: Data, wanted: Recording) -> list[Trace]:
    """The training rows as the starting weights meet them."""
    fitted = fit(spec.learner, data.examples, spec.seed)
    rows = np.arange(data.examples.ends[0])[wanted.skip :][: wanted.most]
    z = fitted.z[rows].reshape(len(rows), len(fitted.layer))
    outputs = model_of(spec.learner, fitted.layer, spec.seed).outputs(z)
    z = np.round(z + spec.learner.threshold, 12) if spec.learner.threshold else z
    zeros, traces = np.zeros(len(rows), np.int64), []
    for k, w in enumerate(fitted.layer):
        same = np.broadcast_to(w, (len(rows), len(w)))
        traces.append(Trace(zeros, rows, zeros, z[:, k], outputs[:, k], same, same))
    return traces


def step_columns(data: Data) -> list[str]:
    """`dw1` is the change of `w1`."""
    features = data.features[:MOST_TRACE_FEATURES]
    weights = [
        f"w{name[1:]}" if name[1:].isdigit() and name[0] == "x" else f"w({name})"
        for name in features
    ]
    weights.append("bias")
    neuron = ["class"] if len(data.table.classes) > 2 else []
    changes = [f"d{name}" for name in weights]
    return [
        "epoch",
        "row",
        *neuron,
        *features,
        "target",
        "z",
        "output",
        "error",
        *changes,
        *weights,
    ]


def step_row(spec: RunSpec, data: Data, trace: Trace, i: int, neuron: int = 0) -> list[Any]:
    """Entry `i` of the trace of one neuron of the layer."""
    row, classes = trace.rows[i], data.table.classes
    shown = [*range(min(len(data.features), MOST_TRACE_FEATURES)), -1]
    weights = (trace.after if trace.ends_batch[i] else trace.before)[i, shown]
    own = neuron if len(classes) > 2 else 1
    target = spec.learner.targets[int(data.examples.y[row] == own)]
    numbers = [
        *data.examples.real(slice(row, row + 1))[0, :MOST_TRACE_FEATURES],
        target,
        trace.z[i],
        trace.outputs[i],
        target - trace.outputs[i],
        *_change(trace.before[i, shown], weights),
        *weights,
    ]
    place = [int(trace.epochs[i]), int(data.rows[row]) + 1]
    name = [classes[neuron]] if len(classes) > 2 else []
    return [*place, *name, *(float(f"{number:.12g}") + 0.0 for number in numbers)]


def _change(before: Any, after: Any) -> list[float]:
    """Subtract the numbers as they are written, so that 1000.1 less 1000 is 0.1."""
    pairs = zip(before, after, strict=True)
    return [
        float(as_written(new) - as_written(old)) if np.isfinite(new - old) else new - old
        for old, new in pairs
    ]


def epoch_table(fitted: Fit) -> Lines:
    """A line for each epoch. Of a long run, the first ones and the last."""
    curves = {"updates": fitted.curves["epoch_updates"]}
    curves |= {
        name: fitted.curves[name]
        for name in ("squared_error", *fitted.curves)
        if name != "epoch_updates"
    }
    epochs, note = list(range(fitted.epochs + 1)), ""
    if fitted.epochs > MOST_TRACE_STEPS:
        epochs[MOST_TRACE_STEPS:] = [fitted.epochs]
        note = f"The table has the first {MOST_TRACE_STEPS:,} epochs and the last."
    rows: list[list[Any]] = [
        [epoch, *(float(curve[epoch]) for curve in curves.values())] for epoch in epochs
    ]
    rows[0][1:3] = None, None  # epoch 0 is the start
    return ["epoch", *curves], rows, note
