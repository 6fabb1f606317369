"""The user's own data: a file, a Python function, or arrays passed from Python."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.datasets.base import DatasetSpec, Table, dataset, fraction
from runner.datasets.readers.layout import Choices, Column
from runner.errors import BadInput
from runner.settings import (
    FLAG,
    NULL,
    PATH,
    TEXT,
    Allowed,
    list_of,
    one_of,
    setting,
)
from runner.user_code import load_function

if TYPE_CHECKING:
    from runner.datasets.readers.formats import Sheet

FORMATS = ("text", "excel", "arff", "libsvm", "npz")

_COLUMN = Allowed(
    "a column's name, or its position from 0",
    lambda value: value if type(value) is int else TEXT.convert(value),
    is_text=True,
)
_COLUMNS = list_of(_COLUMN, "a list of names, or of positions from 0")


@dataclass(frozen=True)
class OwnTable(DatasetSpec):
    target: Column = setting(_COLUMN, "the column with the classes; -1 is the last")
    features: tuple[Column, ...] | None = setting(
        NULL | _COLUMNS, "the input columns (default: all the others, less any ids)"
    )
    classes: tuple[str, str] | None = setting(
        NULL | list_of(TEXT, "[negative,positive], by label, or rest", 2),
        "the two classes; rows of any other are left out",
    )
    categorical: tuple[Column, ...] | None = setting(
        NULL | _COLUMNS, "columns to encode as categories even though they hold numbers"
    )
    missing: str = setting(
        one_of("refuse", "drop", "fill"),
        "for cells that are empty or not numbers: drop the row, or fill in the training median",
    )
    split: Column | None = setting(
        NULL | _COLUMN, "a column that marks rows as train, validation or test (or 1 for test)"
    )
    test_fraction: float = fraction("the share of rows set aside to test")

    def sheets(self) -> "list[Sheet]":
        raise NotImplementedError

    def choices(self) -> Choices:
        return Choices(
            target=self.target,
            features=self.features,
            classes=self.classes,
            categorical=self.categorical,
            missing=self.missing,
            split=self.split,
            header=None,
            decimal=None,
        )

    def load(self, key: int) -> Table:
        from runner.datasets.readers.table import read_table

        return read_table(self.sheets(), self.choices())


@dataset("file")
@dataclass(frozen=True)
class File(OwnTable):
    path: str = setting(PATH, "your CSV, TSV, text, xlsx, ARFF, LIBSVM or NPZ file")
    validation_path: str | None = setting(NULL | PATH, "a file of validation rows")
    test_path: str | None = setting(NULL | PATH, "a file of test rows")
    format: str | None = setting(
        NULL | one_of(*FORMATS), "the kind of file, where its name does not say"
    )
    header: bool | None = setting(
        NULL | FLAG, "whether the table starts with names, where its cells do not say"
    )
    decimal: str | None = setting(
        NULL | one_of("point", "comma"), "the decimal mark, where the numbers do not say"
    )
    sheet: str | None = setting(NULL | TEXT, "the sheet of a workbook that has several")

    def choices(self) -> Choices:
        return replace(super().choices(), header=self.header, decimal=self.decimal)

    def sheets(self) -> "list[Sheet]":
        from runner.datasets.readers.formats import read_file

        paths = (self.path, self.validation_path, self.test_path)
        return [
            sheet
            for part, path in enumerate(paths)
            if path is not None
            for sheet in read_file(Path(path), self.format, self.sheet, part)
        ]


@dataset("custom")
@dataclass(frozen=True)
class Custom(OwnTable):
    file: str = setting(PATH, "a Python file whose load() returns (x, y) or a DataFrame")

    def sheets(self) -> "list[Sheet]":
        from runner.datasets.readers.formats import from_memory

        return [from_memory(load_function(self.file, "load", ())(), f"{self.file}: load()")]


@dataclass(frozen=True, eq=False)
class Given:
    """Data from a Python caller. Two specs are equal only if they hold the very same object."""

    data: Any


@dataset("arrays")
@dataclass(frozen=True)
class Arrays(OwnTable):
    given: Given | None = field(default=None, repr=False)

    def sheets(self) -> "list[Sheet]":
        from runner.datasets.readers.formats import from_memory

        if self.given is None:
            raise BadInput(
                "dataset=arrays is data passed to runner.run(data=...) in Python, and is not "
                "stored. Save it to a file and use dataset=file."
            )
        return [from_memory(self.given.data, "data")]
