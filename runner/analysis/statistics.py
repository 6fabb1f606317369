"""Mean, spread and interval of repeated measurements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runner.examples import Floats


@dataclass(frozen=True, slots=True)
class Spread:
    """`std` is the sample's, and the interval is Student's 95% interval of the mean."""

    mean: float
    std: float | None = None
    median: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


def spread(values: Sequence[float] | Floats) -> Spread:
    count, first = len(values), float(values[0])
    if count == 1:
        return Spread(first)
    array = np.asarray(values, np.float64)
    if (array == first).all():
        return Spread(first, 0.0, first, first, first)
    with np.errstate(all="ignore"):
        mean, std = float(array.mean()), float(array.std(ddof=1))
    from scipy.special import stdtrit  # slow to import, and a single run does without it

    half = float(stdtrit(count - 1, 0.975)) * std / math.sqrt(count)
    return Spread(mean, std, float(np.median(array)), mean - half, mean + half)
