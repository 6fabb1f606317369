"""Exercises that many courses set, each done from one experiment file."""

import math
import re

import numpy as np
import pytest
from scipy.io import savemat
from scipy.special import expit, softmax
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss
from student_view import Sheet, assert_close, save_table, with_ones
from support import inside, records, write

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("store")]


def exam_marks():
    rng = np.random.RandomState(0)
    x = rng.uniform(30, 100, (100, 2)).round(2)
    return x, (x.sum(1) + rng.normal(0, 15, 100) > 130).astype(int)


def layers_of(sheet, inputs):
    """Each table of a layer's weights, with a row for each class and the bias last."""
    names = [*(f"x{j + 1}" for j in range(inputs)), "bias"]
    return [np.transpose([table[name] for name in names]) for table in sheet.tables(*names)]


@pytest.mark.parametrize("file", ["marks.mat", "marks.h5"])
def test_ng_raw_weights_and_the_cost_with_its_penalty(file):
    x, y = exam_marks()
    if file == "marks.mat":
        savemat(file, {"X": x, "y": y[:, np.newaxis]})
    else:
        with pytest.importorskip("h5py").File(file, "w") as arrays:
            arrays["X"], arrays["y"] = x, y
    sheet = Sheet(f"""
        dataset: {{name: file, path: {file}, test_fraction: 0}}
        neuron: sigmoid
        training: {{batch_size: all, learning_rate: 1, epochs: 1000, l2: 0.01}}
    """)
    scaled = (x - x.mean(0)) / x.std(0)
    model = LogisticRegression(C=1, tol=1e-10).fit(scaled, y)
    w = model.coef_[0]
    raw = w / x.std(0)
    assert_close(sheet.weights("raw")[0], [*raw, model.intercept_[0] - raw @ x.mean(0)])
    cost = log_loss(y, model.predict_proba(scaled)) + w @ w / (2 * len(y))
    assert_close(sheet.tables("train_loss_with_penalty")[0]["train_loss_with_penalty"], [cost])
    assert_close(sheet.tables("accuracy")[0]["accuracy"], [model.score(scaled, y)])
    assert sheet.figures("boundary")


def test_stanford_newtons_method_from_two_files():
    x, y = exam_marks()
    np.savetxt("inputs.txt", x)
    np.savetxt("labels.txt", 2 * y - 1)
    sheet = Sheet("""
        dataset: {name: file, path: inputs.txt, target_path: labels.txt, scale: none}
        dataset.test_fraction: 0
        neuron: sigmoid
        training.solver: newton
    """)
    rows, w, losses = with_ones(x), np.zeros(3), []
    for _ in range(10):
        p = expit(rows @ w)
        losses.append(log_loss(y, p))
        w = w + np.linalg.solve(rows.T * (p * (1 - p)) @ rows, (y - p) @ rows)
    assert_close(sheet.weights()[0] + sheet.weights("bias")[0], w, 1e-5)
    assert_close(sheet.figures("learning_curves")[0].axes[1].lines[0].get_ydata()[:5], losses[:5])
    assert sheet.figures("boundary")


def test_raschka_adaline_on_three_irises_from_training_to_handing_in():
    x, y = load_iris(return_X_y=True)
    x = x[:, 2:]  # the book draws its regions over the petal's length and width
    names = np.array(["setosa", "versicolor", "virginica"])
    save_table("iris.csv", x, names[y])
    sheet = Sheet("""
        dataset: {name: file, path: iris.csv, test_fraction: 0}
        neuron: adaline
        training: {learning_rate: 0.2, batch_size: all, epochs: 20}
    """)
    rows, w = with_ones((x - x.mean(0)) / x.std(0)), np.zeros((3, 3))
    for _ in range(20):  # the book's loss has no half, and its rate is half of ours
        w += 0.1 * 2 * (np.eye(3)[y] - rows @ w.T).T @ rows / len(y)
    predicted = (rows @ w.T).argmax(1)
    assert_close(layers_of(sheet, 2)[0], w)
    assert_close(sheet.tables("accuracy")[0]["accuracy"], [np.mean(predicted == y)])
    assert sheet.figures("boundary")

    answers = records(inside("predict", "last", "iris.csv", "--format", "csv"))
    assert [answer["class"] for answer in answers] == list(names[predicted])
    explained = inside("explain", "last", "--inputs", f"{x[0, 0]},{x[0, 1]}").stdout
    numbers = np.array(re.findall(r"-?\d+\.\d+", explained), dtype=float)
    assert all(np.isclose(numbers, z, atol=1e-4).any() for z in w @ rows[0]), explained
    inside("export", "last", "-o", "iris.zip")
    assert "iris.zip" in inside("verify", "iris.zip").stdout


