"""Seven public lab sheets, each done from one experiment file on made-up data of its shape."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import confusion_matrix, log_loss
from student_view import Sheet, assert_close, curves_of, with_ones
from support import write

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("store")]


def save_images(classes, shape, held_out="test"):
    """Write images.npz, and return the pixels over 255 and the labels of its two parts."""
    rng, y = np.random.RandomState(0), np.arange(300) % classes
    pixels = rng.randint(70, 190, (classes, *shape))[y] + rng.normal(0, 70, (300, *shape))
    pixels = pixels.clip(0, 255).astype("uint8")
    rest = {f"x_{held_out}": pixels[200:], f"y_{held_out}": y[200:]}
    np.savez("images.npz", x_train=pixels[:200], y_train=y[:200], **rest)
    x = with_ones(pixels / 255)
    return (x[:200], y[:200]), (x[200:], y[200:])


def test_washington_two_digits_at_three_batch_sizes():
    train, test = save_images(2, (5, 5))
    experiment = """
        dataset: {name: file, path: images.npz, scale: 255}
        neuron: sigmoid
        training: {l2: 0.1, learning_rate: 0.1, epochs: 4, order: stored}
        show: [train_error, test_error, train_loss_with_penalty]
        hydra.sweeper.params: {training.batch_size: [1, 100, all]}
    """
    sheet = Sheet(experiment, "--figures", "figures", "--each")
    (table,) = sheet.tables("training.batch_size")
    drawn = [list(map(curves_of, figure.axes)) for figure in sheet.figures("learning_curves")]
    for line, (name, size) in enumerate([("1", 1), ("100", 100), ("all", 200)]):
        history = [w := np.zeros(26)]
        for _ in range(4):
            for start in range(0, 200, size):
                x, y = (part[start : start + size] for part in train)
                w = w + 0.1 * ((y - expit(x @ w)) @ x / size - 0.1 * np.append(w[:-1], 0))
            history.append(w)
        penalised = log_loss(train[1], expit(train[0] @ w)) + 0.1 / 2 * w[:-1] @ w[:-1]
        assert_close(table["train_loss_with_penalty"][line], penalised)
        for part, (x, y) in {"train": train, "test": test}.items():
            errors = [np.mean((x @ w >= 0) != y) for w in history]
            losses = [log_loss(y, expit(x @ w)) for w in history]
            (accuracy,) = [right for right, loss in drawn if np.allclose(loss[part], losses)]
            assert_close(1 - accuracy[part], errors)
            assert_close(table[f"{part}_error"][line], errors[-1])
        assert Path(f"figures/batch_size={name}/learning_curves.pdf").exists()


def test_portland_ten_perceptrons_at_three_rates():
    train, test = save_images(10, (5, 5))
    start = np.random.RandomState(1).uniform(-0.05, 0.05, (10, 26))
    experiment = f"""
        dataset: {{name: file, path: images.npz, scale: 255}}
        neuron: {{weights: {start[:, :-1].tolist()}, bias: {start[:, -1].tolist()}}}
        activation.tie: zero
        training: {{epochs: 3, order: stored}}
        hydra.sweeper.params: {{training.learning_rate: [0.001, 0.01, 0.1]}}
    """
    sheet = Sheet(experiment, "--figures", "figures", "--each")
    (table,) = sheet.tables("training.learning_rate")
    curves = [curves_of(figure.axes[0]) for figure in sheet.figures("learning_curves")]
    matrices = [f.axes[0].texts for f in sheet.figures("confusion_matrix")]
    for line, rate in enumerate([0.001, 0.01, 0.1]):
        history = [w := start]
        for _ in range(3):
            for x, y in zip(*train, strict=True):
                w = w + rate * np.outer(np.eye(10)[y] - (w @ x > 0), x)
            history.append(w)
        right = [[np.mean((x @ w.T).argmax(1) == y) for w in history] for x, y in (train, test)]
        (run,) = [i for i, c in enumerate(curves) if np.allclose([c["train"], c["test"]], right)]
        counts = np.zeros((10, 10))
        for text in matrices[run]:
            guess, actual = text.get_position()
            counts[actual, guess] = int(text.get_text())
        assert_close(counts, confusion_matrix(test[1], (test[0] @ w.T).argmax(1)))
        assert_close(table["test_accuracy"][line], right[1][-1])
        assert Path(f"figures/learning_rate={rate}/confusion_matrix.png").exists()


def test_kth_perceptron_against_delta_rule_on_clouds():
    sheet = Sheet("""
        dataset:
          name: clouds
          centres: [[1, 0], [1, 1], [3, 0.5]]
          spreads: 0.1
          sizes: [50, 50, 100]
          cloud_classes: [A, A, B]
          remove_from: A
          remove_fraction: 0.5
        neuron.targets: bipolar
        training: {learning_rate: 0.01, epochs: 20}
        show: [test_class_a_recall, test_class_b_recall]
        hydra.sweeper.params:
          neuron: perceptron,adaline
          neuron.learn_bias: true,false
    """)
    (table,) = sheet.tables("neuron.learn_bias")
    recalls = np.array([table["test_class_a_recall"], table["test_class_b_recall"]])
    has_bias = np.array(table["neuron.learn_bias"]) == "true"
    # B lies in a direction between those of A's two clouds, so a line through the origin
    # that keeps B must give up about half of A.
    assert recalls[:, has_bias].min() > 0.97
    assert recalls[:, ~has_bias].mean(0).max() < 0.8
    assert_close(recalls.mean(0), table["test_accuracy"])
    assert "50 of the 100" in sheet.page
    overlaid = sheet.figures("sweep")[0].axes[0].lines
    ends = [line.get_ydata()[-1] for line in overlaid if len(line.get_ydata()) > 1]
    assert_close(sorted(ends), sorted(table["test_accuracy"]))
    assert sheet.figures("boundary")


def test_bombay_all_functions_of_two_inputs():
    sheet = Sheet("{dataset: boolean, hydra.sweeper.params: {dataset.function: range(16)}}")
    (table,) = sheet.tables("dataset.function", "outcome")
    shown = [w + b for w, b in zip(sheet.weights(), sheet.weights("bias"), strict=True)]
    for function in range(16):
        w, updates = np.zeros(3), 0
        for _ in range(100):
            for row, x in enumerate(with_ones(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))):
                error = (function >> row & 1) - int(w @ x >= 0)
                w, updates = w + error * x, updates + abs(error)
        assert table["updates"][function] == updates
        assert shown[function] == list(w)
    outcomes = dict(zip(table["dataset.function"], table["outcome"], strict=True))
    assert [name for name in outcomes if outcomes[name] != "converged"] == ["XOR", "XNOR"]
    assert {"AND", "OR", "NAND", "NOR", "NOT x1", "TRUE"} < set(outcomes)


def test_shivaji_tables_row_by_row():
    sheet = Sheet("""
        dataset: {name: points, x: [[1, 1], [1, -1], [-1, 1], [-1, -1]], y: [1, 1, 1, -1]}
        neuron: {name: adaline, targets: bipolar, weights: [0.1, 0.1], bias: 0.1}
        training: {learning_rate: 0.1, epochs: 3}
        variants:
          - {name: rows, training.trace: true}
          - {name: epochs, training.trace: epochs}
    """)
    w, rows = np.full(3, 0.1), []
    for *x, target in 3 * [[1, 1, 1, 1], [1, -1, 1, 1], [-1, 1, 1, 1], [-1, -1, 1, -1]]:
        z = w @ x
        change = 0.1 * (target - z) * np.array(x)
        w = w + change
        rows.append([target, z, target - z, *change, *w])
    columns = ["target", "z", "error", "dw1", "dw2", "dbias", "w1", "w2", "bias"]
    (steps,), (epochs,) = sheet.tables(*columns), sheet.tables("squared_error")
    assert_close([steps[name] for name in columns], np.transpose(rows), 1e-6)
    summed = (np.array(rows)[:, 2] ** 2).reshape(3, 4).sum(1)
    assert_close(epochs["squared_error"][-3:], summed)
    assert_close(sheet.figures("learning_curves")[-1].axes[2].lines[0].get_ydata(), summed)


def test_idaho_two_arff_files_with_patience():
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute class {no,yes}\n@data\n"
    x = np.array([[-4, 3], [-3, 8], [-2, -3], [-1, 1], [1, 2], [2, -6], [3, 7], [4, -1]]) / 8
    labels = {"apart": [0, 0, 0, 0, 1, 1, 1, 1], "mixed": [0, 1, 1, 0, 1, 0, 0, 1]}
    for name, y in labels.items():
        rows = [f"{a},{b},{['no', 'yes'][t]}\n" for (a, b), t in zip(x, y, strict=True)]
        write(f"{name}.arff", head + "".join(rows))
    sheet = Sheet("""
        dataset: {name: file, scale: none, test_fraction: 0}
        training: {learning_rate: 0.125, patience: 5, order: stored}
        variants:
          - {name: apart, dataset.path: apart.arff}
          - {name: mixed, dataset.path: mixed.arff}
    """)
    (table,) = sheet.tables("outcome", "epochs")
    assert table["outcome"] == ["converged", "stalled"]
    for line, y in enumerate(labels.values()):
        w = np.zeros(3)
        errors = [np.mean((with_ones(x) @ w >= 0) != y)]
        while len(errors) - 1 - np.argmin(errors) < 5:
            updates = 0
            for row, target in zip(with_ones(x), y, strict=True):
                error = target - int(w @ row >= 0)
                w, updates = w + 0.125 * error * row, updates + abs(error)
            errors.append(np.mean((with_ones(x) @ w >= 0) != y))
            if not updates:
                break
        assert table["epochs"][line] == len(errors) - 1
        assert_close(table["train_accuracy"][line], 1 - errors[-1])
        assert_close(sheet.weights()[line] + sheet.weights("bias")[line], w)
    assert len(sheet.figures("boundary")) == 2


def test_illinois_two_neurons_on_colour_images():
    train, (dev, dev_labels) = save_images(2, (4, 4, 3), held_out="dev")
    sheet = Sheet("""
        dataset: {name: file, path: images.npz, scale: 255, test_fraction: 0}
        training: {learning_rate: 0.01, epochs: 2, order: stored}
        variants:
          - {name: step, neuron: perceptron, activation.tie: zero}
          - {name: logistic, neuron: sigmoid}
    """)
    (table,) = sheet.tables("variant")
    for line, activate in enumerate([lambda z: z > 0, expit]):
        w = np.zeros(49)
        for x, y in 2 * list(zip(*train, strict=True)):
            w += 0.01 * (y - activate(w @ x)) * x
        assert_close(table["validation_accuracy"][line], np.mean((dev @ w > 0) == dev_labels))
        colours = [axes.images[0].get_array() for axes in sheet.figures("weights")[line].axes[:3]]
        assert_close(np.stack(colours, axis=-1), w[:-1].reshape(4, 4, 3))
    assert sheet.figures("mistakes")
