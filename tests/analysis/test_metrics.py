"""Metrics against scikit-learn's."""

import numpy as np
import pytest
from naive import result_of
from scipy.special import expit
from sklearn import metrics as sk

from runner.analysis.metrics import classification_metrics, confusion, roc_curve


def expected_metrics(z, predicted, y, labels="01"):
    recalls = {f"class_{labels[k]}_recall": np.mean(predicted[y == k] == k) for k in np.unique(y)}
    return (
        recalls
        | {
            "error": sk.zero_one_loss(y, predicted),
            "precision": sk.precision_score(y, predicted, zero_division=0),
            "recall": sk.recall_score(y, predicted, zero_division=0),
            "f1": sk.f1_score(y, predicted, zero_division=0),
            "majority_baseline": max(y.mean(), 1 - y.mean()),
        }
        | ({"roc_auc": sk.roc_auc_score(y, z)} if 0 < y.mean() < 1 else {})
    )


@pytest.mark.parametrize("cut", [-99, 0, 1.5, 99])
@pytest.mark.parametrize("decimals", [0, 9])  # with many ties, and with none
def test_on_random_scores(decimals, cut):
    source = np.random.RandomState(0)
    y = (source.rand(200) < 0.3).astype(np.uint8)
    z = (source.randn(200) + y).round(decimals)
    predicted, untouched = (z >= cut).astype(np.uint8), z.copy()
    found = classification_metrics(z, predicted, y)
    assert found == pytest.approx(expected_metrics(z, predicted, y))
    assert confusion(predicted, y).tolist() == sk.confusion_matrix(y, predicted).tolist()
    np.testing.assert_allclose(roc_curve(z, y), sk.roc_curve(y, z, drop_intermediate=False)[:2])
    assert (z == untouched).all()


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_has_no_roc_auc(label):
    z, predicted, y = np.array([-1.0, 2]), np.uint8([0, 1]), np.uint8([label, label])
    assert classification_metrics(z, predicted, y) == expected_metrics(z, predicted, y)


@pytest.mark.parametrize(
    ("activation", "cut", "loss"),
    [
        ("step", 0, lambda z, y: np.mean(abs(z) * ((z >= 0) != y))),
        ("sigmoid", 0, lambda z, y: sk.log_loss(y, expit(z))),
        ("tanh", 0, lambda z, y: sk.mean_squared_error(2.0 * y - 1, np.tanh(z)) / 2),
        ("relu", 0.5, lambda z, y: sk.mean_squared_error(y, np.maximum(z, 0)) / 2),
        ("linear", 0.5, lambda z, y: sk.mean_squared_error(y, z) / 2),
    ],
)
def test_a_runs_metrics_on_each_part(activation, cut, loss):
    options = {"validation_fraction": 0.2, "keep": "best_validation", "epochs": 4, "l2": 0.001}
    result = result_of("spam", activation=activation, class_weight="balanced", **options)
    examples = result.data.examples
    assert list(examples.parts) == ["train", "validation", "test"]
    for part, rows in examples.parts.items():
        z, y = examples.x[rows] @ result.fit.weights + result.fit.bias, examples.y[rows]
        expected = expected_metrics(z, z >= cut, y, ("ham", "spam"))
        expected |= {"accuracy": sk.accuracy_score(y, z >= cut), "loss": loss(z, y)}
        assert {name: result.metrics[f"{part}_{name}"] for name in expected} == pytest.approx(
            expected
        )
