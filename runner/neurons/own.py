"""A user's own update rule or activation, made fit for the loop to call."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from runner.errors import BadInput, Failure
from runner.examples import Examples, Floats, dense_row
from runner.isolation import Draws, isolated
from runner.neurons.specs import Learner
from runner.neurons.state import Activate, Integers, OwnRule
from runner.streams import stream
from runner.user_code import load_function

_RULE = "update", ("weights", "bias", "x", "target", "learning_rate")
_ACTIVATION = "activate", ("z",)


def load_rule(path: str) -> None:
    """Try the file, so that a fault shows before any training."""
    with isolated(0):
        load_function(path, *_RULE)


def load_activation(path: str) -> None:
    with isolated(0):
        load_function(path, *_ACTIVATION)


def own_turn(learner: Learner, seed: int, trial: int) -> AbstractContextManager[Draws | None]:
    """The block in which a user's functions are loaded and called. Built-in neurons need none."""
    if learner.neuron.file is None and learner.activation.file is None:
        return nullcontext()
    return isolated(stream(seed, trial, "own code"))


def own_rule(learner: Learner, examples: Examples) -> OwnRule:
    if learner.neuron.file is None:
        return None
    update = load_function(learner.neuron.file, *_RULE)
    targets = learner.targets

    def rule(w: Floats, batch: Integers, rate: float) -> Floats:
        (row,) = batch
        # Copies, because `weights += ...` is the natural way to write a rule.
        x, target = dense_row(examples.x, row) / examples.divisor, targets[examples.y[row]]
        returned = update(w[:-1].copy(), float(w[-1]), x, target, rate)
        changed = np.empty_like(w)
        try:
            weights, bias = returned
            if np.size(weights) != len(x):
                raise ValueError
            changed[:-1] = np.ravel(weights) * 1.0  # assignment alone would take None for NaN
            changed[-1] = float(np.asarray(bias).item())
        except (TypeError, ValueError):
            raise Failure(
                f"{update.path}: update() must end with `return weights, bias`: "
                f"{len(x)} numbers and one number. It returned {_brief(returned)}."
            ) from None
        if not learner.neuron.learn_bias:
            changed[-1] = w[-1]
        return changed

    return rule


def own_activation(learner: Learner) -> Activate | None:
    if learner.activation.file is None:
        return None
    activate = load_function(learner.activation.file, *_ACTIVATION)

    def checked(z: float, k: float) -> tuple[float, float]:
        returned = activate(np.float64(z))
        try:
            output, slope = returned
            return float(output), float(slope)
        except (TypeError, ValueError):
            raise BadInput(
                f"{activate.path}: activate(z) must end with `return output, slope`. "
                f"It returned {_brief(returned)}."
            ) from None

    return checked


def _brief(value: Any) -> str:
    return " ".join(repr(value).split())[:80]
