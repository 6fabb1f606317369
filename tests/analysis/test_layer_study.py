"""What is said of a layer, and of the other ways to learn, is true; and all of it can be drawn."""

import random
import re

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import confusion_matrix, log_loss, roc_auc_score
from support import write

import runner
from runner.analysis.boundary import moves
from runner.analysis.study import study
from runner.reports.figures.named import figures_of_run
from runner.reports.page import replay_of

IRIS = load_iris()
FLOWERS = {"x": IRIS.data, "y": IRIS.target_names[IRIS.target]}
PROMISE = re.compile(r"With ((?:[\w.]+=[^ ,]+ ?)+)(?:, which [^,]+)?, it gets (every|\d+)")
LEARNERS = (
    *("neuron=perceptron", "neuron=hebb", "neuron=softmax", "neuron=multiclass_perceptron"),
    *("neuron=sigmoid", "neuron=adaline training.loss=hinge", "training.solver=least_squares"),
    *("neuron=sigmoid training.solver=newton", "neuron=adaline training.solver=least_squares"),
    *("activation.tie=mistake_one", "neuron=adaline"),
)
EXTRAS = (
    *("", "", "neuron.targets=bipolar", "neuron.weights=least_squares", "training.epochs=0"),
    *("training.epochs=2", "training.keep=average", "training.learning_rate=300", "repeats=2"),
    *("training.keep=best_validation dataset.validation_fraction=0.3", "training.trace=epochs"),
    *("training.order=stored", "training.order=random_mistake", "training.max_updates=3"),
    *("neuron.learn_bias=false", "training.class_weight=balanced", "training.batch_size=4"),
    *("training.patience=1", "dataset.scale=none"),
)


def trained(words, **arrays):
    return runner.run(words.split(), "analysis=none", **arrays)._result


def figures_of(found):
    return figures_of_run(found, "a run", None)


def draw(seed):
    source = random.Random(seed)
    y = np.arange(24) % source.choice((2, 3, 3))
    x = np.random.RandomState(seed).normal(size=(24, source.choice((1, 2, 2, 3, 4))))
    x = (x + source.choice((1, 7)) * y[:, None]).round(1)
    words = [LEARNERS[seed % len(LEARNERS)], *source.sample(EXTRAS, source.choice((1, 2)))]
    return " ".join(words), {"x": x, "y": y}


def check(seed, picked):
    """Study one drawn run, paste its advice, and draw the figures in the slice `picked`."""
    words, arrays = draw(seed)
    try:
        result = trained(words, **arrays)
    except runner.BadInput:
        return None
    found, rows = study(result), result.data.examples.ends[0]
    if promise := PROMISE.search(found.diagnosis):
        after = trained(f"{words} {promise[1]}", **arrays)
        right = rows if promise[2] == "every" else int(promise[2])
        assert after.metrics["train_accuracy"] == pytest.approx(right / rows), words
    if result.spec.learner.training.solver != "gradient":
        assert not re.search("update|Novikoff|learning_rate", found.diagnosis), words
    if found.comparison is not None:
        right = round(result.fit.curves["train_accuracy"][-1] * rows)
        assert f"{right} of {rows} " in found.diagnosis or right == rows, words
        if arrays["x"].shape[1] == 2:
            assert replay_of(result)["right"][-1] == right, words
    figures = figures_of(found)
    for name in list(figures)[picked]:
        assert figures[name].axes, words
    return found.diagnosis


def test_drawn_runs_are_studied_truly():
    said = [check(seed, slice(seed % 7, seed % 7 + seed % 2)) for seed in range(33)]
    assert sum(map(bool, said)) > 16
    assert sum(bool(PROMISE.search(text or "")) for text in said) > 3


@pytest.mark.system
def test_many_drawn_runs_are_studied_truly_and_drawn():
    said = [check(seed, slice(seed % 4, None, 4)) for seed in range(33, 200)]
    assert sum(map(bool, said)) > 80


