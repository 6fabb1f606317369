"""The one forward pass of a trained layer. It needs only NumPy, so the MLflow model carries it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import (
    LONG,
    Floats,
    Indices,
    Inputs,
    Labels,
    common_denominator,
    decimal_places,
    dense_row,
    largest_by_row,
    places_by_row,
    stored,
)
from runner.model.paper import work_out
from runner.neurons.activations import fires


@dataclass(frozen=True)
class Model:
    layer: Floats  # a row for each neuron: its weights, and then its bias
    threshold: float
    cut: float
    fires_at_tie: bool
    # The two loops over all rows. In this package they are compiled; in the MLflow model, not.
    dot_products: Callable[[Floats, Inputs], Floats]
    outputs: Callable[[Floats], Floats]
    has_several_classes: bool = False  # a row's z and output then have an entry for each class

    def respond(
        self, raw: Inputs, transform: Transform, divisor: int = 1
    ) -> tuple[Floats, Floats, Labels]:
        """Return z, the output and the class of each raw row."""
        x, divisor = transform.apply(raw, divisor)
        if not np.isfinite(stored(x)).all():
            raise BadInput("The inputs hold missing or infinite values. Fill them in first.")
        z = self.z(x, divisor)
        z = z.T if self.has_several_classes else z[0]
        return z, self.outputs(z), self.classes(z)

    def z(self, x: Inputs, divisor: int = 1) -> Floats:
        """Return w·x + b less the threshold, a row for each neuron. The inputs are x / divisor."""
        sums = self.dot_products(self.layer, x) + (self.layer[:, -1:] - self.threshold) * divisor
        self._mend_rounding(sums, x, divisor)
        z: Floats = sums / divisor
        return z

    def classes(self, z: Floats) -> Labels:
        if self.has_several_classes:  # the largest z wins, and the first of equals
            winners: Labels = z.argmax(axis=-1).astype(np.uint8)
            return winners
        fired: Labels = fires(z, self.cut, self.fires_at_tie).view(np.uint8)
        return fired

    def _mend_rounding(self, sums: Floats, x: Inputs, divisor: int) -> None:
        """Where simple fractions weigh short decimals, make their sum what paper gives.

        Training scores its validation and test rows by the same steps, in neurons/fast/held_out.py.
        """
        numbers = np.column_stack([self.layer, np.full(len(self.layer), -self.threshold)])
        denominators = [_denominator(own) for own in numbers]
        if not any(denominators):
            return
        rows, row_places, largest = _short_rows(x)
        for own, denominator, own_sums in zip(numbers, denominators, sums, strict=True):
            if not denominator:
                continue
            error = abs(own).sum() * np.maximum(largest, divisor) * (len(own) + 3) * 2.0**-52
            power = denominator * 10**row_places  # the true sum times this is whole
            found = own_sums[rows]
            can_round = error * power < 0.4
            power = power[can_round]
            own_sums[rows[can_round]] = np.rint(found[can_round] * power) / power + 0.0
            # Of the rest, only a tie is worth the slow way.
            for row in rows[~can_round & (abs(found - self.cut * divisor) <= error)]:
                inputs = np.append(dense_row(x, row), (divisor, divisor))
                own_sums[row] = work_out(own[inputs != 0], inputs[inputs != 0])[1]


def _denominator(weights: Floats) -> float:
    """What makes the weights whole, or 0. Batches, class weights and averages give thirds too."""
    places = decimal_places(weights)
    with np.errstate(all="ignore"):
        return common_denominator(weights) if places is None else 10.0**places


def _short_rows(x: Inputs) -> tuple[Indices, Indices, Floats]:
    """Find the rows of short decimals, and the decimal places and largest number of each."""
    if x.dtype == np.uint8:
        return np.arange(len(x)), np.zeros(len(x), np.intp), np.full(len(x), 255.0)
    places = places_by_row(x)
    rows = np.flatnonzero(places != LONG)
    return rows, places[rows], largest_by_row(x[rows])
