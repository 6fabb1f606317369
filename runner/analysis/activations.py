"""The same weights under every activation, and what small changes of those weights do."""

from dataclasses import dataclass, replace

import numpy as np

from runner.analysis.result import Result
from runner.examples import Examples, Floats, Indices
from runner.neurons.compatibility import complete, pair
from runner.neurons.specs import ACTIVATIONS, ActivationSpec, Learner, NeuronSpec, TrainingSpec
from runner.neurons.training import Responder
from runner.streams import normals, stream

MOST_ROWS = 20_000
NUDGES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)  # as shares of the length of (w, b)
STEEPNESSES = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
_DIRECTIONS = 8
_NUDGED_ROWS = 4000
_SHOWN_ROWS = 32

SAME_FLIPS = (
    "With equal weights, step and sigmoid flip the same decisions (but for a row exactly at the "
    "threshold, where the tie rule decides). What differs is how far the outputs move."
)


@dataclass(frozen=True)
class Nudge:
    activation: str
    amount: float
    mean_output_change: float
    max_output_change: float
    flipped_share: float


@dataclass(frozen=True)
class LossSlice:
    """One weight varies, and the rest stay."""

    feature: str
    weight: float
    values: Floats
    step_errors: Floats  # the share of rows wrong
    sigmoid_loss: Floats


@dataclass(frozen=True)
class ActivationComparison:
    responders: dict[str, Responder]
    z: Floats  # of the training rows used, less the threshold
    y: Floats
    shown_rows: Indices  # a few of them, across the range of z
    table_rows: Indices  # where those stand in the dataset
    outputs: dict[str, Floats]
    accuracy: dict[str, float]
    nudges: list[Nudge]
    loss_slice: LossSlice
    gaps: list[float]  # the mean distance from sigmoid to step, for each of STEEPNESSES


def evenly(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def training_sample(examples: Examples, most: int) -> tuple[Examples, Indices]:
    rows = evenly(examples.ends[0], most)
    if len(rows) == examples.ends[0]:
        return examples.training(), rows
    size = len(rows)
    return Examples(examples.x[rows], examples.y[rows], (size, size, size), examples.divisor), rows


def plain_responder(activation: ActivationSpec) -> Responder:
    training = TrainingSpec(learning_rate=1.0, epochs=0, order="stored")
    return Responder(complete(*pair(NeuronSpec(), activation), training))


def _responders(learner: Learner) -> dict[str, Responder]:
    """Each sees z less the run's threshold, so `threshold` answers as `step` does."""
    tie = learner.activation.tie
    specs = {name: ActivationSpec(name) for name in ACTIVATIONS if name != "custom"}
    specs |= {name: replace(specs[name], tie=tie) for name in ("step", "threshold")}
    responders = {name: plain_responder(spec) for name, spec in specs.items()}
    return responders | {learner.activation.name: Responder(learner)}


def compare_activations(result: Result) -> ActivationComparison:
    responders = _responders(result.spec.learner)
    sample, rows = training_sample(result.data.examples, MOST_ROWS)
    z, y = result.fit.z[rows], sample.y
    by_z = np.argsort(z, kind="stable")[evenly(len(z), _SHOWN_ROWS)]
    shown = np.arange(len(z)) if len(z) <= _SHOWN_ROWS else by_z
    step = responders["step"].outputs(z)
    steeper = (plain_responder(ActivationSpec("sigmoid", steepness=k)) for k in STEEPNESSES)
    fewer, fewer_rows = training_sample(result.data.examples, _NUDGED_ROWS)
    return ActivationComparison(
        responders=responders,
        z=z,
        y=y.astype(np.float64),
        shown_rows=shown,
        table_rows=result.data.rows[rows[shown]],
        outputs={name: r.outputs(z[shown]) for name, r in responders.items()},
        accuracy={name: float((r.classes(z) == y).mean()) for name, r in responders.items()},
        nudges=_nudges(result, responders, fewer, result.fit.z[fewer_rows]),
        loss_slice=_loss_slice(result, responders, fewer, result.fit.z[fewer_rows]),
        gaps=[float(abs(sigmoid.outputs(z) - step).mean()) for sigmoid in steeper],
    )


def _nudges(
    result: Result, responders: dict[str, Responder], sample: Examples, z: Floats
) -> list[Nudge]:
    w = result.weights_and_bias
    key = stream(result.spec.seed, 0, "nudge")
    directions = normals(key, _DIRECTIONS // 2 * len(w)).reshape(-1, len(w))
    directions *= (np.linalg.norm(w) or 1) / np.linalg.norm(directions, axis=1, keepdims=True)
    linear = responders["linear"]
    shifts = np.array([linear.z(direction, sample) for direction in directions])
    shifts = np.vstack([shifts, -shifts])  # each direction and its opposite
    nudges = []
    for name, responder in responders.items():
        outputs, classes = responder.outputs(z), responder.classes(z)
        for amount in NUDGES:
            moved = z + amount * shifts
            change = abs(responder.outputs(moved) - outputs)
            flipped = float((responder.classes(moved) != classes).mean())
            nudges.append(Nudge(name, amount, float(change.mean()), float(change.max()), flipped))
    return nudges


def _loss_slice(
    result: Result, responders: dict[str, Responder], sample: Examples, z: Floats
) -> LossSlice:
    weights = result.fit.weights
    j = int(abs(weights).argmax())
    x = sample.x[:, j] / sample.divisor
    z = z - result.spec.learner.cut
    # Far enough for many rows to change sides, even where one weight is a small part of z.
    crossings = abs(z[x != 0] / x[x != 0])
    reach = max(2 * abs(weights[j]), float(np.median(crossings)) if len(crossings) else 0) or 1.0
    offsets = np.linspace(-reach, reach, 161)
    step, sigmoid = responders["step"], plain_responder(ActivationSpec("sigmoid"))
    errors = [(step.classes(z + offset * x) != sample.y).mean() for offset in offsets]
    losses = [sigmoid.accuracy_and_loss(z + offset * x, sample.y)[1] for offset in offsets]
    name = result.data.features[j]
    return LossSlice(name, weights[j], weights[j] + offsets, np.array(errors), np.array(losses))
