"""What can be said of an activation, a neuron and its training. The values are in conf/."""

import functools
from dataclasses import dataclass
from typing import Any

from runner.neurons.activations import ACTIVATIONS, Activation
from runner.neurons.losses import LOSSES, Loss
from runner.neurons.rules import NEURONS, Neuron
from runner.settings import FLAG, NULL, PATH, Named, list_of, number, one_of, setting, whole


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


@dataclass(frozen=True)
class NeuronSpec(Named):
    weights: str | tuple[float, ...] = setting(
        one_of("zeros", "uniform", "normal") | list_of(number(), "a list such as [0.3,-0.1]"),
        "the starting weights",
    )
    spread: float = setting(
        number(0, above=True), "the half-width of uniform weights, or the sd of normal ones"
    )
    bias: float = setting(number(), "the starting bias")
    learn_bias: bool = setting(FLAG, "whether training moves the bias")
    targets: str = setting(
        one_of("binary", "bipolar"), "whether a linear neuron aims at 0/1 or at -1/+1"
    )
    file: str | None = setting(
        NULL | PATH, "a Python file with update(weights, bias, x, target, learning_rate)"
    )

    @property
    def definition(self) -> Neuron:
        return NEURONS[self.name]


@dataclass(frozen=True)
class TrainingSpec:
    learning_rate: float = setting(number(0, above=True), "the size of each update")
    epochs: int = setting(whole(0, 10**6), "the most passes over the rows; 0 only evaluates")
    batch_size: int | str = setting(whole(1, 10**9) | one_of("all"), "the rows in each update")
    order: str = setting(
        one_of("stored", "shuffle", "shuffle_once", "random_mistake"),
        "the order in which rows are shown",
    )
    loss: str | None = setting(NULL | one_of(*LOSSES), "what a gradient neuron minimises")
    keep: str = setting(
        one_of("last", "pocket", "average", "best_validation"), "which weights to return"
    )
    l2: float = setting(number(0), "weight decay; it spares the bias")
    decay: float = setting(number(0), "the rate is divided by 1 + decay * (epoch - 1)")
    margin: float = setting(number(0), "a perceptron also updates this near its threshold")
    class_weight: str | tuple[float, float] | None = setting(
        NULL
        | one_of("balanced")
        | list_of(number(0, above=True), "[negative,positive], both above 0", 2),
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
    trace: bool = setting(FLAG, "print and log each step, as when worked by hand")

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
        return not (self.follows_gradient or self.has_own_rule)

    @functools.cached_property
    def loss(self) -> Loss:
        """The loss or rule that scores the weights and, in a built-in neuron, moves them."""
        parts = self.neuron.definition
        is_strict = self.training.margin > 0 or self.activation.get("tie") == "mistake"
        rule = parts.strict_rule if is_strict else parts.rule
        if rule is not None and self.is_step:
            return rule
        return LOSSES[str(self.training.loss)]

    @functools.cached_property
    def threshold(self) -> float:
        return self.activation.get("threshold") or 0.0

    @functools.cached_property
    def fires_at_tie(self) -> bool:
        return self.activation.get("tie") in (None, "one")

    @functools.cached_property
    def k(self) -> float:
        """The number that the activation's function takes after z."""
        if self.is_step:
            return float(self.fires_at_tie)
        parameter = self.activation.definition.parameter
        return float(self.activation.get(parameter)) if parameter else 0.0

    @property
    def targets(self) -> tuple[int, int]:
        """The outputs wanted for class 0 and class 1."""
        return (-1, 1) if self.neuron.targets == "bipolar" else self.activation.definition.targets

    @property
    def cut(self) -> float:
        """The class is 1 from this z upwards, once the threshold is taken off z."""
        return 0.0 if self.neuron.targets == "bipolar" else self.activation.definition.cut