def test_versicolor_has_no_line_and_setosa_has_one():
    text = study(trained("dataset.test_fraction=0", **FLOWERS)).diagnosis
    assert "the neuron for setosa converged" in text
    assert "No line separates versicolor or virginica from the rest." in text


def test_the_advice_for_a_class_between_two_others_is_the_whole_layer():
    row = {"x": np.tile([[0.0], [1.0], [5.0], [6.0], [10.0], [11.0]], (3, 1)), "y": [*"aabbcc"] * 3}
    text = study(trained("dataset.test_fraction=0 training.order=stored", **row)).diagnosis
    assert "No line separates b from the rest." in text
    assert text.endswith("With neuron=multiclass_perceptron, it gets every training row right.")


def test_a_layer_that_diverges_names_its_neurons():
    words = "neuron=adaline training.learning_rate=0.01 training.class_weight=[1,900,1]"
    text = study(trained(words, **FLOWERS)).diagnosis
    assert text.startswith("Training diverged in the neuron for versicolor.")


def test_the_moves_of_a_layer_are_those_worked_by_hand():
    words = "training.order=stored training.epochs=1 training.learning_rate=1 dataset.scale=none"
    x, y = np.array([[1.0, 0], [0, 1], [-2, -2]]), ["a", "b", "c"]
    steps = moves(trained(f"{words} dataset.test_fraction=0 training.keep=last", x=x, y=y))
    # At z = 0 all three fire, so on the first row those of b and c subtract it.
    assert steps.weights[1].tolist() == [[0, 0, 0], [-1, 0, -1], [-1, 0, -1]]
    assert steps.weights[2].tolist() == [[0, -1, -1], [-1, 1, 0], [-1, 0, -1]]


def test_the_figures_and_the_loss_of_softmax_agree_with_scikit_learn():
    result = trained("neuron=softmax dataset.test_fraction=0", **FLOWERS)
    found, z, y = study(result), result.fit.z, result.data.examples.y
    figures = figures_of(found)
    assert next(iter(figures)) == "confusion_matrix"
    shown = np.zeros((3, 3), int)
    for text in figures["confusion_matrix"].axes[0].texts:
        shown[text.get_position()[::-1]] = int(text.get_text())
    assert shown.tolist() == confusion_matrix(y, z.argmax(axis=1)).tolist()
    chances = np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)
    assert found.comparison.loss_slice.sigmoid_loss[80] == pytest.approx(log_loss(y, chances))
    labels = [line.get_label() for line in figures["roc"].axes[0].lines]
    assert f"versicolor (AUC {roc_auc_score(y == 1, chances[:, 1]):.3f})" in labels


def test_each_neuron_gets_its_picture_and_its_words():
    y = np.arange(30) % 3
    images = np.zeros((30, 8, 8))
    images[np.arange(30), y] = 1  # class k lights row k
    figures = figures_of(study(trained("neuron=softmax", x=images, y=y)))
    pictures = figures["weights"].axes[0].images
    assert [picture.get_array().sum(axis=1).argmax() for picture in pictures] == [0, 1, 2]
    assert figures["mistakes"].axes[0].images

    write("notes.csv", "note,y\n" + "the goal,a\nthe vote,b\nthe chip,c\n" * 8)
    result = trained("dataset=file dataset.path=notes.csv dataset.text=note neuron=sigmoid")
    panels = figures_of(study(result))["weights"].axes
    assert [axes.get_yticklabels()[0].get_text() for axes in panels] == ["goal", "vote", "chip"]


def test_the_curves_show_the_true_validation_loss_and_the_best_epoch():
    words = "neuron=softmax training.keep=best_validation dataset.validation_fraction=0.3"
    result = trained(f"{words} training.epochs=20 training.learning_rate=2", **FLOWERS)
    last = trained(
        f"{words} training.epochs=20 training.learning_rate=2 training.keep=last", **FLOWERS
    )
    loss = figures_of(study(result))["learning_curves"].axes[1]
    lines = {line.get_label(): line for line in loss.lines}
    assert list(lines["validation"].get_ydata()) == last.curves["validation_loss"].tolist()
    assert f"best epoch: {result.metrics['best_epoch']}" in lines
