"""Read new rows as a neuron's training rows were read. The MLflow model carries this file."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.readers import cells, unseen
from runner.datasets.readers.formats.arrays import from_memory
from runner.datasets.readers.formats.sheet import Sheet
from runner.datasets.readers.frame import Frame
from runner.datasets.readers.layout import Layout, text_column
from runner.errors import BadInput
from runner.examples import Inputs
from runner.names import counted, listed

_SOURCE = "The data"


@dataclass(frozen=True)
class RowReader:
    features: Sequence[str]
    classes: Sequence[str]
    target_name: str
    image_shape: Sequence[int] | None
    layout: Layout | None  # None for a built-in dataset
    missing: str
    by_old_rules: bool

    def takes_whole(self, sheet: Sheet) -> bool:
        """Whether the sheet is one matrix, as the training images or sparse rows were."""
        return bool(self.layout and not self.layout["inputs"] and sheet.matrix is not None)

    def read_matrix(self, sheet: Sheet) -> unseen.NewRows:
        assert self.layout is not None
        return unseen.read_matrix(sheet, self.layout, tuple(self.features), self.image_shape)

    def read_frame(self, frame: Frame, omits_zeros: bool) -> unseen.NewRows:
        layout = self._column_layout()
        return unseen.read_columns(frame, layout, self.missing, omits_zeros, self.by_old_rules)

    def read_values(self, given: Any) -> Inputs:
        """The raw inputs of a DataFrame, an array, a list or sparse rows. No row is dropped."""
        rows = self._as_rows(given)
        if not rows.shape[0]:
            return np.empty((0, len(self.features)))
        if self._are_features(rows):
            return rows.astype(np.float64, copy=False)
        sheet = from_memory(rows, _SOURCE)
        if self.takes_whole(sheet):
            return self.read_matrix(sheet).x

        layout, frame = self._column_layout().copy(), self._frame(sheet, rows)
        used = [layout["columns"][chosen["column"]] for chosen in layout["inputs"]]
        if frame.has_header and set(used) <= set(frame.names):
            layout["named"] = True  # a file with no header gave its columns names such as column_0
        if not frame.has_header and len(frame.names) not in (len(used), len(layout["columns"])):
            raise BadInput(
                f"This neuron takes {counted(len(used), 'input')} ({listed(used)}), but "
                f"{len(frame.names)} were given. Give rows of those, or a DataFrame with the "
                "training columns."
            )
        missing = "refuse" if self.missing == "drop" else self.missing
        return unseen.read_columns(frame, layout, missing, False, self.by_old_rules).x

    def _column_layout(self) -> Layout:
        """The training table's layout, or else that of a table with a column for each feature."""
        if self.layout and self.layout["inputs"]:
            return self.layout
        width = len(self.features)
        usual: dict[str, int | None] = {}
        if len(self.classes) == 2:
            usual = {"0": 0, "-1": 0, "1": 1}
        usual |= {name: place for place, name in enumerate(self.classes)}
        return Layout(
            columns=[*self.features, self.target_name],
            target=width,
            labels=self.layout["labels"] if self.layout else usual,
            inputs=[{"column": j, "categories": None} for j in range(width)],
            named=not self.image_shape,
        )

    def _as_rows(self, given: Any) -> Any:
        """A DataFrame, sparse rows, or an array whose first axis counts the rows."""
        if isinstance(given, pd.DataFrame) or hasattr(given, "tocsr"):
            return given
        try:
            if isinstance(given, Mapping):  # one row, or a list for each column
                return pd.DataFrame({name: np.atleast_1d(one) for name, one in given.items()})
            if isinstance(given, list) and given and isinstance(given[0], Mapping):
                # MLflow's server wraps each cell in an array.
                return pd.DataFrame(given).map(lambda cell: np.asarray(cell).item())
            rows = np.asarray(given, self._cell_type(given))
        except (TypeError, ValueError):
            raise BadInput(
                "Give rows of numbers, or a DataFrame with the training columns."
            ) from None
        if self.image_shape and rows.shape == tuple(self.image_shape):
            rows = rows[np.newaxis]
        if self.image_shape and not self.layout and rows.ndim > 2:
            return rows.reshape(len(rows), math.prod(rows.shape[1:]))
        if rows.ndim < 2 and len(self._column_layout()["inputs"]) == 1:
            return rows.reshape(-1, 1)
        return np.atleast_2d(rows)

    def _cell_type(self, given: Any) -> Any:
        """The type to read cells in, or None to let NumPy choose."""
        if isinstance(given, np.ndarray) and given.dtype.kind in "biufV":
            return None
        if not (self.layout and self.layout["inputs"]):
            return np.float64
        # NumPy would give every cell the room of the longest message.
        return object if text_column(self.layout) else None

    def _are_features(self, rows: Any) -> bool:
        """Whether these are numbers with a column for each feature, which need no more reading."""
        if not (isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf" and rows.ndim == 2):
            return False
        if rows.shape[1] != len(self.features):
            return False
        if not self.layout or len(self.layout["inputs"]) != len(self.features):
            return True
        # They also fit the table's own columns, where a number may be a category or an empty cell.
        categories = [name for one in self.layout["inputs"] for name in one["categories"] or ()]
        are_numbered = bool(categories) and all(map(cells.could_be_number, categories))
        return not (are_numbered or self.layout.get("missing_marks"))

    def _frame(self, sheet: Sheet, rows: Any) -> Frame:
        """Columns go by their names. Those of an array have none, and go by their order."""
        assert sheet.names is not None
        layout, body, names = self._column_layout(), sheet.body(0, "."), list(sheet.names)
        trained = layout["columns"]
        has_names = isinstance(rows, pd.DataFrame) or bool(rows.dtype.names)
        if names == [str(j) for j in range(len(names))]:  # pandas numbers nameless columns
            has_names = any(trained[chosen["column"]].isdigit() for chosen in layout["inputs"])
        if has_names and len(names) == len(trained):
            names = [_as_in_training(*pair) for pair in zip(names, trained, strict=True)]
        if not has_names and len(names) == len(trained) - 1:  # the table, less its classes
            body = body.copy(deep=False)
            body.insert(layout["target"], "classes", math.nan)
            body, names = body.set_axis(range(len(trained)), axis=1), trained
        return Frame(sheet.source, body, names, has_names, ".", [])


def _as_in_training(name: str, trained: str) -> str:
    """Undo what pandas makes of a blank name, a repeated one, or one after a comment mark."""
    own = re.escape(trained)
    return trained if re.fullmatch(rf"Unnamed: \d+|{own}\.\d+|# *{own}", name) else name
