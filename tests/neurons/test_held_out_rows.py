"""Validation and test rows never change the weights, and each is scored as if it were alone."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import CORNERS, result_of
from support import write

import runner
from runner.datasets.transform import Transform
from runner.examples import Examples
from runner.model.prediction import model_of
from runner.neurons.fitting import fit

TENTHS = st.integers(-9, 9).map(lambda count: count / 10)
ODD = st.sampled_from([1 / 3, 1e15, -1e11, 0.12345678, 9876.5433, 1e-9, 0.25])
OPTIONS = [
    {},
    {"tie": "zero", "keep": "pocket"},
    {"keep": "average"},
    {"class_weight": "balanced", "batch_size": 3},
    {"activation": "threshold", "threshold": 0.8, "weights": [0.7, 0.1]},
    {"weights": [9876.5433, -9876.5433], "epochs": 0},
    {"decay": 1},
    {"activation": "linear", "epochs": 1},
    {"activation": "sigmoid"},
]


def rows_of(cell, most):
    return st.lists(st.lists(cell, min_size=2, max_size=2), min_size=2, max_size=most)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@settings(max_examples=40)
@given(rows_of(TENTHS, 6), rows_of(TENTHS | ODD, 8))
def test_any_rows_set_aside(options, train, others):
    x, n = np.array(train + others), len(train)
    y = (np.arange(len(x)) % 2).astype(np.uint8)
    alone = result_of((train, y[:n].tolist()), **{"learning_rate": 0.1, "epochs": 6} | options)
    learner = alone.spec.learner
    found = fit(learner, Examples(x, y, (n, n + 1, len(x))))
    assert found.layer.tolist() == alone.fit.layer.tolist()
    assert (found.updates, found.z[:n].tolist()) == (alone.fit.updates, alone.fit.z.tolist())

    model = model_of(learner, found.layer)
    one_by_one = [model.z(np.array([row]))[0, 0] for row in others]
    assert found.z[n:].tolist() == one_by_one == model.z(x[n:])[0].tolist()
    is_right = model.classes(np.array(one_by_one)) == y[n:]
    assert found.curves["test_accuracy"][-1] == is_right[1:].mean()


@pytest.mark.parametrize("cell", [1 / 3, 1e15, 0.12345678])
@pytest.mark.parametrize("degree", [1, 2])
def test_one_test_cell_leaves_the_steps_alone(cell, degree):
    def run(cell):
        lines = [f"{a / 10},{b * 0.3},{a & b},train" for a, b in CORNERS]
        write("t.csv", "\n".join(["a,b,y,part", *lines, f"{cell!r},0,0,test", "1,1,1,test"]))
        chosen = {"dataset.split": "part", "dataset.target": "y", "dataset.degree": degree}
        by_hand = ["dataset.scale=none", "training.order=stored", "training.learning_rate=0.1"]
        found = runner.run("dataset=file", "dataset.path=t.csv", chosen, *by_hand)
        return found.weights.tolist(), found.bias, found.metrics["updates"]

    assert run(cell) == run(0)


@pytest.mark.parametrize("cell", [1 / 3, 1e15, 0.12345678])
def test_and_takes_its_eleven_updates(cell):
    learner = result_of("and", learning_rate=0.1).spec.learner
    x, y = np.array([*CORNERS, [cell, 0]]), np.array([0, 0, 0, 1, 0], np.uint8)
    found = fit(learner, Examples(x, y, (4, 4, 5)))
    assert (found.updates, found.layer.tolist()) == (11, [[0.2, 0.1, -0.3]])


def test_a_test_row_on_a_tie_too_long_for_a_float():
    x, w = [9876.5433, 9876.5431, 0.0001], [9876.5433, -9876.5435, -0.0004]
    assert sum(Fraction(str(a)) * Fraction(str(b)) for a, b in zip(x, w, strict=True)) == 0
    learner = result_of(([x], [0]), weights=w, epochs=0).spec.learner
    examples = Examples(np.array([[1 / 3, 0, 0], x]), np.zeros(2, np.uint8), (1, 1, 2))
    assert fit(learner, examples).z[1] == 0


@pytest.mark.parametrize(
    "w", [[1 / 3, 4 / 3, -5 / 3], [5 / 6, 1 / 7, -41 / 42], [1 / 3, 1 / 30, -11 / 30]]
)
def test_a_tie_of_simple_fractions_is_seen(w):
    learner = result_of("and", weights=w[:2], bias=w[2], epochs=0).spec.learner
    x = np.array([[0.0, 0.0], [1.0, 1.0]])
    found = fit(learner, Examples(x, np.zeros(2, np.uint8), (1, 1, 2)))
    assert found.z[1] == model_of(learner, found.layer).z(x)[0, 1] == 0


def test_test_images_are_scored_as_they_are_predicted():
    result = result_of("fashion", max_train_rows=50, epochs=2)
    examples = result.data.examples
    rows = examples.parts["test"]
    assert result.fit.z[rows].tolist() == result.model.z(examples.x[rows], 255)[0].tolist()


def test_a_product_is_exact_whatever_the_other_rows_are():
    transform = Transform(products=((0, 1),))
    x, _ = transform.apply(np.array([[0.1, 0.7], [1 / 3, 1], [0.12345, 1]]))
    assert x[:, 2].tolist() == [0.07, 1 / 3, 0.12345]
