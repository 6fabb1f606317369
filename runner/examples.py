"""The arrays that datasets hand to neurons.

Rows that are mostly zeros come as SciPy's `csr_array`. Only its own methods are used on it, so
that nothing here needs SciPy.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.uint8]
Indices = NDArray[np.intp]
Inputs = Any  # an array, of uint8 for pixels and else of float64; or sparse rows of float64

PARTS = ("train", "validation", "test")
MOST_DECIMALS = 8
LONG = MOST_DECIMALS + 1  # stands for the decimal places of a number such as 1/3
LARGEST_DENOMINATOR = 10**7
MOST_CLASSES = 100
MOST_CELLS = 10**8  # rows times features
POWERS = np.array([10**places for places in range(MOST_DECIMALS + 1)], np.float64)


def is_sparse(x: Inputs) -> bool:
    return not isinstance(x, np.ndarray)


def dense(x: Inputs) -> NDArray[Any]:
    """The rows with their zeros written out. Pick the few that are needed first."""
    array: NDArray[Any] = x.toarray() if is_sparse(x) else x
    return array


def dense_row(x: Inputs, row: int) -> NDArray[Any]:
    if not is_sparse(x):
        return np.asarray(x[row])
    values, own = np.zeros(x.shape[1]), slice(x.indptr[row], x.indptr[row + 1])
    values[x.indices[own]] = x.data[own]
    return values


def stored(x: Inputs) -> NDArray[Any]:
    """All the numbers, less the zeros that sparse rows leave out."""
    values: NDArray[Any] = x.data if is_sparse(x) else x
    return values


def with_stored(x: Inputs, values: NDArray[Any]) -> Inputs:
    """Rows like these, with other values in place of `stored(x)`."""
    return type(x)((values, x.indices, x.indptr), shape=x.shape) if is_sparse(x) else values


def as_floats(x: Inputs, divisor: int) -> Inputs:
    """Return x / divisor. Sparse rows stay sparse."""
    if divisor == 1 and x.dtype == np.float64:
        return x
    return with_stored(x, stored(x) / divisor)


def largest_size(x: Inputs) -> float:
    """The greatest distance of any number from 0."""
    return max(float(stored(x).max(initial=0)), -float(stored(x).min(initial=0)))


def largest_by_row(x: Inputs) -> Floats:
    return dense(abs(x).max(axis=1)).ravel() if x.shape[0] else np.empty(0)


def squared_lengths(x: Inputs) -> Floats:
    """Return x·x for each row of floats."""
    squares: Floats = (
        with_stored(x, x.data**2).sum(axis=1) if is_sparse(x) else np.einsum("ij,ij->i", x, x)
    )
    return squares


def work_of_pass(x: Inputs) -> int:
    """How many numbers one pass visits. With sparse rows: those stored, and each weight once."""
    return int(x.nnz + x.shape[1] if is_sparse(x) else x.size)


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


def places_by_row(x: Inputs) -> Indices:
    """The fewest decimals that write each row, or LONG."""
    if is_sparse(x):
        of_each_value = places_by_row(x.data[:, np.newaxis])
        return largest_by_row(with_stored(x, of_each_value)).astype(np.intp)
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
    class_count: int = 2
    with_all_classes: "Examples | None" = None  # where these set one class against the rest

    @functools.cached_property
    def parts(self) -> dict[str, slice]:
        """The rows of each part that has any."""
        bounds = zip(PARTS, (0, *self.ends), self.ends, strict=False)
        return {part: slice(start, end) for part, start, end in bounds if end > start}

    def real(self, rows: slice | Indices = slice(None)) -> Floats:
        """These rows' inputs, with any zeros written out."""
        values: Floats = dense(self.x[rows]) / self.divisor
        return values

    @functools.cached_property
    def all_real(self) -> Floats:
        return self.real()

    def training_inputs(self) -> Inputs:
        """The inputs of the training rows, as floats. Sparse rows stay sparse."""
        return as_floats(self.training().x, self.divisor)

    def training(self) -> "Examples":
        n = self.ends[0]
        return Examples(self.x[:n], self.y[:n], (n, n, n), self.divisor, self.class_count)

    def against_rest(self, own: int) -> "Examples":
        """The same rows in two classes: 1 for those of one class, and 0 for all the others."""
        y = (self.y == own).view(np.uint8)
        return Examples(self.x, y, self.ends, self.divisor, with_all_classes=self)

    @functools.cached_property
    def as_whole_numbers(self) -> "tuple[Examples, int] | None":
        """The training rows over a common denominator, if any, and their largest numerator."""
        if self.with_all_classes is not None:  # one copy of the inputs serves the whole layer
            return self.with_all_classes.as_whole_numbers
        rows = self.training()
        if rows.x.dtype == np.uint8:
            return rows, max(255, self.divisor)
        places = decimal_places(stored(rows.x))
        if places is None:
            return None
        largest = max(round(largest_size(rows.x) * 10**places), 10**places)
        x = with_stored(rows.x, np.rint(stored(rows.x) * 10.0**places)) if places else rows.x
        return Examples(x, rows.y, rows.ends, 10**places), largest
