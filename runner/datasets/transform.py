"""From raw inputs to the neuron's: fill, binarize, multiply, scale. Fitted on training rows."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runner.errors import BadInput
from runner.examples import MOST_CELLS, MOST_DECIMALS, Floats, Inputs, places_by_row

MOST_PRODUCTS = 20_000


@dataclass(frozen=True, eq=False)
class Transform:
    binarize: float | None = None
    products: tuple[tuple[int, ...], ...] = ()  # the inputs in each added feature
    offset: Floats | None = None
    scale: Floats | None = None
    fill: Floats | None = None  # for missing values

    def apply(self, x: Inputs, divisor: int = 1, training_rows: int = 0) -> tuple[Inputs, int]:
        """Pixels stay bytes over a divisor for as long as they can. Training rows come first."""
        if self.fill is not None:
            x = np.where(np.isnan(x), self.fill, x)
        if self.binarize is not None:
            if x.dtype == np.uint8:
                x = (np.arange(256) / divisor >= self.binarize).astype(np.uint8)[x]
            else:
                x = (x >= self.binarize).astype(np.float64)
            divisor = 1
        if self.products:
            x, divisor = _with_products(x / divisor, self.products, training_rows), 1
        if self.offset is not None and self.scale is not None:
            x, divisor = x / divisor, 1
            x -= self.offset
            x /= self.scale
        return x, divisor

    def names(self, features: tuple[str, ...]) -> tuple[str, ...]:
        return features + tuple("*".join(features[j] for j in term) for term in self.products)

    def as_dict(self) -> dict[str, Any]:
        return {
            "binarize": self.binarize,
            "products": [list(term) for term in self.products],
            "offset": None if self.offset is None else self.offset.tolist(),
            "scale": None if self.scale is None else self.scale.tolist(),
            "fill": None if self.fill is None else self.fill.tolist(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Transform":
        arrays = {key: np.array(stored[key]) for key in ("offset", "scale", "fill") if stored[key]}
        return cls(stored["binarize"], tuple(map(tuple, stored["products"])), **arrays)


def fit_transform(spec: Any, x: Inputs, divisor: int, training_rows: int) -> Transform:
    """`spec` is a DatasetSpec. Its class is not imported, as the MLflow model carries this file."""
    transform, training = Transform(spec.binarize), x[:training_rows]
    if getattr(spec, "missing", None) == "fill":
        medians = np.nanmedian(np.where(np.isnan(training).all(axis=0), 0, training), axis=0)
        transform = replace(transform, fill=np.array([float(f"{m:.15g}") for m in medians]))
    if spec.degree > 1:
        values, over = transform.apply(training, divisor)
        transform = replace(transform, products=_products(values / over, spec.degree, len(x)))
    if spec.scale == "none":
        return transform
    values, divisor = transform.apply(training, divisor, training_rows)
    values = values if divisor == 1 and values.dtype == np.float64 else values / divisor
    low, high = values.min(axis=0), values.max(axis=0)
    with np.errstate(all="ignore"):
        if spec.scale == "minmax":
            offset, scale = low, high - low
        else:
            offset, scale = np.where(low == high, low, values.mean(axis=0)), values.std(axis=0)
    if not np.isfinite(offset + scale).all():
        raise BadInput("The inputs are too large to scale. Divide them by a power of ten first.")
    return replace(transform, offset=offset, scale=np.where((low == high) | (scale == 0), 1, scale))


def _products(x: Floats, degree: int, rows: int) -> tuple[tuple[int, ...], ...]:
    # The square of a 0/1 or -1/+1 input adds nothing.
    is_switch = ((x == 0) | (x == 1)).all(axis=0) | (abs(x) == 1).all(axis=0)
    width = x.shape[1]
    choose = itertools.combinations if is_switch.all() else itertools.combinations_with_replacement
    sizes = range(2, degree + 1)
    count = sum(math.comb(width if is_switch.all() else width + size - 1, size) for size in sizes)
    if count > MOST_PRODUCTS or (count + width) * rows > MOST_CELLS:
        raise BadInput(
            f"dataset.degree={degree} would add {count:,} features to {rows:,} rows; the limits "
            f"are {MOST_PRODUCTS:,} products and {MOST_CELLS:,} cells. Lower the degree."
        )
    products = []
    for size in sizes:
        for term in choose(range(width), size):
            if not any(a == b and is_switch[a] for a, b in itertools.pairwise(term)):
                products.append(term)
    return tuple(products)


def _with_products(x: Floats, products: tuple[tuple[int, ...], ...], training_rows: int) -> Floats:
    wide = np.empty((len(x), x.shape[1] + len(products)))
    wide[:, : x.shape[1]] = x
    # Training is exact on all its rows or on none. Any other row stands alone.
    places = places_by_row(x)
    places[:training_rows] = places[:training_rows].max(initial=0)
    powers = np.array([10**count for count in range(MOST_DECIMALS + 1)], np.float64)
    for column, term in enumerate(products, x.shape[1]):
        with np.errstate(over="ignore"):
            product = math.prod((x[:, j] for j in term[1:]), start=x[:, term[0]])
            short = np.flatnonzero(places * len(term) <= MOST_DECIMALS)
            power = powers[places[short] * len(term)]
            product[short] = np.rint(product[short] * power) / power  # 0.1 * 0.3 is 0.03
        wide[:, column] = product + 0.0
    if not np.isfinite(wide).all():
        raise BadInput("The products of these inputs overflow. Lower dataset.degree.")
    return wide