def test_fausett_hebb_a_bipolar_sigmoid_and_a_forward_table():
    sheet = Sheet("""
        dataset: and
        training.trace: true
        variants:
          - {name: hebb, neuron: hebb, dataset.encoding: bipolar}
          - name: smooth
            activation: bipolar_sigmoid
            dataset.encoding: bipolar
            training.learning_rate: 0.5
            training.epochs: 1
          - name: unit
            activation: threshold
            activation.threshold: 2
            neuron.weights: [1, 1]
            training.epochs: 0
    """)
    hebb, smooth, unit = sheet.tables("x1", "x2", "z", "output")
    rows, targets = with_ones(np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])), [-1, -1, -1, 1]
    assert_close([hebb["w1"], hebb["w2"], hebb["bias"]], (rows.T * targets).cumsum(1))
    w = np.zeros(3)
    for line, (x, target) in enumerate(zip(rows, targets, strict=True)):
        output = 2 / (1 + math.exp(-w @ x)) - 1
        w += 0.5 * (target - output) * (1 + output) * (1 - output) / 2 * x
        assert_close([smooth[name][line] for name in ("output", "w1", "w2", "bias")], [output, *w])
    assert (unit["z"], unit["output"]) == ([0, 1, 1, 2], [0, 0, 0, 1])


def test_capacity_and_the_mistake_bound_in_ten_dimensions():
    write(
        "coins.py",
        """
        def load(rng, n, d):
            return rng.normal(size=(n, d)), rng.choice([-1, 1], n)
        """,
    )
    sheet = Sheet("""
        repeats: 100
        show: [converged]
        variants:
          - name: capacity
            dataset: custom
            dataset.file: coins.py
            dataset.params.d: 3
            dataset.params.n: 6
            dataset.test_fraction: 0
            dataset.scale: none
            neuron.learn_bias: false
            training.epochs: 1000
          - {name: bound, dataset: line, dataset.n_inputs: 10, dataset.margin: 0.3}
    """)
    (table,) = sheet.tables("variant", "converged")
    capacity, bound = (float(str(cell).split()[0]) for cell in table["converged"])
    cover = sum(math.comb(5, k) for k in range(3)) / 2**5
    assert capacity == pytest.approx(cover, abs=0.15)  # three standard errors
    assert bound == 1
    # With its 1 a row has R² <= 11, and the plane is at most √10 from the origin.
    (updates,) = sheet.figures("trials")[1].axes[0].patches
    assert updates.get_data().values.sum() == 100
    assert updates.get_data().edges[-1] <= 11 * 11 / 0.3**2
    assert "Novikoff" in sheet.page


def test_berkeley_multiclass_perceptron_hinge_and_softmax():
    rng, y = np.random.RandomState(0), np.arange(60) % 3
    x = rng.normal(size=(3, 4))[y] + rng.normal(size=(60, 4))
    save_table("rows.csv", x, y)
    sheet = Sheet("""
        dataset: {name: file, path: rows.csv, scale: none, test_fraction: 0}
        training: {learning_rate: 0.1, epochs: 3, order: stored}
        variants:
          - {name: perceptron, neuron: multiclass_perceptron}
          - {name: hinge, neuron: adaline, training.loss: hinge}
          - {name: softmax, neuron: softmax}
    """)
    winner, soft = np.zeros((3, 5)), np.zeros((3, 5))
    for row, target in 3 * list(zip(with_ones(x), np.eye(3)[y], strict=True)):
        winner += 0.1 * np.outer(target - np.eye(3)[np.argmax(winner @ row)], row)
        soft += 0.1 * np.outer(target - softmax(soft @ row), row)
    in_order = {"learning_rate": "constant", "eta0": 0.1, "shuffle": False, "tol": None}
    model = SGDClassifier("hinge", penalty=None, max_iter=3, **in_order).fit(x, y)
    expected = [winner, np.column_stack([model.coef_, model.intercept_]), soft]
    assert_close(layers_of(sheet, 4), expected)
    right = [np.mean((with_ones(x) @ w.T).argmax(1) == y) for w in expected]
    assert_close(sheet.tables("variant")[0]["train_accuracy"], right)
    assert len(sheet.figures("confusion_matrix")) == 3
