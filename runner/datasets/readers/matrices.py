"""Inputs that stay one matrix: images keep their shape, and wide, sparse rows stay sparse."""

from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.base import TableSpec, numbered_features
from runner.datasets.readers.formats.sheet import Sheet
from runner.datasets.readers.frame import Frame
from runner.errors import BadInput
from runner.examples import MOST_CELLS, is_sparse, stored

# Sparse rows are at most a tenth full, and either this wide or of this many cells in all.
_WIDE, _LARGE = 1000, 10**7


def stay_whole(sheets: list[Sheet], spec: TableSpec) -> bool:
    """Whether to take the inputs as they are. A setting about columns needs them as columns."""
    about_columns = (spec.features, spec.exclude, spec.categorical, spec.missing_marks)
    if any(about_columns) or (spec.text, spec.split) != (None, None):
        return False
    if spec.target not in (None, -1) or spec.reader_version == 1:
        return False
    if any(sheet.matrix is None for sheet in sheets):
        return False
    first = sheets[0]
    if first.image_shape is None:
        rows, width = first.matrix.shape
        is_big = width >= _WIDE or rows * width >= _LARGE
        if not (is_big and is_sparse(first.matrix) and first.matrix.nnz <= rows * width / 10):
            return False
    return all(np.isfinite(stored(sheet.matrix)).all() for sheet in sheets)


def frame_of_labels(sheet: Sheet) -> Frame:
    assert sheet.names is not None
    labels = pd.DataFrame({0: sheet.labels}, pd.RangeIndex(1, len(sheet.labels) + 1))
    return Frame(sheet.source, labels, sheet.names[-1:], True, ".", [])


def stacked(sheets: list[Sheet]) -> tuple[Any, tuple[str, ...]]:
    """The rows of all the sheets, and the names of their features."""
    first = min(map(_first_number, sheets))
    width = sheets[0].matrix.shape[1]
    if sheets[0].omits_zeros:
        width = max(_first_number(sheet) + sheet.matrix.shape[1] for sheet in sheets) - first
    features = numbered_features(width, first)
    if sheets[0].image_shape is None:
        from scipy import sparse

        rows = [sparse.csr_array(as_features(sheet, features)) for sheet in sheets]
        return sparse.vstack(rows, format="csr"), features
    if sum(sheet.matrix.size for sheet in sheets) > MOST_CELLS:
        raise BadInput(f"The images have over {MOST_CELLS:,} pixels in all. Use some of them.")
    images = [as_features(sheet, features, sheets[0].image_shape) for sheet in sheets]
    return np.concatenate(images), features


def as_features(sheet: Sheet, features: tuple[str, ...], shape: Any = None) -> Any:
    """A sheet's matrix with these features, as bytes, floats or sparse rows."""
    matrix = sheet.matrix
    if sheet.omits_zeros:  # it may start or end on other features than the training file
        shift = _first_number(sheet) - int(features[0][1:])
        matrix = matrix[:, max(-shift, 0) : len(features) - shift]
        parts = matrix.data, matrix.indices + max(shift, 0), matrix.indptr
        return type(matrix)(parts, (matrix.shape[0], len(features)))
    sides = [[n for n in one if n > 1] for one in (shape, sheet.image_shape) if one]
    if matrix.shape[1] != len(features) or sides[:1] != sides[-1:]:
        has, wanted = sheet.image_shape or matrix.shape[1:], shape or (len(features),)
        raise BadInput(
            f"Each row of {sheet.source} has {_size(has)} inputs, and those of the training data "
            f"have {_size(wanted)}. Give both the same shape."
        )
    if is_sparse(matrix) or matrix.dtype == np.uint8:
        return matrix
    if matrix.dtype.kind in "biu" and matrix.min() >= 0 and matrix.max() <= 255:
        return matrix.astype(np.uint8)
    return matrix.astype(np.float64) + 0.0


def _size(shape: Any) -> str:
    return " by ".join(map(str, shape))


def _first_number(sheet: Sheet) -> int:
    """LIBSVM numbers its features from 1, and scikit-learn from 0."""
    return 0 if sheet.omits_zeros and sheet.names and sheet.names[0] == "x0" else 1
