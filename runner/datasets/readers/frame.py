"""Cells under named columns: find a column, read it, and match it to another table's."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.readers import cells
from runner.datasets.readers.layout import Column
from runner.errors import BadInput, nearest
from runner.examples import Floats, Indices

INDEX_NAME = "unnamed index"


@dataclass(frozen=True)
class Frame:
    """A sheet with its header settled. The columns of `cells` are positions."""

    source: str
    cells: pd.DataFrame
    names: list[str]
    has_header: bool
    decimal: str
    notes: list[str]
    # A column's cells as the file spells them, where `cells` would turn the id 007 into 7.
    as_typed: Callable[[int], list[str]] | None = None
    _distinct: dict[int, tuple[Indices, Any]] = field(default_factory=dict, init=False)

    def find(self, column: Column, key: str) -> int:
        """The position of a column. `key` is the setting that asks for it."""
        width = len(self.names)
        if isinstance(column, str):
            found = [j for j, name in enumerate(self.names) if name == column]
            if not found:
                wanted = name_key(column)
                found = [j for j, name in enumerate(self.names) if name_key(name) == wanted]
            if len(found) == 1:
                return found[0]
            if found:
                raise BadInput(f"{self.source} has two columns {column!r}. Give {key} a position.")
            if not re.fullmatch(r"-?\d+", column):
                raise BadInput(
                    f"{key}: {self.source} has no column {column!r}. {nearest(column, self.names)}"
                )
        if not -width <= int(column) < width:
            raise BadInput(
                f"{key} must be a position from 0 to {width - 1} in {self.source}, "
                f"but {column} was given."
            )
        return int(column) % width

    def find_all(self, columns: Column | Sequence[Column] | None, key: str) -> list[int]:
        """The positions of the columns in a setting, which may name none, one or several."""
        listed = [columns] if isinstance(columns, int | str) else columns or ()
        return [self.find(column, key) for column in listed]

    def is_named(self, j: int) -> bool:
        return self.names[j] != f"column_{j}"

    def distinct(self, j: int) -> tuple[Indices, Any]:
        """Each row's code, and each code's value. An empty cell has the code -1."""
        if j not in self._distinct:
            self._distinct[j] = pd.factorize(self.cells[j])
        return self._distinct[j]

    def numbers(self, j: int) -> Floats:
        """The column as numbers, with NaN wherever there is no finite one."""
        column = self.cells[j]
        if not holds_numbers(column):
            codes, values = self.distinct(j)
            parsed = [self._number(value) for value in values.tolist()]
            return np.array([*parsed, None], np.float64)[codes]
        numbers = column.to_numpy(np.float64)
        if column.dtype == np.float32:  # 0.1 stays 0.1
            numbers = column.to_numpy().astype(str).astype(np.float64)
        if np.isfinite(numbers).all():
            return numbers
        return np.where(np.isinf(numbers), np.nan, numbers)

    def _number(self, value: object) -> float | None:
        return value if type(value) is float else cells.as_number(cells.tidy(value), self.decimal)

    def labels(self, j: int) -> tuple[Indices, list[str | None], list[str]]:
        """Each row's code, each code's comparable spelling (None if empty), and its text."""
        codes, values = self.distinct(j)
        texts = [cells.tidy(value) for value in values.tolist()]
        texts.append("")  # for the code -1
        decimal = "." if holds_numbers(self.cells[j]) else self.decimal
        keys = [cells.label_key(text, decimal) if cells.is_label(text) else None for text in texts]
        return codes, keys, texts

    def tally(self, j: int) -> Counter[str]:
        """How many rows have each label, by its comparable spelling."""
        codes, keys, _ = self.labels(j)
        counts: Counter[str] = Counter()
        for key, count in zip(keys, np.bincount(codes[codes >= 0]).tolist(), strict=False):
            if key is not None:
                counts[key] += count
        return counts


def name_key(name: str) -> str:
    """One spelling for `Is Spam` and `is_spam`."""
    return re.sub(r"[ _]+", " ", cells.tidy(name)).casefold()


def holds_numbers(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "iuf"


def counts_rows(column: "pd.Series[Any]") -> bool:
    """Whether a column runs 0, 1, 2 or 1, 2, 3 and so on."""
    values = column.to_numpy()
    return values.dtype.kind in "iuf" and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def widen(frame: Frame, others: Sequence[str]) -> Frame:
    """Add the columns of zeros that a LIBSVM file left out, and that other files have."""
    names = sorted({*frame.names, *others}, key=lambda name: (name == "y", len(name), name))
    named = frame.cells.set_axis(frame.names, axis=1).reindex(columns=names, fill_value=0.0)
    return replace(frame, cells=named.set_axis(range(len(names)), axis=1), names=names)
