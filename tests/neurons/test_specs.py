"""One contract, over every neuron and every activation in the registries."""

import numpy as np
import pytest
from naive import cloud

import runner
from runner.errors import BadInput
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.rules import NEURONS

FILES = {
    "neuron": """
def update(weights, bias, x, target, learning_rate):
    side = 1 if target == 1 else -1
    step = learning_rate * side * (side * (weights @ x + bias) <= 1)
    return weights + step * x, bias + step
""",
    "activation": "def activate(z): return 0.5 + z / 4, 1 / 4",
}
CANNOT_LEARN = {
    "perceptron": set(ACTIVATIONS) - {"step", "threshold"},
    "hebb": set(ACTIVATIONS) - {"step", "threshold"},
    "multiclass_perceptron": set(ACTIVATIONS) - {"step"},
    "softmax": set(ACTIVATIONS) - {"sigmoid"},
    "sigmoid": set(ACTIVATIONS) - {"sigmoid"},
    "adaline": set(ACTIVATIONS) - {"linear"},
    "gradient": {"step", "threshold"},
}


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("neuron", NEURONS)
def test_a_pair_keeps_the_contract_or_is_refused(neuron, activation, tmp_path):
    x, y = cloud(gap=3)
    settings = {"neuron": neuron, "activation": activation, "dataset": "points"}
    settings |= {"dataset.x": x, "dataset.y": y, "training.epochs": 20, "neuron.bias": 0.6}
    for group, source in FILES.items():
        if settings[group] == "custom":
            settings[f"{group}.file"] = tmp_path / f"{group}.py"
            settings[f"{group}.file"].write_text(source)
    if activation in CANNOT_LEARN.get(neuron, ()):
        with pytest.raises(BadInput, match=f"neuron={neuron} cannot learn with"):
            runner.run(settings)
        return

    run, again = runner.run(settings, analysis="all"), runner.run(settings)
    assert run.outcome in ("converged", "completed")
    assert run.metrics["train_accuracy"] == 1
    assert run.predict(x).tolist() == y
    outputs, is_positive = run.outputs(x), np.array(y) == 1
    assert outputs[is_positive].min() > outputs[~is_positive].max()
    assert run.history.index.tolist() == list(range(run.metrics["epochs"] + 1))
    assert run.history["train_loss"].iloc[-1] == run.metrics["train_loss"]
    assert run.history["epoch_updates"].sum() == run.metrics["updates"]
    assert 0 <= run.metrics["correction_flips"] <= 1
    assert "the margin is" in run.diagnosis
    assert (again.weights.tolist(), again.bias) == (run.weights.tolist(), run.bias)

    start = {"neuron.weights": run.weights, "neuron.bias": run.bias, "training.epochs": 0}
    evaluated = runner.run(settings | start)
    assert evaluated.outcome == "evaluated"
    assert evaluated.weights.tolist() == run.weights.tolist()
    assert evaluated.metrics["train_loss"] == pytest.approx(run.metrics["train_loss"])
