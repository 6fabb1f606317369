"""The perceptron's rule, and the named neurons. The letters are those of losses.py."""

from dataclasses import dataclass

from runner.neurons.losses import Loss
from runner.registry import Registry


class PerceptronRule(Loss):
    """Correct a wrong output, and leave a right one alone."""

    title = "perceptron criterion"

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        return max(z * (1 - 2 * t), 0.0)  # how far z lies on the wrong side

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return t - y


class StrictPerceptronRule(PerceptronRule):
    """Also correct a row that lies exactly on the boundary, or on the edge of the margin."""

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        side = 2 * t - 1
        if side * z <= 0:
            return side
        return 0.0


@dataclass(frozen=True)
class Neuron:
    """The parts of a neuron. Its starting values are in conf/neuron/NAME.yaml."""

    activations: tuple[str, ...] = ()  # none means any that it can learn with
    rule: Loss | None = None  # none follows the gradient of training.loss
    strict_rule: Loss | None = None  # for training.margin and activation.tie=mistake
    is_own: bool = False  # the user's function updates, and the rule only scores


NEURONS: Registry[Neuron] = Registry("neuron")
NEURONS.add("perceptron", Neuron(("step", "threshold"), PerceptronRule(), StrictPerceptronRule()))
NEURONS.add("sigmoid", Neuron(("sigmoid",)))
NEURONS.add("adaline", Neuron(("linear",)))
NEURONS.add("gradient", Neuron())
NEURONS.add("custom", Neuron((), PerceptronRule(), StrictPerceptronRule(), is_own=True))
