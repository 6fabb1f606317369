"""The registries' definitions as machine code, and their use on whole arrays.

A user's own activation is Python, so the same loops then run as Python.
"""

import functools
from typing import Any

import numpy as np
from numba.extending import overload

from runner.examples import PARTS, Floats, Inputs, Labels
from runner.isolation import seeded
from runner.neurons import layers
from runner.neurons.activations import Activation
from runner.neurons.fast import exp
from runner.neurons.fast.held_out import HeldOut
from runner.neurons.fast.jit import FunctionValue, compilable, compiled
from runner.neurons.fast.scoring import (
    RowLoss,
    fill_derivatives,
    fill_dots,
    fill_outputs,
    fill_scores,
    finish_z,
)
from runner.neurons.fast.vectors import aligned, as_rows
from runner.neurons.losses import Loss, side_of
from runner.neurons.own import own_activation, own_turn
from runner.neurons.problem import Problem, targets_of
from runner.neurons.specs import Learner
from runner.neurons.state import Epochs, Readout
from runner.streams import stream

_compiled_scores, _compiled_outputs = compiled(fill_scores), compiled(fill_outputs)
_callable_from_machine_code = functools.cache(compilable)
_compiled_layer_outputs = compiled(layers.fill_layer_outputs)
_compiled_derivatives = compiled(fill_derivatives)
for _function in (
    exp.reduced,
    exp.exp,
    exp.expm1,
    side_of,
    layers.winner,
    layers.softmax,
    layers.winner_takes_all,
):
    compilable(_function)


@overload(exp.power_of_two)  # type: ignore[untyped-decorator]
def _power_from_its_bits(k: Any) -> Any:
    def power(k: Any) -> Any:
        return np.int64((k + 1023) << 52).view(np.float64)

    return power


@functools.cache
def activate(activation: Activation) -> Any:
    _callable_from_machine_code(activation.function)
    return FunctionValue(activation.with_k(), activation.function.__name__, 2, results=2)


@functools.cache
def error(loss: Loss) -> Any:
    return FunctionValue(loss.error, loss.error.__qualname__, 5)


@functools.cache
def _curvature(loss: Loss) -> Any:
    return FunctionValue(loss.curvature, loss.curvature.__qualname__, 5)


@functools.cache
def _row_loss(activation: Activation, loss: Loss) -> Any:
    """Compile the two together, so that an output which the loss does not use is skipped."""
    function = _callable_from_machine_code(activation.function)
    value = _callable_from_machine_code(loss.value)
    name = f"{type(loss).__name__}_{function.__name__}"
    if activation.parameter:
        return FunctionValue(lambda t, z, k: value(t, z, function(z, k)[0], k), name, 3)
    return FunctionValue(lambda t, z, k: value(t, z, function(z)[0], k), name, 3)


def _own_loss(learner: Learner) -> RowLoss:
    own, value = own_activation(learner), learner.loss.value
    assert own is not None
    return lambda t, z, k: value(t, z, own(z, k)[0], k)


class Scorer:
    """Scores the candidates of one fit."""

    def __init__(self, problem: Problem) -> None:
        learner, examples = problem.learner, problem.examples
        self.problem = problem
        self.held_out = HeldOut(learner, examples) if len(examples.parts) > 1 else None
        # A user's activation may remember what it saw, or draw numbers. So each part is scored
        # by a copy of its own, with numbers of its own, and training never notices.
        self.own_losses: dict[str, RowLoss] = {}
        if learner.activation.file is not None:
            for part in examples.parts:
                with own_turn(learner, problem.seed, problem.trial):
                    self.own_losses[part] = _own_loss(learner)

    def score(self, found: Epochs, scores: Floats) -> Floats:
        """Fill in each candidate's accuracy and loss on each part, and return its z."""
        problem, size = self.problem, self.problem.start.shape[1]
        learner, examples, readout, t = (
            problem.learner,
            problem.examples,
            problem.readout,
            problem.targets,
        )
        vectors = np.ascontiguousarray(found.candidates).reshape(-1, size)
        neurons = len(vectors) // len(scores)
        copies = found.copies.repeat(neurons)
        z: Floats = np.empty((len(vectors), len(t)))
        fill_dots(z, 0, aligned(vectors), size, problem.x)
        finish_z(z, vectors, copies, problem.x, examples.ends[0], readout)
        if self.held_out:
            self.held_out.fill(z, problem.units.values(vectors, copies))

        if neurons > 1:
            z = z.reshape(len(scores), neurons, len(t)).transpose(0, 2, 1)
            for part, rows in examples.parts.items():
                scores[:, PARTS.index(part)] = _layer_scores(learner, z[:, rows], examples.y[rows])
            return z
        if not self.own_losses:
            loss = _row_loss(learner.function, learner.loss)
            _compiled_scores(scores, z, t, examples.ends, loss, readout)
        for part, own_loss in self.own_losses.items():
            rows, its_scores = examples.parts[part], scores[:, PARTS.index(part) :]
            with seeded(stream(problem.seed, problem.trial, f"{part} loss")):
                fill_scores(its_scores, z[:, rows], t[rows], (len(t[rows]),), own_loss, readout)
        return z


