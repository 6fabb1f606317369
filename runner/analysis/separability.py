"""Whether a line separates two classes, and by how much."""

import math
from dataclasses import dataclass

import numpy as np

from runner.examples import Examples, Floats, Indices, dense, squared_lengths

MOST_CELLS = 300_000  # past this, the linear program is no longer quick


@dataclass(frozen=True)
class Witness:
    """A weighted mean of class-0 rows that is also a weighted mean of class-1 rows.

    A line that put each class on its own side would put this point on both.
    """

    rows: tuple[Indices, Indices]
    point: Floats


def find_witness(examples: Examples) -> Witness | bool | None:
    """False if a line separates the training rows, and None if that was not decided."""
    training = examples.training()
    if training.y.min() == training.y.max():
        return False
    if math.prod(training.x.shape) > MOST_CELLS:
        return None
    from scipy.optimize import linprog

    x, y = training.real(), training.y
    with np.errstate(all="ignore"):
        scaled = (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    if not np.isfinite(scaled).all():
        return None
    equations = np.vstack([scaled.T * (2.0 * y - 1), y == 0, y == 1])
    totals = np.append(np.zeros(x.shape[1]), (1, 1))
    found = linprog(np.zeros(len(y)), A_eq=equations, b_eq=totals, options={"time_limit": 2})
    if found.status == 2:  # no such point
        return False
    if found.status != 0 or abs(equations @ found.x - totals).max() > 1e-9:
        return None
    negatives, positives = (np.flatnonzero((found.x > 1e-12) & (y == label)) for label in (0, 1))
    return Witness((negatives, positives), found.x[positives] @ x[positives])


def novikoff_bound(
    examples: Examples, with_bias: bool, separator: Floats
) -> tuple[float, bool] | None:
    """(R / margin)², and whether the margin is the widest. The bias counts as an input of 1.

    Any separating line gives a true bound. On large data, `separator` stands in for the best.
    """
    x, sides = examples.training_inputs(), 2.0 * examples.y[: examples.ends[0]] - 1
    candidates = [(separator[:-1], separator[-1])]
    is_small = math.prod(x.shape) <= MOST_CELLS
    if is_small:
        from scipy.optimize import nnls

        # The shortest u with side * (u·x) >= 1 on every row, as Lawson and Hanson solve it.
        signed = np.vstack([dense(x).T * sides, with_bias * sides, np.ones(len(sides))])
        unit = np.append(np.zeros(len(signed) - 1), 1)
        try:
            shortest = signed[:-1] @ nnls(signed, unit)[0]
            candidates.append((shortest[:-1], shortest[-1]))
        except RuntimeError:
            is_small = False
    with np.errstate(all="ignore"):
        margins = [(sides * (x @ w + b)).min() / np.sqrt(w @ w + b * b) for w, b in candidates]
    widest = max((margin for margin in margins if margin > 0), default=None)
    if widest is None:
        return None
    radius_squared = squared_lengths(x).max() + with_bias
    return float(radius_squared / widest**2), is_small and bool(widest == margins[-1])
