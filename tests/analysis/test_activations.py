"""The same weights under every activation, against plain NumPy."""

import math

import numpy as np
import pytest
from naive import cloud, result_of, uniforms
from scipy.special import expit
from sklearn.metrics import log_loss

from runner.analysis.activations import STEEPNESSES, compare_activations
from runner.neurons.activations import ACTIVATIONS

FUNCTIONS = {
    "step": lambda z: 1.0 * (z >= 0),
    "threshold": lambda z: 1.0 * (z >= 0),
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "bipolar_sigmoid": lambda z: 2 * expit(z) - 1,
    "leaky_relu": lambda z: np.where(z < 0, 0.01 * z, z),
    "linear": lambda z: z,
}
X, Y = map(np.array, cloud(rows=60))


def classes(name, z):
    return FUNCTIONS[name](z) >= (0 if name in ("tanh", "bipolar_sigmoid") else 0.5)


@pytest.fixture(params=[{"activation": "sigmoid"}, {"activation": "threshold", "threshold": 0.7}])
def case(request):
    result = result_of((X.tolist(), Y.tolist()), epochs=5, **request.param)
    z = X @ result.fit.weights + result.fit.bias - request.param.get("threshold", 0)
    return result.weights_and_bias, z, compare_activations(result)


def test_outputs_side_by_side(case):
    _, z, found = case
    assert list(found.outputs) == [name for name in ACTIVATIONS if name != "custom"]
    assert found.table_rows[[0, -1]].tolist() == [z.argmin(), z.argmax()]
    for name, function in FUNCTIONS.items():
        assert found.outputs[name] == pytest.approx(function(z[found.table_rows]))
        assert found.accuracy[name] == (classes(name, z) == Y).mean()


def test_nudges(case):
    w, z, found = case
    u = uniforms(0, 0, "nudge")
    normals = [
        math.sqrt(-2 * math.log(1 - next(u))) * math.cos(2 * math.pi * next(u)) for _ in range(16)
    ]
    directions = np.round(normals, 4).reshape(4, 4)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    shifts = np.vstack([directions, -directions]) @ np.c_[X, np.ones(len(X))].T * np.linalg.norm(w)
    assert len(found.nudges) == len(found.outputs) * 9
    for nudge in (nudge for nudge in found.nudges if nudge.activation in FUNCTIONS):
        name, moved = nudge.activation, z + nudge.amount * shifts
        change = abs(FUNCTIONS[name](moved) - FUNCTIONS[name](z))
        assert nudge.mean_output_change == pytest.approx(change.mean())
        assert nudge.max_output_change == pytest.approx(change.max())
        assert nudge.flipped_share == (classes(name, moved) != classes(name, z)).mean()


def test_step_and_sigmoid_flip_the_same_decisions(case):
    step, sigmoid = (
        [n.flipped_share for n in case[2].nudges if n.activation == name]
        for name in ("step", "sigmoid")
    )
    assert step == sigmoid and step[-1] > 0.3


def test_the_loss_along_the_largest_weight(case):
    w, z, found = case
    j, along = abs(w[:-1]).argmax(), found.loss_slice
    assert (along.feature, along.weight) == (f"x{j + 1}", w[j])
    for i in (0, 50, 80, 100):
        moved = z + (along.values[i] - w[j]) * X[:, j]
        assert along.step_errors[i] == ((moved >= 0) != Y).mean()
        assert along.sigmoid_loss[i] == pytest.approx(log_loss(Y, expit(moved)))


def test_a_steeper_sigmoid_nears_the_step(case):
    _, z, found = case
    assert found.gaps == pytest.approx([abs(expit(k * z) - (z >= 0)).mean() for k in STEEPNESSES])


def test_the_runs_tie_rule_decides_a_row_on_the_boundary():
    found = compare_activations(result_of("and", tie="zero"))
    assert found.z.tolist() == [-2, -1, 0, 1]
    assert (found.accuracy["step"], found.accuracy["sigmoid"]) == (1, 0.75)
