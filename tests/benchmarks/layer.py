"""A layer on all of Fashion-MNIST, against SGDClassifier with two jobs on float32."""

import warnings

import numpy as np
from measure import best_of, table
from sklearn.linear_model import SGDClassifier

from runner.config.plan import make_plan
from runner.datasets.preparation import prepare
from runner.neurons.fitting import fit
from runner.runs.compute import compute

LAYERS = ("neuron=softmax", "neuron=sigmoid", "training=averaged")


def spec_of(*overrides):
    return make_plan(["dataset=fashion", "dataset.classes=all", *overrides]).jobs[0].spec


def speed_row():
    spec = spec_of("neuron=sigmoid", "training.epochs=10")
    examples = prepare(spec.dataset, 0).examples.training()
    x, rate = examples.real().astype(np.float32), spec.learner.training.learning_rate
    peer = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=rate, max_iter=10, tol=None
    ).set_params(n_jobs=2, random_state=0)
    assert fit(spec.learner, examples).epochs == 10, "both sides must run the same epochs"
    ours = best_of(lambda: fit(spec.learner, examples), 3)
    theirs = best_of(lambda: peer.fit(x, examples.y), 2)
    return (
        "Ten sigmoid neurons, ten epochs",
        f"{ours:.2f}",
        f"{theirs:.2f}",
        f"{theirs / ours:.1f}x",
    )


def accuracy_rows():
    for words in LAYERS:
        yield words, f"{compute(spec_of(words)).metrics['test_accuracy']:.4f}"


def main(quick):
    warnings.simplefilter("ignore")
    table(("Work", "Ours, s", "scikit-learn, s", "Speed-up"), [speed_row()])
    if not quick:
        table(("Default layer", "Test accuracy"), accuracy_rows())
