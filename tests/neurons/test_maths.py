"""The functions of z: accurate, and finite for every z."""

import math
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from naive import sigmoid

from runner.analysis.activations import plain_responder
from runner.neurons import maths
from runner.neurons.specs import ActivationSpec

SIZES = [0.0, *np.geomspace(1e-300, 699, 1500).tolist(), *np.linspace(0, 40, 2001).tolist()]
ZS = [*SIZES, *(-size for size in SIZES)]
SHAPES = (maths.STEP, maths.SIGMOID, maths.TANH, maths.RELU, maths.LINEAR)


def worst_ulps(found, expected):
    return max(abs(a - b) / math.ulp(b) for a, b in zip(found, expected, strict=True))


def test_exp_against_the_math_module():
    exps, less_one = zip(*(maths.exp(-size) for size in SIZES), strict=True)
    assert worst_ulps(exps, [math.exp(-size) for size in SIZES]) <= 2
    assert worst_ulps(less_one, [math.expm1(-size) for size in SIZES]) <= 4
    assert maths.exp(-700) == maths.exp(-math.inf) == (0, -1)


@pytest.mark.parametrize(
    ("name", "shape", "function"),
    [("sigmoid", maths.SIGMOID, sigmoid), ("tanh", maths.TANH, math.tanh)],
)
def test_outputs_against_the_math_module(name, shape, function):
    compiled = plain_responder(ActivationSpec(name)).outputs(np.array(ZS)).tolist()
    assert worst_ulps(compiled, map(function, ZS)) <= 4
    assert compiled == [maths.activate(shape, z, 1.0, True)[0] for z in ZS]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_slope_is_the_derivative(shape):
    for z in (-3, -0.4, 0.01, 1.7):
        below, at, above = (maths.activate(shape, z + h, 2.5, True) for h in (-1e-6, 0, 1e-6))
        assert at[1] == pytest.approx((above[0] - below[0]) / 2e-6, abs=1e-8)


def test_relu_can_leave_a_zero_start():
    assert maths.activate(maths.RELU, 0.0, 1.0, True) == (0, 1)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from([1e-6, 1.0, 1e6]))
@example(sys.float_info.max, 1e6)
@example(-sys.float_info.max, 1e6)
@example(-710.0, 1.0)
def test_nothing_overflows(z, steepness):
    for shape in SHAPES:
        output, slope = maths.activate(shape, z, steepness, True)
        assert math.isfinite(output) and 0 <= slope < math.inf
    assert 0 <= maths.activate(maths.SIGMOID, z, steepness, True)[0] <= 1
    assert abs(maths.activate(maths.TANH, z, 1.0, True)[0]) <= 1
    for target, side in ((0, 1), (1, -1)):
        expected = np.logaddexp(0, side * z) if abs(z) < 1e300 else max(side * z, 0)
        assert maths.cross_entropy(z, target) == pytest.approx(expected, rel=1e-14, abs=1e-300)
