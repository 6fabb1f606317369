"""`runner.NeuronClassifier`, as scikit-learn uses it."""

import gc
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import check_estimator

import runner
from runner import NeuronClassifier

X = np.random.RandomState(0).normal([5, -20, 0], [1, 10, 0.1], (120, 3))
Y = np.where(X @ [1, 0.1, 5] > 3, "dog", "cat")


def identity(z):
    return z, 1.0


@pytest.mark.parametrize(
    "neuron", [None, "sigmoid", pytest.param("adaline", marks=pytest.mark.system)]
)
def test_it_passes_scikit_learns_checks(neuron):
    results = check_estimator(NeuronClassifier(neuron), on_skip=None, on_fail=None)
    assert len(results) > 50
    others = {one["check_name"]: one["exception"] for one in results if one["status"] != "passed"}
    others.pop("check_array_api_input", None)  # scikit-learn skips it without SCIPY_ARRAY_API
    assert others == {}


def test_it_learns_what_scikit_learns_perceptron_learns():
    ours = NeuronClassifier(epochs=3, scale="none", settings={"training.order": "stored"})
    theirs = Perceptron(max_iter=3, tol=None, shuffle=False).fit(X[::-1], Y[::-1])
    ours.set_params(settings=ours.settings | {"activation.tie": "mistake"}).fit(X[::-1], Y[::-1])
    assert ours.coef_ == pytest.approx(theirs.coef_)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)
    assert list(ours.predict(X)) == list(theirs.predict(X))


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"neuron": "sigmoid", "scale": "minmax"},
        {"neuron": "adaline", "scale": 10},
        {"activation": "threshold", "settings": {"activation.threshold": 2}},
    ],
)
def test_the_coefficients_are_for_the_raw_inputs(parameters):
    model = NeuronClassifier(epochs=20, **parameters).fit(X, Y)
    scores = X @ model.coef_[0] + model.intercept_
    assert model.decision_function(X) == pytest.approx(scores)
    assert list(model.predict(X)) == list(np.where(scores > 0, "dog", "cat"))
    assert hasattr(model, "predict_proba") == (parameters.get("neuron") == "sigmoid")


def test_a_tie_that_fires_has_a_positive_score():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    model = NeuronClassifier().fit(x, y)  # 2 + 1 - 3 is 0
    assert list(model.predict(x)) == list(model.decision_function(x) > 0) == y


def test_it_takes_every_column_and_row_with_no_question():
    x = np.column_stack([np.arange(120), X])  # in a file, the first would be an id
    y = np.where(Y == "dog", "NA", "na")  # and these would be empty cells
    model = NeuronClassifier("sigmoid", epochs=1, batch_size="all", learning_rate=1, scale="none")
    step = ((y == "na") - 0.5) @ x / 120
    assert model.fit(x, y).coef_[0] == pytest.approx(step)
    assert model.fit(sparse.coo_matrix(x), y).coef_[0] == pytest.approx(step)


def test_in_a_pipeline_and_a_grid_search():
    y = (X[:, 0] - 5) * X[:, 2] > 0
    steps = make_pipeline(PolynomialFeatures(), NeuronClassifier("sigmoid"))
    search = GridSearchCV(steps, {"neuronclassifier__epochs": np.array([0, 200])}, cv=3)
    assert search.fit(X, y).best_params_ == {"neuronclassifier__epochs": 200}
    assert search.best_score_ > 0.8


@pytest.mark.system
def test_other_processes_give_the_same_scores():
    model = NeuronClassifier(activation=lambda z: (z, 1.0), epochs=3)
    assert list(cross_val_score(model, X, Y, n_jobs=2)) == list(cross_val_score(model, X, Y))
    script = "import sys, runner; runner.run(); print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_pickle_keeps_its_function_and_not_the_data():
    x = X.copy()
    model, alive = NeuronClassifier(activation=identity, epochs=2).fit(x, Y), weakref.ref(x)
    expected, saved = list(model.predict(X)), pickle.dumps(model)
    del x
    gc.collect()
    assert alive() is None
    del model
    gc.collect()
    assert list(pickle.loads(saved).predict(X)) == expected


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"settings": {"dataset": {"test_fraction": 0.2}}}, "has no effect"),
        ({"settings": {"repeats": 3}}, "has no effect"),
        ({"settings": {"training.epochs": 3}}, "is the parameter epochs"),
        ({"class_weight": {"fox": 2}}, "'fox'"),
        ({"neuron": "sigmod"}, "Did you mean sigmoid"),
        ({"epochs": [1, 2]}, "several values"),
    ],
)
def test_mistakes(parameters, message):
    with pytest.raises(runner.BadInput, match=message):
        NeuronClassifier(**parameters).fit(X, Y)
