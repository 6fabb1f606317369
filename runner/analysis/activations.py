"""The same weights under every activation, and what small changes of those weights do."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.analysis.result import Result
from runner.config.spec import resolve
from runner.examples import Examples, Floats, Indices, dense
from runner.model.forward import Model
from runner.model.prediction import model_of
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.fast.parts import accuracy_and_loss, outputs
from runner.neurons.specs import Learner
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
    models: dict[str, Model]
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


@functools.cache
def plain_learner(activation: str, **settings: Any) -> Learner:
    config = {"dataset": {"name": "and"}, "activation": {"name": activation, **settings}}
    return resolve(config).learner


def _models(result: Result) -> dict[str, Model]:
    """Each is given z less the run's threshold, so `threshold` answers as `step` does."""
    own = result.spec.learner.activation
    models = {}
    for name, definition in ACTIVATIONS.items():
        if "file" not in definition.settings:
            settings = {"tie": own.get("tie")} if definition.is_step else {}
            models[name] = model_of(plain_learner(name, **settings), result.fit.layer)
    return models | {own.name: result.model}


def steep_sigmoid(z: Floats, steepness: float) -> Floats:
    return outputs(plain_learner("sigmoid", steepness=steepness), z)


def compare_activations(result: Result) -> ActivationComparison:
    models = _models(result)
    sample, rows = training_sample(result.data.examples, MOST_ROWS)
    z, y = result.fit.z[rows], sample.y
    by_z = np.argsort(z, kind="stable")[evenly(len(z), _SHOWN_ROWS)]
    shown = np.arange(len(z)) if len(z) <= _SHOWN_ROWS else by_z
    step = models["step"].outputs(z)
    fewer, fewer_rows = training_sample(result.data.examples, _NUDGED_ROWS)
    return ActivationComparison(
        models=models,
        z=z,
        y=y.astype(np.float64),
        shown_rows=shown,
        table_rows=result.data.rows[rows[shown]],
        outputs={name: model.outputs(z[shown]) for name, model in models.items()},
        accuracy={name: float((model.classes(z) == y).mean()) for name, model in models.items()},
        nudges=_nudges(result, models, fewer, result.fit.z[fewer_rows]),
        loss_slice=_loss_slice(result, models, fewer, result.fit.z[fewer_rows]),
        gaps=[float(abs(steep_sigmoid(z, k) - step).mean()) for k in STEEPNESSES],
    )


def _nudges(result: Result, models: dict[str, Model], sample: Examples, z: Floats) -> list[Nudge]:
    w = result.weights_and_bias
    key = stream(result.spec.seed, 0, "nudge")
    directions = normals(key, _DIRECTIONS // 2 * len(w)).reshape(-1, len(w))
    directions *= (np.linalg.norm(w) or 1) / np.linalg.norm(directions, axis=1, keepdims=True)
    shifts = replace(models["linear"], layer=directions).z(sample.x, sample.divisor)
    shifts = np.vstack([shifts, -shifts])  # each direction and its opposite
    nudges = []
    for name, model in models.items():
        before, classes = model.outputs(z), model.classes(z)
        for amount in NUDGES:
            moved = z + amount * shifts
            change = abs(model.outputs(moved) - before)
            flipped = float((model.classes(moved) != classes).mean())
            nudges.append(Nudge(name, amount, float(change.mean()), float(change.max()), flipped))
    return nudges


def _loss_slice(result: Result, models: dict[str, Model], sample: Examples, z: Floats) -> LossSlice:
    weights = result.fit.weights
    j = int(abs(weights).argmax())
    x = dense(sample.x[:, [j]])[:, 0] / sample.divisor
    z = z - result.spec.learner.cut
    # Far enough for many rows to change sides, even where one weight is a small part of z.
    crossings = abs(z[x != 0] / x[x != 0])
    reach = max(2 * abs(weights[j]), float(np.median(crossings)) if len(crossings) else 0) or 1.0
    offsets = np.linspace(-reach, reach, 161)
    step, sigmoid = models["step"], plain_learner("sigmoid")
    errors = [(step.classes(z + offset * x) != sample.y).mean() for offset in offsets]
    losses = [accuracy_and_loss(sigmoid, z + offset * x, sample.y)[1] for offset in offsets]
    name = result.data.features[j]
    return LossSlice(name, weights[j], weights[j] + offsets, np.array(errors), np.array(losses))
