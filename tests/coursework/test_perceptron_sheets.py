"""Sheets 4 and 5: variants of the perceptron on supplied files, held against plain loops."""

from pathlib import Path

import numpy as np
import pytest
from sheet_work import do_sheet, figures, mean, numbers
from support import write

pytestmark = pytest.mark.system


def made_up(rng, size, noise):
    """Rows of four inputs and a closing 1, with labels of -1 and +1."""
    x = np.c_[rng.uniform(-1, 1, (size, 4)).round(5), np.ones(size)]
    z = x @ [2, -1, 1.5, 0.5, 0.3] + rng.normal(0, noise, size)
    clear = abs(z) > 0.1
    return x[clear], np.sign(z[clear])


def accuracy(w, x, y):
    return np.mean((x @ w > 0) == (y > 0))


def cycle_through(x, y):
    """The rows that are corrected, in turn, until none is wrong. A tie counts as -1."""
    w, corrected, before = np.zeros(5), [], None
    while before != len(corrected):
        before = len(corrected)
        for row in range(len(y)):
            if (x[row] @ w > 0) != (y[row] > 0):
                w += y[row] * x[row]
                corrected.append(row)
    return corrected


def pocket(rng, x, y, updates):
    """The best weights and the last ones."""
    seen = [np.zeros(5)]
    for _ in range(updates):
        row = rng.choice(np.flatnonzero((x @ seen[-1] > 0) != (y > 0)))
        seen.append(seen[-1] + y[row] * x[row])
    return max(seen, key=lambda w: accuracy(w, x, y)), seen[-1]


def test_updates_in_file_order_and_histograms_with_and_without_a_pocket(store):
    rng = np.random.default_rng(4)
    data = {"clean": made_up(rng, 100, 0), "noisy": made_up(rng, 150, 0.8)}
    data["test"] = made_up(rng, 150, 0.8)
    for name, (x, y) in data.items():
        lines = [" ".join(map(str, a[:4])) + f"\t{b:.0f}\n" for a, b in zip(x, y, strict=True)]
        Path(f"{name}.dat").write_text("".join(lines))
    given = do_sheet("""
        dataset: {name: file, path: clean.dat, scale: none, test_fraction: 0}
        activation.tie: zero
        training: {order: shuffle_once, epochs: 1000}
        repeats: 200  # the sheet's 2,000 only take longer
        show: [last_mistake_row, test_error]
        variants:
          - {name: in_order, training.order: stored, repeats: 1}
          - {name: shuffled}
          - {name: half_rate, training.learning_rate: 0.5}
          - &noisy
            name: pocket
            dataset: {path: noisy.dat, test_path: test.dat}
            training: {order: random_mistake, keep: pocket, max_updates: 50}
          - {<<: *noisy, name: plain, training.keep: last}
          - {<<: *noisy, name: longer, training.max_updates: 100}
    """)
    x, y = data["clean"]
    corrected, row = cycle_through(x, y), given.row(variant="in_order")
    assert mean(row["updates"]) == len(corrected)
    assert mean(row["last_mistake_row"]) == corrected[-1] + 1
    assert given.line("in_order", corrected[-1] + 1)

    orders = [rng.permutation(len(y)) for _ in range(200)]
    updates = [len(cycle_through(x[order], y[order])) for order in orders]
    samples = {("shuffled", "updates"): updates, ("half_rate", "updates"): updates}
    for _ in range(100):
        kept = *pocket(rng, *data["noisy"], 50), pocket(rng, *data["noisy"], 100)[0]
        for name, w in zip(("pocket", "plain", "longer"), kept, strict=True):
            samples.setdefault((name, "test_error"), []).append(1 - accuracy(w, *data["test"]))
    for (name, metric), sample in samples.items():
        margin = 4 * np.std(sample) * (1 / len(sample) + 1 / 200) ** 0.5
        shown = given.row(variant=name)[metric]
        assert mean(shown) == pytest.approx(np.mean(sample), abs=margin)
        assert "The spread of the trials" in figures(given.section(name))


