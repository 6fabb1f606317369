"""Each thing that a diagnosis says is true, and each remedy helps."""

import re

import numpy as np
import pytest
from naive import CORNERS, Neuron, cloud, result_of
from support import PERCEPTRON_RULE, write

import runner
from runner.analysis.diagnosis import diagnose

STUDENTS = ([[150, 50], [160, 55], [170, 80], [180, 90]], [0, 0, 1, 1])


def test_convergence_gives_the_margin_and_the_bound():
    # 3 x1 + 2 x2 - 4 is 1 away from 0 at the nearest corners, and 1 / sqrt(13) is 0.277.
    assert diagnose(result_of("and", tie="mistake")) == (
        "Converged after 18 updates in 9 epochs; the margin is 0.277. "
        "Novikoff's bound allows up to 51 updates."
    )
    assert "the margin is 0, as a row lies exactly on the boundary" in diagnose(result_of("and"))


@pytest.mark.parametrize(
    "options",
    [{"bias": 1}, {"weights": [1, 0]}, {"activation": "threshold"}, {"margin": 1}, {"decay": 0.1}],
    ids=str,
)
def test_the_bound_is_not_quoted_where_it_does_not_apply(options):
    text = diagnose(result_of("or", **options))
    assert text.startswith("Converged") and "Novikoff" not in text


@pytest.mark.parametrize("epochs", [100, 5000])  # of so many, only some are remembered
def test_xor_gets_its_cycle_its_witness_and_its_cure(epochs):
    text = diagnose(result_of("xor", epochs=epochs))
    later, earlier = map(int, re.search(r"epoch (\d+) are those after epoch (\d+)", text).groups())
    first, second = (Neuron(1, n).train(CORNERS, [0, 1, 1, 0]).weights for n in (earlier, later))
    assert earlier < later and first == second
    assert (
        "No line separates these rows: (0.5, 0.5) lies both between (0, 0) and (1, 1) of class 0 "
        "and between (0, 1) and (1, 0) of class 1. With dataset.degree=2, which adds x1*x2,"
    ) in text
    assert result_of("xor", degree=2).metrics["train_accuracy"] == 1


def test_products_are_not_offered_where_they_cannot_help():
    text = diagnose(result_of(([[1, 2], [1, 2], [0, 0]], [0, 1, 0])))
    assert "(1, 2) lies both at (1, 2) of class 0 and at (1, 2) of class 1" in text
    assert "degree" not in text and "epochs" not in text


@pytest.mark.parametrize(
    ("options", "advice", "remedy"),
    [
        ({"epochs": 1}, "With training.epochs=100,", {"epochs": 100}),
        ({"max_updates": 1}, "With training.max_updates=null,", {"max_updates": None}),
        ({"patience": 1}, "With training.patience=null,", {"patience": None}),
        ({"keep": "average"}, "With training.keep=last,", {"keep": "last"}),
        ({"l2": 0.5}, "With training.l2=0,", {"l2": 0}),
        ({"learn_bias": False}, "With neuron.learn_bias=true,", {"learn_bias": True}),
        ({"neuron": "sigmoid", "learn_bias": False}, "learn_bias=true", {"learn_bias": True}),
        ({"neuron": "sigmoid", "tolerance": 0.1}, "training.tolerance=null,", {"tolerance": None}),
    ],
    ids=str,
)
def test_rows_that_a_line_separates(options, advice, remedy):
    table, options = ([[1], [2], [3], [4], [5], [6]], [0, 0, 0, 0, 1, 1]), {"epochs": 999} | options
    result = result_of(table, **options)
    text = diagnose(result)
    assert "A line does separate these rows" in text and advice in text
    assert text.endswith("it gets every training row right.")
    assert f"{round(result.metrics['train_accuracy'] * 6)} of 6 training rows right" in text
    assert result_of(table, **options | remedy).metrics["train_accuracy"] == 1


@pytest.mark.parametrize(("activation", "what"), [("step", "number of errors"), ("tanh", "loss")])
def test_stalling_names_what_was_watched(activation, what):
    text = diagnose(result_of("xor", activation=activation, patience=2))
    assert text.startswith(f"The {what} had stopped falling after 2 epochs")


def test_overlapping_classes_are_not_blamed_on_the_epochs():
    text = diagnose(result_of("spam"))
    assert "No line separates these rows: the two classes overlap" in text
    assert "training.epochs" not in text and "With training.keep=average, it gets" in text


def test_large_data_is_said_to_be_unchecked():
    assert "was not checked" in diagnose(result_of("fashion", max_updates=1))


@pytest.mark.parametrize("options", [{}, {"class_weight": [1, 50]}, {"class_weight": "balanced"}])
def test_divergence_names_a_rate_at_which_no_row_overshoots(options):
    options = options | {"activation": "linear"}
    text = diagnose(result_of(STUDENTS, **options))
    assert text.startswith("Training diverged") and "With dataset.scale=standard " in text
    heaviest = 50 if options.get("class_weight") == [1, 50] else 1
    rate = float(re.search(r"no row overshoots below (\S+)\)", text)[1])
    assert 0.9 <= rate * heaviest * (180**2 + 90**2 + 1) <= 1
    assert result_of(STUDENTS, **options, learning_rate=rate).outcome == "completed"
    assert result_of(STUDENTS, **options, scale="standard").outcome == "completed"


