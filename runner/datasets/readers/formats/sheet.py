"""What every format is read into: a sheet of cells with no meaning yet, and its limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from runner.datasets.base import TRAIN
from runner.errors import BadInput
from runner.examples import MOST_CELLS

MOST_MEGABYTES = 500  # of a file, and of the table in a compressed one
MOST_UNPACKED_MEGABYTES = 1000  # of a workbook or a file of arrays
MOST_COLUMNS = 10**6
HEAD_ROWS = 200


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    # The rows from a given one on, given the decimal mark; the index is each row's number.
    body: Callable[[int, str], pd.DataFrame]
    head: list[list[str]] = field(default_factory=list)  # the first rows, if they may hold names
    names: list[str] | None = None  # where the format itself gives them
    delimiter: str | None = None  # of a text file
    is_workbook: bool = False
    omits_zeros: bool = False  # so its last columns may be absent, as in LIBSVM
    part: int = TRAIN
    ends_in_target: bool = False  # whether the format itself says so, as an x and a y do
    # The inputs of such a sheet, or of an array alone, if they are all numbers: a 2-D array, or a
    # csr_array.
    matrix: Any = None
    labels: Any = None  # a 1-D array with the class of each row of `matrix`
    image_shape: tuple[int, ...] | None = None  # of each row of `matrix`, if it is a picture
    # As `body`, for the column at a given position, with its cells as the file spells them.
    typed: "Callable[[int, int], pd.Series[Any]] | None" = None
    notes: tuple[str, ...] = ()
    has_guessed_charset: bool = False


def named_sheet(frame: pd.DataFrame, source: str) -> Sheet:
    """The sheet of a frame whose columns have their names."""
    refuse_if_huge(*frame.shape, source)
    names = [str(name) for name in frame.columns]
    cells = numbered(frame.set_axis(range(len(names)), axis=1), 0)
    return Sheet(source, lambda *_: cells, names=names)


def numbered(frame: pd.DataFrame, start: int) -> pd.DataFrame:
    """The frame with each row's number, from 1, as its index. `start` rows come before it."""
    return frame.set_axis(pd.RangeIndex(start + 1, start + 1 + len(frame)))


def refuse_if_wide(columns: int, source: str) -> None:
    if columns > MOST_COLUMNS:
        raise BadInput(
            f"{source} has {columns:,} columns, past the limit of {MOST_COLUMNS:,}. "
            "Use a part of it."
        )


def refuse_if_huge(rows: int, columns: int, source: str) -> None:
    refuse_if_wide(columns, source)
    if rows * columns > MOST_CELLS:
        raise BadInput(
            f"{source} has about {rows:,} rows of {columns:,} columns, past the limit of "
            f"{MOST_CELLS:,} cells. Use a part of it."
        )


def unpacks_huge(source: str, megabytes: int) -> BadInput:
    return BadInput(f"{source} unpacks to over {megabytes:,} MB. Use a part of it.")


def unreadable(source: str, kind: str, reason: object) -> BadInput:
    said = " ".join(str(reason).split()).rstrip(".")[:200] or "it is damaged"
    return BadInput(
        f"{source} cannot be read as {kind}: {said}. Save it again as CSV, or set dataset.format."
    )


def sheet_answers(names: Sequence[str]) -> list[dict[str, str]]:
    """The answers to which of several tables is meant. One to train on is the likeliest."""
    ordered = sorted(names, key=lambda name: "train" not in name.lower())
    return [{"sheet": name} for name in ordered[:8]]
