"""Results that are published, or were worked out apart from this code."""

import itertools
import math

import numpy as np
import pytest
from naive import result_of
from sklearn.datasets import load_iris

import runner
from runner.examples import Examples
from runner.neurons.fitting import fit

LECTURE = {"dataset": "points", "dataset.x": [[4, 0.2, 2]], "dataset.y": [1]}
LECTURE |= {"neuron.weights": [0.8, 0.5, 0.3], "training.epochs": 0}


def updates_of(run):
    return run.history["epoch_updates"].dropna().tolist()


@pytest.mark.parametrize(
    ("settings", "output"),
    [
        (["activation=threshold", "activation.threshold=3", "neuron.bias=0.5"], 1),
        (["activation=threshold", "activation.threshold=4.4", "neuron.bias=0.5"], 1),
        (["activation=threshold", "activation.threshold=4.4001", "neuron.bias=0.5"], 0),
        (["activation=step", "neuron.bias=-2.5"], 1),
        (["activation=linear", "neuron.bias=0.5"], 4.4),
        (["activation=linear", "neuron.bias=-2.5"], 1.4),
        (["activation=sigmoid", "neuron.bias=0.5"], pytest.approx(0.98787, abs=5e-6)),
        (["activation=sigmoid", "neuron.bias=-2.5"], pytest.approx(0.80218, abs=5e-6)),
    ],
)
def test_the_lectures_spam_sum(settings, output):
    run = runner.run(LECTURE, settings)
    assert run.outcome == "evaluated"
    assert run.outputs([4, 0.2, 2]).tolist() == [output]


@pytest.mark.parametrize(
    ("tie", "updates", "epochs", "weights", "bias"),
    [("one", 11, 6, [2, 1], -3), ("zero", 10, 6, [2, 1], -2), ("mistake", 18, 9, [3, 2], -4)],
)
def test_and_under_each_tie_rule(tie, updates, epochs, weights, bias):
    run = runner.run(f"activation.tie={tie}")
    assert run.outcome == "converged"
    assert (run.metrics["updates"], run.metrics["epochs"]) == (updates, epochs)
    assert (run.weights.tolist(), run.bias) == (weights, bias)


NEGNEVITSKY = ["activation=threshold", "activation.threshold=0.2", "neuron.weights=[0.3,-0.1]"]
NEGNEVITSKY += ["neuron.learn_bias=false", "training.learning_rate=0.1"]


@pytest.mark.parametrize(
    ("settings", "updates", "weights", "bias"),
    [
        (["dataset=and"], [2, 3, 3, 2, 1, 0], [2, 1], -3),
        (["dataset=and", "training.learning_rate=0.1"], [2, 3, 3, 2, 1, 0], [0.2, 0.1], -0.3),
        (["dataset=nor"], [1, 2, 1, 0], [-1, -1], 0),
        (NEGNEVITSKY, [2, 1, 2, 1, 0], [0.1, 0.1], 0),
    ],
)
def test_gates_worked_by_hand(settings, updates, weights, bias):
    run = runner.run(settings)
    assert (updates_of(run), run.weights.tolist(), run.bias) == (updates, weights, bias)


@pytest.mark.parametrize(
    ("inputs", "separable"), [(2, 14), (3, 104), pytest.param(4, 1882, marks=pytest.mark.system)]
)
def test_the_perceptron_learns_just_the_separable_boolean_functions(inputs, separable):
    """OEIS A000609."""

    learner = result_of("boolean", n_inputs=inputs, function=0).spec.learner
    x = np.array(list(itertools.product((0.0, 1.0), repeat=inputs)))
    outcomes = [
        fit(learner, Examples(x, np.array(y, np.uint8), (len(x),) * 3)).outcome
        for y in itertools.product((0, 1), repeat=len(x))
    ]
    assert outcomes.count("converged") == separable
    assert outcomes.count("cycle") == len(outcomes) - separable


def test_nielsens_neuron():
    start = {"activation": "sigmoid", "weights": [0.6], "bias": 0.9, "loss": "squared"}
    result = result_of(([[1]], [0]), **start, learning_rate=0.15, epochs=300)
    first, *_, last = (math.sqrt(2 * loss) for loss in result.curves["train_loss"])
    assert (first, last) == pytest.approx((0.817574, 0.093956), abs=5e-7)
    assert result.weights_and_bias == pytest.approx([-1.283132, -0.983132], abs=5e-7)


def test_raschkas_iris_perceptron():
    x, y = load_iris(return_X_y=True)
    settings = ["dataset.scale=none", "dataset.test_fraction=0", "training.order=stored"]
    run = runner.run(settings, "training.learning_rate=0.1", x=x[:100, [0, 2]], y=y[:100])
    assert updates_of(run) == [2, 2, 3, 2, 1, 0]
    assert (run.weights.tolist(), run.bias) == ([-0.34, 0.91], -0.2)
    assert run.history["train_accuracy"][1] == 0.5  # two updates, yet 50 rows wrong


@pytest.mark.parametrize(
    ("size", "updates", "sd", "test_error"), [(10, 9.9, 19, 0.109), (100, 114, 257, 0.0132)]
)
def test_learning_from_data_homework_1(size, updates, sd, test_error):
    trials = 1000
    rule = {"tie": "mistake", "order": "random_mistake", "epochs": 10_000}
    result = result_of("line", size=size, repeats=trials, **rule)
    found = result.metrics
    three_errors = 3 * math.sqrt(1 / trials + 1 / 6000)  # the reference is itself a sample
    assert result.outcome == "converged"
    assert found["updates"] == pytest.approx(updates, abs=three_errors * sd)
    assert 1 - found["test_accuracy"] == pytest.approx(
        test_error, abs=three_errors * found["test_accuracy_std"]
    )
    if size == 100:
        assert 52 <= found["updates_median"] <= 66  # around 59
