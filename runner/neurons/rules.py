"""The perceptron's rule, and the named neurons. The letters are those of losses.py."""

from dataclasses import dataclass

from runner.neurons.losses import Loss, side_of
from runner.registry import Registry


class PerceptronRule(Loss):
    """Correct a wrong output, and leave a right one alone."""

    title = "perceptron criterion"

    @staticmethod
    def value(t: float, z: float, y: float, k: float) -> float:
        return max(-side_of(t) * z, 0.0)  # how far z lies on the wrong side

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return t - y


class StrictPerceptronRule(PerceptronRule):
    """Also correct a row that lies exactly on the boundary, or on the edge of the margin."""

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return side_of(t) if side_of(t) * z <= 0 else 0.0


class StrictBipolarRule(PerceptronRule):
    """The same for targets of -1 and +1, where a wrong output is out by 2."""

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return 2 * t if t * z <= 0 else 0.0


class HebbRule(PerceptronRule):
    """Add the input times its target, whatever the output was."""

    @staticmethod
    def error(t: float, z: float, y: float, slope: float, k: float) -> float:
        return t


@dataclass(frozen=True)
class Neuron:
    """The parts of a neuron. Its starting values are in conf/neuron/NAME.yaml."""

    activations: tuple[str, ...] = ()  # none means any that it can learn with
    rule: Loss | None = None  # none follows the gradient of training.loss
    corrects: bool = False  # whether it learns only from mistakes, so that a clean epoch ends it
    is_own: bool = False  # the user's function updates, and the rule only scores
    is_joint: bool = False  # whether its layer learns as a whole, as in layers.py
    preset: str | None = None  # the file in conf/training/ that has its own defaults


PERCEPTRON_RULE, STEPS = PerceptronRule(), ("step", "threshold")
# For training.margin, and for a tie that counts as a mistake: by the target of class 0.
STRICT_RULES = {0: StrictPerceptronRule(), -1: StrictBipolarRule()}

NEURONS: Registry[Neuron] = Registry("neuron")
NEURONS.add("perceptron", Neuron(STEPS, PERCEPTRON_RULE, corrects=True))
NEURONS.add("hebb", Neuron(STEPS, HebbRule(), preset="one_pass"))
NEURONS.add("sigmoid", Neuron(("sigmoid",)))
NEURONS.add("adaline", Neuron(("linear",)))
NEURONS.add("gradient", Neuron())
NEURONS.add(
    "multiclass_perceptron", Neuron(("step",), PERCEPTRON_RULE, corrects=True, is_joint=True)
)
NEURONS.add("softmax", Neuron(("sigmoid",), is_joint=True))
NEURONS.add("custom", Neuron((), PERCEPTRON_RULE, corrects=True, is_own=True))
