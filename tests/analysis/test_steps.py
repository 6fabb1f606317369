"""The hand-worked table, and the step at which two runs part."""

from fractions import Fraction
from pathlib import Path

import pytest
from naive import CORNERS, Neuron, cloud, result_of

from runner.analysis import steps
from runner.analysis.parting import first_parting

AND = (CORNERS, [0, 0, 0, 1])


def table_of(dataset, **options):
    result = result_of(dataset, **options)
    return steps.hand_table(result.spec, result.data)


def parting(first, second):
    return first_parting((first.spec, second.spec), (first.data, second.data))


def test_negnevitskys_exercise():
    start = {"weights": [0.3, -0.1], "learn_bias": False, "learning_rate": 0.1}
    columns, rows, note = table_of("and", activation="threshold", threshold=0.2, **start)
    assert " ".join(columns) == "epoch row x1 x2 target z output error dw1 dw2 dbias w1 w2 bias"
    assert [row[7:11] for row in rows[1:4]] == [[0, 0, 0, 0], [-1, -0.1, 0, 0], [1, 0.1, 0.1, 0]]
    assert [row[:7] + row[11:] for row in rows[:8]] == [
        [1, 1, 0, 0, 0, 0, 0, 0.3, -0.1, 0],
        [1, 2, 0, 1, 0, -0.1, 0, 0.3, -0.1, 0],
        [1, 3, 1, 0, 0, 0.3, 1, 0.2, -0.1, 0],
        [1, 4, 1, 1, 1, 0.1, 0, 0.3, 0, 0],
        [2, 1, 0, 0, 0, 0, 0, 0.3, 0, 0],
        [2, 2, 0, 1, 0, 0, 0, 0.3, 0, 0],
        [2, 3, 1, 0, 0, 0.3, 1, 0.2, 0, 0],
        [2, 4, 1, 1, 1, 0.2, 1, 0.2, 0, 0],
    ]
    assert (len(rows), rows[-1][-3:], note) == (20, [0.1, 0.1, 0], "")


@pytest.mark.parametrize("threshold", [0.2, 30, 1000])
def test_z_is_the_sum_on_paper_however_far_the_threshold(threshold):
    options = {"activation": "threshold", "threshold": threshold, "weights": [0.0001, -0.0003]}
    options |= {"learning_rate": 0.0007, "epochs": 3}
    expected = Neuron(exact=True, **options).train(*AND).steps
    rows = table_of("and", **options)[1]
    assert [row[5] for row in rows] == [float(s.z + Fraction(str(threshold))) for s in expected]


def test_shuffled_batches_show_new_weights_on_their_last_row():
    options = {"activation": "tanh", "batch_size": 3, "order": "shuffle", "learning_rate": 0.5}
    neuron = Neuron(epochs=2, **options)
    rows = table_of("and", epochs=2, **options)[1]
    for i, (row, step) in enumerate(zip(rows, neuron.train(*AND).steps, strict=True)):
        shown = [step.epoch, step.row + 1, *CORNERS[step.row], 1 if step.row == 3 else -1]
        shown += [step.z, neuron.output_and_slope(step.z)[0]]
        assert row[:7] + row[11:] == pytest.approx(
            shown + (step.before if i % 4 < 2 else step.after)
        )


def test_the_table_ends_where_training_did():
    result = result_of(cloud(), activation="sigmoid", learning_rate=3, patience=1)
    _, rows, _ = steps.hand_table(result.spec, result.data)
    assert (result.outcome, len(rows)) == ("stalled", 30 * result.fit.epochs)
    assert rows[-1][-4:] == pytest.approx(result.weights_and_bias)


def test_a_large_table_is_cut_and_says_so():
    columns, rows, note = table_of("fashion", epochs=1)
    assert (len(rows), len(columns), len(rows[0])) == (1000, 44, 44)
    assert note == "The table stops after 1,000 steps. It shows the first 12 of 784 inputs."


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ({"keep": "average"}, "They never part: all 24 steps are the same."),
        ({"activation": "threshold", "threshold": 2, "bias": 2}, "They never part"),
        ({"epochs": 2}, "They agree for 8 steps, and then the second stops."),
        ({"tie": "zero"}, "They part at step 1, in epoch 1: the weights after it differ."),
        ({"decay": 1}, "They part at step 5, in epoch 2: the weights after it differ."),
        ({"encoding": "bipolar"}, "They part at step 1, in epoch 1: they are shown different"),
        ({"bias": 1}, "They part before the first step: the starting weights differ."),
        ({"n_inputs": 3}, "They differ from the start: 2 inputs against 3."),
    ],
    ids=str,
)
def test_first_parting(other, verdict):
    assert parting(result_of("and"), result_of("and", **other)).verdict.startswith(verdict)


@pytest.mark.parametrize("window", [2, 3, 5, 100])
def test_the_parting_is_found_across_windows(window, monkeypatch):
    monkeypatch.setattr(steps, "_WINDOW_NUMBERS", 8 * window)
    options = [{"learning_rate": 1, "epochs": 9, "batch_size": 2, "decay": d} for d in (0, 1)]
    options = [option | {"activation": "sigmoid"} for option in options]
    found = parting(*(result_of("and", **option) for option in options))
    assert found.verdict.startswith("They part at step 6, in epoch 2")
    for row, option in zip(found.rows, options, strict=True):
        assert row[-3:] == pytest.approx(Neuron(**option).train(*AND).steps[5].after)


def test_a_students_rounding_at_a_tie_is_named():
    Path("rule.py").write_text(
        "def update(w, b, x, target, rate):\n"
        "    error = target - (w @ x + b >= 0)\n"
        "    return w + rate * error * x, b + rate * error\n"
    )
    in_floats, in_fractions = (Neuron(0.1, 9, exact=e).train(*AND).steps for e in (False, True))
    pairs = enumerate(zip(in_floats, in_fractions, strict=False), 1)
    step = next(number for number, (a, b) in pairs if a.is_wrong != b.is_wrong)
    mine = result_of("and", neuron="custom", neuron_file="rule.py", learning_rate=0.1)
    assert (mine.fit.updates, mine.fit.bias) == (8, pytest.approx(-0.2))
    verdict = parting(mine, result_of("and", learning_rate=0.1)).verdict
    assert verdict.startswith(f"They part at step {step},") and "rounding errors" in verdict
