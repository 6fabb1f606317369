"""From raw inputs to the neuron's: fill, divide, binarize, multiply, scale.

Words are left as they are. Dense and sparse rows get the same numbers.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from runner.errors import BadInput
from runner.examples import (
    MOST_CELLS,
    MOST_DECIMALS,
    POWERS,
    Floats,
    Indices,
    Inputs,
    as_floats,
    dense,
    is_sparse,
    places_by_row,
    stored,
    with_stored,
)

_LARGEST_DIVISOR = 10**9  # of pixels that stay bytes
Step = Callable[[Floats, Any], Floats]  # (values, their columns) gives the new values


@dataclass(frozen=True, eq=False)
class Transform:
    binarize: float | None = None
    products: tuple[tuple[int, ...], ...] = ()  # the inputs in each added feature
    offset: Floats | None = None
    scale: Floats | None = None
    fill: Floats | None = None  # for missing values
    divide_by: float | None = None
    word_count: int = 0  # the last so many raw inputs are words

    @property
    def is_scaling(self) -> bool:
        return self.scale is not None or self.divide_by is not None

    def apply(self, x: Inputs, divisor: int = 1, training_rows: int = 0) -> tuple[Inputs, int]:
        """Pixels stay bytes over a divisor for as long as they can. Training rows come first."""
        if self.fill is not None and x.dtype != np.uint8:
            x = _changed(x, self._filled)
        if self.divide_by is not None:
            x, divisor = self._divided(x, divisor, self.divide_by)
        if self.binarize is not None:
            x, divisor = self._binarized(x, divisor, self.binarize), 1
        if self.products:
            x, divisor = self._multiplied(as_floats(x, divisor), training_rows), 1
        if self.offset is not None:
            remedy = "Use dataset.scale=none, or a number to divide by."
            x, divisor = _changed(as_floats(x, divisor), self._scaled, "Scaling", remedy), 1
        return x, divisor

    def _filled(self, values: Floats, columns: Any) -> Floats:
        assert self.fill is not None
        return np.where(np.isnan(values), self.fill[columns], values)

    def _divided(self, x: Inputs, divisor: int, number: float) -> tuple[Inputs, int]:
        if x.dtype == np.uint8 and number % 1 == 0 and divisor * number <= _LARGEST_DIVISOR:
            return x, divisor * int(number)
        step = self._sparing_words(lambda values: _quotients(values, number), x.shape[1])
        divided = _changed(as_floats(x, divisor), step)
        if np.isinf(stored(divided)).any() and not np.isinf(stored(x)).any():
            raise BadInput(f"Divided by {number:g}, the inputs overflow. Raise dataset.scale.")
        return divided, 1

    def _binarized(self, x: Inputs, divisor: int, cut: float) -> Inputs:
        if x.dtype == np.uint8:
            return (np.arange(256) / divisor >= cut).astype(np.uint8)[x]
        step = self._sparing_words(lambda values: (values >= cut).astype(np.float64), x.shape[1])
        return _changed(x, step, f"dataset.binarize={cut:g}", "Use a value above 0.")

    def _multiplied(self, x: Inputs, training_rows: int) -> Inputs:
        if not is_sparse(x):
            return _with_products(x, self.products, training_rows)
        rows, width = x.shape
        plain = width - self.word_count
        added = _with_products(dense(x[:, :plain]), self.products, training_rows)[:, plain:]
        wide = type(x)((x.data, x.indices, x.indptr), shape=(rows, width + len(self.products)))
        return _plus_columns(wide, np.arange(width, wide.shape[1]), added)

    def _scaled(self, values: Floats, columns: Any) -> Floats:
        assert self.offset is not None
        assert self.scale is not None
        scaled: Floats = values - self.offset[columns]
        scaled /= self.scale[columns]
        return scaled

    def _sparing_words(self, change: Callable[[Floats], Floats], width: int) -> Step:
        if not self.word_count:
            return lambda values, _: change(values)
        is_word = np.arange(width) >= width - self.word_count
        return lambda values, columns: np.where(is_word[columns], values, change(values))

    def unscaled(self, layer: Floats) -> Floats:
        """The layer that gives the same z on features in their own units."""
        weights, bias = layer[:, :-1], layer[:, -1]
        if self.scale is not None and self.offset is not None:
            weights = weights / self.scale
            bias = bias - (weights * self.offset).sum(axis=1)
        if self.divide_by is not None and self.binarize is None:
            plain = weights.shape[1] - len(self.products) - self.word_count
            powers = [1] * plain + [0] * self.word_count + list(map(len, self.products))
            weights = weights / self.divide_by ** np.array(powers)
        return np.column_stack([weights, bias])

    def names(self, features: tuple[str, ...]) -> tuple[str, ...]:
        return features + tuple("*".join(features[j] for j in term) for term in self.products)

    def as_dict(self) -> dict[str, Any]:
        return {
            "binarize": self.binarize,
            "products": [list(term) for term in self.products],
            "offset": None if self.offset is None else self.offset.tolist(),
            "scale": None if self.scale is None else self.scale.tolist(),
            "fill": None if self.fill is None else self.fill.tolist(),
            "divide_by": self.divide_by,
            "word_count": self.word_count,
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Transform":
        arrays: dict[str, Any] = {
            key: np.array(saved[key]) for key in ("offset", "scale", "fill") if saved[key]
        }
        # Version 0.1 stored neither of these.
        later = {key: saved[key] for key in ("divide_by", "word_count") if key in saved}
        return cls(saved["binarize"], tuple(map(tuple, saved["products"])), **arrays, **later)


def _changed(x: Inputs, step: Step, cause: str = "", remedy: str = "") -> Inputs:
    """Take a step on every value. In sparse rows, a column whose zeros change is stored in full."""
    every = slice(None)
    if not is_sparse(x):
        return step(x, every)
    rows, width = x.shape
    is_full = step(np.zeros(width), every) != 0
    full = np.flatnonzero(is_full)
    if rows * len(full) > MOST_CELLS:
        raise BadInput(
            f"{cause} would turn the zeros of {len(full):,} inputs into other numbers, and the "
            f"table would pass the limit of {MOST_CELLS:,} cells. {remedy}"
        )
    if 2 * len(full) > width and rows * width <= MOST_CELLS:
        return step(dense(x), every)
    rest = with_stored(x, np.where(is_full[x.indices], 0, step(x.data, x.indices)))
    return _plus_columns(rest, full, step(dense(x[:, full]), full)) if len(full) else rest


def _plus_columns(x: Inputs, columns: Indices, block: Floats) -> Inputs:
    """Add a dense block to these columns of sparse rows."""
    starts = np.arange(len(block) + 1) * len(columns)
    return x + type(x)((block.ravel(), np.tile(columns, len(block)), starts), shape=x.shape)


def _quotients(values: Floats, number: float) -> Floats:
    """Divide as on paper, where 0.7 / 10 is 0.07. With floats it is 0.06999999999999999."""
    with np.errstate(over="ignore"):
        if not 1e-15 <= number <= 1e15:
            return values / number
        # A short decimal is a whole number of some last place, and that place is divided exactly.
        last_places = [1 / (Fraction(repr(number)) * int(power)) for power in POWERS]
        above, below = np.array([place.as_integer_ratio() for place in last_places], np.float64).T
        places = MOST_DECIMALS - np.searchsorted(1e7 * POWERS[:-1], abs(values))  # 15 digits
        whole = np.rint(values * POWERS[places])
        is_short = (whole / POWERS[places] == values) & (abs(whole) <= 1e15)
        return np.where(is_short, whole * above[places] / below[places], values / number)


def _with_products(x: Floats, products: tuple[tuple[int, ...], ...], training_rows: int) -> Floats:
    wide = np.empty((len(x), x.shape[1] + len(products)))
    wide[:, : x.shape[1]] = x
    # Training is exact on all its rows or on none. Any other row stands alone.
    places = places_by_row(x)
    places[:training_rows] = places[:training_rows].max(initial=0)
    for column, term in enumerate(products, x.shape[1]):
        with np.errstate(over="ignore"):
            product = math.prod((x[:, j] for j in term[1:]), start=x[:, term[0]])
            short = np.flatnonzero(places * len(term) <= MOST_DECIMALS)
            power = POWERS[places[short] * len(term)]
            product[short] = np.rint(product[short] * power) / power  # 0.1 * 0.3 is 0.03
        wide[:, column] = product + 0.0
    if not np.isfinite(wide).all():
        raise BadInput("The products of these inputs overflow. Lower dataset.degree.")
    return wide
