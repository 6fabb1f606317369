"""Every activation and loss in the registries: accurate, consistent, and finite for every z."""

import math
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from naive import sigmoid

import runner
from runner.analysis.activations import plain_learner
from runner.neurons import activations
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.fast import parts
from runner.neurons.fast.exp import exp, expm1
from runner.neurons.losses import LOSSES

SIZES = [0.0, *np.geomspace(1e-300, 699, 1500).tolist(), *np.linspace(0, 40, 2001).tolist()]
ZS = [*SIZES, *(-size for size in SIZES)]
BUILT_IN = [name for name in ACTIVATIONS if name != "custom"]


def worst_ulps(found, expected):
    return max(abs(a - b) / math.ulp(b) for a, b in zip(found, expected, strict=True))


def test_exp_against_the_math_module():
    assert worst_ulps([exp(-s) for s in SIZES], [math.exp(-s) for s in SIZES]) <= 2
    assert worst_ulps([expm1(-s) for s in SIZES], [math.expm1(-s) for s in SIZES]) <= 4
    assert (exp(-700), expm1(-700)) == (exp(-math.inf), expm1(-math.inf)) == (0, -1)


@pytest.mark.parametrize(
    ("name", "function"),
    [("sigmoid", sigmoid), ("tanh", math.tanh), ("bipolar_sigmoid", lambda z: math.tanh(z / 2))],
)
def test_outputs_against_the_math_module(name, function):
    found = parts.outputs(plain_learner(name), np.array(ZS)).tolist()
    assert worst_ulps(found, map(function, ZS)) <= 4


@pytest.mark.parametrize("name", BUILT_IN)
def test_machine_code_gives_pythons_bits(name):
    learner, function = plain_learner(name), ACTIVATIONS[name].with_k()
    assert parts.outputs(learner, np.array(ZS)).tolist() == [function(z, learner.k)[0] for z in ZS]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_slope_is_the_derivative(name):
    for z in (-3, -0.4, 0.01, 1.7):
        below, at, above = (ACTIVATIONS[name].with_k()(z + h, 2.5) for h in (-1e-6, 0, 1e-6))
        assert at[1] == pytest.approx((above[0] - below[0]) / 2e-6, abs=1e-8)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_cut_is_halfway_between_the_targets(name):
    learner, function = plain_learner(name), ACTIVATIONS[name].with_k()
    below, above = (function(learner.cut + h, learner.k)[0] for h in (-1e-9, 1e-9))
    assert below < sum(learner.targets) / 2 < above


@pytest.mark.parametrize("name", LOSSES)
def test_the_error_is_minus_the_derivative_of_the_loss(name):
    loss = LOSSES[name]
    for activation in loss.activations or [n for n in BUILT_IN if not ACTIVATIONS[n].is_step]:
        function = ACTIVATIONS[activation].with_k()
        for z, t in ((-2, 1), (0.3, 1), (1.7, ACTIVATIONS[activation].targets[0])):
            below, above = (
                loss.value(t, at, function(at, 2.5)[0], 2.5) for at in (z - 1e-6, z + 1e-6)
            )
            error = loss.error(t, z, *function(z, 2.5), 2.5)
            assert error == pytest.approx((below - above) / 2e-6, abs=1e-7)


@pytest.mark.parametrize(
    ("settings", "weight", "bias"),
    [
        # z = -2, so y = -0.2 and the error is (1 + 0.2) * 0.1.
        ({"activation": "leaky_relu", "activation.leak": 0.1, "neuron.weights": [-1]}, -0.76, 0.12),
        # z = 0, so y = 0 and the slope is half the steepness.
        ({"activation": "bipolar_sigmoid", "activation.steepness": 3}, 3, 1.5),
    ],
)
def test_one_step_by_hand(settings, weight, bias):
    words = ["dataset=points", "dataset.x=[[2],[5]]", "dataset.y=[1,0]", "training.max_updates=1"]
    words += [f"{key}={value}" for key, value in settings.items()]
    run = runner.run(*words, "training.learning_rate=1")
    assert (*run.weights, run.bias) == pytest.approx((weight, bias))


def test_relu_can_leave_a_zero_start():
    assert activations.relu(0.0) == (0, 1)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from([1e-6, 1.0, 1e6]))
@example(sys.float_info.max, 1e6)
@example(-sys.float_info.max, 1e6)
@example(-710.0, 1.0)
def test_nothing_overflows(z, steepness):
    for name in BUILT_IN:
        definition = ACTIVATIONS[name]
        k = steepness if definition.parameter == "steepness" else plain_learner(name).k
        output, slope = definition.with_k()(z, k)
        assert math.isfinite(output) and 0 <= slope < math.inf
        assert not definition.is_bounded or definition.targets[0] <= output <= 1
    for target, side in ((0, 1), (1, -1)):
        expected = np.logaddexp(0, side * z) if abs(z) < 1e300 else max(side * z, 0)
        found = LOSSES["cross_entropy"].value(target, z, sigmoid(z), 1.0)
        assert found == pytest.approx(expected, rel=1e-14, abs=1e-300)