def test_other_causes_of_divergence():
    assert "learning_rate times l2" in diagnose(result_of("or", activation="sigmoid", l2=100))
    huge = result_of("or", activation="linear", weights=[1e200, 0])
    assert diagnose(huge).startswith("The starting weights overflow")


def test_saturation():
    options = {"activation": "sigmoid", "weights": [-9, -9], "bias": 9}
    result = result_of("and", **options, loss="squared", learning_rate=0.1)
    outputs = 1 / (1 + np.exp(-result.fit.z))
    wrong = outputs[(outputs >= 0.5) != [0, 0, 0, 1]]
    share = np.mean(np.minimum(wrong, 1 - wrong) < 0.01)
    assert f"saturated on {share:.0%} of the wrong rows" in diagnose(result)
    assert "With training.loss=cross_entropy, it gets every" in diagnose(
        result_of("and", **options, loss="squared")
    )
    assert result_of("and", **options).metrics["train_accuracy"] == 1


def test_a_dead_relu():
    result = result_of("or", activation="relu", bias=-1)
    assert "The ReLU is dead" in diagnose(result)
    assert (result.fit.updates, result.fit.z.max()) == (0, -1)


def test_no_better_than_the_majority():
    options = {"activation": "sigmoid", "bias": -3, "epochs": 1}
    slow = result_of(cloud(gap=3), **options, learning_rate=1e-6)
    assert slow.metrics["train_accuracy"] == 2 / 3
    assert diagnose(slow).endswith(
        "always guessing the larger class (66.7%). "
        "With neuron.bias=0 training.learning_rate=0.032, it gets every training row right."
    )
    cured = result_of(cloud(gap=3), **options | {"bias": 0}, learning_rate=0.032)
    assert cured.metrics["train_accuracy"] == 1
    assert "guessing" not in diagnose(result_of(cloud(gap=3), **options, learning_rate=0.1))


def test_evaluation_only():
    text = diagnose(result_of("or", epochs=0))
    assert text == "Nothing was trained: the starting weights get 3 of 4 training rows right."


def test_it_says_which_of_several_fits_it_describes():
    assert diagnose(result_of("and", repeats=2)).startswith("In the first trial, training conv")
    assert diagnose(result_of(cloud(gap=3), folds=2)).startswith("In a last fit on all the")


def test_an_own_rule_with_another_tie_is_told_so():
    write("rule.py", PERCEPTRON_RULE.replace(">=", ">"))
    words = ("dataset=or", "neuron=custom", "neuron.file=rule.py")
    assert runner.run(words).diagnosis.endswith("add activation.tie=zero.")
    assert runner.run(words, "activation.tie=zero").outcome == "converged"


def test_a_wrong_rule_is_not_sent_after_the_rate():
    write("rule.py", PERCEPTRON_RULE.replace("+ learning_rate", "- learning_rate"))
    text = runner.run("neuron=custom", "neuron.file=rule.py").diagnosis
    assert "its signs" in text and "rate" not in text.replace("separate", "")


def test_a_truth_table_of_ones_own_is_diagnosed_as_the_gate_is():
    own = runner.run("training=by_hand", x=CORNERS, y=[0, 1, 1, 0])
    assert own.diagnosis == runner.run("dataset=xor").diagnosis


def test_each_statement_says_which_rows_and_weights_it_is_about():
    assert " in scaled units." in diagnose(result_of(STUDENTS, scale="standard"))
    assert "for the weights in the pocket, the margin" in diagnose(result_of("or", keep="pocket"))
    assert "labels were flipped" in diagnose(result_of("line", noise=0.2))
    assert "their products" in diagnose(result_of("xor", degree=2, epochs=1))
    stalled = result_of("blobs", separation=1, validation_fraction=0.3, patience=1)
    assert "errors on the validation rows had stopped" in diagnose(stalled)


def test_only_the_new_products_are_named():
    assert "which adds x1*x2*x3," in diagnose(result_of("xor", n_inputs=3, degree=2, epochs=500))


def test_what_is_too_slow_to_try_is_not_promised():
    text = diagnose(result_of("fashion", activation="linear", learning_rate=1))
    assert "Try adding training.learning_rate=" in text and "it gets" not in text
    text = diagnose(result_of("blobs", size=100_000, separation=0, epochs=20))
    assert "pocket" not in text and "it gets" not in text


def test_a_terminal_gets_three_sentences_that_end_in_the_advice():
    text = diagnose(result_of("or", activation="relu", bias=-1))
    assert text.count(". ") == 3 and text.brief.count(". ") == 2
    assert "The ReLU is dead" in text.brief and text.brief.endswith("every training row right.")
