"""Sheets 6 to 8: losses, schedules and exact weights, held against plain loops."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sheet_work import do_sheet, figures, mean, numbers, tables, weights
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from support import inside

pytestmark = pytest.mark.system


def with_ones(x):
    return np.c_[x, np.ones(len(x))]


def test_a_perceptron_and_three_losses_on_words(store):
    rng, words = np.random.default_rng(6), ["awful", "dull", "film", "fine", "great", "plot"]
    x = rng.integers(0, 2, (160, 6))
    x = x[x.any(axis=1)]
    y = np.sign(x @ [-3, -1, 0, 1, 3, 0] + rng.normal(0, 1, len(x)))
    for name, rows in (("train", range(100)), ("test", range(100, len(y)))):
        lines = [f"{y[i]:.0f},{' '.join(np.compress(x[i], words))}\n" for i in rows]
        Path(f"{name}.csv").write_text("label,review\n" + "".join(lines))
    given = do_sheet("""
        dataset: {name: file, path: train.csv, test_path: test.csv, text: review, target: label}
        training: {order: stored, epochs: 30}
        variants:
          - {name: online, activation.tie: mistake_one}
          - &descent
            name: squared
            neuron: {name: adaline, targets: bipolar}
            training: {batch_size: all, learning_rate: 0.5, l2: 0.1, decay: 1, schedule: sqrt}
          - {<<: *descent, name: hinge, training.loss: hinge}
          - {<<: *descent, name: logistic, neuron: sigmoid}
    """)
    x, found = with_ones(x), {"online": np.zeros(7)}
    for row in [*range(100)] * 30:
        if y[row] * (x[row] @ found["online"]) <= 0:
            found["online"] += y[row] * x[row]
    pulls = {
        "squared": lambda z, t: t - z,
        "hinge": lambda z, t: t * (t * z < 1),
        "logistic": lambda z, t: t * expit(-t * z),
    }
    for name, pull in pulls.items():
        w = found[name] = np.zeros(7)
        for epoch in range(1, 31):
            penalty = 0.1 * np.append(w[:-1], 0)
            w += 0.5 / epoch**0.5 * (pull(x[:100] @ w, y[:100]) @ x[:100] / 100 - penalty)

    for name, w in found.items():
        right, row = (x @ w >= 0) == (y > 0), given.row(variant=name)
        shown = mean(row["train_accuracy"]), mean(row["test_accuracy"])
        assert shown == pytest.approx((right[:100].mean(), right[100:].mean()), abs=1e-4)
        section = given.section(name)
        wanted = dict(zip([*(f"word={word}" for word in words), "bias"], w, strict=True))
        assert weights(section) == pytest.approx(wanted, abs=1e-3)
        assert {"The strongest words", "Learning curves"} <= set(figures(section))


def test_exact_weights_from_numpys_stream_and_a_line_for_each_epoch(store):
    x, y = make_classification(100, 2, n_informative=2, n_redundant=0, random_state=7)
    for name, rows in (("train", slice(50)), ("test", slice(50, 100))):
        np.savetxt(f"{name}.csv", np.c_[x, y][rows], "%.17g", ",", header="a,b,y", comments="")
    given = do_sheet("""
        dataset: {name: file, path: train.csv, test_path: test.csv, scale: none}
        neuron: {name: sigmoid, weights: uniform, spread: 0.1}
        training: {random: numpy, batch_size: 10, learning_rate: 0.5, epochs: 9, trace: epochs}
        seed: 42
    """)
    x, generator = with_ones(x), np.random.RandomState(42)
    w = generator.uniform(-0.1, 0.1, 3)
    (table,) = [t for t in tables(given.page) if "epoch" in t[0] and "train_loss" in t[0]]
    for epoch in range(1, 10):
        for batch in generator.permutation(50).reshape(5, 10):
            w += 0.5 * (y[batch] - expit(x[batch] @ w)) @ x[batch] / 10
        (line,) = [line for line in table if line["epoch"] == str(epoch)]
        for part, rows in (("train", slice(50)), ("test", slice(50, 100))):
            p = expit(x[rows] @ w)
            wanted = log_loss(y[rows], p), np.mean((p > 0.5) == y[rows])
            shown = mean(line[f"{part}_loss"]), mean(line[f"{part}_accuracy"])
            assert shown == pytest.approx(wanted, abs=1e-4)
        assert numbers(given.line(*line.values()))[0] == epoch
    assert list(weights(given.terminal).values()) == pytest.approx(w, abs=1e-4)


def test_logistic_descent_in_file_order_with_error_rates_and_a_file_of_labels(store):
    x, y = make_classification(200, 8, flip_y=0.1, random_state=8)
    x = x.round(6)
    parts = {"train": slice(100), "validation": slice(100, 150), "test": slice(150, 200)}
    for name, rows in parts.items():
        np.savetxt(f"{name}.tsv", np.c_[y, x][rows], "%.6f", "\t")
    given = do_sheet("""
        dataset:
          name: file
          path: train.tsv
          validation_path: validation.tsv
          test_path: test.tsv
          target: 0
          scale: none
        neuron: sigmoid
        training: {order: stored, learning_rate: 0.1, epochs: 50}
    """)
    x, w = with_ones(x), np.zeros(9)
    history = [w]
    for _ in range(50):
        for row in range(100):
            w = w + 0.1 * (y[row] - expit(x[row] @ w)) * x[row]
        history.append(w)

    (run,) = store.results()
    curves, scores = store.result(run)["curves"], tables(given.page)[0]
    for (name, rows), shown in zip(parts.items(), scores, strict=True):
        predicted = (x[rows] @ w >= 0).astype(int)
        assert mean(shown["error"]) == pytest.approx(np.mean(predicted != y[rows]))
        inside("predict", "last", f"{name}.tsv", "--bare", "-o", f"{name}.labels")
        written = Path(f"{name}.labels").read_text().splitlines()
        assert list(map(float, written)) == predicted.tolist()
        losses = [log_loss(y[rows], expit(x[rows] @ one)) for one in history]
        assert curves[f"{name}_loss"]["values"] == pytest.approx(losses)
    assert "Learning curves" in figures(given.page)
