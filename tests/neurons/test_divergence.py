"""Divergence is an outcome: training stops, and only finite numbers come out."""

import json

import numpy as np
import pytest
from naive import CORNERS, Neuron, result_of

import runner

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(
    "settings",
    [
        "neuron=adaline training.learning_rate=5",
        "neuron=adaline training.learning_rate=1e100",
        "neuron=adaline training.learning_rate=1e300 training.keep=average",
        "neuron=adaline training.learning_rate=5 training.keep=pocket",
        "neuron=adaline training.learning_rate=5 repeats=3 training.order=shuffle",
        "neuron=adaline neuron.weights=[1e200,1e200]",
        "neuron=adaline neuron.weights=[1e200,1e200] repeats=2",
        "neuron=adaline dataset=blobs training.learning_rate=50 folds=3",
        "neuron=sigmoid training.learning_rate=10 training.l2=10",
        "neuron=perceptron training.learning_rate=1e308",
    ],
)
def test_everything_that_comes_out_is_finite(settings):
    run = runner.run(settings.split(), "analysis=all")
    assert run.outcome == "diverged"
    assert run.metrics["converged"] == 0
    assert run.metrics["epochs"] < run.config["training"]["epochs"]
    assert np.isfinite([*run.weights, run.bias, *run.metrics.values()]).all()
    assert not np.isinf(run.history.to_numpy()).any()
    json.dumps(run._document, allow_nan=False)


def test_it_stops_once_the_loss_has_grown_a_millionfold():
    options = {"activation": "linear", "learning_rate": 1.5, "epochs": 40}
    losses = [loss for _, loss in Neuron(**options).train(CORNERS, [0, 0, 0, 1]).curve]
    first = next(epoch for epoch, loss in enumerate(losses) if loss > 1e6 * (1 + losses[0]))
    result = result_of("and", **options)
    assert (result.outcome, result.fit.epochs) == ("diverged", first)
    assert result.metrics["train_loss"] == pytest.approx(losses[first])


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "step"])
def test_a_huge_z_is_not_divergence(activation):
    result = result_of(([[-1e9], [1e9]], [0, 1]), activation=activation, learning_rate=1e6)
    assert result.outcome in ("completed", "converged")
    assert (result.metrics["train_accuracy"], result.metrics["train_loss"]) == (1, 0)


def test_a_diverged_run_is_never_best():
    """The pocket holds perfect weights, while the moving ones overflow."""
    start = ["neuron.weights=[1,1]", "neuron.bias=-1", "training.keep=pocket"]
    sweep = runner.sweep("neuron=adaline", start, "training.learning_rate=50,0.01")
    wild, tame = sweep.runs
    assert (wild.outcome, wild.metrics["train_accuracy"]) == ("diverged", 1)
    assert wild.metrics["epochs"] < tame.metrics["epochs"]
    assert sweep.best is tame

    hopeless = runner.sweep("neuron=adaline", "training.learning_rate=50,60")
    assert hopeless.winners == []
    assert "none, as every setting diverged" in hopeless.answer
