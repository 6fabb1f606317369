"""Hebb's rule, the hinge, least squares, Newton's method and the courses' conventions."""

import numpy as np
import pytest
from sklearn import datasets, linear_model

import runner
from runner.analysis.steps import hand_table
from runner.config.plan import make_plan
from runner.runs.compute import compute

RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(60, 3)) * (1, 5, 0.2)
Y = (X @ (1, 0.2, -4) + RANDOM.normal(size=60) > 0.3).astype(int)
SIDES, ONES = 2 * Y - 1, np.column_stack([X, np.ones(60)])


def run(words, x=X, y=Y):
    return runner.run("training=by_hand", words.split(), x=x, y=y)


def found(words, **data):
    trained = run(words, **data)
    return [*trained.weights, trained.bias]


def of(peer):
    return pytest.approx([*np.ravel(peer.coef_), *np.ravel(peer.intercept_)], rel=1e-6, abs=1e-9)


def test_hebbs_rule_on_and():
    trained = runner.run("neuron=hebb", "dataset.encoding=bipolar")
    assert ([*trained.weights, trained.bias], trained.metrics["epochs"]) == ([2, 2, -2], 1)
    assert found("neuron=hebb training.epochs=3") == pytest.approx(3 * SIDES @ ONES)


def test_the_hinge_is_scikit_learns():
    peer = linear_model.SGDClassifier(
        alpha=0.01, learning_rate="constant", eta0=0.05, shuffle=False, tol=None, max_iter=7
    )
    words = "training.loss=hinge training.l2=0.01 training.learning_rate=0.05 training.epochs=7"
    assert found(f"neuron=adaline {words}") == of(peer.fit(X, Y))


def test_the_square_root_schedule():
    w = np.zeros(4)
    for epoch in range(1, 6):
        w += 0.02 / epoch**0.5 * (SIDES - ONES @ w) @ ONES / 60
    words = "neuron=adaline neuron.targets=bipolar training.batch_size=all training.epochs=5"
    words += " training.learning_rate=0.02 training.decay=1 training.schedule=sqrt"
    assert found(words) == pytest.approx(w)


@pytest.mark.parametrize("solver", ["least_squares", "newton"])
@pytest.mark.parametrize("l2", [0, 0.3])
@pytest.mark.parametrize("has_bias", [True, False])
def test_least_squares_is_ridge(solver, l2, has_bias):
    peer = linear_model.Ridge(60 * l2, fit_intercept=has_bias).fit(X, Y, np.where(Y, 3, 1))
    words = f"neuron=adaline training.solver={solver} training.l2={l2} neuron.learn_bias={has_bias}"
    assert found(f"{words} training.class_weight=[1,3]") == of(peer)


@pytest.mark.parametrize("x", [np.column_stack([X, X[:, 0], np.ones(60)]), np.tile(X, 30)])
def test_singular_rows_get_the_pseudo_inverse(x):
    expected = pytest.approx(np.linalg.pinv(np.column_stack([x, np.ones(60)])) @ SIDES)
    assert found("training.solver=least_squares", x=x) == expected
    assert found("neuron=sigmoid neuron.weights=least_squares training.epochs=0", x=x) == expected


@pytest.mark.parametrize("size", [1, 1e6])
@pytest.mark.parametrize("l2", [0, 0.1])
def test_newton_reaches_the_logistic_optimum(l2, size):
    x = X * (size, 1, 1)
    peer = linear_model.LogisticRegression(
        C=1 / (60 * l2 + 1e-30), solver="newton-cholesky", tol=1e-12
    )
    trained = run(f"neuron=sigmoid training.solver=newton training.l2={l2}", x=x)
    assert trained.outcome == "converged" and trained.metrics["epochs"] < 12
    if size == 1 or not l2:
        assert [*trained.weights * (size, 1, 1), trained.bias] == of(peer.fit(X, Y))
    if l2:
        penalty = l2 / 2 * trained.weights @ trained.weights
        assert trained.metrics["train_loss_with_penalty"] == trained.metrics["train_loss"] + penalty


def test_newtons_first_step_is_the_textbooks():
    step = np.linalg.solve(ONES.T @ ONES / 4, ONES.T @ (Y - 0.5))
    assert found("neuron=sigmoid training.solver=newton training.epochs=1") == pytest.approx(step)


