"""The cells that cannot become inputs: empty ones, text among numbers, and new categories.

Training, test and prediction files all come through here, so they follow the same rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runner.datasets.readers import advice, cells
from runner.datasets.readers.frame import Frame, holds_numbers
from runner.errors import Doubt
from runner.examples import Indices
from runner.names import counted, listed

Rows = NDArray[np.bool_]
_FEW = 12  # different values
_MOST_NAMED = 40  # columns


@dataclass(frozen=True)
class Gap:
    """The rows in which a column lacks what belongs there."""

    frame: Frame
    column: int
    rows: Rows
    expected: str

    @property
    def name(self) -> str:
        return repr(self.frame.names[self.column])

    @property
    def is_most_rows(self) -> bool:
        return bool(self.rows.mean() > 0.5)

    def describe(self) -> str:
        """Count the rows if they are most of the column, and else name the first."""
        if not self.is_most_rows:
            return self.describe_first()
        return (
            f"{self.frame.source}, column {self.name} lacks {self.expected} "
            f"in {self.rows.sum():,} of {counted(len(self.rows), 'row')}."
        )

    def describe_first(self) -> str:
        frame = self.frame
        first = int(self.rows.argmax())
        others = int(self.rows.sum()) - 1
        cell = frame.cells[self.column].iloc[first]
        holds = "is empty" if pd.isna(cell) else f"holds {cells.tidy(cell)[:40]!r}"
        more = f" (and {counted(others, 'more row')} of that column)" if others else ""
        return (
            f"{frame.source}, row {frame.cells.index[first]}, column {self.name} "
            f"{holds} where {self.expected} belongs{more}."
        )

    def texts(self) -> list[str]:
        """What stands in those rows, each spelling once."""
        return list(
            dict.fromkeys(map(cells.tidy, self.frame.cells[self.column][self.rows].unique()))
        )


def settle(gaps: list[Gap], missing: str, notes: list[str]) -> Indices:
    """Say what becomes of one file's empty cells, and return the rows to drop."""
    if not gaps:
        return np.empty(0, np.intp)
    source = gaps[0].frame.source
    counts = ", ".join(f"{gap.rows.sum():,} in {gap.name}" for gap in gaps[:_MOST_NAMED])
    if len(gaps) > _MOST_NAMED:
        rest = sum(int(gap.rows.sum()) for gap in gaps[_MOST_NAMED:])
        counts += f", and {rest:,} in {counted(len(gaps) - _MOST_NAMED, 'more column')}"
    if missing == "drop":
        rows = np.flatnonzero(np.any([gap.rows for gap in gaps], axis=0))
        notes.append(f"Dropped {counted(len(rows), 'row')} of {source} with empty cells: {counts}.")
        return rows
    fillings = {"a number": "median", "a category": "commonest category"}
    what = " or ".join(dict.fromkeys(fillings[gap.expected] for gap in gaps))
    notes.append(f"Filled the training rows' {what} into empty cells of {source}: {counts}.")
    return np.empty(0, np.intp)


def with_marks_emptied(frame: Frame, typed: Sequence[str] | None, columns: list[int]) -> Frame:
    """Empty the cells of these columns that dataset.missing_marks names."""
    if not typed:
        return frame
    marks = [cells.label_key(cells.tidy(mark)) for mark in typed]
    numbers = pd.to_numeric(pd.Series(marks), errors="coerce").dropna()
    emptied = frame.cells.copy(deep=False)
    for j in columns:
        if holds_numbers(emptied[j]):
            is_marked = emptied[j].isin(numbers).to_numpy()
        else:
            codes, keys, _ = frame.labels(j)
            is_marked = np.array([key in marks for key in keys])[codes]
        if is_marked.any():
            emptied[j] = emptied[j].mask(is_marked)
    return replace(frame, cells=emptied)


def stray_text(gap: Gap) -> Gap | None:
    """The rows of a gap in a column of numbers that are not empty, but hold something else."""
    column = gap.frame.cells[gap.column]
    codes, values = pd.factorize(column[gap.rows])
    is_stray = np.array([*(not cells.is_no_number(cells.tidy(value)) for value in values), False])
    rows = gap.rows.copy()
    rows[gap.rows] = is_stray[codes]
    return replace(gap, rows=rows) if rows.any() else None


def doubt_about_text(stray: Gap, can_be_categories: bool) -> Doubt:
    """Text such as `3+` is a category, `absent` an empty cell, and a column of codes neither."""
    texts, column = stray.texts(), advice.column(stray.frame, stray.column)
    problem = stray.describe_first()
    if len(texts) > _FEW:
        return Doubt(f"{problem} dataset.exclude leaves the column out.", {"exclude": [column]})
    marks = advice.override("dataset.missing_marks", texts)
    remedy = f"Mend it, or count it as empty with {marks}"
    values = len(stray.frame.distinct(stray.column)[1])
    if not can_be_categories or values > _FEW:
        return Doubt(f"{problem} {remedy}.", {"missing_marks": texts})
    categorical = advice.override("dataset.categorical", [column])
    remedy += f", or read the column as categories with {categorical}"
    is_a_value = all(map(cells.is_range, texts)) or (values <= 5 and stray.rows.sum() > 3)
    answer = {"categorical": [column]} if is_a_value else {"missing_marks": texts}
    return Doubt(f"{problem} {remedy}.", answer)


def describe_new_categories(gap: Gap, categories: list[str]) -> str:
    return (
        f"Column {gap.name} of {gap.frame.source} holds {listed(list(map(repr, gap.texts())))} in "
        f"{counted(int(gap.rows.sum()), 'row')}, which the neuron never saw. Spell it as the "
        f"training data does: {listed(categories)}."
    )


def doubt_about_categories(gap: Gap, categories: list[str]) -> Doubt:
    """A rare new category may be left empty. Many are another spelling, to be mended."""
    problem = describe_new_categories(gap, categories)
    if gap.rows.mean() > 0.1 or len(gap.texts()) > _FEW:
        return Doubt(problem)
    remedy = "If it really is new, dataset.missing_marks counts it as empty."
    return Doubt(f"{problem} {remedy}", {"missing_marks": gap.texts()})


def doubt_about_empty_cells(gaps: list[Gap], inputs: int) -> Doubt:
    """Mostly empty columns are best left out, so long as one of the inputs remains."""
    of_inputs = [gap for gap in gaps if gap.expected != "a class"]
    sparse = [gap for gap in of_inputs if gap.is_most_rows]
    if 0 < len({gap.column for gap in sparse}) < inputs:
        text = " ".join(gap.describe() for gap in sparse[:_FEW])
        columns = [advice.column(gap.frame, gap.column) for gap in sparse]
        return Doubt(f"{text} dataset.exclude leaves such a column out.", {"exclude": columns})
    text = "\n   ".join(gap.describe_first() for gap in gaps[:_FEW])
    if len(gaps) > _FEW:
        text += f"\n   {len(gaps) - _FEW:,} more columns have empty cells."
    remedy = "Mend it, or leave such rows out with dataset.missing=drop"
    if not of_inputs:
        return Doubt(f"{text} {remedy}.", {"missing": "drop"})
    remedy += ", or fill in the training median or commonest category with dataset.missing=fill"
    return Doubt(f"{text}\n   {remedy}.", {"missing": "fill"})
