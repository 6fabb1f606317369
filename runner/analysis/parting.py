"""Find the step at which two runs part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.analysis.steps import replay_layer, step_columns, step_row, window
from runner.config.spec import RunSpec
from runner.datasets.preparation import Data
from runner.examples import Floats
from runner.names import counted
from runner.neurons.fitting import fit
from runner.neurons.state import Recording, Trace

_MOST_WINDOWS = 60


@dataclass(frozen=True)
class Parting:
    verdict: str
    columns: Sequence[str] = ()
    rows: Sequence[list[Any]] = ()  # the step at which the runs part, once for each
    is_same: bool = False


def first_parting(specs: tuple[RunSpec, RunSpec], data: tuple[Data, Data]) -> Parting:
    if early := _parting_at_the_start(specs, data):
        return Parting(early)
    done, size = 0, window(data[0])
    for _ in range(_MOST_WINDOWS):
        recording = Recording(size, skip=done)
        layers = [replay_layer(*run, recording) for run in zip(specs, data, strict=True)]
        pairs = list(zip(*layers, strict=True))  # both runs' traces, for each neuron
        differences = [
            (*found, k) for k, pair in enumerate(pairs) if (found := _differ(specs, data, pair))
        ]
        if differences:
            i, cause, k = min(differences)
            when = f"step {done + i + 1:,}, in epoch {pairs[k][0].epochs[i]}"
            rows = [step_row(*run, i, k) for run in zip(specs, data, pairs[k], strict=True)]
            return Parting(f"They part at {when}: {cause}.", step_columns(data[0]), rows)

        lengths = [[len(trace.rows) for trace in pair] for pair in pairs]
        if uneven := [pair for pair in lengths if pair[0] != pair[1]]:
            one, other = min(uneven, key=min)
            which = "first" if one < other else "second"
            shared = counted(done + min(one, other), "step")
            return Parting(f"They agree for {shared}, and then the {which} stops.")
        done += (longest := max(map(max, lengths)))
        if longest < size:
            return Parting(f"They never part: all {done:,} steps are the same.", is_same=True)
    return Parting(f"They agree for {done:,} steps; later steps were not compared.")


def _parting_at_the_start(specs: tuple[RunSpec, RunSpec], data: tuple[Data, Data]) -> str | None:
    for what, sizes in (
        ("inputs", [len(own.features) for own in data]),
        ("classes", [len(own.table.classes) for own in data]),
    ):
        if sizes[0] != sizes[1]:
            return f"They differ from the start: {sizes[0]} {what} against {sizes[1]}."
    starts = []
    for spec, own in zip(specs, data, strict=True):
        training = spec.learner.training
        if training.solver != "gradient":
            return f"training.solver={training.solver} takes no steps row by row to compare."
        at_rest = replace(spec.learner, training=replace(training, epochs=0))
        starts.append(fit(at_rest, own.examples, spec.seed).layer.copy())
        starts[-1][:, -1] -= spec.learner.threshold
    if not _close(starts[0], starts[1]).all():
        return "They part before the first step: the starting weights differ."
    return None


def _differ(
    specs: tuple[RunSpec, RunSpec], data: tuple[Data, Data], traces: tuple[Trace, ...]
) -> tuple[int, str] | None:
    """The first entry in which one neuron's traces differ, and how."""
    common = min(len(trace.rows) for trace in traces)
    runs = zip(specs, data, traces, strict=True)
    shown, moved = zip(*(_steps(*run, common) for run in runs), strict=True)
    same_rows = _close(*shown).all(axis=1)
    same = same_rows & _close(*moved).all(axis=1)
    if same.all():
        return None
    i = int(np.argmin(same))
    if not same_rows[i]:
        return i, "they are shown different examples"
    cause = "the weights after it differ"
    if _is_rounded_tie(specs, traces, i):
        cause += ", because z is a tie that one of them computes with rounding errors"
    return i, cause


def _steps(spec: RunSpec, data: Data, trace: Trace, count: int) -> tuple[Floats, Floats]:
    """The examples shown, and the weights after each, with the threshold folded in."""
    rows = trace.rows[:count]
    moved = np.where(trace.ends_batch[:, None], trace.after, trace.before)[:count]
    moved[:, -1] -= spec.learner.threshold
    return np.column_stack([data.examples.real(rows), data.examples.y[rows]]), moved


def _close(a: Floats, b: Floats) -> Any:
    """Equal but for rounding, which is relative to the largest number in the vector."""
    return abs(a - b) <= 1e-9 * np.maximum(abs(a), abs(b)).max(axis=-1, keepdims=True) + 1e-14


def _is_rounded_tie(specs: tuple[RunSpec, RunSpec], traces: tuple[Trace, ...], i: int) -> bool:
    ties = all(
        abs(t.z[i] - s.learner.threshold) < 1e-12 for s, t in zip(specs, traces, strict=True)
    )
    alike = specs[0].learner.activation.get("tie") == specs[1].learner.activation.get("tie")
    has_own_rule = any(spec.learner.neuron.file for spec in specs)
    return bool(ties and alike and has_own_rule and traces[0].before[i].any())
