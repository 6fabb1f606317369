"""What can be said of an activation, a neuron and its training. The values are in conf/."""

import functools
from dataclasses import dataclass, replace
from typing import Any

from runner.errors import BadInput
from runner.neurons.activations import ACTIVATIONS, BIPOLAR_FORMS, Activation
from runner.neurons.losses import LOSSES, Loss
from runner.neurons.rules import NEURONS, STRICT_RULES, Neuron
from runner.settings import (
    FLAG,
    NULL,
    PATH,
    Allowed,
    Keywords,
    Named,
    list_of,
    number,
    one_of,
    params_setting,
    setting,
    whole,
)

_NUMBERS = list_of(number(), "a list such as [0.3,-0.1]")
NO_HIDDEN_LAYERS = (
    "This program trains one neuron or one layer, so it has no hidden layers. "
    "For a curved boundary, as XOR needs, add dataset.degree=2."
)


def _is_layer(value: Any) -> Any:
    if type(value) in (int, float, list, tuple):  # a count of layers, or their sizes
        raise BadInput(
            "neuron.layer must be true or false: whether your own rule trains a neuron for each "
            f"class at once. {NO_HIDDEN_LAYERS}"
        )
    return FLAG.convert(value)


@dataclass(frozen=True)
class ActivationSpec(Named):
    settings: tuple[tuple[str, Any], ...] = ()  # those that its definition declares

    @property
    def definition(self) -> Activation:
        return ACTIVATIONS[self.name]

    def get(self, key: str) -> Any:
        """Return a setting, or None if this activation has no such setting."""
        return dict(self.settings).get(key)

    @property
    def file(self) -> str | None:
        path: str | None = self.get("file")
        return path

    @property
    def params(self) -> Keywords | None:
        params: Keywords | None = self.get("params")
        return params


@dataclass(frozen=True)
class NeuronSpec(Named):
    weights: str | tuple[Any, ...] = setting(
        one_of("zeros", "uniform", "normal", "least_squares")
        | _NUMBERS
        | list_of(_NUMBERS, "such a list for each class"),
        "the starting weights",
    )
    spread: float = setting(
        number(0, above=True), "the half-width of uniform weights, or the sd of normal ones"
    )
    bias: Any = setting(
        number() | list_of(number(), "a list with one for each class"), "the starting bias"
    )
    learn_bias: bool = setting(FLAG, "whether training moves the bias")
    targets: str = setting(
        one_of("binary", "bipolar"), "whether the targets are 0 and 1, or -1 and +1"
    )
    file: str | None = setting(
        NULL | PATH, "a Python file with update(weights, bias, x, target, learning_rate)"
    )
    params: Keywords | None = params_setting("neuron", "update")
    layer: bool | None = setting(
        NULL | Allowed(FLAG.text, _is_layer, FLAG.words),
        "whether that function trains a whole layer at once",
    )

    @property
    def definition(self) -> Neuron:
        return NEURONS[self.name]


@dataclass(frozen=True)
class TrainingSpec:
    solver: str = setting(
        one_of("gradient", "least_squares", "newton"), "how the weights are found"
    )
    learning_rate: float = setting(number(0, above=True), "the size of each update")
    epochs: int = setting(whole(0, 10**6), "the most passes over the rows; 0 only evaluates")
    batch_size: int | str = setting(whole(1, 10**9) | one_of("all"), "the rows in each update")
    order: str = setting(
        one_of("stored", "shuffle", "shuffle_once", "random_mistake"),
        "the order in which rows are shown",
    )
    random: str = setting(
        one_of("own", "numpy"), "what draws the start and the order; numpy is its RandomState(seed)"
    )
    loss: str | None = setting(NULL | one_of(*LOSSES), "what a gradient neuron minimises")
    keep: str = setting(
        one_of("last", "pocket", "average", "best_validation", "best_average"),
        "which weights to return",
    )
    l2: float = setting(number(0), "weight decay; it spares the bias")
    decay: float = setting(number(0), "the rate is divided by 1 + decay * (epoch - 1)")
    schedule: str = setting(
        one_of("inverse", "sqrt"), "whether the rate is divided by that, or by its square root"
    )
    margin: float = setting(number(0), "a perceptron also updates this near its threshold")
    class_weight: str | tuple[float, ...] | None = setting(
        NULL
        | one_of("balanced")
        | list_of(number(0, above=True), "[negative,positive] or one for each class, above 0"),
        "a factor on the updates from each class",
    )
    tolerance: float | None = setting(
        NULL | number(0), "stop once an epoch moves the weights and bias no further than this"
    )
    patience: int | None = setting(
        NULL | whole(1, 10**6),
        "stop after this many epochs without a lower loss (for a step, without fewer errors)",
    )
    max_updates: int | None = setting(NULL | whole(1, 10**15), "stop after this many updates")
    trace: bool | str = setting(
        FLAG | one_of("epochs"), "print and log each step, as when worked by hand; or each epoch"
    )

    @property
    def keeps_average(self) -> bool:
        return self.keep in ("average", "best_average")

    @property
    def keeps_best(self) -> bool:
        """Whether the validation rows choose the epoch whose weights are returned."""
        return self.keep in ("best_validation", "best_average")

    def rows_per_batch(self, rows: int) -> int:
        return rows if self.batch_size == "all" else min(int(self.batch_size), rows)