def _layer_scores(learner: Learner, z: Floats, y: Labels) -> Floats:
    """The accuracy and loss of layers that learn as a whole. z is by layer, row and neuron."""
    losses = layers.layer_losses(z, z[:, np.arange(len(y)), y], learner.is_step)
    return np.column_stack([(z.argmax(axis=2) == y).mean(axis=1), losses.mean(axis=1)])


def accuracy_and_loss(learner: Learner, z: Floats, y: Labels, seed: int = 0) -> tuple[float, float]:
    """For a layer, z has a column for each neuron."""
    if z.ndim == 2 and learner.is_joint:
        ((accuracy, loss),) = _layer_scores(learner, z[np.newaxis], y).tolist()
        return accuracy, loss
    if z.ndim == 2:
        each = [(own, (y == k).view(np.uint8)) for k, own in enumerate(z.T)]
        losses = [accuracy_and_loss(learner, *against_rest, seed)[1] for against_rest in each]
        return float((z.argmax(axis=1) == y).mean()), sum(losses)

    scores, t, ends = np.empty((1, 3, 2)), targets_of(learner, y), (len(y), len(y), len(y))
    readout = Readout(learner.k, learner.cut, learner.fires_at_tie, 0.0, 1.0, 1.0, 0.0)
    if learner.activation.file is None:
        loss = _row_loss(learner.function, learner.loss)
        _compiled_scores(scores, np.array([z]), t, ends, loss, readout)
    else:
        with own_turn(learner, seed, 0):
            fill_scores(scores, np.array([z]), t, ends, _own_loss(learner), readout)
    return float(scores[0, 0, 0]), float(scores[0, 0, 1])


def outputs(learner: Learner, z: Floats, seed: int = 0, trial: int = 0) -> Floats:
    """The seed and the trial matter only to a user's activation that draws random numbers."""
    flat, found = np.array(z, np.float64).ravel(), np.empty(z.size)
    if learner.activation.file is None:
        _compiled_outputs(found, flat, activate(learner.function), learner.k)
    else:
        with own_turn(learner, seed, trial):
            own = own_activation(learner)
            assert own is not None
            fill_outputs(found, flat, own, learner.k)
    return found.reshape(z.shape)


def layer_outputs(learner: Learner, z: Floats) -> Floats:
    """The outputs of a layer that learns as a whole. The last axis of z runs over its neurons."""
    rows = np.array(z, np.float64, order="C").reshape(-1, z.shape[-1])
    found = np.empty_like(rows)
    _compiled_layer_outputs(found, rows, learner.is_step)
    return found.reshape(z.shape)


def class_scores(learner: Learner, z: Floats) -> Floats:
    """How strongly each row is put in each class, as a ROC curve ranks the rows.

    In a layer that learns as a whole, a z means nothing until it is set against the others.
    """
    if z.ndim == 1 or not learner.is_joint:
        return z
    if not learner.is_step:
        return layer_outputs(learner, z)
    second, best = np.hsplit(np.sort(z, axis=1)[:, -2:], 2)
    best_rival = np.where(z == best, second, best)
    return z - best_rival


def loss_and_derivatives(learner: Learner, z: Floats, t: Floats) -> Floats:
    """Each row's loss, error and curvature, as three rows."""
    found, loss = np.empty((3, len(z))), learner.loss
    if own := own_activation(learner):
        fill_derivatives(
            found, z, t, own, _own_loss(learner), loss.error, loss.curvature, learner.k
        )
    else:
        function = learner.function
        definitions = activate(function), _row_loss(function, loss), error(loss), _curvature(loss)
        _compiled_derivatives(found, z, t, *definitions, learner.k)
    return found


def dot_products(layer: Floats, x: Inputs) -> Floats:
    """Return w·x for each neuron and row, without the bias."""
    z = np.empty((len(layer), x.shape[0]))
    fill_dots(z, 0, aligned(layer), layer.shape[1], as_rows(x))
    return z
