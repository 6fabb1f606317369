"""Pencil-and-paper arithmetic: count a perceptron's weights in a unit that keeps them whole.

Every weight is the start plus a whole number of steps, and every step is the rate times an input.
If those are all decimals, one unit divides them all. Floats add whole numbers without error up to
2**53, so the loop needs no fractions to take exactly the steps that fractions take.
"""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from runner.examples import Examples, Floats, decimal_places, is_sparse
from runner.neurons.specs import Learner

WHOLE_LIMIT = 2**53
_LARGEST_INPUT = 2**40  # keeps the rounding error of a sum inside a 64-bit integer
_ONE = Fraction(1)
Factors = tuple[Fraction | int, Fraction | int]  # on the updates from class 0 and class 1


def as_typed(value: float) -> Fraction:
    """0.1 as one tenth, not as the float nearest to it."""
    return Fraction(repr(float(value)))


@dataclass(frozen=True)
class Units:
    """The quantities of training, counted in `unit`."""

    unit: Fraction
    exact: bool
    rates: tuple[float, float]
    threshold: float
    margin: float
    units_per_z: float

    def count(self, values: Floats) -> Floats:
        if not self.exact:
            return values
        counted: Floats = np.rint(
            values * float(self.unit.denominator) / float(self.unit.numerator)
        )
        return counted

    def value(self, counted: Any, copies: int = 1) -> Any:
        """One correctly rounded division, which turns -3 tenths into -0.3."""
        if self.unit == 1:
            return counted / copies + 0.0  # -0.0 becomes 0.0
        return counted * float(self.unit.numerator) / float(self.unit.denominator * copies) + 0.0

    def values(self, counted: Floats, copies: Floats) -> Floats:
        """As `value`, for many vectors that each have their own number of copies."""
        if self.unit == 1 and (copies == 1).all():  # wide rows are spared three passes
            return counted
        below = float(self.unit.denominator) * copies[:, np.newaxis]
        return counted * float(self.unit.numerator) / below + 0.0


def choose_units(
    learner: Learner, examples: Examples, start: Floats
) -> tuple[Units, Examples, float]:
    """Return the units, the training rows to match, and how far rounding can move a sum."""
    training = learner.training
    factors = class_factors(training.class_weight, examples)
    has_whole_errors = learner.is_step and not learner.has_own_rule
    steps_are_whole = has_whole_errors and not training.l2 and not training.decay
    if training.solver == "gradient" and (steps_are_whole or training.epochs == 0):
        exact = _exact_units(learner, examples, start, factors)
        if exact is not None:
            return exact
    rate = training.learning_rate / examples.divisor
    rates = (rate * float(factors[0]), rate * float(factors[1]))
    plain = Units(_ONE, False, rates, learner.threshold, training.margin, float(examples.divisor))
    return plain, examples.training(), 0.0


def _exact_units(
    learner: Learner, examples: Examples, start: Floats, factors: Factors
) -> tuple[Units, Examples, float] | None:
    training, n, is_zero = learner.training, examples.ends[0], not start.any()
    places = 0 if is_zero else decimal_places(start)
    if places is None or examples.as_whole_numbers is None:
        return None
    whole, largest_input = examples.as_whole_numbers
    batch = training.rows_per_batch(n)
    units = _whole_units(
        training.learning_rate if training.epochs else 0.0,
        factors,
        math.lcm(batch, n % batch or 1),
        whole.divisor,
        0 if is_zero else Fraction(1, 10**places),
        learner.threshold,
        training.margin,
    )
    if units is None or largest_input >= _LARGEST_INPUT:
        return None
    level = abs(units.threshold) + units.margin
    if not is_zero:
        level += float(abs(start).max()) / units.unit
    # An error is 2 between -1 and +1, and two neurons for two classes are subtracted.
    step = max(units.rates) * largest_input * (2 if learner.is_bipolar or learner.is_joint else 1)
    if level + step >= WHOLE_LIMIT:
        return None
    terms = int(np.diff(whole.x.indptr).max()) + 1 if is_sparse(whole.x) else start.shape[1]
    largest_sum = (level + step * n * training.epochs) * largest_input * terms
    if largest_sum < WHOLE_LIMIT:
        return units, whole, 0.0
    return units, whole, min(largest_sum * (terms + 2) * 2.0**-52, 2.0**61)


def class_factors(class_weight: Any, examples: Examples) -> Factors:
    if class_weight is None:
        return 1, 1
    if class_weight == "balanced":
        n = examples.ends[0]
        positives = int(np.count_nonzero(examples.y[:n]))
        return Fraction(n, 2 * max(n - positives, 1)), Fraction(n, 2 * max(positives, 1))
    return as_typed(class_weight[0]), as_typed(class_weight[1])


@functools.lru_cache(maxsize=1024)
def _whole_units(
    rate: float,
    factors: Factors,
    batch_sizes: int,
    divisor: int,
    start_unit: Fraction | int,
    threshold: float,
    margin: float,
) -> Units | None:
    rates = [as_typed(rate) * factor / divisor for factor in factors]
    levels = [as_typed(threshold), as_typed(margin)]
    quantities = [*(r / batch_sizes for r in rates), *levels, start_unit]
    unit = Fraction(
        math.gcd(*(q.numerator for q in quantities)) or 1,
        math.lcm(*(q.denominator for q in quantities)),
    )
    counted = [quantity / unit for quantity in (*rates, *levels)]
    if not 1e-30 < unit < 1e30 or max(map(abs, counted)) >= WHOLE_LIMIT:
        return None
    rate_0, rate_1, whole_threshold, whole_margin = map(float, counted)
    return Units(unit, True, (rate_0, rate_1), whole_threshold, whole_margin, float(divisor / unit))
