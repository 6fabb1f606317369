"""The same weights under every activation, and what small changes of those weights do.

Of a layer, the outputs and the weight that varies are one neuron's. Nudges, accuracy and losses
are the whole layer's.
"""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.analysis.metrics import confusion
from runner.analysis.result import Result
from runner.config.spec import resolve
from runner.examples import Examples, Floats, Indices, Labels, dense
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
_NUDGED_ROWS = 4000  # shared among the neurons of a layer
_FEWEST_NUDGED_ROWS = 400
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
    neuron: int | None = None  # of a layer: the class whose z this is, and whose rows have y = 1


def evenly(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def training_sample(examples: Examples, most: int) -> tuple[Examples, Indices]:
    rows = evenly(examples.ends[0], most)
    if len(rows) == examples.ends[0]:
        return examples.training(), rows
    size = len(rows)
    return Examples(examples.x[rows], examples.y[rows], (size, size, size), examples.divisor), rows


def rival_z(z: Floats, own: int | Labels) -> Floats:
    """The largest z of any class but `own`, which may be one class for each row."""
    is_own = np.arange(z.shape[-1]) == np.asarray(own)[..., np.newaxis]
    rival: Floats = np.where(is_own, -np.inf, z).max(axis=-1)
    return rival


@functools.cache
def plain_learner(activation: str, **settings: Any) -> Learner:
    config = {"dataset": {"name": "and"}, "activation": {"name": activation, **settings}}
    return resolve(config).learner


def _models(result: Result, layer: Floats) -> dict[str, Model]:
    """Each is given z less the run's threshold, so `threshold` answers as `step` does."""
    learner, models = result.spec.learner, {}
    for name, definition in ACTIVATIONS.items():
        if "file" not in definition.settings:
            plain = _plain_step(learner, name) if definition.is_step else plain_learner(name)
            models[name] = model_of(plain, layer)
    return models | {learner.activation.name: model_of(learner, layer, result.spec.seed)}


def _plain_step(learner: Learner, name: str = "step") -> Learner:
    """A step from 0 to 1, which decides a tie as this learner does."""
    return plain_learner(name, tie="one" if learner.fires_at_tie else "zero")


def _hardest_class(result: Result) -> int:
    """The class with the lowest recall on the training rows."""
    examples, rows = result.data.examples, slice(result.data.examples.ends[0])
    predicted = result.model.classes(result.fit.z[rows])
    counts = confusion(predicted, examples.y[rows], examples.class_count)
    totals = counts.sum(axis=1)
    return int(((totals - counts.diagonal()) / np.maximum(totals, 1)).argmax())


def steep_sigmoid(z: Floats, steepness: float) -> Floats:
    return outputs(plain_learner("sigmoid", steepness=steepness), z)


def compare_activations(result: Result) -> ActivationComparison:
    layer, learner = result.fit.layer, result.spec.learner
    models = of_layer = _models(result, layer)
    sample, rows = training_sample(result.data.examples, MOST_ROWS)
    z, y, neuron = result.fit.z[rows], sample.y, None
    accuracy = {name: float((model.classes(z) == y).mean()) for name, model in models.items()}
    if result.model.has_several_classes:
        neuron = _hardest_class(result)
        models = _models(result, layer[[neuron]])
        z, y = z[:, neuron], sample.against_rest(neuron).y
    by_z = np.argsort(z, kind="stable")[evenly(len(z), _SHOWN_ROWS)]
    shown = np.arange(len(z)) if len(z) <= _SHOWN_ROWS else by_z
    step = outputs(_plain_step(learner), z)
    most = max(_NUDGED_ROWS // len(layer), _FEWEST_NUDGED_ROWS)
    fewer, fewer_rows = training_sample(result.data.examples, most)
    return ActivationComparison(
        models=models,
        z=z,
        y=y.astype(np.float64),
        shown_rows=shown,
        table_rows=result.data.rows[rows[shown]],
        outputs={name: model.outputs(z[shown]) for name, model in models.items()},
        accuracy=accuracy,
        nudges=_nudges(result, of_layer, fewer, result.fit.z[fewer_rows]),
        loss_slice=_loss_slice(result, of_layer["step"], fewer, result.fit.z[fewer_rows], neuron),
        gaps=[float(abs(steep_sigmoid(z, k) - step).mean()) for k in STEEPNESSES],
        neuron=neuron,
    )


def _nudges(result: Result, models: dict[str, Model], sample: Examples, z: Floats) -> list[Nudge]:
    layer = result.fit.layer
    w = layer.ravel()
    key = stream(result.spec.seed, 0, "nudge")
    directions = normals(key, _DIRECTIONS // 2 * len(w)).reshape(-1, len(w))
    directions *= (np.linalg.norm(w) or 1) / np.linalg.norm(directions, axis=1, keepdims=True)
    directions = directions.reshape(-1, layer.shape[1])
    shifts = replace(models["linear"], layer=directions).z(sample.x, sample.divisor)
    if result.model.has_several_classes:  # as in z, the neurons come last
        shifts = shifts.reshape(-1, len(layer), len(z)).swapaxes(1, 2)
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


def _loss_slice(
    result: Result, step: Model, sample: Examples, z: Floats, neuron: int | None
) -> LossSlice:
    weights, sigmoid = result.fit.layer[neuron or 0, :-1], plain_learner("sigmoid")
    j = int(abs(weights).argmax())
    x = dense(sample.x[:, [j]])[:, 0] / sample.divisor
    if neuron is None:
        z = z - result.spec.learner.cut
        distances, shift = z, x
    else:
        distances, shift = z[:, neuron] - rival_z(z, neuron), np.zeros_like(z)
        shift[:, neuron] = x
        if result.spec.learner.is_joint:
            sigmoid = resolve({"dataset": {"name": "and"}, "neuron": {"name": "softmax"}}).learner
    # Far enough for many rows to change sides, even where one weight is a small part of z.
    crossings = abs(distances[x != 0] / x[x != 0])
    reach = max(2 * abs(weights[j]), float(np.median(crossings)) if len(crossings) else 0) or 1.0
    offsets = np.linspace(-reach, reach, 161)
    errors = [(step.classes(z + offset * shift) != sample.y).mean() for offset in offsets]
    losses = [accuracy_and_loss(sigmoid, z + offset * shift, sample.y)[1] for offset in offsets]
    name = result.data.features[j]
    return LossSlice(name, weights[j], weights[j] + offsets, np.array(errors), np.array(losses))
