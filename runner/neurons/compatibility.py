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
    by_rows = training.solver == "gradient"
    is_separate = not learner.is_joint
    stepwise = "training.solver=gradient"
    against_rest = "a neuron that trains each class against the rest, such as neuron=sigmoid"
    fits_bias = neuron.weights == "least_squares" or (is_drawn and training.random == "numpy")
    needs = [
        ("neuron.spread", is_drawn, "neuron.weights=uniform"),
        (
            "neuron.bias",
            not (fits_bias and neuron.learn_bias),
            "a start that does not find its own",
        ),
        ("neuron.targets", is_separate, against_rest),
        ("neuron.targets", activation.name != "relu", "an activation that can reach -1"),
        ("neuron.file", learner.has_own_rule, "neuron=custom"),
        ("neuron.params", learner.has_own_rule, "a rule of your own, with neuron=custom"),
        ("neuron.layer", learner.has_own_rule, "neuron=custom"),
        ("training.margin", learner.is_perceptron, "neuron=perceptron"),
        ("training.tolerance", not learner.is_perceptron, "neuron=sigmoid"),
        ("training.l2", is_built_in, "a built-in neuron"),
        ("training.schedule", training.decay > 0, "a training.decay above 0"),
        ("training.class_weight", is_separate, against_rest),
        *((f"training.{key}", by_rows, stepwise) for key in ("batch_size", "decay", "max_updates")),
    ]
    for key, applies, remedy in needs:
        if not applies and is_set(key):
            raise Inapplicable(
                f"{key} has no effect on this {neuron.name} neuron. Remove it. It is for {remedy}."
            )
    if learner.has_own_rule and training.class_weight and training.batch_size != 1:
        raise Inapplicable(
            "training.class_weight changes each row's rate, and your rule gets one rate for a "
            "whole batch. Use training.batch_size=1, or weigh the rows by `target` in the rule."
        )
    _check_solver(learner)
    if learner.is_joint:
        _check_layer(learner)
    is_one_at_a_time = training.batch_size == 1 and learner.stops_when_clean and is_separate
    if training.order == "random_mistake" and training.random == "numpy":
        raise Inapplicable(
            "training.random=numpy draws a new order for each epoch, and random_mistake has none. "
            "Add training.order=shuffle, or training.random=own."
        )
    if training.order == "random_mistake" and not is_one_at_a_time:
        raise Inapplicable(
            "training.order=random_mistake corrects one mistake at a time. "
            "It is for a perceptron with batches of one. Add training.order=shuffle."
        )


def _check_solver(learner: Learner) -> None:
    training, name = learner.training, f"training.solver={learner.training.solver}"
    if training.solver == "gradient":
        return
    if training.solver == "least_squares":
        is_linear = (learner.activation.name, training.loss) == ("linear", "squared")
        suits = is_linear or (learner.is_step and learner.neuron.definition.corrects)
        remedy = "neuron=adaline training.loss=squared"
    else:
        suits = learner.follows_gradient and learner.loss.curvature is not None
        remedy = "neuron=sigmoid training.loss=cross_entropy"
    if not suits or learner.is_joint or learner.has_own_rule:
        raise Inapplicable(f"{name} does not suit this {learner.neuron.name} neuron. Use {remedy}.")

    unused = {
        "training.order": training.order != "stored",
        "training.keep": training.keep == "pocket" or training.keeps_average,
        "training.trace": training.trace is True,
    }
    if training.solver == "least_squares":
        unused["training.learning_rate"] = training.learning_rate != 1
        unused["training.epochs"] = training.epochs > 1
        unused["training.tolerance"] = training.tolerance is not None
        unused["training.patience"] = training.patience is not None
        unused["neuron.weights"] = learner.neuron.weights != "zeros"
    for key in (key for key, is_set in unused.items() if is_set):
        instead = ", or use training.trace=epochs" if key == "training.trace" else ""
        raise Inapplicable(
            f"{key} has no effect with {name}, which uses all rows at once. Remove it{instead}."
        )


def _check_layer(learner: Learner) -> None:
    activation = learner.activation
    is_plain = activation.get("tie") == "one" or activation.get("steepness") == 1
    has_its_loss = learner.training.loss in (None, "cross_entropy")
    if not (activation.name in ("step", "sigmoid") and is_plain and has_its_loss):
        raise Inapplicable(
            "In a layer that learns as a whole, the largest z wins, and the outputs are a step or "
            "a softmax. Use activation=step or activation=sigmoid, with their usual tie, "
            "steepness and loss."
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
