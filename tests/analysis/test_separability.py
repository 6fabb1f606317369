"""Whether a line separates the classes, the proof that none does, and Novikoff's bound."""

import itertools

import numpy as np
import pytest
from naive import CORNERS, cloud, result_of
from scipy.optimize import minimize

from runner.analysis import separability
from runner.analysis.separability import find_witness, novikoff_bound
from runner.examples import Examples


def examples_of(x, y, training_rows=None):
    n = training_rows or len(y)
    return Examples(np.array(x, float), np.array(y, np.uint8), (n, n, len(y)))


def is_mean_of(point, rows):
    shares, *_ = np.linalg.lstsq(np.vstack([rows.T, np.ones(len(rows))]), [*point, 1])
    return shares.min() > 0 and np.allclose([*(shares @ rows), shares.sum()], [*point, 1])


def test_every_boolean_function_of_three_inputs():
    x = np.array(list(itertools.product((0, 1), repeat=3)))
    lines = itertools.product(range(-2, 3), range(-2, 3), range(-2, 3), range(-5, 5))
    separable = {tuple(x @ w + b >= 0) for *w, b in lines}
    assert len(separable) == 104
    for y in itertools.product((False, True), repeat=8):
        witness = find_witness(examples_of(x, y))
        assert (witness is False) == (y in separable)
        for label, rows in enumerate(witness.rows) if witness else ():
            assert all(y[row] == label for row in rows)
            assert is_mean_of(witness.point, x[rows])


def test_the_diagonals_of_xor_cross():
    witness = find_witness(examples_of(CORNERS, [0, 1, 1, 0]))
    assert [rows.tolist() for rows in witness.rows] == [[0, 3], [1, 2]]
    assert witness.point == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_scale_of_the_inputs_does_not_matter(scale):
    x = np.array([[0, 5], [1, 5], [1.0001, 5], [2, 5]]) * scale
    assert find_witness(examples_of(x, [0, 0, 1, 1])) is False
    assert 1 <= find_witness(examples_of(x, [0, 1, 0, 1])).point[0] / scale * (1 + 1e-9) <= 1.0002


def test_only_training_rows_count():
    assert find_witness(examples_of(CORNERS, [0, 1, 1, 0], training_rows=3)) is False


@pytest.mark.parametrize(("gate", "bound", "updates"), [("and", 51, 11), ("or", 27, 5)])
def test_novikoffs_bound_on_the_gates(gate, bound, updates):
    result = result_of(gate)
    found = novikoff_bound(result.data.examples, True, result.weights_and_bias)
    assert (found, result.fit.updates) == ((pytest.approx(bound), True), updates)


@pytest.mark.parametrize("with_bias", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_bound_uses_the_widest_margin_and_holds(seed, with_bias):
    x, y = table = cloud(gap=2.2, seed=seed)
    signed = np.c_[x, np.full(len(y), with_bias)] * (2 * np.array(y) - 1)[:, None]
    beyond = {"type": "ineq", "fun": lambda u: signed @ u - 1}
    shortest = minimize(lambda u: u @ u, np.ones(4), constraints=beyond, tol=1e-10)
    result = result_of(table, learn_bias=with_bias, tie="mistake", epochs=1000)
    bound, is_tightest = novikoff_bound(result.data.examples, with_bias, result.weights_and_bias)
    assert is_tightest
    assert bound == pytest.approx((signed**2).sum(axis=1).max() * shortest.fun, rel=1e-5)
    assert result.outcome == "converged" and result.fit.updates <= bound


def test_large_data_is_not_checked_and_takes_the_margin_of_the_given_line(monkeypatch):
    monkeypatch.setattr(separability, "MOST_CELLS", 7)
    examples = examples_of(CORNERS, [0, 0, 0, 1])
    assert find_witness(examples) is None
    assert novikoff_bound(examples, True, np.array([3.0, 2, -4])) == (pytest.approx(3 * 29), False)
    assert novikoff_bound(examples, True, np.array([2.0, 1, -3])) is None  # a row lies on it