AGGRESSIVE = """
def update(weights, bias, x, target, learning_rate, mu):
    short = mu - target * (weights @ x + bias)
    step = target * max(short, 0) / (x @ x + 1)
    return weights + step * x, bias + step
"""


def epochs_of(kind, value, x, y, epochs):
    """The weights and the updates so far, at the start and after each epoch."""
    w, total, updates = np.zeros(5), np.zeros(5), 0
    found = [(w, 0)]
    for epoch in range(epochs):
        for row, target in zip(x, y, strict=True):
            rate, margin = {
                "decaying": (1 / (1 + value * epoch), 0),
                "margin": (1, value),
                "aggressive": ((value - target * (row @ w)) / (row @ row), value),
            }.get(kind, (value, 0))
            if target * (row @ w) <= margin:
                w, updates = w + rate * target * row, updates + 1
            total += w
        found.append((total / (epoch + 1) / len(y) if kind == "averaged" else w, updates))
    return found


def test_five_variants_are_tuned_on_folds_then_retrained_and_tested_once(store):
    rng = np.random.default_rng(5)
    data = {name: made_up(rng, 40, 1) for name in ("f1", "f2", "f3", "f4", "f5")}
    folds = list(data.values())
    data |= {"dev": made_up(rng, 100, 1), "test": made_up(rng, 100, 1)}
    for name, (x, y) in data.items():
        rows = [" ".join(f"{i}:{value}" for i, value in enumerate(row[:4], 1)) for row in x]
        lines = [f"{label:+.0f} {row}\n" for label, row in zip(y, rows, strict=True)]
        Path(f"{name}.data").write_text("".join(lines))
    write("aggressive.py", AGGRESSIVE)
    given = do_sheet("""
        dataset:
          name: file
          fold_paths: [f1.data, f2.data, f3.data, f4.data, f5.data]
          scale: none
        activation.tie: mistake
        training: {epochs: 10, order: stored}
        variants:
          - {name: simple, training.learning_rate: [1, 0.1]}
          - {name: decaying, training.decay: [1, 0.1]}
          - {name: margin, training.margin: [1, 0.1]}
          - {name: averaged, training.keep: average, training.learning_rate: [1, 0.1]}
          - name: aggressive
            neuron: {name: custom, file: aggressive.py, targets: bipolar, params: {mu: [1, 0.1]}}
        retrain:
          dataset: {validation_path: dev.data, test_path: test.data}
          training: {epochs: 20, keep: best_validation}
    """)

    def joined(parts):
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def fold_score(kind, value):
        scores = []
        for which, fold in enumerate(folds):
            w, _ = epochs_of(kind, value, *joined(folds[:which] + folds[which + 1 :]), 10)[-1]
            scores.append(accuracy(w, *fold))
        return np.mean(scores)

    def on_dev(w):
        """Accuracy decides, and then the lower loss."""
        x, y = data["dev"]
        return accuracy(w, x, y), -np.maximum(-y * (x @ w), 0).mean()

    for kind in ("simple", "decaying", "margin", "averaged", "aggressive"):
        scores = {value: fold_score(kind, value) for value in (1, 0.1)}
        value = max(scores, key=scores.get)
        tuned = numbers(given.line("Best", kind))
        assert tuned[:2] == pytest.approx([value, scores[value]], abs=1e-4)

        history = epochs_of(kind, value, *joined(folds), 20)
        best = max(range(21), key=lambda epoch: on_dev(history[epoch][0]))
        w = history[best][0]
        wanted = [best, accuracy(w, *data["dev"]), accuracy(w, *data["test"])]
        assert numbers(given.line("On", kind, "retrained")) == pytest.approx(wanted, abs=1e-4)
        (tested,) = [r for r in given.rows if r["variant"] == kind and numbers(r["test_accuracy"])]
        assert mean(tested["updates"]) == history[-1][1]

        assert "Learning curves" in figures(given.section(kind, "retrained"))
        (run,) = store.runs(f"params.variant = '{kind}' AND params.retrained = 'true'")
        curve = store.result(run)["curves"]["epoch_validation_accuracy"]["values"]
        assert curve == pytest.approx([on_dev(w)[0] for w, _ in history])
