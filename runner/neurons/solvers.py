"""The solvers that look at all the rows at once: least squares, and Newton's method."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from runner.examples import Floats
from runner.neurons import algebra
from runner.neurons.descent import Descent
from runner.neurons.fast import parts
from runner.neurons.fast.units import class_factors
from runner.neurons.problem import Problem
from runner.neurons.state import Ending, Epochs, Recording, Trace
from runner.registry import Registry

_SETTLED = 1e-10  # a step this small beside the weights, or a cost this small, ends the search
_MOST_HALVINGS = 40


class Solver(Protocol):
    def __iter__(self) -> Iterator[tuple[Epochs, Ending]]:
        """Give the epochs from 0 on, some at a time, each time with how the last one ended."""

    def recorded(self, last_epoch: int) -> tuple[list[Trace], int]:
        """The steps of each neuron, and how many steps had a wrong row in them."""


class AllAtOnce:
    """Each epoch is one step, from all the training rows."""

    def __init__(self, problem: Problem, recording: Recording) -> None:
        self.problem, self.learner = problem, problem.learner
        examples, training = problem.examples, problem.learner.training
        self.y = examples.y[: examples.ends[0]]
        self.t = problem.targets[: len(self.y)].astype(np.float64)
        self.importance = np.array(class_factors(training.class_weight, examples), float)[self.y]

    def step(self, w: Floats) -> tuple[Floats, bool]:
        """The next weights, and whether they are the answer."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[tuple[Epochs, Ending]]:
        w, training = self.problem.start[0], self.learner.training
        yield _one_epoch(w, 0.0, 0.0), Ending.RUNNING
        for _ in range(training.epochs):
            squared_error = self._squared_error(w) if training.trace else 0.0
            before, (w, is_answer) = w, self.step(w)
            moved, ending = float(np.linalg.norm(w - before)), Ending.RUNNING
            if self.problem.stop:
                ending = Ending.STOPPED
            elif is_answer or (training.tolerance is not None and moved <= training.tolerance):
                ending = Ending.CONVERGED
            yield _one_epoch(w, moved, squared_error), ending

    def _squared_error(self, w: Floats) -> float:
        z = self.problem.examples.training_inputs() @ w[:-1] + w[-1] - self.learner.threshold
        return float(((self.t - parts.outputs(self.learner, z)) ** 2).sum())

    def recorded(self, last_epoch: int) -> tuple[list[Trace], int]:
        return [Trace.empty(0, self.problem.start.shape[1])], 0


def _one_epoch(w: Floats, moved: float, squared_error: float) -> Epochs:
    numbers = [1.0, moved, float(moved > 0), -1.0, squared_error]
    return Epochs(w[np.newaxis], w[np.newaxis], *np.array(numbers)[:, np.newaxis])


class LeastSquares(AllAtOnce):
    def step(self, w: Floats) -> tuple[Floats, bool]:
        """A step has no error to square, so its sum z is fitted to -1 and +1."""
        learner = self.learner
        targets = 2.0 * self.y - 1 + learner.threshold if learner.is_step else self.t
        held = 0.0 if learner.neuron.learn_bias else w[-1]
        importance = None if learner.training.class_weight is None else self.importance
        fitted = algebra.least_squares(
            self.problem.examples,
            targets - held,
            learner.neuron.learn_bias,
            importance,
            learner.training.l2,
        )
        fitted[-1] += held
        return fitted, True


class Newton(AllAtOnce):
    def __init__(self, problem: Problem, recording: Recording) -> None:
        super().__init__(problem, recording)
        self.x = algebra.design_matrix(problem.examples, self.learner.neuron.learn_bias)
        if self.x.shape[1] ** 3 > algebra.MOST_WORK:
            raise algebra.too_large(*self.x.shape)
        self.sizes = abs(self.x).max(axis=0)
        self.penalties = np.append(np.full(self.x.shape[1] - 1, self.learner.training.l2), 0.0)

    def step(self, w: Floats) -> tuple[Floats, bool]:
        """w += rate * H⁻¹ * (minus the gradient), with the step halved until the cost falls."""
        cost, errors, curvatures = self._measure(w)
        downhill = errors @ self.x / len(self.x) - self.penalties * w
        if not (np.isfinite(downhill).all() and np.isfinite(curvatures).all()):
            return w + np.nan, False
        step = self.learner.training.learning_rate * algebra.newton_step(
            self.x, curvatures, self.penalties, downhill
        )
        # A saturated neuron has no curvature to go by, and then plain descent has to do.
        for direction in (step, downhill * (1 + abs(w).max()) / (abs(downhill).max() or 1)):
            for halvings in range(_MOST_HALVINGS):
                moved = algebra.rounded(w + direction / 2**halvings, self.sizes)
                if (lower := self._measure(moved)[0]) < cost * (1 - 1e-15):
                    is_tiny = abs(moved - w).max() <= _SETTLED * abs(moved).max()
                    # Where a line separates the rows, the weights would grow for ever.
                    return moved, bool(is_tiny or lower <= _SETTLED)
            if abs(downhill @ step) <= _SETTLED * cost and curvatures.mean() > _SETTLED:
                return algebra.rounded(
                    w + step, self.sizes
                ), True  # too near the bottom for the cost to tell
        return w, True

    def _measure(self, w: Floats) -> tuple[float, Floats, Floats]:
        """The mean loss with its penalty, and each row's error and curvature."""
        z = self.x[:, :-1] @ w[:-1] + w[-1]
        losses, errors, curvatures = (
            parts.loss_and_derivatives(self.learner, z, self.t) * self.importance
        )
        return float(losses.mean() + self.penalties @ (w * w) / 2), errors, curvatures


SOLVERS: Registry[Callable[[Problem, Recording], Solver]] = Registry("solver")
SOLVERS.add("gradient", Descent)
SOLVERS.add("least_squares", LeastSquares)
SOLVERS.add("newton", Newton)
