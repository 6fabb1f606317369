"""What a solver is asked: the rows, a target for each neuron on each row, and where to start."""

from dataclasses import dataclass, field

import numpy as np

from runner.examples import Examples, Floats, Labels
from runner.neurons.fast.units import Units, choose_units
from runner.neurons.fast.vectors import as_rows
from runner.neurons.specs import Learner, NeuronSpec
from runner.neurons.state import Readout, Rows, Targets
from runner.streams import normals, stream, uniforms

NEVER = 2**62


@dataclass(frozen=True)
class Stop:
    """Lets another thread end the training."""

    flag: Labels = field(default_factory=lambda: np.zeros(1, np.uint8))

    def request(self) -> None:
        self.flag[0] = 1

    def __bool__(self) -> bool:
        return bool(self.flag[0])


@dataclass(frozen=True)
class Problem:
    learner: Learner
    examples: Examples
    x: Rows  # the training rows, counted to match the units
    targets: Targets  # a row for each neuron of the layer; two classes need one neuron
    start: Floats  # a row for each neuron, counted in the units
    units: Units
    readout: Readout
    seed: int
    trial: int
    stop: Stop


def pose(learner: Learner, examples: Examples, seed: int, trial: int, stop: Stop) -> Problem:
    start = starting_weights(learner.neuron, examples.x.shape[1], seed, trial)
    given = examples
    if learner.has_own_rule and examples.x.dtype != np.float64:
        given = Examples(examples.real(), examples.y, examples.ends)
    units, training, rounding = choose_units(learner, given, start)
    readout = Readout(
        k=learner.k,
        cut=learner.cut,
        fires_at_tie=learner.fires_at_tie,
        threshold=units.threshold,
        one=float(training.divisor),
        units_per_z=units.units_per_z,
        rounding=rounding,
    )
    x, targets = as_rows(training.x), targets_of(learner, examples.y)
    layer = units.count(start)[np.newaxis]
    return Problem(learner, examples, x, targets, layer, units, readout, seed, trial, stop)


def targets_of(learner: Learner, y: Labels) -> Targets:
    return np.array([learner.targets], np.int8).take(y, axis=1)


def starting_weights(neuron: NeuronSpec, features: int, seed: int, trial: int) -> Floats:
    """Random weights have four decimals, times the spread, so that a student can copy them."""
    start = np.zeros(features + 1)
    start[-1] = neuron.bias
    if isinstance(neuron.weights, tuple):
        start[:-1] = neuron.weights
    elif neuron.weights != "zeros":
        key = stream(seed, trial, "start")
        if neuron.weights == "uniform":
            draws = np.round(2 * uniforms(key, features) - 1, 4)
        else:
            draws = normals(key, features)
        start[:-1] = [float(f"{value * neuron.spread:.12g}") for value in draws.tolist()]
    return start
