"""Make sheets of arrays: those that Python passes, and those that a file holds by name."""

import functools
import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.base import TEST, TRAIN, VALIDATION, numbered_features
from runner.datasets.readers.formats.sheet import (
    Sheet,
    named_sheet,
    numbered,
    refuse_if_huge,
    refuse_if_wide,
)
from runner.errors import BadInput
from runner.names import listed

# Where a file has two of a kind, as `data` and `images`, the earlier is taken.
_INPUT_WORDS = ("x", "images", "image", "imgs", "data", "features", "inputs", "input")
_LABEL_WORDS = ("y", "labels", "label", "target", "targets")
_PART_OF_WORD = dict.fromkeys(("training", "train", "tr"), TRAIN)
_PART_OF_WORD |= dict.fromkeys(("validation", "valid", "val", "dev", "cv"), VALIDATION)
_PART_OF_WORD |= dict.fromkeys(("testing", "test", "te"), TEST)
_PART = f"({'|'.join(_PART_OF_WORD)})?(?:set)?"
_NAME = re.compile(f"{_PART}({'|'.join(_INPUT_WORDS + _LABEL_WORDS)}){_PART}(?:orig)?")


def from_memory(data: Any, source: str) -> Sheet:
    """The sheet of a DataFrame or an array, or of a pair (x, y) of inputs and classes."""
    try:
        x, y = data if isinstance(data, tuple) else (data, None)
        if not isinstance(x, pd.DataFrame):
            x = _as_array(x, source)
        labels = None if y is None else _as_labels(y, x.shape, source)
        target = str(getattr(y, "name", None) or "y")
        if isinstance(x, pd.DataFrame) or x.dtype.names:
            frame = pd.DataFrame(x).reset_index(drop=True)
            if labels is not None:
                frame.insert(frame.shape[1], target, labels, allow_duplicates=True)
            return replace(named_sheet(frame, source), ends_in_target=labels is not None)
        return _array_sheet(x, labels, target, source)
    except BadInput:
        raise
    except (TypeError, ValueError, IndexError):
        raise BadInput(
            f"{source} must give a DataFrame, or a pair (x, y) with one class in y for each row "
            "of x."
        ) from None


def _is_sparse(values: Any) -> bool:
    return hasattr(values, "tocsr")  # spares dense data the import of SciPy


def _as_array(values: Any, source: str) -> Any:
    """A csr_array of floats, or else a NumPy array that pandas can take."""
    array = values if _is_sparse(values) else np.asarray(values)
    if array.dtype.kind == "c":
        raise BadInput(f"{source} holds complex numbers. Save their two parts as real columns.")
    if _is_sparse(array):
        import scipy.sparse

        return scipy.sparse.csr_array(array, dtype=np.float64)
    if array.dtype.kind == "S":  # as HDF5 stores text
        return np.strings.decode(array, "utf-8")
    if array.dtype.kind == "V" and not array.dtype.names:
        raise TypeError
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _as_labels(y: Any, x_shape: tuple[int, ...], source: str) -> Any:
    """The classes as a flat array, from a flat one, a row or a column."""
    labels = _as_array(y, source)
    if labels.ndim == 2 and labels.shape[0] == x_shape[0] and min(labels.shape) > 1:
        raise BadInput(
            f"{source} has {labels.shape[1]:,} columns in y. Give one class in y for each row; "
            "y.argmax(axis=1) turns one-hot rows into classes."
        )
    size = math.prod(labels.shape)
    if size != x_shape[0] or max(labels.shape, default=1) != size:
        remedy = "Give one class in y for each row."
        if size == x_shape[-1]:
            remedy = "Give one class in y for each row, or transpose x if its columns are examples."
        raise BadInput(f"{source} has {x_shape[0]:,} rows in x and {size:,} classes in y. {remedy}")
    if labels.dtype.names:
        raise TypeError
    return (labels.toarray() if _is_sparse(labels) else labels).reshape(size)


def _array_sheet(x: Any, labels: Any, target: str, source: str) -> Sheet:
    rows, width = x.shape[0], math.prod(x.shape[1:])
    refuse_if_wide(width, source)
    values = x.reshape(rows, width)
    names = list(numbered_features(width))
    if labels is not None:
        names.append(target)

    @functools.cache
    def dense() -> pd.DataFrame:
        refuse_if_huge(rows, max(width, 1), source)
        frame = pd.DataFrame(values.toarray() if _is_sparse(values) else values, copy=False)
        if labels is not None:
            frame.insert(width, width, labels)
        return numbered(frame, 0)

    sheet = Sheet(source, lambda *_: dense(), names=names, ends_in_target=labels is not None)
    if values.dtype.kind not in "iuf":
        return sheet
    return replace(sheet, matrix=values, labels=labels, image_shape=_image_shape(x.shape[1:]))


