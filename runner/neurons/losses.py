"""Losses. Each has a value, and an error that says which way the weights should move.

t is a row's target, y the output, and k the activation's own setting, such as its steepness.
The error is minus the derivative of the value by z, so learning adds rate * error * x to w.
"""

import math
from typing import Any

from runner.registry import Registry


def side_of(t: float) -> float:
    """+1 for a row of class 1 and -1 for the others, whether their target is 0 or -1."""
    return 1.0 if t == 1 else -1.0


class Loss:
    title: str  # for the axis of a figure
    activations: tuple[str, ...] = ()  # those that it is made for; none means any with a slope
    is_bipolar = False  # whether it always takes targets of -1 and +1
    # For Newton's method: minus the derivative of the error by z. It takes the same arguments.
    curvature: Any = None

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        raise NotImplementedError

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        raise NotImplementedError


class CrossEntropy(Loss):
    title = "cross-entropy"
    activations = ("sigmoid",)

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        # This is -t log(y) - (1 - t) log(1 - y), in a form that cannot overflow.
        return max(-side_of(t) * k * z, 0.0) + math.log1p(math.exp(-abs(k * z)))

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        # The logarithm's derivative cancels the rest of the slope. y is a probability, so a
        # target of -1 counts as 0.
        return (max(t, 0.0) - y) * k

    @staticmethod
    def curvature(t: float, z: float, y: float, slope: float, k: float) -> float:
        return slope * k


class Squared(Loss):
    title = "squared error / 2"

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        return (t - y) * (t - y) / 2

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return (t - y) * slope

    @staticmethod
    def curvature(t: float, z: float, y: float, slope: float, k: float) -> float:
        return slope * slope  # exact for a linear neuron, and Gauss and Newton's for the others


class Hinge(Loss):
    title = "hinge loss"
    activations = ("linear",)
    is_bipolar = True

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        return max(1 - t * z, 0.0)

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return t if t * z <= 1 else 0.0


LOSSES: Registry[Loss] = Registry("loss")
LOSSES.add("cross_entropy", CrossEntropy())
LOSSES.add("squared", Squared())
LOSSES.add("hinge", Hinge())
