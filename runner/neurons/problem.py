"""What a solver is asked: the rows, their targets, and where to start."""

from dataclasses import dataclass, field

import numpy as np

from runner.examples import Examples, Floats, Labels
from runner.neurons.fast.units import Units, choose_units
from runner.neurons.fast.vectors import as_rows
from runner.neurons.specs import Learner
from runner.neurons.starts import numpy_generator, starting_layer
from runner.neurons.state import Readout, Rows, Targets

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
    targets: Targets  # of every row; for a layer that learns as a whole, its class
    start: Floats  # a row for each neuron, counted in the units
    units: Units
    readout: Readout
    seed: int
    trial: int
    generator: "np.random.RandomState | None"  # of training.random=numpy; it has drawn the start
    stop: Stop

    @property
    def layer_size(self) -> int:
        """The neurons of the finished layer. Two classes need only one."""
        classes = (self.examples.with_all_classes or self.examples).class_count
        return classes if classes > 2 else 1


def pose(learner: Learner, examples: Examples, seed: int, trial: int, stop: Stop) -> Problem:
    generator = numpy_generator(learner, seed, trial)
    start = starting_layer(learner, examples, seed, trial, generator)
    given = examples
    if learner.has_own_rule and examples.x.dtype != np.float64:
        whole = examples.with_all_classes  # one copy of the inputs serves the whole layer
        given = Examples(whole.all_real if whole else examples.real(), examples.y, examples.ends)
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
    targets = examples.y.astype(np.int8) if learner.is_joint else targets_of(learner, examples.y)
    x, layer = as_rows(training.x), units.count(start)
    return Problem(
        learner, examples, x, targets, layer, units, readout, seed, trial, generator, stop
    )


def targets_of(learner: Learner, y: Labels) -> Targets:
    return np.array(learner.targets, np.int8)[y]