@dataclass(frozen=True)
class Learner:
    """Everything about a run but its data."""

    neuron: NeuronSpec
    activation: ActivationSpec
    training: TrainingSpec

    @property
    def is_step(self) -> bool:
        return self.activation.definition.is_step

    @property
    def has_own_rule(self) -> bool:
        return self.neuron.definition.is_own

    @property
    def follows_gradient(self) -> bool:
        return self.neuron.definition.rule is None

    @property
    def is_perceptron(self) -> bool:
        return self.stops_when_clean and not self.has_own_rule

    @property
    def stops_when_clean(self) -> bool:
        return self.neuron.definition.corrects and self.training.solver == "gradient"

    @property
    def is_joint(self) -> bool:
        """Whether the layer learns as a whole, and not each class against the rest."""
        return self.neuron.definition.is_joint or bool(self.neuron.layer)

    def of_class(self, own: int) -> "Learner":
        """The learner of one class against the rest, with what was given for that class."""
        weights, bias = self.neuron.weights, self.neuron.bias
        if isinstance(weights[0], tuple):
            weights = weights[own]
        bias = bias[own] if isinstance(bias, tuple) else bias
        training, factors = self.training, self.training.class_weight
        if isinstance(factors, tuple) and len(factors) > 2:
            training = replace(training, class_weight=(1.0, factors[own]))
        return Learner(replace(self.neuron, weights=weights, bias=bias), self.activation, training)

    @functools.cached_property
    def loss(self) -> Loss:
        """The loss or rule that scores the weights and, in a built-in neuron, moves them."""
        parts = self.neuron.definition
        if parts.rule is None or not self.is_step:
            return LOSSES[str(self.training.loss)]
        is_strict = self.training.margin > 0 or self.activation.get("tie") in (
            "mistake",
            "mistake_one",
        )
        return STRICT_RULES[self.targets[0]] if parts.corrects and is_strict else parts.rule

    @functools.cached_property
    def function(self) -> Activation:
        """The activation as it is used: stretched, if its output must reach a target of -1."""
        if self.is_bipolar and self.training.loss != "cross_entropy":
            return BIPOLAR_FORMS.get(self.activation.name, self.activation.definition)
        return self.activation.definition

    @functools.cached_property
    def threshold(self) -> float:
        return self.activation.get("threshold") or 0.0

    @functools.cached_property
    def fires_at_tie(self) -> bool:
        """In a layer that learns as a whole, a tie goes to the first class."""
        return not self.is_joint and self.activation.get("tie") in (None, "one", "mistake_one")

    @functools.cached_property
    def k(self) -> float:
        """The number that the activation's function takes after z."""
        if self.is_step:
            return float(self.fires_at_tie)
        parameter = self.activation.definition.parameter
        return float(self.activation.get(parameter)) if parameter else 0.0

    @functools.cached_property
    def is_bipolar(self) -> bool:
        loss = self.training.loss
        return self.neuron.targets == "bipolar" or (loss is not None and LOSSES[loss].is_bipolar)

    @property
    def targets(self) -> tuple[int, int]:
        """The outputs wanted for class 0 and class 1."""
        return (-1, 1) if self.is_bipolar else self.activation.definition.targets

    @property
    def cut(self) -> float:
        """The class is 1 from this z upwards, once the threshold is taken off z."""
        return 0.0 if self.is_bipolar else self.activation.definition.cut
