"""The user's own data: a file, a Python function, or arrays passed from Python."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from runner.datasets.base import Table, TableSpec, dataset
from runner.errors import BadInput
from runner.isolation import isolated
from runner.settings import FLAG, NULL, PATH, TEXT, one_of, setting
from runner.user_code import load_function

FORMATS = ("text", "excel", "arff", "libsvm", "npz", "matlab", "hdf5")


@dataclass(frozen=True)
class OwnTable(TableSpec):
    """Its readers are imported late, which spares the other datasets pandas."""

    def read_memory(self, data: Any, source: str) -> Table:
        from runner.datasets.readers.formats import from_memory
        from runner.datasets.readers.table import read_table

        return read_table([from_memory(data, source)], self)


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
    charset: str | None = setting(NULL | TEXT, "the character set of a text file, such as cp1251")

    def load(self, key: int) -> Table:
        from runner.datasets.readers.formats import read_file
        from runner.datasets.readers.table import read_table

        sheets = []
        for part, path in enumerate((self.path, self.validation_path, self.test_path)):
            if path is not None:
                sheets += read_file(Path(path), self.format, self.sheet, part, self.charset)
        return read_table(sheets, self, self.header, self.decimal)


@dataset("custom")
@dataclass(frozen=True)
class Custom(OwnTable):
    file: str = setting(PATH, "a Python file whose load() returns (x, y) or a DataFrame")

    def load(self, key: int) -> Table:
        with isolated(key) as draws:
            data = load_function(self.file, "load", ())()
        return replace(self.read_memory(data, f"{self.file}: load()"), is_drawn=draws.happened)


@dataclass(frozen=True, eq=False)
class Given:
    """Data from a Python caller. Two specs are equal only if they hold the very same object."""

    data: Any


@dataset("arrays")
@dataclass(frozen=True)
class Arrays(OwnTable):
    given: Given | None = field(default=None, repr=False)

    def load(self, key: int) -> Table:
        if self.given is None:
            raise BadInput(
                "dataset=arrays is data passed to runner.run(data=...) in Python, and is not "
                "stored. Save it to a file and use dataset=file."
            )
        return self.read_memory(self.given.data, "data")
