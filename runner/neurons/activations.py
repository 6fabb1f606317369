"""Activations. Each turns z = w·x + b into the output y, and also gives the slope dy/dz."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from runner.neurons.fast.exp import exp, expm1
from runner.registry import Registry
from runner.settings import PATH, Setting, number, one_of, params_of_function

Function = TypeVar("Function", bound=Callable[..., tuple[float, float]])


@dataclass(frozen=True, eq=False)
class Activation:
    function: Callable[..., tuple[float, float]]  # takes z, and perhaps one setting by its name
    settings: dict[str, Setting]
    targets: tuple[int, int]  # the outputs wanted for class 0 and class 1
    cut: float  # the class is 1 from this z upwards
    is_step: bool
    is_bounded: bool

    @property
    def parameter(self) -> str | None:
        """The name of the function's argument after z, if it has one."""
        code = self.function.__code__
        return code.co_varnames[1] if code.co_argcount > 1 else None

    def with_k(self) -> Callable[[float, float], tuple[float, float]]:
        """Return the function with two arguments, z and its setting k, whether it uses k or not."""
        function = self.function
        if self.parameter:
            return lambda z, k: function(z, k)
        return lambda z, k: function(z)


ACTIVATIONS: Registry[Activation] = Registry("activation")


def activation(
    name: str,
    *,
    targets: tuple[int, int] = (0, 1),
    cut: float = 0.0,
    is_step: bool = False,
    is_bounded: bool = True,
    **settings: Setting,
) -> Callable[[Function], Function]:
    """Register a function. Its settings have their values in conf/activation/NAME.yaml."""

    def register(function: Function) -> Function:
        ACTIVATIONS.add(name, Activation(function, settings, targets, cut, is_step, is_bounded))
        return function

    return register


def fires(z: Any, cut: Any, fires_at_tie: float) -> Any:
    """Tell whether the class is 1, for one z or for an array. Every tie is decided here."""
    return z >= cut if fires_at_tie else z > cut


TIE = Setting(
    one_of("one", "zero", "mistake", "mistake_one"),
    "the output of a step exactly at its threshold; the last two always update, and give 0 or 1",
)
THRESHOLD = Setting(number(), "where the output turns to 1")
STEEPNESS = Setting(number(0, above=True), "the factor on z")
LEAK = Setting(number(0, 1), "the slope below 0")
FILE = Setting(PATH, "a Python file with activate(z), which returns the output and its slope")
PARAMS = params_of_function("activation", "activate")


@activation("threshold", is_step=True, tie=TIE, threshold=THRESHOLD)
@activation("step", is_step=True, tie=TIE)
def step(z: float, fires_at_tie: float) -> tuple[float, float]:
    """1 above 0, and 0 below. A threshold has already been taken off z."""
    if fires(z, 0.0, fires_at_tie):
        return 1.0, 0.0
    return 0.0, 0.0


def bipolar_step(z: float, fires_at_tie: float) -> tuple[float, float]:
    """The step for targets of -1 and +1."""
    if fires(z, 0.0, fires_at_tie):
        return 1.0, 0.0
    return -1.0, 0.0


@activation("sigmoid", steepness=STEEPNESS)
def sigmoid(z: float, steepness: float) -> tuple[float, float]:
    """1 / (1 + exp(-steepness * z))."""
    e = exp(-abs(steepness * z))  # a negative power cannot overflow, and the curve is symmetric
    y = (1.0 if z >= 0 else e) / (1 + e)
    return y, steepness * e / ((1 + e) * (1 + e))


@activation("bipolar_sigmoid", targets=(-1, 1), steepness=STEEPNESS)
def bipolar_sigmoid(z: float, steepness: float) -> tuple[float, float]:
    """2 * sigmoid(z) - 1, which runs from -1 to 1."""
    e = exp(-abs(steepness * z))
    y = math.copysign(expm1(-abs(steepness * z)) / (1 + e), z)
    return y, 2 * steepness * e / ((1 + e) * (1 + e))


@activation("tanh", targets=(-1, 1))
def tanh(z: float) -> tuple[float, float]:
    """(1 - exp(-2z)) / (1 + exp(-2z))."""
    e = exp(-2 * abs(z))
    y = math.copysign(expm1(-2 * abs(z)) / (1 + e), z)
    return y, 4 * e / ((1 + e) * (1 + e))


@activation("relu", cut=0.5, is_bounded=False)
def relu(z: float) -> tuple[float, float]:
    """max(0, z). The slope at 0 is 1, so that training can leave a zero start."""
    if z < 0:
        return 0.0, 0.0
    return z, 1.0


@activation("leaky_relu", cut=0.5, is_bounded=False, leak=LEAK)
def leaky_relu(z: float, leak: float) -> tuple[float, float]:
    """z from 0 upwards, and leak * z below, so that the neuron never stops learning."""
    if z < 0:
        return leak * z, leak
    return z, 1.0


@activation("linear", cut=0.5, is_bounded=False)
def linear(z: float) -> tuple[float, float]:
    """z itself."""
    return z, 1.0


@activation("custom", is_bounded=False, file=FILE, params=PARAMS)
def custom(z: float) -> tuple[float, float]:
    """Stands for the `activate` in the user's file, which own.py calls in its place."""
    return math.nan, math.nan


_BIPOLAR_STEP = Activation(bipolar_step, {}, (-1, 1), 0.0, is_step=True, is_bounded=True)
# What takes the place of an activation that runs from 0 to 1, where it has to reach -1.
BIPOLAR_FORMS = {
    "step": _BIPOLAR_STEP,
    "threshold": _BIPOLAR_STEP,
    "sigmoid": ACTIVATIONS["bipolar_sigmoid"],
}
