"""With nothing set but the dataset and the neuron, the accuracy is good."""

import numpy as np
import pytest
from naive import result_of
from sklearn.linear_model import LogisticRegression

from runner.datasets.fashion_files import DEBIAN_FOLDER


@pytest.mark.parametrize("gate", ["and", "or", "nand", "nor"])
@pytest.mark.parametrize("neuron", ["perceptron", "sigmoid"])
def test_separable_gates(neuron, gate):
    for inputs in (2, 3, 5):
        for encoding in ("binary", "bipolar"):
            result = result_of(gate, neuron=neuron, n_inputs=inputs, encoding=encoding)
            assert result.metrics["train_accuracy"] == 1, (inputs, encoding)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("neuron", ["perceptron", "sigmoid"])
def test_trousers_against_boots(neuron, seed):
    assert result_of("fashion", neuron=neuron, seed=seed).metrics["test_accuracy"] >= 0.995


@pytest.mark.parametrize("seed", range(3))
def test_spam(seed):
    result = result_of("spam", neuron="sigmoid", seed=seed)
    examples = result.data.examples
    train, test = ((examples.x[rows], examples.y[rows]) for rows in examples.parts.values())
    assert result.metrics["test_accuracy"] >= LogisticRegression().fit(*train).score(*test) - 0.01
    assert result_of("spam", keep="average", seed=seed).metrics["test_accuracy"] >= 0.75


@pytest.mark.system
def test_t_shirts_against_shirts():
    def accuracies(**options):
        # A named folder is never downloaded into.
        shirts = {"classes": ["t_shirt", "shirt"], "path": str(DEBIAN_FOLDER), "neuron": "sigmoid"}
        return np.array(
            result_of("fashion", repeats=5, **shirts, **options).trials["test_accuracy"]
        )

    assert accuracies().min() >= 0.83
    # scikit-learn's SGDClassifier gives 0.847 at the lower rate, and 0.70 to 0.83 at the higher.
    assert np.median(accuracies(learning_rate=0.001)) == pytest.approx(0.847, abs=0.01)
    assert 0.70 <= np.median(accuracies(learning_rate=0.1)) <= 0.83
