"""Where training starts: at zero, at typed or random weights, or at the least-squares fit."""

import numpy as np

from runner.examples import Examples, Floats
from runner.neurons.algebra import least_squares
from runner.neurons.specs import Learner
from runner.streams import normals, stream, uniforms


def numpy_generator(learner: Learner, seed: int, trial: int) -> "np.random.RandomState | None":
    """The one generator of training.random=numpy. Further trials each get their own."""
    if learner.training.random != "numpy":
        return None
    return np.random.RandomState([seed, trial] if trial else seed)


def starting_layer(
    learner: Learner,
    examples: Examples,
    seed: int,
    trial: int,
    generator: "np.random.RandomState | None",
) -> Floats:
    """A row for each neuron that learns together: its weights, and then its bias."""
    neuron, features = learner.neuron, examples.x.shape[1]
    count = examples.class_count if learner.is_joint else 1
    start = np.zeros((count, features + 1))
    # Two classes are told apart by the second neuron less the first, so what is given is that.
    given = start[1:] if count == 2 else start
    given[:, -1] = neuron.bias

    if isinstance(neuron.weights, tuple):
        given[:, :-1] = neuron.weights
    elif neuron.weights == "least_squares":
        y = examples.y[: examples.ends[0]]
        for own, w in zip(range(examples.class_count)[-len(given) :], given, strict=True):
            w[:] = least_squares(examples, np.where(y == own, 1.0, -1.0), neuron.learn_bias)
    elif neuron.weights != "zeros" and generator is not None:
        size = (features + neuron.learn_bias, count)
        if neuron.weights == "uniform":
            start[:, : size[0]] = generator.uniform(-neuron.spread, neuron.spread, size).T
        else:
            start[:, : size[0]] = generator.normal(0, neuron.spread, size).T
    elif neuron.weights != "zeros":
        drawn = _short_decimals(neuron.weights, stream(seed, trial, "start"), count * features)
        scaled = [float(f"{value * neuron.spread:.12g}") for value in drawn.tolist()]
        start[:, :-1] = np.reshape(scaled, (count, features))
    return start


def _short_decimals(kind: str, key: int, count: int) -> Floats:
    """Random weights have four decimals, times the spread, so that a student can copy them."""
    if kind == "uniform":
        return np.round(2 * uniforms(key, count) - 1, 4)
    return normals(key, count)
