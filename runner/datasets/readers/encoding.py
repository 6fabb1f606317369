"""Turn cells into numbers as a layout says, and tell which cells could not be."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runner.datasets.base import TEST, TRAIN, VALIDATION
from runner.datasets.readers import cells
from runner.datasets.readers.frame import Frame, name_key
from runner.datasets.readers.layout import Layout
from runner.errors import BadInput, nearest
from runner.examples import Floats, Labels

UNLABELLED = 2  # the class of a row whose label is empty, or neither of the two
PART_WORDS = {
    "train": TRAIN, "training": TRAIN,
    "validation": VALIDATION, "valid": VALIDATION, "val": VALIDATION, "dev": VALIDATION,
    "test": TEST, "testing": TEST,
}  # fmt: skip
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Gap:
    """The rows in which a column lacks what belongs there."""

    frame: Frame
    column: int
    rows: NDArray[np.bool_]
    expected: str

    @property
    def is_most_rows(self) -> bool:
        return bool(self.rows.mean() > 0.5)

    def describe(self) -> str:
        """Count the rows if they are most of the column, and else name the first."""
        if not self.is_most_rows:
            return self.describe_first()
        return (
            f"{self.frame.source}, column {self.frame.names[self.column]!r} lacks {self.expected} "
            f"in {self.rows.sum():,} of {len(self.rows):,} rows."
        )

    def describe_first(self) -> str:
        frame = self.frame
        first = int(self.rows.argmax())
        others = self.rows.sum() - 1
        cell = frame.cells[self.column].iloc[first]
        holds = "is empty" if pd.isna(cell) else f"holds {cells.tidy(cell)[:40]!r}"
        more = f" ({others:,} more rows of that column too)" if others else ""
        return (
            f"{frame.source}, row {frame.cells.index[first]}, column {frame.names[self.column]!r} "
            f"{holds} where {self.expected} belongs{more}."
        )


def encode_target(frame: Frame, layout: Layout) -> tuple[Labels, Gap]:
    """Each row's class or UNLABELLED, and the rows that have no known label."""
    codes, keys, _ = frame.labels(layout["target"])
    labels = layout["labels"]
    classes: dict[str | None, int] = {key: y for key, y in labels.items() if y is not None}
    y = np.array([classes.get(key, UNLABELLED) for key in keys], np.uint8)[codes]
    unknown = np.array([key not in labels for key in keys])[codes]
    return y, Gap(frame, layout["target"], unknown, "a class")


def encode_inputs(
    frame: Frame, layout: Layout, wanted: NDArray[np.bool_]
) -> tuple[Floats, list[Gap]]:
    """The features of all rows, with NaN where a cell is missing, and the gaps in those wanted."""
    columns, gaps = [], []
    for chosen in layout["inputs"]:
        j, categories = chosen["column"], chosen["categories"]
        if categories is None:
            columns.append(frame.numbers(j))
            missing = np.isnan(columns[-1])
        else:
            codes, keys, _ = frame.labels(j)
            for category in cells.indicated(categories):
                marks = [np.nan if key is None else float(key == category) for key in keys]
                columns.append(np.array(marks)[codes])
            missing = np.array([key is None for key in keys])[codes]
        missing &= wanted
        if missing.any():
            gaps.append(Gap(frame, j, missing, "a category" if categories else "a number"))
    x = np.empty((len(frame.cells), len(columns)))
    for start in range(0, len(x), _BLOCK_ROWS):  # in blocks that stay in the cache
        rows = slice(start, start + _BLOCK_ROWS)
        np.stack([column[rows] for column in columns], axis=1, out=x[rows])
        x[rows] += 0.0  # -0.0 becomes 0.0
    return x, gaps


def refuse_unseen_categories(frame: Frame, layout: Layout) -> None:
    for chosen in layout["inputs"]:
        j, categories = chosen["column"], chosen["categories"]
        if not categories:
            continue
        _, keys, _ = frame.labels(j)
        for key in keys:
            if key is not None and key not in categories:
                raise BadInput(
                    f"Column {layout['columns'][j]!r} of {frame.source} holds {key!r}, which the "
                    f"neuron never saw. {nearest(key, categories)}"
                )


def encode_split(frame: Frame, split: int) -> Labels:
    """TRAIN, VALIDATION or TEST for each row, as the split column says."""
    name = name_key(frame.names[split])
    off, on = TRAIN, TEST
    if "train" in name and "test" not in name:
        off, on = TEST, TRAIN
    meanings = PART_WORDS | {"0": off, "false": off, "1": on, "true": on}
    codes, keys, texts = frame.labels(split)
    parts: NDArray[np.int64] = np.array([meanings.get(key or "", -1) for key in keys])[codes]
    if (parts < 0).any():
        first = int(np.argmin(parts))
        raise BadInput(
            f"{frame.source}, row {frame.cells.index[first]}: the split column holds "
            f"{texts[codes[first]]!r}. It must hold train, validation or test, or 0 and 1."
        )
    return parts.astype(np.uint8)
