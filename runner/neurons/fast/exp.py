"""An exp that gives the same bits on every machine.

The system's exp differs in its last bit from one machine to the next, and training would carry
that into the weights. This one only adds and multiplies.
"""

import math


def power_of_two(k: int) -> float:
    return math.ldexp(1.0, k)


def reduced(x: float) -> tuple[int, float]:
    """Return k and s such that e**x = (1 + s) * 2**k."""
    k = math.floor(x * 1.4426950408889634 + 0.5)
    r = (x - k * 6.93147180369123816490e-01) - k * 1.90821492927058770002e-10  # x - k ln 2
    r2 = r * r
    r4 = r2 * r2
    # Taylor's series up to r**13, in three groups that a processor works on side by side.
    low = (1 / 2 + r * (1 / 6)) + r2 * (1 / 24 + r * (1 / 120))
    middle = (1 / 720 + r * (1 / 5040)) + r2 * (1 / 40320 + r * (1 / 362880))
    high = (1 / 3628800 + r * (1 / 39916800)) + r2 * (1 / 479001600 + r * (1 / 6227020800))
    return k, r + r2 * (low + r4 * (middle + r4 * high))


def exp(x: float) -> float:
    """Return e**x, for x <= 0."""
    if not x > -700:
        return 0.0
    k, s = reduced(x)
    return (1 + s) * power_of_two(k)


def expm1(x: float) -> float:
    """Return e**x - 1, for x <= 0, with all its digits even near 0."""
    if x > -700:
        k, s = reduced(x)
        if k == 0:
            return s
    return exp(x) - 1
