"""The mathematics of one neuron, as plain Python that Numba compiles unchanged.

z is the weighted sum with the threshold taken off, y the output and t the target.
"""

import math
from typing import Any

STEP, SIGMOID, TANH, RELU, LINEAR, OWN = range(6)


def activate(shape: int, z: float, steepness: float, fires_at_tie: bool) -> tuple[float, float]:
    """The output, and its slope dy/dz."""
    if shape == STEP:
        return (1.0 if fires(z, 0.0, fires_at_tie) else 0.0), 0.0
    if shape == SIGMOID:
        e = exp(-abs(steepness * z))[0]
        return (1.0 if z >= 0 else e) / (1 + e), steepness * e / ((1 + e) * (1 + e))
    if shape == TANH:
        e, e_less_one = exp(-2 * abs(z))
        return math.copysign(e_less_one / (1 + e), z), 4 * e / ((1 + e) * (1 + e))
    if shape == RELU and z < 0:
        return 0.0, 0.0
    return z, 1.0


def fires(z: Any, cut: float, fires_at_tie: bool) -> Any:
    """Whether the class is 1, for one z or an array of them."""
    return z >= cut if fires_at_tie else z > cut


def cross_entropy(z: float, t: float) -> float:
    """-t log y - (1 - t) log(1 - y) for y = sigmoid(z), in a form that cannot overflow."""
    return max(z * (1 - 2 * t), 0.0) + math.log1p(math.exp(-abs(z)))


def squared_error(y: float, t: float) -> float:
    return (t - y) * (t - y) / 2


def exp(x: float) -> tuple[float, float]:
    """e**x and e**x - 1, for x <= 0.

    The system's exp differs in its last bit from one machine to the next, and training would
    carry that into the weights. This one only adds and multiplies, so it is the same everywhere.
    """
    if not x > -700:
        return 0.0, -1.0
    k = math.floor(x * 1.4426950408889634 + 0.5)
    r = (x - k * 6.93147180369123816490e-01) - k * 1.90821492927058770002e-10  # x - k ln 2
    r2 = r * r
    r4 = r2 * r2
    # Taylor's series up to r**13, in three groups that a processor works on side by side.
    low = (1 / 2 + r * (1 / 6)) + r2 * (1 / 24 + r * (1 / 120))
    middle = (1 / 720 + r * (1 / 5040)) + r2 * (1 / 40320 + r * (1 / 362880))
    high = (1 / 3628800 + r * (1 / 39916800)) + r2 * (1 / 479001600 + r * (1 / 6227020800))
    series = r + r2 * (low + r4 * (middle + r4 * high))
    e = (1 + series) * math.ldexp(1.0, k)
    return e, (series if k == 0 else e - 1)
