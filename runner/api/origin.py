"""What a call from Python passed, kept so that its runs can go back to it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runner.analysis.result import Result
from runner.datasets import preparation
from runner.datasets.own import Given
from runner.datasets.readers import cells
from runner.datasets.readers.layout import Layout
from runner.errors import BadInput
from runner.model.result_file import ResultFile
from runner.runs import stored
from runner.runs.compute import compute
from runner.user_code import GivenFunction


class Origin:
    def __init__(self, given: Given | None, functions: list[GivenFunction]) -> None:
        self.given, self.functions = given, functions
        self._labels: dict[int, dict[str, Any]] = {}  # by the target's position

    def train_again(self, document: ResultFile) -> Result:
        """The result behind a document, provided that its data and code still give it."""
        spec = stored.spec_of(document)
        if self.given is not None:
            data: dict[str, Any] = {"given": self.given}
            spec = replace(spec, dataset=replace(spec.dataset, **data))
        preparation.forget()  # it may hold what another call read from the same file
        try:
            stored.checked_data(document, spec)
            result = compute(spec)
        finally:
            preparation.forget()
        weights = [*document["weights"], document["bias"]]
        if not np.array_equal(result.weights_and_bias, weights, equal_nan=True):
            raise BadInput(
                "Training this run again gives other weights, so its steps cannot be shown. Your "
                "function may keep values between calls, or read one that has changed. Put it in "
                "a file, which starts afresh each time, or make the run again."
            )
        return result

    def labels(self, document: ResultFile) -> NDArray[Any]:
        """The classes as the user wrote them: "dog", 7 or True."""
        names, layout = document["inputs"]["classes"], document["inputs"]["layout"]
        if self.given is None or layout is None:
            return _as_array(_typed(list(names)))
        own = self._labels_in(layout)
        return _as_array([own.get(cells.label_key(name), name) for name in names])

    def _labels_in(self, layout: Layout) -> dict[str, Any]:
        """Each label of the given data, by its comparable spelling."""
        from runner.datasets.readers.formats import from_memory  # other datasets are spared it

        target = layout["target"]
        if target not in self._labels:
            assert self.given is not None
            sheet = from_memory(self.given.data, "data")
            column = sheet.body(0, ".")[target] if layout["inputs"] else sheet.labels
            found = reversed(pd.Series(column).dropna().unique().tolist())  # the first one stands
            self._labels[target] = {cells.label_key(cells.tidy(one)): one for one in found}
        return self._labels[target]


def _typed(names: list[str]) -> list[Any]:
    """Labels from a file, as truth values or numbers if both are."""
    if {name.lower() for name in names} == {"false", "true"}:
        return [name.lower() == "true" for name in names]
    numbers = [cells.as_number(name, ".") for name in names]
    if None in numbers:
        return names
    return list(pd.to_numeric(names))


def _as_array(labels: list[Any]) -> NDArray[Any]:
    """NumPy would turn a 7 beside "rest" into text."""
    has_text = any(isinstance(label, str) for label in labels)
    return np.array(labels, object if has_text else None)
