"""Refuse settings that would have no effect, and neurons that could not learn."""

from collections.abc import Callable
from typing import Any

from runner.errors import Inapplicable
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.losses import LOSSES
from runner.neurons.rules import NEURONS
from runner.neurons.specs import Learner


def why_it_cannot_learn(neuron: str, activation: str) -> str | None:
    parts, is_step = NEURONS.find(neuron), ACTIVATIONS.find(activation).is_step
    if parts.is_own or activation in parts.activations:
        return None
    if parts.rule is not None:
        return f"the {neuron} rule needs an output of 0 or 1"
    if is_step:
        return "a step has no slope for a gradient to follow"
    if parts.activations:
        return f"that neuron is defined by the {parts.activations[0]} activation"
    return None


def check_learner(learner: Learner, usual_neuron: str, is_set: Callable[[str], Any]) -> None:
    """`usual_neuron` suits the activation. `is_set` tells a setting from its default."""
    neuron, activation, training = learner.neuron, learner.activation, learner.training
    if reason := why_it_cannot_learn(neuron.name, activation.name):
        raise Inapplicable(
            f"neuron={neuron.name} cannot learn with activation={activation.name}: {reason}. "
            f"Use neuron={usual_neuron}."
        )
    _check_loss(learner)
    is_drawn = neuron.weights in ("uniform", "normal")
    is_built_in = not learner.has_own_rule
    needs = {
        "neuron.spread": (is_drawn, "neuron.weights=uniform"),
        "neuron.targets": (activation.name == "linear" and is_built_in, "neuron=adaline"),
        "neuron.file": (learner.has_own_rule, "neuron=custom"),
        "training.margin": (learner.is_perceptron, "neuron=perceptron"),
        "training.tolerance": (not learner.is_perceptron, "neuron=sigmoid"),
        "training.batch_size": (is_built_in, "a built-in neuron"),
        "training.l2": (is_built_in, "a built-in neuron"),
    }
    for key, (applies, remedy) in needs.items():
        if not applies and is_set(key):
            raise Inapplicable(
                f"{key} has no effect on this {neuron.name} neuron. Remove it. It is for {remedy}."
            )
    is_one_at_a_time = training.batch_size == 1 and not learner.follows_gradient
    if training.order == "random_mistake" and not is_one_at_a_time:
        raise Inapplicable(
            "training.order=random_mistake corrects one mistake at a time. "
            "It is for a perceptron with batches of one. Add training.order=shuffle."
        )


def _check_loss(learner: Learner) -> None:
    name, chosen = learner.activation.name, learner.training.loss
    suited = [key for key, loss in LOSSES.items() if name in (loss.activations or (name,))]
    if learner.is_step and chosen is not None:
        has = "no loss to choose"
    elif not learner.is_step and chosen not in suited:
        has = f"only the {' or '.join(suited)} loss"
    else:
        return
    raise Inapplicable(
        f"training.loss={chosen} does not apply: activation={name} has {has}. "
        "Remove it, or add training.loss=null."
    )