def _image_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """The shape of one row, if it is a picture's: grey, or with its channels last or first."""
    is_grey = len(shape) == 2 and min(shape) >= 4
    channels_last = len(shape) == 3 and shape[2] in (1, 3, 4) and min(shape[:2]) >= 4
    channels_first = len(shape) == 3 and shape[0] in (1, 3) and min(shape[1:]) >= 4
    return shape if is_grey or channels_last or channels_first else None


def from_named_arrays(arrays: dict[str, Any], source: str) -> list[Sheet]:
    """The sheets of a file's arrays, whose names say which are inputs and which classes."""
    pairs = _pair_names(arrays, source)
    notes = []
    used = {name for pair in pairs.values() for name in pair}
    if unused := [name for name in arrays if name not in used]:
        notes.append(f"Did not use {listed(unused)} in {source}.")
    first_x, first_y = next(iter(pairs.values()))
    turn = first_y is not None and _holds_examples_last(arrays[first_x], arrays[first_y])
    if turn:
        notes.append(
            f"Took each column of {first_x} as an example, since only that fits {first_y}."
        )
    sheets = []
    for part, (x_name, y_name) in pairs.items():
        x = arrays[x_name]
        if turn:
            x = x.T if x.ndim <= 2 else np.moveaxis(x, -1, 0)
        elif x.ndim == 2 and x.shape[0] == 1 and _names_by_part({x_name: x}, _LABEL_WORDS, source):
            x = x.T  # classes alone, saved as a row
        sheet = from_memory((x, None if y_name is None else arrays[y_name]), source)
        # The only pair of a file is for whatever the file was given for.
        sheets.append(replace(sheet, part=part if len(pairs) > 1 else TRAIN))
    return [replace(sheets[0], notes=tuple(notes)), *sheets[1:]]


def _holds_examples_last(x: Any, y: Any) -> bool:
    classes = math.prod(y.shape)
    return bool(x.ndim > 1 and x.shape[0] != classes and x.shape[-1] == classes)


def _pair_names(arrays: dict[str, Any], source: str) -> dict[int, tuple[str, str | None]]:
    """For each part, the name of its inputs and that of its classes, if it has any."""
    if set(arrays) == {"arr_0", "arr_1"}:  # as np.savez(file, x, y) names them
        return {TRAIN: ("arr_0", "arr_1")}
    inputs = _names_by_part(arrays, _INPUT_WORDS, source)
    labels = _names_by_part(arrays, _LABEL_WORDS, source)
    labelled = [part for part in inputs if part in labels]
    pairs: dict[int, tuple[str, str | None]] = {}
    for part in labelled or inputs:
        # An x beside x_train is all the rows, before they were split.
        if part is not None or TRAIN not in (labelled or inputs):
            pairs[part or TRAIN] = inputs[part], labels.get(part)
    tables = [name for name, array in arrays.items() if math.prod(array.shape) > 1]
    if labelled or (pairs and len(tables) <= len(pairs)):
        return dict(sorted(pairs.items()))
    if len(tables) == 1:
        return {TRAIN: (tables[0], None)}
    raise BadInput(
        f"{source} holds {listed(list(arrays)) or 'no arrays'}. Save the inputs as x and the "
        "classes as y (or x_train, y_train, x_test and y_test)."
    )


def _names_by_part(
    arrays: dict[str, Any], words: tuple[str, ...], source: str
) -> dict[int | None, str]:
    """The array that one of these words names for each part. A name with no part is under None."""
    found: dict[int | None, dict[str, str]] = {}
    for name in arrays:
        spellings = (name, name.rpartition("/")[2])  # an HDF5 group may or may not name the part
        matches = (_NAME.fullmatch(re.sub(r"[\W_]", "", text.lower())) for text in spellings)
        match = next(filter(None, matches), None)
        if match and match[2] in words:
            by_word = found.setdefault(_PART_OF_WORD.get(match[1] or match[3]), {})
            if match[2] in by_word:
                raise BadInput(
                    f"{source} holds both {by_word[match[2]]} and {name}. "
                    "Save it with only the one that is meant."
                )
            by_word[match[2]] = name
    return {part: by_word[min(by_word, key=words.index)] for part, by_word in found.items()}
