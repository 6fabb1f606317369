"""The arrays that datasets hand to neurons."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.uint8]
Indices = NDArray[np.intp]
Inputs = NDArray[Any]  # uint8 for pixels, else float64

PARTS = ("train", "validation", "test")
MOST_DECIMALS = 8
LONG = MOST_DECIMALS + 1  # stands for the decimal places of a number such as 1/3
LARGEST_DENOMINATOR = 10**7
MOST_CELLS = 10**8  # rows times features
POWERS = np.array([10**places for places in range(MOST_DECIMALS + 1)], np.float64)


def decimal_places(values: Floats) -> int | None:
    """The fewest decimals that write every value, if the values are short decimals."""
    flat = values.ravel()
    if not flat.size:
        return 0
    # The first few values rule out most answers without a pass over them all.
    fits_the_first = _is_written_with(np.arange(LONG).reshape(-1, 1), flat[:64]).all(axis=1)
    for places in np.flatnonzero(fits_the_first).tolist():
        if flat.size <= 64 or _is_written_with(places, flat).all():
            return int(places)
    return None


def common_denominator(values: Floats) -> float:
    """The denominator of numbers such as 1/3 and 5/6, found by continued fractions, or else 0."""
    common = 1.0
    for value in values:
        rest, before, now = abs(value * common), 0.0, common
        while np.rint(value * now) / now != value:
            rest -= np.floor(rest)
            if not rest > 1 / LARGEST_DENOMINATOR:
                return 0.0
            rest = 1 / rest
            before, now = now, np.floor(rest) * now + before
            if now > LARGEST_DENOMINATOR:
                return 0.0
        common = now
    return common


def places_by_row(x: Floats) -> Indices:
    """The fewest decimals that write each row, or LONG."""
    found = np.full(len(x), LONG, np.intp)
    for places in range(MOST_DECIMALS + 1):
        # The first column settles most rows without a pass over them all.
        rows = np.flatnonzero((found == LONG) & _is_written_with(places, x[:, 0]))
        found[rows[_is_written_with(places, x[rows]).all(axis=1)]] = places
    return found


def _is_written_with(places: int | Indices, values: Floats) -> NDArray[np.bool_]:
    with np.errstate(over="ignore"):
        is_same: NDArray[np.bool_] = np.rint(values * POWERS[places]) / POWERS[places] == values
    return is_same


@dataclass(frozen=True, eq=False)
class Examples:
    """Training, validation and test rows, in that order. The inputs are `x / divisor`."""

    x: Inputs
    y: Labels
    ends: tuple[int, int, int]
    divisor: int = 1

    @functools.cached_property
    def parts(self) -> dict[str, slice]:
        """The rows of each part that has any."""
        bounds = zip(PARTS, (0, *self.ends), self.ends, strict=False)
        return {part: slice(start, end) for part, start, end in bounds if end > start}

    def real(self, rows: slice | Indices = slice(None)) -> Floats:
        values: Floats = self.x[rows] / self.divisor
        return values

    def training(self) -> "Examples":
        n = self.ends[0]
        return Examples(self.x[:n], self.y[:n], (n, n, n), self.divisor)

    @functools.cached_property
    def as_whole_numbers(self) -> "tuple[Examples, int] | None":
        """The training rows over a common denominator, if any, and their largest numerator."""
        rows = self.training()
        if rows.x.dtype == np.uint8:
            return rows, 255
        places = decimal_places(rows.x)
        if places is None:
            return None
        largest = max(round(max(rows.x.max(), -rows.x.min()) * 10**places), 10**places)
        x = np.rint(rows.x * 10.0**places) if places else rows.x
        return Examples(x, rows.y, rows.ends, 10**places), largest
