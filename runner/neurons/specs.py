"""What can be said of an activation, a neuron and its training, and the named presets."""

from dataclasses import dataclass, replace

from runner.neurons.maths import LINEAR, OWN, RELU, SIGMOID, STEP, TANH
from runner.registry import Registry
from runner.settings import AUTO, FLAG, NULL, PATH, TEXT, list_of, number, one_of, setting, whole


@dataclass(frozen=True)
class Activation:
    shape: int
    usual_neuron: str
    losses: tuple[str, ...]  # the first is the default; a step has none to choose from
    settings: dict[str, object]  # those that apply, with their defaults
    cut: float = 0.0  # class 1 from this z upwards
    low_target: float = 0.0


_SQUARED = ("squared",)
ACTIVATIONS: Registry[Activation] = Registry("activation")
ACTIVATIONS.add("step", Activation(STEP, "perceptron", (), {"tie": "one"}))
ACTIVATIONS.add("threshold", Activation(STEP, "perceptron", (), {"tie": "one", "threshold": 0.5}))
ACTIVATIONS.add(
    "sigmoid", Activation(SIGMOID, "sigmoid", ("cross_entropy", "squared"), {"steepness": 1.0})
)
ACTIVATIONS.add("tanh", Activation(TANH, "gradient", _SQUARED, {}, low_target=-1.0))
ACTIVATIONS.add("relu", Activation(RELU, "gradient", _SQUARED, {}, cut=0.5))
ACTIVATIONS.add("linear", Activation(LINEAR, "adaline", _SQUARED, {}, cut=0.5))
ACTIVATIONS.add("custom", Activation(OWN, "gradient", _SQUARED, {"file": None}))


@dataclass(frozen=True)
class Neuron:
    activations: tuple[str, ...]  # the first is the usual one; empty means any with a slope
    rule: str  # "mistakes", "gradient" or "own"

    def accepts(self, activation: str) -> bool:
        if self.rule == "own":
            return True
        if self.activations:
            return activation in self.activations
        return ACTIVATIONS[activation].shape != STEP

    @property
    def usual_activation(self) -> str:
        return self.activations[0] if self.activations else "sigmoid"


NEURONS: Registry[Neuron] = Registry("neuron")
NEURONS.add("perceptron", Neuron(("step", "threshold"), "mistakes"))
NEURONS.add("sigmoid", Neuron(("sigmoid",), "gradient"))
NEURONS.add("adaline", Neuron(("linear",), "gradient"))
NEURONS.add("gradient", Neuron((), "gradient"))
NEURONS.add("custom", Neuron(("step",), "own"))


@dataclass(frozen=True)
class Named:
    name: str = setting(AUTO, TEXT, "the name in the registry")
    label: str | None = setting(None, NULL | TEXT, "the name shown, for a group file of your own")


@dataclass(frozen=True)
class ActivationSpec(Named):
    tie: str | None = setting(
        None,
        NULL | one_of("one", "zero", "mistake"),
        "the output of a step exactly at its threshold (default one); mistake predicts 0 and "
        "always updates",
    )
    threshold: float | None = setting(
        None, NULL | number(), "where the threshold activation turns to 1 (default 0.5)"
    )
    steepness: float | None = setting(
        None, NULL | number(0, above=True), "the factor on z in the sigmoid (default 1)"
    )
    file: str | None = setting(
        None, NULL | PATH, "a Python file with activate(z), which returns the output and its slope"
    )

    @property
    def definition(self) -> Activation:
        return ACTIVATIONS[self.name]


@dataclass(frozen=True)
class NeuronSpec(Named):
    weights: str | tuple[float, ...] = setting(
        "zeros",
        one_of("zeros", "uniform", "normal") | list_of(number(), "a list such as [0.3,-0.1]"),
        "the starting weights",
    )
    spread: float = setting(
        0.5, number(0, above=True), "the half-width of uniform weights, or the sd of normal ones"
    )
    bias: float = setting(0.0, number(), "the starting bias")
    learn_bias: bool = setting(True, FLAG, "whether training moves the bias")
    targets: str = setting(
        "binary", one_of("binary", "bipolar"), "whether a linear neuron aims at 0/1 or at -1/+1"
    )
    file: str | None = setting(
        None, NULL | PATH, "a Python file with update(weights, bias, x, target, learning_rate)"
    )

    @property
    def definition(self) -> Neuron:
        return NEURONS[self.name]


@dataclass(frozen=True)
class TrainingSpec:
    learning_rate: float = setting(AUTO, number(0, above=True), "the size of each update")
    epochs: int = setting(AUTO, whole(0, 10**6), "the most passes over the rows; 0 only evaluates")
    batch_size: int | str = setting(1, whole(1, 10**9) | one_of("all"), "the rows in each update")
    order: str = setting(
        AUTO,
        one_of("stored", "shuffle", "shuffle_once", "random_mistake"),
        "the order in which rows are shown",
    )
    loss: str | None = setting(
        None,
        NULL | one_of("cross_entropy", "squared"),
        "what a gradient neuron minimises (default cross_entropy for a sigmoid, else squared)",
    )
    keep: str = setting(
        "last", one_of("last", "pocket", "average", "best_validation"), "which weights to return"
    )
    l2: float = setting(0.0, number(0), "weight decay; it spares the bias")
    decay: float = setting(0.0, number(0), "the rate is divided by 1 + decay * (epoch - 1)")
    margin: float = setting(0.0, number(0), "a perceptron also updates this near its threshold")
    class_weight: str | tuple[float, float] | None = setting(
        None,
        NULL
        | one_of("balanced")
        | list_of(number(0, above=True), "[negative,positive], both above 0", 2),
        "a factor on the updates from each class",
    )
    tolerance: float | None = setting(
        None, NULL | number(0), "stop once an epoch moves the weights and bias no further than this"
    )
    patience: int | None = setting(
        None,
        NULL | whole(1, 10**6),
        "stop after this many epochs without a lower loss (for a step, without fewer errors)",
    )
    max_updates: int | None = setting(None, NULL | whole(1, 10**15), "stop after this many updates")
    trace: bool = setting(False, FLAG, "print and log each step, as when worked by hand")


@dataclass(frozen=True)
class Learner:
    """Everything about a run but its data."""

    neuron: NeuronSpec
    activation: ActivationSpec
    training: TrainingSpec

    @property
    def threshold(self) -> float:
        return self.activation.threshold or 0.0

    @property
    def is_step(self) -> bool:
        return self.activation.definition.shape == STEP

    @property
    def fires_at_tie(self) -> bool:
        return self.activation.tie in (None, "one")

    @property
    def low_target(self) -> float:
        return -1.0 if self.neuron.targets == "bipolar" else self.activation.definition.low_target

    @property
    def cut(self) -> float:
        """The class is 1 from this z upwards, once the threshold is taken off z."""
        return 0.0 if self.neuron.targets == "bipolar" else self.activation.definition.cut

    @property
    def at_rest(self) -> "Learner":
        """The same neuron, only evaluating."""
        return replace(self, training=replace(self.training, epochs=0, class_weight=None))
