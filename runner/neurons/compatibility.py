"""Complete a learner's settings, and refuse those that would have no effect or could not learn."""

from dataclasses import replace
from typing import Any

from runner.errors import Inapplicable
from runner.neurons.specs import (
    ACTIVATIONS,
    NEURONS,
    ActivationSpec,
    Learner,
    NeuronSpec,
    TrainingSpec,
)
from runner.settings import AUTO, defaults_of, values_of


def pair(neuron: NeuronSpec, activation: ActivationSpec) -> tuple[NeuronSpec, ActivationSpec]:
    """Naming only one of the two picks the usual other."""
    if neuron.name == AUTO:
        named = activation.name != AUTO
        usual = ACTIVATIONS.find(activation.name).usual_neuron if named else "perceptron"
        neuron = replace(neuron, name=usual)
    definition = NEURONS.find(neuron.name)
    if activation.name == AUTO:
        activation = replace(activation, name=definition.usual_activation)
    applicable = ACTIVATIONS.find(activation.name).settings
    if not definition.accepts(activation.name):
        raise Inapplicable(_why_not(neuron, activation))

    values: dict[str, Any] = values_of(activation)
    for key, value in values.items():
        if key in applicable and value is None:
            values[key] = applicable[key]
        elif key not in (*applicable, "name", "label") and value is not None:
            owners = [name for name, other in ACTIVATIONS.items() if key in other.settings]
            raise Inapplicable(
                f"activation.{key} does not apply to activation={activation.name}. "
                f"Remove it, or use activation={owners[0]}."
            )
    for group, spec in (("neuron", neuron), ("activation", activation)):
        if spec.name == "custom" and spec.file is None:
            raise Inapplicable(f"{group}=custom needs your Python file. Add {group}.file=FILE.py")
    return neuron, ActivationSpec(**values)


def _why_not(neuron: NeuronSpec, activation: ActivationSpec) -> str:
    if neuron.definition.rule == "mistakes":
        reason = "the perceptron rule needs an output of 0 or 1"
    elif not activation.definition.losses:
        reason = "a step has no slope for a gradient to follow"
    else:
        reason = f"that neuron is defined by the {neuron.definition.usual_activation} activation"
    return (
        f"neuron={neuron.name} cannot learn with activation={activation.name}: {reason}. "
        f"Use neuron={activation.definition.usual_neuron}."
    )


def complete(neuron: NeuronSpec, activation: ActivationSpec, training: TrainingSpec) -> Learner:
    losses = activation.definition.losses
    if training.loss not in (None, *losses):
        has = f"only the {losses[0]} loss" if losses else "no loss to choose"
        raise Inapplicable(
            f"training.loss={training.loss} does not apply: activation={activation.name} has "
            f"{has}. Remove it, or use activation=sigmoid."
        )
    if losses and training.loss is None:
        training = replace(training, loss=losses[0])
    _refuse_idle_settings(neuron, activation, training)
    return Learner(neuron, activation, training)


def _refuse_idle_settings(
    neuron: NeuronSpec, activation: ActivationSpec, training: TrainingSpec
) -> None:
    rule = neuron.definition.rule
    needs: dict[str, tuple[bool, str]] = {
        "neuron.spread": (neuron.weights in ("uniform", "normal"), "neuron.weights=uniform"),
        "neuron.targets": (activation.name == "linear" and rule != "own", "neuron=adaline"),
        "neuron.file": (rule == "own", "neuron=custom"),
        "training.margin": (rule == "mistakes", "neuron=perceptron"),
        "training.tolerance": (rule != "mistakes", "neuron=sigmoid"),
        "training.batch_size": (rule != "own", "a built-in neuron"),
        "training.l2": (rule != "own", "a built-in neuron"),
    }
    specs = {"neuron": neuron, "training": training}
    for key, (applies, remedy) in needs.items():
        group, name = key.split(".")
        if not applies and getattr(specs[group], name) != defaults_of(type(specs[group]))[name]:
            raise Inapplicable(
                f"{key} has no effect on this {neuron.name} neuron. Remove it, or use {remedy}."
            )
    if training.order == "random_mistake" and (rule == "gradient" or training.batch_size != 1):
        raise Inapplicable(
            "training.order=random_mistake corrects one mistake at a time. "
            "Use it with neuron=perceptron and training.batch_size=1."
        )
