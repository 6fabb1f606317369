"""The one forward pass, against fractions and against training."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import result_of

import runner
from runner.analysis.activations import plain_learner
from runner.model.prediction import model_of

TENTHS = st.integers(-9, 9).map(lambda count: count / 10)
LONG = st.integers(-(10**12), 10**12).map(lambda count: count / 10**8)


@given(st.sampled_from([TENTHS, LONG]).flatmap(lambda n: st.lists(n, min_size=4, max_size=4)))
def test_a_tie_is_seen_whatever_the_other_rows_are(numbers):
    a, b, x1, x2 = numbers
    w = [a, b, -a, -b]  # so that z is 0 on the first row
    rows = np.array([[x1, x2, x1, x2], [1 / 3, 0, 0, 0], [x1, x2, x2, x1]])
    exact = sum(
        Fraction(repr(p)) * Fraction(repr(q)) for p, q in zip(w, rows[2].tolist(), strict=True)
    )
    for tie, fires in (("one", 1), ("zero", 0)):
        model = model_of(plain_learner("step", tie=tie), np.array([[*w, 0]]))
        classes = model.classes(model.z(rows))[0]
        assert classes[0] == fires
        assert classes[2] == (exact > 0 if exact else fires)


def test_a_long_decimal_in_one_row_leaves_the_others_exact():
    settings = {"neuron.weights": [0.7, 0.1], "activation.threshold": 0.8, "training.epochs": 0}
    run = runner.run("activation=threshold", settings)
    assert run.predict([[1, 1]]).tolist() == [1]
    assert run.predict([[1, 1], [1 / 3, 0]]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("dataset", "options"),
    [
        ("fashion", {"activation": "sigmoid", "max_train_rows": 200}),
        ("circle", {"activation": "tanh", "degree": 8, "scale": "standard"}),
        ("spam", {"activation": "threshold", "decay": 0.1}),
        ("and", {"learning_rate": 0.1}),
    ],
)
def test_it_gives_the_z_of_training_bit_for_bit(dataset, options):
    result = result_of(dataset, epochs=6, **options)
    examples = result.data.examples
    assert result.model.z(examples.x, examples.divisor)[0].tolist() == result.fit.z.tolist()
