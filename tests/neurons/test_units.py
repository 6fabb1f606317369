"""On decimals, the perceptron takes exactly the steps that fractions take."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import CORNERS, Neuron, cloud, result_of

import runner
from runner.analysis.steps import replay_layer
from runner.neurons.state import Recording

TIES = st.sampled_from(["one", "zero", "mistake"])


def decimals(largest, positive=False):
    """As people type them. A few tenths come up often, because they make ties."""
    tenths = st.integers(1 if positive else -4, 4).map(lambda count: count / 10)
    typed = st.integers(0, 4).flatmap(
        lambda places: st.integers(
            1 if positive else -largest * 10**places, largest * 10**places
        ).map(lambda count: count / 10**places)
    )
    return tenths | typed


@st.composite
def tables(draw):
    width, rows = draw(st.integers(1, 4)), draw(st.integers(1, 7))
    cell = draw(st.sampled_from([st.integers(0, 1), decimals(1), decimals(100)]))
    x = draw(st.lists(st.lists(cell, min_size=width, max_size=width), min_size=rows, max_size=rows))
    return x, draw(st.lists(st.integers(0, 1), min_size=rows, max_size=rows))


def assert_same_steps(table, **options):
    result = result_of(table, **options)
    expected = Neuron(exact=True, **options).train(*table)
    (trace,) = replay_layer(result.spec, result.data, Recording(1000))
    assert result.fit.exact
    assert trace.after.tolist() == [list(map(float, step.after)) for step in expected.steps]
    assert result.weights_and_bias.tolist() == list(map(float, expected.weights))
    assert result.curves["epoch_updates"][1:].tolist() == expected.updates
    assert result.curves["train_accuracy"].tolist() == [point[0] for point in expected.curve]
    assert result.outcome == expected.outcome


@settings(max_examples=250)
@given(st.data(), tables(), TIES, decimals(10, positive=True), decimals(10), st.booleans())
def test_any_typed_exercise(data, table, tie, rate, threshold, learn_bias):
    *weights, bias = (data.draw(decimals(10)) for _ in range(len(table[0][0]) + 1))
    start = {"weights": weights, "bias": bias, "learn_bias": learn_bias}
    step = {"activation": "threshold", "threshold": threshold, "tie": tie}
    assert_same_steps(table, **start, **step, learning_rate=rate, epochs=8)


@settings(max_examples=150)
@given(tables(), TIES, st.integers(1, 99), st.integers(-6, 6))
def test_any_rate_from_a_zero_start(table, tie, digits, power):
    rate = min(float(f"{digits}e{power}"), 1e6)
    assert_same_steps(table, tie=tie, learning_rate=rate, epochs=8)


@pytest.mark.parametrize("tie", ["one", "zero", "mistake"])
@pytest.mark.parametrize("rate", [0.1, 0.3, 0.05, 0.7])
@pytest.mark.parametrize(
    "options",
    [
        {"weights": [0.3, -0.1], "bias": -0.2},
        {"margin": 0.3},
        {"batch_size": 3},
        {"class_weight": "balanced"},
        {"class_weight": [0.1, 0.3]},
        {"keep": "average"},
        {"keep": "pocket", "order": "random_mistake"},
    ],
    ids=str,
)
def test_ties_stay_exact_under_the_options(options, rate, tie):
    assert_same_steps((CORNERS, [0, 0, 0, 1]), **options, tie=tie, learning_rate=rate, epochs=12)


def test_a_tie_whose_products_are_too_long_for_a_float():
    x, w = [9876.5433, 9876.5431, 0.0001], [9876.5433, -9876.5435, -0.0004]
    assert sum(Fraction(str(a)) * Fraction(str(b)) for a, b in zip(x, w, strict=True)) == 0
    for tie, label in (("one", 0), ("zero", 1)):
        result = result_of(([x], [label]), weights=w, tie=tie, epochs=0)
        assert (result.fit.z.tolist(), result.metrics["train_accuracy"]) == ([0], 0)


def test_weights_print_as_they_are_written():
    run = runner.run("training.learning_rate=0.1")
    assert repr([*run.weights.tolist(), run.bias]) == "[0.2, 0.1, -0.3]"
    assert run.predict(CORNERS).tolist() == [0, 0, 0, 1]
    assert repr(runner.run("dataset=nor", "training.learning_rate=0.1").bias) == "0.0"


def test_pixels_are_exact_too():
    small, large = (result_of("fashion", learning_rate=r, epochs=2).fit for r in (1e-6, 0.3))
    assert small.exact and large.exact
    assert small.curves["epoch_updates"].tolist() == large.curves["epoch_updates"].tolist()
    for fit, rate in ((small, "1e-6"), (large, "0.3")):
        unit = Fraction(rate) / 255
        assert all(w == float(round(Fraction(w) / unit) * unit) for w in fit.weights)


@pytest.mark.parametrize(
    ("decimal_places", "options", "exact"),
    [
        (8, {}, True),
        (9, {}, False),
        (3, {"weights": [0.123456789, 0, 0]}, False),
        (3, {"scale": "standard"}, False),
        (3, {"l2": 0.1}, False),
        (3, {"decay": 0.1}, False),
        (3, {"activation": "linear"}, False),
        (3, {"activation": "linear", "epochs": 0}, True),
        (8, {"learning_rate": 1e9, "bias": 1e-8}, False),
    ],
    ids=str,
)
def test_where_exactness_ends(decimal_places, options, exact):
    assert result_of(cloud(decimals=decimal_places), **options).fit.exact is exact