@pytest.mark.parametrize("start", ["zeros", "[900,-900,900,0]"])
def test_newton_copes_with_separable_singular_rows_and_a_saturated_start(start):
    x = np.column_stack([X, X[:, 0]])
    words = f"neuron=sigmoid training.solver=newton neuron.weights={start}"
    trained = run(words, x=x, y=X[:, 0] > 0)
    assert (trained.outcome, trained.metrics["train_accuracy"]) == ("converged", 1)
    assert run(words, x=x).metrics["train_loss"] == pytest.approx(
        run("neuron=sigmoid training.solver=newton").metrics["train_loss"]
    )


def test_npfl129s_perceptron():
    x, y = datasets.make_classification(
        100,
        2,
        n_informative=2,
        n_redundant=0,
        n_clusters_per_class=1,
        flip_y=0,
        class_sep=2,
        random_state=17,
    )
    words = "seed=17 training.random=numpy training.order=shuffle activation.tie=mistake"
    assert np.round(found(words, x=x, y=y), 2).tolist() == [4.10, 2.94, -1.00]


def test_numpy_draws_the_weights_and_then_the_bias():
    words = (
        "training.random=numpy neuron.weights=normal neuron.spread=0.01 seed=1 training.epochs=0"
    )
    assert found(words) == np.random.RandomState(1).normal(0, 0.01, 4).tolist()


def test_the_fourth_tie_rule_learns_as_mistake_does_and_predicts_1():
    trained = runner.run("activation.tie=mistake_one")
    assert (list(trained.weights), trained.bias, trained.metrics["updates"]) == ([3, 2], -4, 18)
    assert list(trained.predict([[0, 2]])) == [1]


def table(words):
    result = compute(make_plan(words.split()).jobs[0].spec)
    columns, rows, _ = hand_table(result.spec, result.data)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def test_bipolar_targets_are_in_the_rule_and_the_trace():
    first = table("neuron.targets=bipolar dataset.encoding=bipolar training.learning_rate=0.5")[0]
    assert [first[c] for c in ("target", "output", "error", "dw1", "dbias")] == [-1, 1, -2, 1, -1]
    words = "neuron=sigmoid training.learning_rate=0.1 training.epochs=3"
    assert found(f"{words} neuron.targets=bipolar") == found(words)
    squared = "training.loss=squared training.learning_rate=0.1 training.epochs=3"
    assert found(f"neuron=sigmoid neuron.targets=bipolar {squared}") == found(
        f"activation=bipolar_sigmoid {squared}"
    )


def test_with_no_epochs_the_trace_is_the_forward_table():
    lines = table(
        "neuron.weights=[1,1] activation=threshold activation.threshold=2 training.epochs=0"
    )
    assert [(line["z"], line["output"]) for line in lines] == [(0, 0), (1, 0), (1, 0), (2, 1)]


def test_the_summed_squared_error_is_taken_before_each_update():
    w, sums = np.zeros(4), []
    for _ in range(4):
        sums.append(0)
        for row, target in zip(ONES, SIDES, strict=True):
            sums[-1] += (error := target - row @ w) ** 2
            w += 0.01 * error * row
    words = "neuron=adaline neuron.targets=bipolar training.learning_rate=0.01 training.epochs=4"
    history = run(f"{words} training.trace=epochs").history
    assert list(history.squared_error[1:]) == pytest.approx(sums)


def test_the_last_mistakes_row():
    w, last = np.zeros(4), None
    for number, (row, target) in [*enumerate(zip(ONES, Y, strict=True), 1)] * 2:
        if error := target - (row @ w >= 0):
            w, last = w + error * row, number
    assert run("training.epochs=2").metrics["last_mistake_row"] == last


def test_the_best_epoch_stands_beside_the_true_validation_curve():
    words = "dataset.validation_fraction=0.4 training.epochs=15 training.order=shuffle"
    best, plain = run(f"{words} training.keep=best_validation"), run(words).history
    assert list(best.history.epoch_validation_accuracy) == list(plain.validation_accuracy)
    assert plain.validation_accuracy[best.metrics["best_epoch"]] == plain.validation_accuracy.max()


@pytest.mark.parametrize(
    "words",
    [
        "training.solver=newton",
        "neuron=sigmoid training.solver=least_squares",
        "neuron=adaline training.solver=least_squares training.learning_rate=0.1",
        "neuron=adaline training.solver=newton training.loss=hinge",
        "neuron=softmax training.solver=newton",
        "neuron=sigmoid training.schedule=sqrt",
        "neuron=multiclass_perceptron activation.tie=zero",
        "neuron.weights=least_squares neuron.bias=1",
    ],
)
def test_what_would_have_no_effect_is_refused(words):
    with pytest.raises(runner.BadInput, match=r"Use|Remove"):
        runner.run(words.split())
