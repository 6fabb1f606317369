"""The same weights as scikit-learn's, on real-valued rows, wherever it has the option."""

import numpy as np
import pytest
from naive import cloud, result_of
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Perceptron,
    SGDClassifier,
    SGDRegressor,
)

X, Y = TABLE = cloud(rows=90, width=5, decimals=15)
RATE, EPOCHS = 0.05, 7
IN_ORDER = {"eta0": RATE, "max_iter": EPOCHS, "shuffle": False, "tol": None}
SGD = IN_ORDER | {"learning_rate": "constant", "penalty": None}
OPTIONS = [
    ({}, {}),
    ({"l2": 0.02}, {"penalty": "l2", "alpha": 0.02}),
    ({"keep": "average"}, {"average": True}),
    ({"learn_bias": False}, {"fit_intercept": False}),
]
CLASS_WEIGHTS = [
    ({"class_weight": "balanced"}, {"class_weight": "balanced"}),
    ({"class_weight": [0.5, 3]}, {"class_weight": {0: 0.5, 1: 3}}),
]


def assert_same_weights(model, within=1e-10, **options):
    result = result_of(TABLE, **{"learning_rate": RATE, "epochs": EPOCHS} | options)
    expected = np.append(model.coef_, model.intercept_)
    np.testing.assert_allclose(result.weights_and_bias, expected, atol=within, rtol=0)


def test_the_perceptron():
    assert_same_weights(Perceptron(**IN_ORDER).fit(X, Y), tie="mistake")


@pytest.mark.parametrize(("ours", "theirs"), OPTIONS + CLASS_WEIGHTS, ids=str)
@pytest.mark.parametrize(
    ("neuron", "loss"),
    [
        ({"tie": "mistake"}, "perceptron"),
        ({"margin": 1}, "hinge"),
        ({"neuron": "sigmoid"}, "log_loss"),
    ],
    ids=str,
)
def test_classifiers(neuron, loss, ours, theirs):
    assert_same_weights(SGDClassifier(loss, **SGD | theirs).fit(X, Y), **neuron, **ours)


@pytest.mark.parametrize(("ours", "theirs"), OPTIONS, ids=str)
@pytest.mark.parametrize(("targets", "low"), [("binary", 0), ("bipolar", -1)])
def test_adaline(targets, low, ours, theirs):
    model = SGDRegressor(**SGD | theirs).fit(X, np.where(Y, 1, low))
    assert_same_weights(model, neuron="adaline", targets=targets, **ours)


def test_decay_from_a_given_start():
    start = {"coef_init": np.array([0.3, -0.1, 0, 0.2, 1]), "intercept_init": np.array([0.4])}
    for epoch in range(EPOCHS):
        one_epoch = SGD | {"max_iter": 1, "eta0": RATE / (1 + 0.5 * epoch)}
        model = SGDClassifier("log_loss", **one_epoch).fit(X, Y, **start)
        start = {"coef_init": model.coef_, "intercept_init": model.intercept_}
    assert_same_weights(
        model, neuron="sigmoid", decay=0.5, weights=[0.3, -0.1, 0, 0.2, 1], bias=0.4
    )


def test_full_batches_reach_the_optimum():
    descent = {"batch_size": "all", "learning_rate": 0.5, "epochs": 20_000, "tolerance": 1e-12}
    logistic = LogisticRegression(C=1 / (0.01 * len(Y)), solver="newton-cholesky", tol=1e-12)
    assert_same_weights(logistic.fit(X, Y), 1e-8, neuron="sigmoid", l2=0.01, **descent)
    assert_same_weights(LinearRegression().fit(X, Y), 1e-8, neuron="adaline", **descent)
