"""A setting that would do nothing, or a pair that cannot learn, is refused with the reason."""

import re

import pytest

import runner
from runner.errors import BadInput

OWN_RULE = "neuron=custom neuron.file=rule.py"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("neuron=perceptron activation=sigmoid", "needs an output of 0 or 1. Use neuron=sigmoid"),
        ("neuron=gradient activation=step", "a step has no slope"),
        ("neuron=adaline activation=tanh", "defined by the linear activation"),
        ("activation=step activation.threshold=1", "Remove it, or use activation=threshold"),
        ("activation=tanh activation.steepness=2", "activation.steepness does not apply"),
        ("activation=sigmoid activation.tie=zero", "activation.tie does not apply"),
        ("activation=sigmoid activation.file=rule.py", "activation.file does not apply"),
        ("training.loss=squared", "activation=step has no loss to choose"),
        ("neuron=adaline training.loss=cross_entropy", "has only the squared or hinge loss"),
        ("neuron=sigmoid training.margin=1", "training.margin has no effect"),
        ("training.tolerance=0.1", "training.tolerance has no effect"),
        ("neuron.spread=2", "neuron.spread has no effect"),
        ("activation=relu neuron.targets=bipolar", "neuron.targets has no effect"),
        ("neuron.file=rule.py", "neuron.file has no effect"),
        ("neuron=sigmoid training.order=random_mistake", "one mistake at a time"),
        ("training.order=random_mistake training.batch_size=2", "one mistake at a time"),
        (f"{OWN_RULE} training.l2=0.1", "training.l2 has no effect"),
        (f"{OWN_RULE} training.batch_size=2 training.class_weight=balanced", "a whole batch"),
        (f"{OWN_RULE} training.margin=1", "training.margin has no effect"),
        ("neuron=custom", "Add neuron.file=FILE.py"),
        ("activation=custom", "Add activation.file=FILE.py"),
        ("training.keep=best_validation", "needs validation rows"),
        ("dataset=blobs folds=3 training.patience=2", "would also choose its weights"),
        ("dataset=blobs folds=3 training.keep=best_validation", "would also choose its weights"),
        ("neuron.weights=[1,2,3]", "neuron.weights must be 2 numbers"),
    ],
)
def test_refusals(settings, message, tmp_path):
    (tmp_path / "rule.py").write_text("def update(*arguments): return arguments[:2]")
    with pytest.raises(BadInput, match=re.escape(message)):
        runner.run(settings.split())


@pytest.mark.parametrize(
    ("named", "neuron", "activation", "loss"),
    [
        ("seed=0", "perceptron", "step", None),
        ("neuron=sigmoid", "sigmoid", "sigmoid", "cross_entropy"),
        ("neuron=adaline", "adaline", "linear", "squared"),
        ("neuron=gradient", "gradient", "sigmoid", "cross_entropy"),
        ("activation=threshold", "perceptron", "threshold", None),
        ("activation=sigmoid", "sigmoid", "sigmoid", "cross_entropy"),
        ("activation=linear", "adaline", "linear", "squared"),
        ("activation=tanh", "gradient", "tanh", "squared"),
        ("activation=relu", "gradient", "relu", "squared"),
    ],
)
def test_naming_one_of_the_pair_picks_the_usual_other(named, neuron, activation, loss):
    config = runner.run(named).config
    assert (config["neuron"]["name"], config["activation"]["name"]) == (neuron, activation)
    assert config["training"]["loss"] == loss
