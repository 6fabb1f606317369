"""Truth tables and typed points: the data of exercises done by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from runner.datasets.base import DatasetSpec, Table, dataset, fraction, numbered_features
from runner.errors import BadInput
from runner.examples import Floats
from runner.names import counted
from runner.settings import Allowed, list_of, number, one_of, setting, whole

# Each gate's output, from how many of its n inputs are on.
GATES: dict[str, Callable[[Any, int], Any]] = {
    "and": lambda on, n: on == n,
    "or": lambda on, n: on > 0,
    "nand": lambda on, n: on < n,
    "nor": lambda on, n: on == 0,
    "xor": lambda on, n: on % 2 == 1,
    "xnor": lambda on, n: on % 2 == 0,
}

# The names of dataset.function 0 to 15, whose bits are the outputs for 00, 01, 10 and 11.
TWO_INPUT_FUNCTIONS = (
    *("FALSE", "NOR", "x2 AND NOT x1", "NOT x1", "x1 AND NOT x2", "NOT x2", "XOR", "NAND"),
    *("AND", "XNOR", "x2", "x2 OR NOT x1", "x1", "x1 OR NOT x2", "OR", "TRUE"),
)


@dataclass(frozen=True)
class ByHand(DatasetSpec):
    encoding: str = setting(one_of("binary", "bipolar"), "inputs as 0/1 or as -1/+1")
    test_fraction: float = fraction("the share of rows set aside to test")

    def table(self, x: Floats, y: Any) -> Table:
        if self.encoding == "bipolar":
            x = np.where(x == 0, -1.0, x)
        return Table(x, np.asarray(y, np.uint8), numbered_features(x.shape[1]))


@dataclass(frozen=True)
class TruthTable(ByHand):
    n_inputs: int = setting(whole(1, 20), "the number of inputs")

    def rows(self) -> Floats:
        """00, 01, 10, 11."""
        bits = np.arange(2**self.n_inputs)[:, None] >> np.arange(self.n_inputs)[::-1] & 1
        return bits.astype(np.float64)


@dataset(*GATES)
@dataclass(frozen=True)
class Gate(TruthTable):
    def load(self, key: int) -> Table:
        x = self.rows()
        return self.table(x, GATES[self.name](x.sum(axis=1), self.n_inputs))


def _function(value: Any) -> int:
    # int(..., 0) reads 0b0110, and refuses 0110, which could be decimal, binary or a column.
    function = int(value, 0) if isinstance(value, str) else value
    if type(function) is not int or function < 0 or function.bit_length() > 2**13:
        raise ValueError
    return function


@dataset("boolean")
@dataclass(frozen=True)
class BooleanFunction(TruthTable):
    function: int = setting(
        Allowed("a whole number such as 6 or 0b0110", _function),
        "an integer whose bit i is the output of row i",
    )

    def checked(self) -> Self:
        rows = 2**self.n_inputs
        if self.function.bit_length() > rows:
            raise BadInput(
                f"dataset.function must be from 0 to {2**rows - 1} with {self.n_inputs} inputs, "
                f"but {self.function} was given. Lower it, or raise dataset.n_inputs."
            )
        return self

    def load(self, key: int) -> Table:
        return self.table(self.rows(), [self.function >> i & 1 for i in range(2**self.n_inputs)])


_ROW = list_of(number(), "") | Allowed("", lambda value: (number().convert(value),))


@dataset("points")
@dataclass(frozen=True)
class Points(ByHand):
    x: tuple[tuple[float, ...], ...] = setting(
        list_of(_ROW, "a list of rows such as [[0,1],[2,0.5]]"), "the rows of inputs"
    )
    y: tuple[int, ...] = setting(
        list_of(whole(-1, 1), "a list of 0 and 1, or of -1 and 1"), "each row's class"
    )

    def checked(self) -> Self:
        if len(self.x) != len(self.y):
            raise BadInput(
                f"dataset.x has {counted(len(self.x), 'row')} but dataset.y has classes for "
                f"{len(self.y)}. Give one class for each row."
            )
        for place, row in enumerate(self.x, 1):
            if len(row) != len(self.x[0]):
                raise BadInput(
                    f"Row {place} of dataset.x has {counted(len(row), 'input')} but row 1 has "
                    f"{len(self.x[0])}. Give every row the same number."
                )
        if {-1, 0} <= set(self.y):
            raise BadInput("dataset.y holds both -1 and 0. Use 0 and 1, or -1 and 1.")
        if self.encoding == "bipolar" and not np.isin(self.x, (-1, 0, 1)).all():
            raise BadInput("dataset.encoding=bipolar needs inputs of 0 and 1. Remove it.")
        return self

    def load(self, key: int) -> Table:
        return self.table(np.array(self.x, np.float64), np.array(self.y) == 1)
