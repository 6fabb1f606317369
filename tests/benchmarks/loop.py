"""The training loop against scikit-learn's SGDClassifier on float32.

Our time includes scoring every row after every epoch, which `fit` does not do.
"""

import warnings

import numpy as np
from measure import best_of, made_up_table, table
from sklearn.linear_model import SGDClassifier

from runner.config.plan import make_plan
from runner.datasets.preparation import prepare
from runner.examples import Examples
from runner.neurons.fitting import fit

PERCEPTRON, LOGISTIC = {"loss": "perceptron"}, {"loss": "log_loss"}
CASES = [
    ("perceptron", "neuron=perceptron", PERCEPTRON),
    ("sigmoid", "neuron=sigmoid", LOGISTIC),
]
OPTIONS = [
    ("Adaline", "neuron=adaline", {"loss": "squared_error"}),
    ("averaged perceptron", "training.keep=average", PERCEPTRON | {"average": True}),
    ("averaged sigmoid", "neuron=sigmoid training.keep=average", LOGISTIC | {"average": True}),
    ("margin perceptron", "training.margin=1", {"loss": "hinge"}),
    (
        "sigmoid, L2",
        "neuron=sigmoid training.l2=0.001",
        LOGISTIC | {"penalty": "l2", "alpha": 1e-3},
    ),
    (
        "sigmoid, class weights",
        "neuron=sigmoid training.class_weight=[1,2]",
        LOGISTIC | {"class_weight": {0: 1, 1: 2}},
    ),
]


def spec_of(overrides):
    fixed = ["training.epochs=20", "training.learning_rate=0.001", "dataset=fashion"]
    return make_plan([*fixed, "dataset.classes=[0,6]", *overrides.split()]).jobs[0].spec


def made_up(rows, width):
    x = made_up_table(rows, width)
    y = x.pop("y").to_numpy(np.uint8)
    return Examples(x.to_numpy().copy() / 0.97, y, (rows,) * 3)  # no short decimals, as if scaled


def row(data, examples, name, overrides, options):
    learner, x = spec_of(overrides).learner, examples.real().astype(np.float32)
    settings = {"penalty": None, "learning_rate": "constant", "eta0": 0.001, "tol": None} | options
    peer = SGDClassifier(max_iter=20, random_state=0, **settings)
    epochs = fit(learner, examples).epochs
    assert epochs == 20, "both sides must run the same epochs"
    ours = best_of(lambda: fit(learner, examples), 5)
    theirs = best_of(lambda: peer.fit(x, examples.y), 5)
    return data, name, f"{ours * 1000:.3g}", f"{theirs * 1000:.3g}", f"{theirs / ours:.1f}x"


def rows(quick):
    shirts = prepare(spec_of("").dataset, 0).examples.training()
    for case in CASES if quick else CASES + OPTIONS:
        yield row("T-shirt/shirt, 12,000 x 784", shirts, *case)
    for shape in () if quick else ((5000, 3), (200_000, 20), (20_000, 500)):
        for case in CASES:
            yield row("floats, {:,} x {:,}".format(*shape), made_up(*shape), *case)


def main(quick):
    warnings.simplefilter("ignore")
    table(("Data", "Rule", "Ours, ms", "scikit-learn, ms", "Speed-up"), rows(quick))
