"""A learning rate, epochs and a starting bias that suit the training rows."""

import decimal
import math
from dataclasses import dataclass

import numpy as np

from runner.examples import Examples
from runner.neurons.specs import Learner

_CALM = 0.5  # a larger one learns sooner, and leaves the weights swinging more
_ARRIVAL = 5  # the bias comes within exp(-5) of where it is going
_MOST_EPOCHS, _MOST_WORK = 10_000, 3 * 10**9


@dataclass(frozen=True)
class Lengths:
    """The squared lengths of the training rows, with the bias's input of 1."""

    rows: int
    width: int
    mean: float
    longest: float
    positive_share: float

    @classmethod
    def of(cls, examples: Examples) -> "Lengths":
        training = examples.training()
        x = training.x if training.x.dtype == np.float64 else training.real()
        with np.errstate(over="ignore"):
            squares = np.einsum("ij,ij->i", x, x) + 1
            mean, longest = float(squares.mean()), float(squares.max())
        return cls(len(x), x.shape[1], mean, longest, float(training.y.mean()))


def suited_training(lengths: Lengths, learner: Learner) -> dict[str, float]:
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

    # The bias has only one input among many, so it is the last to arrive.
    needed = _ARRIVAL / (rate * bend * math.ceil(lengths.rows / batch))
    affordable = min(_MOST_EPOCHS, _MOST_WORK // (lengths.rows * lengths.width))
    epochs = min(100 * math.ceil(needed / 100), affordable)
    return {"learning_rate": rate, "epochs": max(training.epochs, epochs)}


def _bend(learner: Learner) -> float:
    """How fast a row's error changes with z, at the boundary between the classes."""
    if learner.activation.file:
        return 1.0
    activate, k = learner.activation.definition.with_k(), learner.k
    step = 1e-4 / max(k, 1)
    around = learner.cut - step, learner.cut + step
    below, above = (learner.loss.error(1, z, *activate(z, k), k) for z in around)
    return float(f"{(below - above) / (2 * step):.3g}")


def suited_bias(lengths: Lengths, learner: Learner) -> float:
    """On wide rows a ReLU fits the rows before its bias has moved, and then fails on new ones."""
    is_wide = lengths.width >= max(32, lengths.rows / 2)
    return round(lengths.positive_share, 2) if learner.cut and is_wide else 0.0
