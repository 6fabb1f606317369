"""A learning rate, epochs and a starting bias that suit the training rows."""

import decimal
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.config.defaults import shipped
from runner.config.spec import BIAS, EPOCHS, RATE, RunSpec
from runner.examples import Examples, Inputs, dense, squared_lengths, work_of_pass
from runner.neurons.specs import Learner

_CALM = 0.5  # a larger one learns sooner, and leaves the weights swinging more
_ARRIVAL = 5.0  # after this journey, the bias is within exp(-5) of where it is going
MOST_EPOCHS, _MOST_WORK = 10_000, 3 * 10**9


@dataclass(frozen=True)
class Lengths:
    """The squared lengths of the training rows, with the bias's input of 1, and their number."""

    rows: int
    width: int
    mean: float
    longest: float
    positive_share: float
    journey: float  # how large rate * steps must be for the weights to arrive
    work: int  # the numbers that an epoch visits

    @classmethod
    def of(cls, examples: Examples) -> "Lengths":
        x, y = examples.training_inputs(), examples.y[: examples.ends[0]]
        with np.errstate(over="ignore"):
            squares = squared_lengths(x) + 1
            mean, longest = float(squares.mean()), float(squares.max())
        journey, share = _ARRIVAL, float(y.mean())
        if examples.class_count > 2:  # each neuron's class is one against the rest
            share = float(np.bincount(y)[np.unique(y)].min() / len(y))
        if longest < 1e100:
            owns = range(examples.class_count) if examples.class_count > 2 else [1]
            journey = _journey(x, np.column_stack([y == own for own in owns]))
        return cls(len(y), x.shape[1], mean, longest, share, journey, work_of_pass(x))


def _journey(x: Inputs, targets: Any) -> float:
    """Gradient descent is slow along inputs that nearly repeat each other, if the class needs them.

    Along each of the inputs' own axes, the squared error falls as exp(-2 * variance * journey).
    """
    (rows, width), journey = x.shape, _ARRIVAL
    if width > 100 or rows < 10 * width:  # slow to work out, or it would only fit the noise
        return journey
    inputs = np.column_stack([dense(x), np.ones(rows)])
    variances, axes = np.linalg.eigh(inputs.T @ inputs / rows)
    is_real = variances > 1e-9 * variances[-1]
    variances, pulls = variances[is_real], (axes.T @ (inputs.T @ targets) / rows)[is_real]
    enough = (0.02 + width / rows) * targets.var(axis=0)
    while (
        journey < 1e6 and (np.exp(-2 * variances * journey) / variances @ pulls**2 > enough).any()
    ):
        journey *= 2
    return journey


def suited(lengths: Lengths, learner: Learner) -> dict[str, Any]:
    """The value of each setting that can follow the rows."""
    rate, epochs = _rate_and_epochs(lengths, learner)
    return {RATE: rate, EPOCHS: epochs, BIAS: _bias(lengths, learner)}


def learner_for(spec: RunSpec, examples: Examples) -> Learner:
    """The learner of a further trial or fold. The first one's rows include this one's test rows."""
    if spec.from_rows is None:
        return spec.learner
    learner, values = spec.learner, suited(Lengths.of(examples), spec.learner)
    for key in spec.from_rows:
        part, _, name = key.partition(".")
        learner = replace(learner, **{part: replace(getattr(learner, part), **{name: values[key]})})
    return learner


def _rate_and_epochs(lengths: Lengths, learner: Learner) -> tuple[float, int]:
    """A rate at which no row overshoots and the weights settle, and enough epochs for that rate."""
    training, bend = learner.training, _bend(learner)
    if training.class_weight == "balanced":
        rarer = min(lengths.positive_share, 1 - lengths.positive_share)
        bend *= 0.5 / max(rarer, 1 / lengths.rows)
    elif isinstance(training.class_weight, tuple):
        bend *= max(training.class_weight)
    batch = training.rows_per_batch(lengths.rows)

    # Each row pulls its own way. The more rows a weight has, the smaller its steps can be.
    calm = _CALM * batch * math.sqrt(lengths.width / lengths.rows) / lengths.mean
    rate = 1 / (bend / min(calm, 1 / lengths.longest) + training.l2)
    rate = float(decimal.Context(1, decimal.ROUND_DOWN).create_decimal(f"{rate:.9g}"))

    needed = lengths.journey / (rate * bend * math.ceil(lengths.rows / batch))
    affordable = min(MOST_EPOCHS, _MOST_WORK // (lengths.work + 30 * lengths.rows))
    epochs = min(100 * math.ceil(needed / 100), affordable)
    return rate, max(epochs, shipped("dataset/file")["usual"]["other"]["epochs"])


def _bend(learner: Learner) -> float:
    """How fast a row's error changes with z, at the boundary between the classes."""
    if learner.activation.file or learner.loss.curvature is None:  # a hinge has only a corner
        return 1.0
    activate, k = learner.function.with_k(), learner.k
    step = 1e-4 / max(k, 1)
    around = learner.cut - step, learner.cut + step
    below, above = (learner.loss.error(1, z, *activate(z, k), k) for z in around)
    neurons = 2 if learner.is_joint else 1  # a row's own class and its rival both move
    return neurons * float(f"{(below - above) / (2 * step):.3g}")


def _bias(lengths: Lengths, learner: Learner) -> float:
    """On wide rows a ReLU fits the rows before its bias has moved, and then fails on new ones."""
    is_wide = lengths.width >= max(32, lengths.rows / 2)
    return round(lengths.positive_share, 2) if learner.cut and is_wide else 0.0
