"""A layer for several classes, against two-class runs, plain loops and scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse, special
from sklearn import datasets, metrics

import runner
from runner.analysis.steps import hand_table
from runner.config.plan import make_plan
from runner.datasets.own import Given
from runner.runs.compute import compute

X, Y = datasets.load_iris(return_X_y=True)
MIXED = np.random.RandomState(0).permutation(150)
X, Y = X[MIXED], Y[MIXED]


def result(words, x=X, y=Y):
    plan = make_plan(["training=by_hand", *words.split()], given=Given((x, y)))
    return compute(plan.jobs[0].spec)


@pytest.mark.parametrize(
    "words",
    [
        "training.learning_rate=0.1",
        "training.keep=average training.order=shuffle neuron.weights=normal",
        "training.keep=pocket training.class_weight=balanced activation.tie=mistake_one",
        "training.order=random_mistake neuron.targets=bipolar",
        "neuron=sigmoid training.learning_rate=0.05 training.patience=2 training.batch_size=7",
        "neuron=sigmoid training.solver=newton training.l2=0.01",
        "neuron=adaline training.learning_rate=0.01 training.random=numpy training.order=shuffle",
        "neuron=hebb neuron.weights=least_squares",
    ],
)
def test_each_neuron_has_the_bits_of_its_class_against_the_rest(words):
    layer = result(f"{words} training.epochs=12")
    for own in range(3):
        alone = result(f"{words} training.epochs=12", y=own == Y)
        assert layer.fit.layer[own].tolist() == alone.fit.layer[0].tolist()
    predicted = (X @ layer.fit.weights.T + layer.fit.bias).round(9).argmax(axis=1)
    assert layer.metrics["train_accuracy"] == np.mean(predicted == Y)


@pytest.mark.parametrize("words", ["", "training.keep=best_validation", "neuron=softmax"])
def test_the_curve_is_the_accuracy_of_a_run_that_stops_there(words):
    words += " dataset.validation_fraction=0.3 training.learning_rate=0.1 training.order=shuffle"
    curves = result(f"{words} training.epochs=300").curves
    for epochs in (0, 1, 5, 129, 300):
        stopped = result(f"{words} training.epochs={epochs}")
        z = stopped.data.examples.x @ stopped.fit.weights.T + stopped.fit.bias
        right = (z.round(9).argmax(axis=1) == stopped.data.examples.y)[105:]
        assert curves["validation_accuracy"][epochs] == right.mean()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_multiclass_perceptron_is_exact(classes):
    y = np.minimum(Y, classes - 1)
    rows = [[*map(Fraction, map(str, row)), Fraction(1)] for row in X.tolist()]
    w, total, updates = np.zeros((classes, 5), object), np.zeros((classes, 5), object), 0
    for row, own in [*zip(np.array(rows), y, strict=True)] * 2:
        guess = int(np.argmax(w @ row))
        if guess != own:
            w[own], w[guess] = w[own] + row / 10, w[guess] - row / 10
            updates += 1
        total += w
    words = "neuron=multiclass_perceptron training.learning_rate=0.1 training.epochs=2"
    for more, expected in (("", w), ("training.keep=average", total / 300)):
        expected = expected if classes > 2 else expected[1:] - expected[:1]
        found = result(f"{words} {more}", y=y)
        assert found.fit.layer.tolist() == expected.astype(float).tolist()
        assert found.fit.updates == updates


@pytest.mark.parametrize("batch", [1, 16])
@pytest.mark.parametrize("classes", [2, 3])
def test_softmax_follows_a_plain_loop(classes, batch):
    y, inputs = np.minimum(Y, classes - 1), np.column_stack([X, np.ones(150)])
    generator = np.random.RandomState(5)
    w, squares = generator.uniform(-0.1, 0.1, (5, classes)), []
    for _ in range(3):
        squares.append(0)
        for rows in np.split(generator.permutation(150), range(batch, 150, batch)):
            errors = np.eye(classes)[y[rows]] - special.softmax(inputs[rows] @ w, axis=1)
            w[:-1] *= 1 - 0.02 * 0.1
            w += 0.02 * inputs[rows].T @ errors / len(rows)
            squares[-1] += (errors**2).sum()
    words = "neuron=softmax neuron.weights=uniform neuron.spread=0.1 seed=5 training.random=numpy"
    words += " training.order=shuffle training.learning_rate=0.02 training.l2=0.1 training.epochs=3"
    found = result(f"{words} training.batch_size={batch} training.trace=epochs", y=y)
    assert found.fit.layer == pytest.approx(w.T if classes > 2 else (w[:, 1:] - w[:, :1]).T)
    loss = metrics.log_loss(y, special.softmax(inputs @ w, axis=1))
    assert found.metrics["train_loss"] == pytest.approx(loss)
    assert found.curves["squared_error"][1:] == pytest.approx(squares)


def test_metrics_are_macro_averages():
    found = result("neuron=softmax training.epochs=2 training.learning_rate=0.01")
    z = X @ found.fit.weights.T + found.fit.bias
    predicted = z.argmax(axis=1)
    *macro, _ = metrics.precision_recall_fscore_support(
        Y, predicted, average="macro", zero_division=0
    )
    assert [found.metrics[f"train_{m}"] for m in ("precision", "recall", "f1")] == pytest.approx(
        macro
    )
    recalls = [found.metrics[f"train_class_{k}_recall"] for k in range(3)]
    assert recalls == list(metrics.recall_score(Y, predicted, average=None))
    area = metrics.roc_auc_score(Y, special.softmax(z, axis=1), multi_class="ovr")
    assert found.metrics["train_roc_auc"] == pytest.approx(area)
    assert found.metrics["train_error"] == np.mean(predicted != Y)


def test_a_tie_goes_to_the_first_class_as_on_paper():
    x, y = [[1, 1], [0, 0], [2, 0]], [1, 0, 2]
    words = "training.epochs=0 neuron.weights=[[0,0],[0.3,0],[0.1,0.2]] neuron.bias=[0,0,-0.0]"
    for neuron in ("perceptron", "multiclass_perceptron"):
        found = result(f"neuron={neuron} {words}", x, y)
        assert list(found.model.classes(found.fit.z)) == [1, 0, 1]
        assert list(found.model.respond(np.array(x, float), found.data.transform)[2]) == [1, 0, 1]


@pytest.mark.parametrize("neuron", ["perceptron", "multiclass_perceptron"])
def test_the_trace_has_a_line_for_each_neuron(neuron):
    found = result(f"neuron={neuron} training.epochs=1", [[1], [2], [3]], ["b", "c", "a"])
    columns, rows, _ = hand_table(found.spec, found.data)
    lines = [dict(zip(columns, row, strict=True)) for row in rows]
    first = [[line[c] for c in ("class", "target", "output", "error", "dw1")] for line in lines[:3]]
    if neuron == "perceptron":  # each fires at z = 0
        assert first == [["a", 0, 1, -1, -1], ["b", 1, 1, 0, 0], ["c", 0, 1, -1, -1]]
    else:
        assert first == [["a", 0, 1, -1, -1], ["b", 1, 0, 1, 1], ["c", 0, 0, 0, 0]]
    assert [[line["w1"], line["bias"]] for line in lines[-3:]] == found.fit.layer.tolist()


@pytest.mark.system
@pytest.mark.parametrize("neuron", ["perceptron", "multiclass_perceptron", "softmax"])
def test_sparse_rows_give_the_dense_weights(neuron):
    x = sparse.random_array((90, 1200), density=0.02, rng=0, format="csr")
    words = f"neuron={neuron} training.epochs=3 training.learning_rate=0.5 training.keep=average"
    thin, full = result(words, x, Y[:90]), result(words, x.toarray(), Y[:90])
    assert thin.fit.layer == pytest.approx(full.fit.layer)


@pytest.mark.system
@pytest.mark.parametrize("neuron", ["softmax", "multiclass_perceptron"])
def test_a_whole_layer_learns_the_same_from_sparse_rows(neuron):
    random = np.random.RandomState(1)
    x = sparse.random(60, 1200, density=0.02, format="csr", random_state=random).ceil()
    y, words = random.randint(3, size=60), f"neuron={neuron} training.epochs=3 training.l2=0.01"
    found, dense = result(words, x, y), result(words, x.toarray(), y)
    assert sparse.issparse(found.data.examples.x)
    assert found.fit.layer == pytest.approx(dense.fit.layer)


def test_a_summed_loss_does_not_compete_with_softmaxs():
    swept = runner.sweep("rank_by=loss", x=X, y=Y, neuron=["sigmoid", "softmax"])
    assert not swept.winners
