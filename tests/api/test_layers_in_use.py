"""A layer from Python, as an MLflow model, and as a scikit-learn classifier."""

import mlflow
import numpy as np
import pytest
from scipy import special
from sklearn import datasets, linear_model

import runner

IRIS = datasets.load_iris(as_frame=True)
X, Y = IRIS.data, IRIS.target_names[IRIS.target]


@pytest.mark.parametrize(
    ("words", "outputs_of"),
    [
        ("neuron=softmax", lambda z: special.softmax(z, axis=1)),
        ("neuron=sigmoid", special.expit),
        ("neuron=multiclass_perceptron", lambda z: np.eye(3)[z.argmax(axis=1)]),
        ("neuron.targets=bipolar", np.sign),
    ],
)
def test_a_layer_predicts_alike_everywhere(store, words, outputs_of):
    run = runner.sweep(words, "training.epochs=5", x=X, y=Y, track=True, analysis="none").best
    z = X.to_numpy() @ run.raw_weights.T + run.raw_bias
    assert run.outputs(X) == pytest.approx(outputs_of(z))
    assert list(run.predict_labels(X)) == list(IRIS.target_names[z.argmax(axis=1)])
    assert run.named_weights.loc["virginica", X.columns[2]] == run.weights[2, 2]

    (output,) = store.client.get_run(run.run_id).outputs.model_outputs
    place = store.client.get_logged_model(output.model_id).artifact_location
    answer = mlflow.pyfunc.load_model(place).predict(X)
    assert list(answer.label) == list(run.predict_labels(X))
    assert list(answer.output_versicolor) == list(run.outputs(X)[:, 1])


@pytest.mark.parametrize("scale", ["standard", "minmax", 10])
def test_raw_weights_are_those_of_a_fit_that_is_not_scaled(scale):
    x, y = X.to_numpy()[50:, :2], Y[50:]
    words = "neuron=sigmoid training.solver=newton dataset.test_fraction=0 dataset.degree=2"
    run = runner.run(words.split(), f"dataset.scale={scale}", x=x, y=y)
    products = np.column_stack([x, x[:, 0] ** 2, x[:, 0] * x[:, 1], x[:, 1] ** 2])
    peer = linear_model.LogisticRegression(C=1e30, solver="newton-cholesky", tol=1e-12).fit(
        products, y
    )
    assert [*run.raw_weights, run.raw_bias] == pytest.approx([*peer.coef_[0], *peer.intercept_])


def test_an_expectation_on_a_layer():
    words = "neuron=multiclass_perceptron training=by_hand training.epochs=1"
    x, y = [[1, 0], [0, 1], [-1, 2]], ["b", "a", "c"]
    run = runner.run(words.split(), x=x, y=y, training={"max_updates": 1})
    assert (run.weights.tolist(), run.bias) == ([[-1, 0], [1, 0], [0, 0]], [-1, 1, 0])
    words += " training.max_updates=1 expect.layer=[[-1,0],[1,0],[0,0]] expect.bias=[-1,1,1]"
    assert [check.met for check in runner.run(words.split(), x=x, y=y).checks] == [True, False]
