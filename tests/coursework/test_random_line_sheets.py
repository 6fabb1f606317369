"""Sheets 1 to 3: means over many random problems, held against plain simulations of them."""

import math

import numpy as np
import pytest
from sheet_work import do_sheet, figures, mean, numbers, tables, weights

pytestmark = pytest.mark.system


def random_line(rng, size):
    """Training rows and 1,000 test rows with a leading 1, on either side of a line."""
    ends = np.c_[np.ones(2), rng.uniform(-1, 1, (2, 2))]
    while True:
        x = np.c_[np.ones(size + 1000), rng.uniform(-1, 1, (size + 1000, 2))]
        y = np.sign(x @ np.cross(*ends))
        if abs(y[:size].sum()) < size:
            return x[:size], y[:size], x[size:], y[size:]
        ends = np.c_[np.ones(2), rng.uniform(-1, 1, (2, 2))]


def perceptron(rng, x, y, w):
    updates = 0
    while len(wrong := np.flatnonzero(y * (x @ w) <= 0)):
        row = wrong[rng.integers(len(wrong))]
        w, updates = w + y[row] * x[row], updates + 1
    return w, updates


def error(w, x, y):
    return np.mean(np.sign(x @ w) != y)


def assert_same_mean(cell, sample, trials=200):
    """Within four standard errors of the difference between the two means."""
    spread = numbers(cell)[1]
    margin = 4 * math.sqrt(np.var(sample) / len(sample) + spread**2 / trials)
    assert mean(cell) == pytest.approx(np.mean(sample), abs=margin)


def test_the_perceptron_on_a_thousand_random_lines(store):
    given = do_sheet("""
        dataset: line
        activation.tie: mistake
        training: {order: random_mistake, epochs: 10000}
        repeats: 1000
        show: [test_error]
        variants:
          - {name: few, dataset.size: 10}
          - {name: many, dataset.size: 100}
    """)
    rng = np.random.default_rng(1)
    for name, size in (("few", 10), ("many", 100)):
        updates, errors = [], []
        for _ in range(400):
            x, y, *test = random_line(rng, size)
            w, count = perceptron(rng, x, y, np.zeros(3))
            updates.append(count)
            errors.append(error(w, *test))
        row = given.row(variant=name)
        assert row["outcome"] == "converged"
        assert_same_mean(row["updates"], updates, trials=1000)
        assert_same_mean(row["test_error"], errors, trials=1000)
        # A few lines need thousands of updates, so the median is the sharper check.
        (shown,) = [line for line in tables(given.section(name))[0] if line[""] == "updates"]
        assert mean(shown["median"]) == pytest.approx(np.median(updates), rel=0.25)
        assert given.line(name, f"{mean(row['test_error']):.3f}", round(mean(row["updates"])))


def test_least_squares_as_a_classifier_as_a_start_and_on_a_noisy_circle(store):
    # The sheet's fresh points are noisy too, as validation rows are.
    given = do_sheet("""
        repeats: 200  # the sheet's 1,000 only take longer
        show: [train_error, validation_error, test_error]
        variants:
          - {name: fit, dataset: line, neuron: adaline, training.solver: least_squares}
          - name: start
            dataset: {name: line, size: 10}
            neuron.weights: least_squares
            activation.tie: mistake
            training: {order: random_mistake, epochs: 10000}
          - name: circle
            dataset: {name: circle, radius: 0.7746, noise: 0.1, degree: [1, 2]}
            dataset.size: 2000
            dataset.validation_fraction: 0.5
            dataset.test_size: 0
            neuron: {name: adaline, targets: bipolar}
            training.solver: least_squares
    """)
    rng, found = np.random.default_rng(2), []
    for _ in range(300):
        x, y, *test = random_line(rng, 100)
        w = np.linalg.lstsq(x, y)[0]
        few, labels, *_ = random_line(rng, 10)
        _, updates = perceptron(rng, few, labels, np.linalg.lstsq(few, labels)[0])

        a, b = rng.uniform(-1, 1, (2, 2000))
        inside = np.sign(0.6 - a * a - b * b) * rng.permutation([-1] * 200 + [1] * 1800)
        terms = np.c_[np.ones(2000), a, b, a * a, a * b, b * b]
        plain, curved = (np.linalg.lstsq(terms[:1000, :n], inside[:1000])[0] for n in (3, 6))
        on_circle = (
            error(plain, terms[:1000, :3], inside[:1000]),
            error(curved, terms[1000:], inside[1000:]),
        )
        found.append([error(w, x, y), error(w, *test), updates, *on_circle, *curved])

    columns = np.transpose(found)
    assert_same_mean(given.row(variant="fit")["train_error"], columns[0])
    assert_same_mean(given.row(variant="fit")["test_error"], columns[1])
    assert_same_mean(given.row(variant="start")["updates"], columns[2])
    assert_same_mean(given.row(variant="circle", degree="1")["train_error"], columns[3])
    assert_same_mean(given.row(variant="circle", degree="2")["validation_error"], columns[4])
    section = given.section("circle")
    bias, *others = columns[5:].mean(axis=1)
    assert list(weights(section).values()) == pytest.approx([*others, bias], abs=0.25)
    assert "Where the decision changes" in figures(section)


def test_logistic_descent_until_the_weights_hardly_move(store):
    given = do_sheet("""
        dataset: line
        neuron: sigmoid
        training: {learning_rate: 0.01, tolerance: 0.01, epochs: 5000}
        repeats: 100
        show: [test_loss]
        variants: [{name: logistic}]
    """)
    rng, epochs, losses = np.random.default_rng(3), [], []
    for _ in range(20):
        x, y, x_test, y_test = random_line(rng, 100)
        signed, w, before, count = x * y[:, None], (0, 0, 0), (1, 1, 1), 0
        while math.dist(w, before) >= 0.01:
            before, count = w, count + 1
            for a, b, c in rng.permutation(signed).tolist():
                step = 0.01 / (1 + math.exp(w[0] * a + w[1] * b + w[2] * c))
                w = w[0] + step * a, w[1] + step * b, w[2] + step * c
        epochs.append(count)
        losses.append(np.logaddexp(0, -y_test * (x_test @ w)).mean())
    (row,) = given.rows
    assert_same_mean(row["epochs"], epochs, trials=100)
    assert_same_mean(row["test_loss"], losses, trials=100)
    assert given.line(round(mean(row["epochs"])), f"{mean(row['test_loss']):.3f}")
