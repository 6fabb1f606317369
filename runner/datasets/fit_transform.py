"""Fit a transform on the training rows: what to fill in, which products, and how to scale."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from runner.datasets.base import DatasetSpec, Table, TableSpec
from runner.datasets.readers.cells import indicated
from runner.datasets.readers.layout import Layout
from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import MOST_CELLS, Floats, Inputs, as_floats, dense, is_sparse

MOST_PRODUCTS = 20_000


def fit_transform(spec: DatasetSpec, table: Table, x: Inputs, training_rows: int) -> Transform:
    """`x` has the rows of the table that are used, the training rows first."""
    training, words = x[:training_rows], table.word_count
    plain = x.shape[1] - words  # the inputs that are not words
    divide_by = None if isinstance(spec.scale, str) else float(spec.scale)
    transform = Transform(spec.binarize, divide_by=divide_by, word_count=words)
    if isinstance(spec, TableSpec) and spec.missing == "fill":
        fill = np.append(_medians(training[:, :plain]), np.zeros(words))
        if table.layout and spec.reader_version > 1:
            _choose_categories(fill, training, table.layout)
        transform = replace(transform, fill=fill)
    if spec.degree > 1:
        values = as_floats(*transform.apply(training, table.divisor))
        products = _products(values[:, :plain], spec.degree, x.shape[0])
        transform = replace(transform, products=products)
    if spec.scale == "none" or divide_by or not plain:
        return transform
    values = as_floats(*transform.apply(training, table.divisor, training_rows))
    offset, scale = _scaling(values, str(spec.scale))
    offset[plain : plain + words], scale[plain : plain + words] = 0, 1
    return replace(transform, offset=offset, scale=scale)


def _medians(x: Inputs) -> Floats:
    """The median of the values that each column has, or 0 if it has none."""
    medians, columns = np.zeros(x.shape[1]), np.arange(x.shape[1])
    if is_sparse(x):  # any other column is mostly zeros
        columns = np.flatnonzero(2 * np.bincount(x.indices, minlength=x.shape[1]) >= x.shape[0])
        x = dense(x[:, columns])
    found = np.nanmedian(np.where(np.isnan(x).all(axis=0), 0, x), axis=0)
    medians[columns] = [float(f"{median:.15g}") for median in found]
    return medians


def _choose_categories(fill: Floats, training: Inputs, layout: Layout) -> None:
    """Make the inputs of each column of categories spell its commonest one, the first of equals."""
    ones = _column_sums(training, lambda values, _: values == 1)
    zeros = _column_sums(training, lambda values, _: values == 0)
    first = 0
    for chosen in layout["inputs"]:
        categories = chosen["categories"]
        if categories is None:
            first += 1
            continue
        own = slice(first, first + len(indicated(categories)))
        if len(indicated(categories)) < len(categories):  # the first category has no input
            fill[first] = ones[first] > zeros[first]
        elif categories:
            fill[own] = np.arange(len(categories)) == ones[own].argmax()
        first = own.stop


def _column_sums(x: Inputs, term: Callable[[Any, Any], Any]) -> Floats:
    """Add up `term(values, their columns)` down each column."""
    (rows, width), every = x.shape, slice(None)
    if not is_sparse(x):
        return np.asarray(term(x, every).sum(axis=0), np.float64)
    left_out = rows - np.bincount(x.indices, minlength=width)
    of_zeros = np.where(left_out > 0, left_out * term(np.zeros(width), every), 0.0)
    return np.asarray(np.bincount(x.indices, term(x.data, x.indices), width) + of_zeros, np.float64)


def _scaling(x: Inputs, kind: str) -> tuple[Floats, Floats]:
    """What to take off each column, and what to divide it by."""
    rows = x.shape[0]
    low, high = dense(x.min(axis=0)).ravel(), dense(x.max(axis=0)).ravel()
    with np.errstate(all="ignore"):
        if kind == "minmax":
            offset, scale = low, high - low
        else:
            mean = _column_sums(x, lambda values, _: values) / rows
            squares = _column_sums(x, lambda values, columns: (values - mean[columns]) ** 2)
            offset, scale = np.where(low == high, low, mean), np.sqrt(squares / rows)
    if not np.isfinite(offset + scale).all():
        raise BadInput("The inputs are too large to scale. Divide them by a power of ten first.")
    return offset, np.where((low == high) | (scale == 0), 1, scale)


def _products(x: Inputs, degree: int, rows: int) -> tuple[tuple[int, ...], ...]:
    training_rows, width = x.shape
    if not width:
        raise BadInput(
            f"dataset.degree={degree} has nothing to multiply: every input is a word, and words "
            "are left as they are. Use dataset.degree=1."
        )
    # The square of a 0/1 or -1/+1 input adds nothing.
    binary = _column_sums(x, lambda values, _: (values == 0) | (values == 1))
    bipolar = _column_sums(x, lambda values, _: abs(values) == 1)
    is_switch = (binary == training_rows) | (bipolar == training_rows)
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
