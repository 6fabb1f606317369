"""Training step by step: the hand-worked table, and where two runs part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.config.spec import RunSpec
from runner.datasets.preparation import Data
from runner.examples import Floats
from runner.neurons.fitting import fit
from runner.neurons.problem import starting_weights
from runner.neurons.state import Recording, Trace

MOST_TRACE_STEPS = 1000
MOST_TRACE_FEATURES = 12
_WINDOW_NUMBERS = 4_000_000
_MOST_WINDOWS = 60


def replay(spec: RunSpec, data: Data, recording: Recording) -> Trace:
    """The first trial again, through the same loop, with its steps recorded."""
    training = spec.learner.training
    keep = "last" if training.patience is None else training.keep  # else it cannot change a step
    learner = replace(spec.learner, training=replace(training, keep=keep))
    return fit(learner, data.examples, spec.seed, recording=recording).trace


def _window(data: Data) -> int:
    """How many steps to record at a time, so that memory stays small. Each holds every weight."""
    return max(_WINDOW_NUMBERS // (len(data.features) + 6), 1)


def hand_table(spec: RunSpec, data: Data) -> tuple[list[str], list[list[Any]], str]:
    """The columns, a row for each step, and a note on whatever is cut."""
    rows: list[list[Any]] = []
    while len(rows) <= MOST_TRACE_STEPS:
        wanted = min(_window(data), MOST_TRACE_STEPS + 1 - len(rows))
        trace = replay(spec, data, Recording(wanted, skip=len(rows)))
        rows += [_step_row(spec, data, trace, i) for i in range(len(trace.rows))]
        if len(trace.rows) < wanted:
            break
    notes = []
    if len(rows) > MOST_TRACE_STEPS:
        notes.append(f"The table stops after {MOST_TRACE_STEPS:,} steps.")
    if len(data.features) > MOST_TRACE_FEATURES:
        notes.append(f"It shows the first {MOST_TRACE_FEATURES} of {len(data.features)} inputs.")
    return step_columns(data), rows[:MOST_TRACE_STEPS], " ".join(notes)


def step_columns(data: Data) -> list[str]:
    features = data.features[:MOST_TRACE_FEATURES]
    weights = [
        f"w{name[1:]}" if name[1:].isdigit() and name[0] == "x" else f"w({name})"
        for name in features
    ]
    return ["epoch", "row", *features, "target", "z", "output", *weights, "bias"]


def _step_row(spec: RunSpec, data: Data, trace: Trace, i: int) -> list[Any]:
    row = trace.rows[i]
    weights = (trace.after if trace.ends_batch[i] else trace.before)[i]
    numbers = [
        *data.examples.real(slice(row, row + 1))[0, :MOST_TRACE_FEATURES],
        spec.learner.targets[data.examples.y[row]],
        trace.z[i],
        trace.outputs[i],
        *weights[:-1][:MOST_TRACE_FEATURES],
        weights[-1],
    ]
    shown = [float(f"{number:.12g}") + 0.0 for number in numbers]
    return [int(trace.epochs[i]), int(data.rows[row]) + 1, *shown]


@dataclass(frozen=True)
class Parting:
    verdict: str
    columns: Sequence[str] = ()
    rows: Sequence[list[Any]] = ()  # the step at which the runs part, once for each
    is_same: bool = False


def first_parting(specs: tuple[RunSpec, RunSpec], data: tuple[Data, Data]) -> Parting:
    widths = [len(d.features) for d in data]
    if widths[0] != widths[1]:
        return Parting(f"They differ from the start: {widths[0]} inputs against {widths[1]}.")
    starts = [starting_weights(s.learner.neuron, widths[0], s.seed, 0) for s in specs]
    for spec, start in zip(specs, starts, strict=True):
        start[-1] -= spec.learner.threshold
    if not _close(starts[0], starts[1]).all():
        return Parting("They part before the first step: the starting weights differ.")

    window = _window(data[0])
    done = 0
    for _ in range(_MOST_WINDOWS):
        recording = Recording(window, skip=done)
        traces = [replay(spec, d, recording) for spec, d in zip(specs, data, strict=True)]
        runs = list(zip(specs, data, traces, strict=True))
        common = min(len(trace.rows) for trace in traces)
        shown, moved = zip(*(_steps(*run, common) for run in runs), strict=True)
        same_rows = _close(*shown).all(axis=1)
        same_weights = _close(*moved).all(axis=1)
        if not (same_rows & same_weights).all():
            i = int(np.argmin(same_rows & same_weights))
            cause = "they are shown different examples"
            if same_rows[i]:
                cause = "the weights after it differ"
            if same_rows[i] and _is_rounded_tie(specs, traces, i):
                cause += ", because z is a tie that one of them computes with rounding errors"
            when = f"step {done + i + 1:,}, in epoch {traces[0].epochs[i]}"
            rows = [_step_row(*run, i) for run in runs]
            return Parting(f"They part at {when}: {cause}.", step_columns(data[0]), rows)
        done += common
        if common < window:
            if len(traces[0].rows) == len(traces[1].rows):
                return Parting(f"They never part: all {done:,} steps are the same.", is_same=True)
            first = "first" if len(traces[0].rows) == common else "second"
            return Parting(f"They agree for {done:,} steps, and then the {first} stops.")
    return Parting(f"They agree for {done:,} steps; later steps were not compared.")


def _steps(spec: RunSpec, data: Data, trace: Trace, count: int) -> tuple[Floats, Floats]:
    """The examples shown, and the weights after each, with the threshold folded in."""
    rows = trace.rows[:count]
    moved = np.where(trace.ends_batch[:, None], trace.after, trace.before)[:count]
    moved[:, -1] -= spec.learner.threshold
    return np.column_stack([data.examples.real(rows), data.examples.y[rows]]), moved


def _close(a: Floats, b: Floats) -> Any:
    """Equal but for rounding, which is relative to the largest number in the vector."""
    return abs(a - b) <= 1e-9 * np.maximum(abs(a), abs(b)).max(axis=-1, keepdims=True) + 1e-14


def _is_rounded_tie(specs: tuple[RunSpec, RunSpec], traces: list[Trace], i: int) -> bool:
    ties = all(
        abs(t.z[i] - s.learner.threshold) < 1e-12 for s, t in zip(specs, traces, strict=True)
    )
    alike = specs[0].learner.activation.get("tie") == specs[1].learner.activation.get("tie")
    has_own_rule = any(spec.learner.neuron.file for spec in specs)
    return bool(ties and alike and has_own_rule and traces[0].before[i].any())
