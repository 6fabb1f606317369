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
MOST_CELLS = 10**8  # rows times features


def decimal_places(values: Floats) -> int | None:
    """The fewest decimals that write every value, if the values are short decimals."""
    flat = values.ravel()
    if not flat.size:
        return 0
    for places in range(MOST_DECIMALS + 1):
        power = 10.0**places
        # The first few values settle most cases without a pass over them all.
        samples = (flat[:64], flat) if flat.size > 1024 else (flat,)
        with np.errstate(over="ignore"):
            if all((np.rint(some * power) / power == some).all() for some in samples):
                return places
    return None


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
        """The same rows over a common denominator, with the largest numerator, where one exists."""
        if self.x.dtype == np.uint8:
            return self, 255
        places = decimal_places(self.x)
        if places is None:
            return None
        largest = max(round(max(self.x.max(), -self.x.min()) * 10**places), 10**places)
        x = np.rint(self.x * 10.0**places) if places else self.x
        return Examples(x, self.y, self.ends, 10**places), largest
