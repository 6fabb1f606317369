"""Each row of "Match your textbook" gives the weights of that book's rule, or of scikit-learn."""

import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from support import ROOT

import runner

PAGE = (ROOT / "docs/textbooks.md").read_text("utf-8")
ROWS = re.findall(r"^\| ([^|]+) \|[^|]*\| `([^`]+)` \| `([^`]+)` \|$", PAGE, re.MULTILINE)

# Small whole inputs and a rate of 1/16 make exact ties, which tell the conventions apart.
RNG = np.random.RandomState(0)
X = RNG.randint(-2, 3, (20, 2)).astype(float)
Y = (X.sum(1) + RNG.normal(0, 2, 20) > 0).astype(int)
N, RATE, EPOCHS, THETA, PENALTY, C = len(Y), 1 / 16, 3, 0.25, 0.02, 2
SYMBOLS = {"η": RATE, "2η": 2 * RATE, "nη": N * RATE, "θ": THETA, "λ/n": PENALTY / N}
SYMBOLS |= {"\N{GREEK SMALL LETTER ALPHA}": PENALTY, "1/(Cn)": 1 / (C * N)}
INPUTS, SIGNS = np.column_stack([X, np.ones(N)]), 2 * Y - 1


def by_row(step, targets, epochs=EPOCHS):
    w = np.zeros(3)
    for _ in range(epochs):
        for x, t in zip(INPUTS, targets, strict=True):
            w += step(t, w @ x) * x
    return w


def by_batch(step, targets, shrink=0):
    w = np.zeros(3)
    for _ in range(EPOCHS):
        w += step(targets, INPUTS @ w) @ INPUTS - shrink * w * [1, 1, 0]
    return w


def bipolar_step(t, z):
    y = 2 / (1 + np.exp(-z)) - 1
    return RATE * (t - y) * (1 + y) * (1 - y) / 2


def fitted(model):
    model.fit(X, Y)
    return np.append(model.coef_, model.intercept_)


def expected_weights():
    in_order = {"shuffle": False, "tol": None, "eta0": RATE, "max_iter": EPOCHS}
    sgd = in_order | {"learning_rate": "constant", "alpha": PENALTY}
    on_mistakes = by_row(lambda t, z: t * (t * z <= 0), SIGNS)
    summed = by_batch(lambda t, z: RATE * (t - z), SIGNS)
    return {
        "Learning From Data, perceptron": on_mistakes,
        "Learning From Data, linear regression": np.linalg.pinv(INPUTS) @ SIGNS,
        "Learning From Data, logistic regression": by_row(
            lambda t, z: RATE * t / (1 + np.exp(t * z)), SIGNS
        ),
        "CIML, perceptron": on_mistakes,
        "Raschka, perceptron with 0 and 1": by_row(lambda t, z: RATE * (t - (z >= 0)), Y),
        "Raschka, perceptron with ±1": by_row(
            lambda t, z: RATE * (t - (1 if z >= 0 else -1)), SIGNS
        ),
        "Raschka, Adaline with 0 and 1": by_batch(lambda t, z: RATE * 2 * (t - z) / N, Y),
        "Raschka, Adaline with ±1": summed,
        "Fausett and Sivanandam, Hebb": by_row(lambda t, z: t, SIGNS, epochs=1),
        "Fausett and Sivanandam, perceptron": by_row(
            lambda t, z: RATE * t * (np.sign(z) * (abs(z) > THETA) != t), SIGNS
        ),
        "Fausett and Sivanandam, Adaline": by_row(lambda t, z: RATE * (t - z), SIGNS),
        "Fausett and Sivanandam, bipolar sigmoid": by_row(bipolar_step, SIGNS),
        "Ng, logistic regression": by_batch(
            lambda t, z: RATE * (t - expit(z)) / N, Y, shrink=RATE * PENALTY / N
        ),
        "Nielsen, quadratic cost": by_row(
            lambda t, z: RATE * (t - expit(z)) * expit(z) * expit(-z), Y
        ),
        "Nielsen, cross-entropy": by_row(lambda t, z: RATE * (t - expit(z)), Y),
        "Mitchell, perceptron": by_row(lambda t, z: RATE * (t - (1 if z > 0 else -1)), SIGNS),
        "Mitchell, gradient descent": summed,
        "Bishop, perceptron": by_row(lambda t, z: RATE * t * ((z >= 0) != (t > 0)), SIGNS),
        "Perceptron": fitted(Perceptron(**in_order)),
        "SGDClassifier, logistic": fitted(SGDClassifier("log_loss", **sgd)),
        "SGDClassifier, hinge": fitted(SGDClassifier("hinge", **sgd)),
        "SGDClassifier, averaged perceptron": fitted(
            SGDClassifier("perceptron", penalty=None, average=True, **sgd)
        ),
        "LogisticRegression": fitted(LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)),
    }


EXPECTED = expected_weights()


def test_every_row_is_checked():
    assert [source for source, _, _ in ROWS] == list(EXPECTED)


@pytest.mark.parametrize(("source", "settings", "rate"), ROWS, ids=[row[0] for row in ROWS])
def test_a_row_gives_its_sources_weights(source, settings, rate):
    words = ["training=by_hand"]
    for setting in [*settings.split(), f"training.learning_rate={rate}"]:
        key, value = setting.split("=")
        words.append(f"{key}={SYMBOLS.get(value, value)}")
    if not re.search("solver|hebb", settings):  # those decide their own number of epochs
        words.append(f"training.epochs={EPOCHS}")
    run = runner.run(words, x=X, y=Y)
    assert [*run.weights, run.bias] == pytest.approx(EXPECTED[source], abs=1e-8)
