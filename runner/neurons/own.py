"""A user's own update rule or activation, made fit for the loop to call."""

import copy
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from runner.errors import BadInput, Failure
from runner.examples import Examples, Floats, dense_row
from runner.isolation import Draws, Strand, isolated
from runner.neurons.specs import ActivationSpec, Learner, NeuronSpec
from runner.neurons.state import Activate, Integers, OwnRule
from runner.streams import stream
from runner.user_code import UserFunction, load_function, with_keywords

_RULE = "update", ("weights", "bias", "x", "target", "learning_rate")
_ACTIVATION = "activate", ("z",)


def _load_rule(neuron: NeuronSpec) -> UserFunction:
    update = load_function(str(neuron.file), *_RULE)
    state: dict[Any, Any] = {}
    if "state" in update.further and isinstance(update.further["state"].default, dict):
        state = copy.deepcopy(update.further["state"].default)  # it holds the starting values
    return with_keywords(update, "neuron", neuron.params, {"state": state, "epoch": 0})


def _load_activation(activation: ActivationSpec) -> UserFunction:
    activate = load_function(str(activation.file), *_ACTIVATION)
    return with_keywords(activate, "activation", activation.params, {})


def check_functions(learner: Learner) -> None:
    """Try the files and their params, so that a fault shows before any training."""
    if learner.neuron.file is not None:
        with isolated(0):
            _load_rule(learner.neuron)
    if learner.activation.file is not None:
        with isolated(0):
            _load_activation(learner.activation)


def rule_remembers(learner: Learner) -> bool:
    """Tell whether a user's rule takes `state` or `epoch`, and so depends on more than weights."""
    if learner.neuron.file is None:
        return False
    with isolated(0):
        further = _load_rule(learner.neuron).further
    return "state" in further or "epoch" in further


def own_turn(learner: Learner, seed: int, trial: int) -> AbstractContextManager[Draws | None]:
    """The block in which a user's functions are loaded and called. Built-in neurons need none."""
    if learner.neuron.file is None and learner.activation.file is None:
        return nullcontext()
    return isolated(stream(seed, trial, "own code"))


def own_strand(seed: int, trial: int) -> Strand:
    """One neuron's share of that block, with the random numbers that it would have alone."""
    return Strand(stream(seed, trial, "own code"))


def own_rule(learner: Learner, examples: Examples) -> OwnRule:
    if learner.neuron.file is None:
        return None
    update = _load_rule(learner.neuron)
    takes_epoch, takes_batch = "epoch" in update.further, learner.training.batch_size != 1
    is_layer, learns_bias = learner.is_joint, learner.neuron.learn_bias
    targets = tuple(range(examples.class_count)) if is_layer else learner.targets
    step = _layer_step if is_layer else _neuron_step

    def rule(w: Floats, batch: Integers, rate: float, epoch: int) -> Floats:
        # The function gets copies, because `weights += ...` is the natural way to write a rule.
        target: Any
        if takes_batch:
            x, target = examples.real(batch), np.array(targets)[examples.y[batch]]
        else:
            row = batch[0]
            x, target = dense_row(examples.x, row) / examples.divisor, targets[examples.y[row]]
        if takes_epoch:
            update.keywords["epoch"] = epoch
        return step(update, w, x, target, rate, learns_bias)

    return rule


def _neuron_step(
    update: UserFunction, w: Floats, x: Floats, target: Any, rate: float, learns_bias: bool
) -> Floats:
    returned = update(w[:-1].copy(), float(w[-1]), x, target, rate)
    changed = np.empty_like(w)
    try:
        weights, bias = returned
        weights = np.asarray(weights).ravel()
        if len(weights) != len(w) - 1:
            raise ValueError
        changed[:-1] = weights * 1.0  # assignment alone would take None for NaN
        changed[-1] = float(np.asarray(bias).item())
    except (TypeError, ValueError):
        raise _wrong_return(update, f"{len(w) - 1} numbers and one number", returned) from None
    if not learns_bias:
        changed[-1] = w[-1]
    return changed


def _layer_step(
    update: UserFunction, w: Floats, x: Floats, target: Any, rate: float, learns_bias: bool
) -> Floats:
    layer = w.reshape(-1, x.shape[-1] + 1)
    shape = layer[:, :-1].shape
    returned = update(layer[:, :-1].copy(), layer[:, -1].copy(), x, target, rate)
    changed = np.empty_like(layer)
    try:
        weights, bias = returned
        if np.shape(weights) != shape or np.size(bias) != len(layer):
            raise ValueError
        changed[:, :-1] = np.asarray(weights) * 1.0
        changed[:, -1] = np.ravel(bias) * 1.0
    except (TypeError, ValueError):
        wanted = f"for this layer, an array of shape {shape} and {len(layer)} numbers"
        raise _wrong_return(update, wanted, returned) from None
    if not learns_bias:
        changed[:, -1] = layer[:, -1]
    return changed.ravel()


def _wrong_return(update: UserFunction, wanted: str, returned: Any) -> Failure:
    return Failure(
        f"{update.path}: update() must end with `return weights, bias`: {wanted}. "
        f"It returned {_brief(returned)}."
    )


def own_activation(learner: Learner) -> Activate | None:
    if learner.activation.file is None:
        return None
    activate = _load_activation(learner.activation)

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
