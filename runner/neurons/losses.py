"""Losses. Each has a value, and an error that says which way the weights should move.

t is a row's target, y the output, and k the activation's own setting, such as its steepness.
The error is minus the derivative of the value by z, so learning adds rate * error * x to w.
"""

import math

from runner.registry import Registry


class Loss:
    title: str  # for the axis of a figure
    activations: tuple[str, ...] = ()  # those that it is made for; none means any with a slope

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
        return max(k * z * (1 - 2 * t), 0.0) + math.log1p(math.exp(-abs(k * z)))

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return (t - y) * k  # the logarithm's derivative cancels the rest of the slope


class Squared(Loss):
    title = "squared error / 2"

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        return (t - y) * (t - y) / 2

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return (t - y) * slope


LOSSES: Registry[Loss] = Registry("loss")
LOSSES.add("cross_entropy", CrossEntropy())
LOSSES.add("squared", Squared())
