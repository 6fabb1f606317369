"""A student's rule with params, state, batches or a whole layer, against plain loops."""

from pathlib import Path

import numpy as np
import pytest
from support import write

import runner
from runner.config.plan import make_plan
from runner.datasets.own import Given
from runner.errors import BadInput, Failure
from runner.runs.compute import compute

UPDATE = "import random\nimport numpy as np\ndef update(weights, bias, x, target, learning_rate"
SOURCE = np.random.RandomState(0)
THREE = SOURCE.permutation(np.arange(22) % 3)
X = SOURCE.normal(size=(22, 4)) + np.eye(4)[THREE]
TWO = (THREE == 1).astype(int)


def trained(source, words="", y=TWO):
    write("rule.py", UPDATE + source)
    usual = "training=by_hand neuron=custom neuron.file=rule.py training.learning_rate=0.1"
    plan = make_plan(f"{usual} training.epochs=3 {words}".split(), given=Given((X, y)))
    return compute(plan.jobs[0].spec).fit


MOMENTUM = """, state, momentum):
    step = learning_rate * (target - (weights @ x + bias >= 0)) * np.append(x, 1)
    state["v"] = momentum * state.get("v", 0) + step
    return weights + state["v"][:-1], bias + state["v"][-1]
"""


def test_momentum():
    w, velocity = np.zeros(5), np.zeros(5)
    for x, t in [*zip(np.column_stack([X, np.ones(22)]), TWO, strict=True)] * 3:
        velocity = 0.9 * velocity + 0.1 * (t - (w @ x >= 0)) * x
        w = w + velocity
    np.testing.assert_allclose(trained(MOMENTUM, "neuron.params.momentum=0.9").layer[0], w)


def test_an_aggressive_perceptron_with_a_margin():
    rule = """, margin):
    reached = target * (weights @ x + bias)
    rate = max(margin - reached, 0) / (x @ x + 1)
    return weights + rate * target * x, bias + rate * target
"""
    w = np.zeros(5)
    for x, t in [*zip(np.column_stack([X, np.ones(22)]), 2 * TWO - 1, strict=True)] * 3:
        if t * (w @ x) <= 0.5:
            w = w + (0.5 - t * (w @ x)) / (x @ x) * t * x
    found = trained(rule, "neuron.params.margin=0.5 neuron.targets=bipolar")
    np.testing.assert_allclose(found.layer[0], w)


@pytest.mark.parametrize(("setting", "size"), [(7, 7), ("all", 22)])  # 7 leaves one row over
def test_logistic_descent_in_batches(setting, size):
    rule = """, epoch):
    assert x.ndim == 2 and target.shape == (len(x),)
    errors = (target - 1 / (1 + np.exp(-(x @ weights + bias)))) * learning_rate / epoch
    return weights + errors @ x / len(x), bias + errors.mean()
"""
    w, rows = np.zeros(5), np.column_stack([X, np.ones(22)])
    for epoch in (1, 2, 3):
        for first in range(0, 22, size):
            batch = range(first, min(first + size, 22))
            slopes = [(TWO[i] - 1 / (1 + np.exp(-w @ rows[i]))) * rows[i] for i in batch]
            w = w + 0.1 / epoch * sum(slopes) / len(batch)
    found = trained(rule, f"activation=sigmoid training.batch_size={setting}")
    np.testing.assert_allclose(found.layer[0], w)


HINGE = """, margin=1):
    z = weights @ x + bias
    pull = -1.0 * (z - z[target] + margin > 0)
    pull[target] = 0
    pull[target] = -pull.sum()
    return weights + learning_rate * np.outer(pull, x), bias + learning_rate * pull
"""


@pytest.mark.parametrize("y", [THREE, TWO], ids=["three", "two"])
def test_weston_and_watkins_hinge_as_a_layer(y):
    w = np.zeros((y.max() + 1, 5))
    for x, own in [*zip(np.column_stack([X, np.ones(22)]), y, strict=True)] * 3:
        z = w @ x
        for other in range(len(w)):
            if other != own and z[own] - z[other] < 2:
                w[own], w[other] = w[own] + 0.1 * x, w[other] - 0.1 * x
    found = trained(HINGE, "neuron.layer=true neuron.params.margin=2", y)
    np.testing.assert_allclose(found.layer, w if len(w) > 2 else w[1:] - w[:1], atol=1e-12)
    right = ((X @ w[:, :-1].T + w[:, -1]).argmax(axis=1) == y).mean()
    assert found.curves["train_accuracy"][-1] == right


def test_a_layer_in_batches_is_scored_as_a_softmax():
    rule = """):
    p = np.exp(x @ weights.T + bias)
    errors = np.eye(len(bias))[target] - p / p.sum(axis=1, keepdims=True)
    return weights + learning_rate * errors.T @ x / len(x), bias + 99
"""
    words = "neuron.layer=true activation=sigmoid training.batch_size=7 neuron.learn_bias=false"
    found = trained(rule, words, THREE)
    p = np.exp(X @ found.weights.T)
    loss = -np.log(p[np.arange(22), THREE] / p.sum(axis=1)).mean()
    assert found.bias == [0, 0, 0]
    assert found.curves["train_loss"][-1] == pytest.approx(loss)
    built_in = "neuron=softmax neuron.file=null training.batch_size=7 neuron.learn_bias=false"
    np.testing.assert_allclose(found.layer, trained("): pass", built_in, THREE).layer)


def test_each_class_against_the_rest_has_the_bits_of_its_own_run(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    write("tally.py", "calls = 0")
    rule = """, state):
    global calls
    import tally
    calls, tally.calls, state["n"] = calls + 1, tally.calls + 1, state.get("n", 0) + 1
    luck = np.random.normal() + random.gauss(0, 1) + np.random.default_rng().random() + start
    step = (target - (weights @ x + bias >= 0)) * (3 + luck) / (calls + tally.calls + state["n"])
    return weights + step * x, bias + step
calls, start = 0, np.random.normal()
"""
    layer = trained(rule, "seed=3", THREE).layer
    for own in range(3):
        assert layer[own].tolist() == trained(rule, "seed=3", own == THREE).layer[0].tolist()


def test_state_starts_afresh_from_its_default_for_a_function_from_python():
    def rule(weights, bias, x, target, learning_rate, step, state={"sum": 100}):  # noqa: B006
        state["sum"] += step
        return weights, state["sum"]

    found = runner.run("training.epochs=2", rule=rule, neuron={"params": {"step": 2}})
    assert found.bias == 100 + 2 * 4 * 2


@pytest.mark.parametrize("y", [THREE, TWO], ids=["three", "two"])
def test_a_rule_that_knows_the_epoch_does_not_cycle(y):
    assert trained(", epoch): return weights, bias", y=y).outcome == "epoch_limit"
    assert trained("): return weights, bias", y=y).outcome == "cycle"


@pytest.mark.parametrize("returned", ["weights.T, bias", "weights, 0", "weights[0], bias", "None"])
def test_a_layer_rule_that_returns_the_wrong_thing(returned):
    with pytest.raises(Failure, match=r"shape \(3, 4\) and 3 numbers"):
        trained(f"): return {returned}", "neuron.layer=true", THREE)


def test_a_batch_has_no_rate_for_each_class():
    with pytest.raises(BadInput, match="one rate for a whole batch"):
        trained("): pass", "training.batch_size=2 training.class_weight=balanced")
