"""What one correction does to the other rows, against the naive loop."""

import numpy as np
import pytest
from naive import Neuron, cloud, result_of

from runner.analysis.corrections import measure_corrections
from runner.analysis.study import study


def expected_correction(neuron, step, x, y):
    others = [row for row in range(len(y)) if row != step.row]
    x = [list(map(neuron.number, inputs)) for inputs in x]
    zs = {row: (neuron.z(step.before, x[row]), neuron.z(step.after, x[row])) for row in others}
    flipped = [row for row, (a, b) in zs.items() if neuron.classify(a) != neuron.classify(b)]
    moves = [
        abs(neuron.output_and_slope(a)[0] - neuron.output_and_slope(b)[0]) for a, b in zs.values()
    ]
    was_right = [row for row in flipped if neuron.classify(zs[row][0]) == y[row]]
    return flipped, was_right, (len(flipped) / len(others), np.mean(moves), max(moves))


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (18, {"exact": True, "margin": 0.05, "order": "shuffle"}),  # too few mistakes in one epoch
        (60, {"exact": True, "activation": "threshold", "threshold": 0.2, "keep": "average"}),
        (60, {"activation": "sigmoid", "order": "shuffle", "seed": 4}),
        (60, {"activation": "linear", "batch_size": 5}),
        (210, {"l2": 0.01}),  # too many
    ],
    ids=str,
)
def test_each_correction(rows, options):
    x, y = cloud(rows=rows)
    options = options | {"learning_rate": 0.1, "epochs": 6}
    neuron = Neuron(**options)
    options.pop("exact", None)
    wrong = [step for step in neuron.train(x, y).steps if step.is_wrong]
    wrong = list({id(step.after): step for step in wrong[::-1]}.values())[::-1]  # one in a batch
    wrong = [step for step in wrong if step.epoch <= wrong[:10][-1].epoch]
    assert (wrong[-1].epoch > 1, len(wrong) > 50) == (rows == 18, rows == 210)
    wrong = wrong[:: -(-len(wrong) // 50)]

    found = study(result_of((x, y), **options))
    assert [(c.epoch, c.row) for c in found.corrections] == [(s.epoch, s.row) for s in wrong]
    shares = []
    for correction, step in zip(found.corrections, wrong, strict=True):
        flipped, was_right, sizes = expected_correction(neuron, step, x, y)
        assert (correction.flipped.tolist(), correction.was_right.tolist()) == (flipped, was_right)
        assert (
            correction.flipped_share,
            correction.mean_output_change,
            correction.max_output_change,
        ) == pytest.approx(sizes)
        shares.append(sizes[0])
    assert found.metrics == {"correction_flips": np.median(shares)}


def test_no_mistakes_give_no_measure():
    assert study(result_of("and", weights=[1, 1], bias=-1.5)).metrics == {}
    assert study(result_of("and", epochs=0)).metrics == {}


@pytest.mark.parametrize(
    ("neuron", "rate", "low", "high"),
    [
        ("perceptron", 0.01, 0.01, 0.05),
        ("sigmoid", 0.01, 0.0005, 0.002),
        ("sigmoid", 0.1, 0.01, 0.1),
    ],
)
def test_trousers_against_boots(neuron, rate, low, high):
    shares = []
    for seed in range(5):
        result = result_of("fashion", neuron=neuron, learning_rate=rate, epochs=1, seed=seed)
        shares.append(np.median([c.flipped_share for c in measure_corrections(result)]))
    assert low <= np.median(shares) <= high
