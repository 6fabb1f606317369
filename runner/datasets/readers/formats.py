"""Each file format, through its library, into one shape: a sheet of cells with no meaning yet."""

import csv
import io
import itertools
import mmap
import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import clevercsv
import numpy as np
import pandas as pd

from runner.datasets.base import TEST, TRAIN, VALIDATION, numbered_features
from runner.datasets.readers.advice import override
from runner.errors import BadInput, nearest
from runner.examples import MOST_CELLS
from runner.files import is_utf8, opened, read_text

MOST_MEGABYTES = 500
_HEAD_ROWS = 200
_FORMAT_OF_SUFFIX = {".arff": "arff", ".npz": "npz"}
_FORMAT_OF_SUFFIX |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel")
_FORMAT_OF_SUFFIX |= dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm")
_LIBSVM_LINE = re.compile(rb"\s*[-+]?[\d.]+(\s+\d+:[-+\d.e]+)+\s*[#\r\n]")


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
    # The inputs of such a sheet, if they are all numbers: a 2-D array, or a csr_array for LIBSVM.
    matrix: Any = None
    labels: Any = None  # a 1-D array with the class of each row of `matrix`
    image_shape: tuple[int, ...] | None = None  # of each row of `matrix`, if it is a picture


def read_file(
    path: Path, kind: str | None, sheet: str | None, part: int = TRAIN, charset: str | None = None
) -> list[Sheet]:
    """The tables in a file. Only an NPZ file can hold more than one."""
    with opened(path, MOST_MEGABYTES) as file:
        start = file.read(100_000)
    by_content = "libsvm" if _LIBSVM_LINE.match(start) else "text"
    kind = kind or _FORMAT_OF_SUFFIX.get(path.suffix.lower(), by_content)
    if sheet is not None and kind != "excel":
        raise BadInput(f"dataset.sheet is for workbooks, and {path} is not one. Remove it.")
    if not start.strip():
        raise BadInput(f"{path} is empty. Check that it was saved or downloaded whole.")
    try:
        sheets = [_workbook(path, sheet)] if kind == "excel" else _READERS[kind](path)
    except BadInput:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise BadInput(
            f"{path} cannot be read as {kind}: {str(error).rstrip('.') or type(error).__name__}. "
            "Save it again as CSV, or set dataset.format."
        ) from None
    return [replace(found, part=max(found.part, part)) for found in sheets]


def _text(path: Path) -> list[Sheet]:
    with opened(path, MOST_MEGABYTES) as file:
        recoded = None if is_utf8(file) else read_text(path, MOST_MEGABYTES).encode()
        stream = file if recoded is None else io.BytesIO(recoded)
        size = stream.seek(0, io.SEEK_END)
        stream.seek(max(size - 200_000, 0))
        ending = stream.read().decode("utf-8-sig", "ignore")
        stream.seek(0)
        lines = list(itertools.islice(io.TextIOWrapper(stream, "utf-8-sig"), _HEAD_ROWS))
    opening = "".join(lines)
    is_page = opening.lstrip().lower().startswith(("<!doctype html", "<html"))
    if is_page or (recoded is not None and b"\0" in recoded):
        raise BadInput(
            f"{path} is a web page or a binary file, not a table. Save the table as CSV."
        )
    delimiter = _delimiter(lines, ending)
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    head = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))

    def body(start: int, decimal: str) -> pd.DataFrame:
        width = max(map(len, head[start:]))
        _refuse_if_huge(size * len(lines) // len(opening), width, path)
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    path if recoded is None else io.BytesIO(recoded),
                    compression=None,
                    sep=r"\s+" if delimiter == " " else delimiter,
                    header=None,
                    names=range(width),
                    skiprows=start,
                    decimal=decimal,
                    skipinitialspace=bool(recoded) or _has_spaces(path, lines[:start]),
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values=["", "\x1a"],
                )
        except pd.errors.ParserError as error:
            reason = str(error).rpartition("error: ")[2].strip()
            raise BadInput(f"{path} is not a regular table: {reason}. Mend that line.") from None
        return _numbered(frame, start)

    return [Sheet(str(path), body, head, delimiter=delimiter)]


def _has_spaces(path: Path, above: list[str]) -> bool:
    """Whether a space occurs below those lines. Skipping spaces slows pandas by a quarter."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b" ", sum(map(len, above))) >= 0


def _delimiter(first_lines: list[str], ending: str) -> str:
    """What parts the cells. The last lines decide, since the first may hold a title."""
    last_lines = [line for line in ending.splitlines() if line.strip(" \t,;\x1a")][-20:]
    sample = "\n".join(line.strip(" ")[:1000] for line in last_lines)
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t| ")
    if not dialect or not dialect.delimiter:
        return " "
    sniffed: str = dialect.delimiter
    # Blanks may part the cells after all, where tabs only align them or commas mark decimals.
    lines = [line for line in first_lines[10:] + last_lines if line.strip()]
    if sniffed == "\t":
        is_ragged = len({line.count("\t") for line in lines}) > 1
        return " " if is_ragged and len({len(line.split()) for line in lines}) == 1 else sniffed
    numbers_then_label = r"\s*([-+]?\d+(,\d+)?\s+)+([^\s,]+|[-+]?\d+,0+)\s*"
    if sniffed == "," and all(re.fullmatch(numbers_then_label, line) for line in lines[-2:]):
        return " "
    return sniffed


def _workbook(path: Path, sheet: str | None) -> Sheet:
    _refuse_if_it_unpacks_huge(path)
    with pd.ExcelFile(io.BytesIO(path.read_bytes()), engine="calamine") as book:
        names = [str(name) for name in book.sheet_names]
        if sheet is not None and sheet not in names:
            raise BadInput(f"{path} has no sheet {sheet!r}. {nearest(sheet, names)}")
        wanted = [sheet] if sheet else names
        read = pd.read_excel(
            book, wanted, header=None, dtype=object, keep_default_na=False, na_values=[""]
        )
    tables = {name: cells for name, cells in read.items() if min(cells.shape) > 1}
    if not tables:
        tables = {name: cells for name, cells in read.items() if not cells.empty}
    if not tables:
        raise BadInput(f"{path} has no cells to read. Check that it was saved whole.")
    if len(tables) > 1:
        raise BadInput(
            f"{path} has tables on {len(tables)} sheets ({', '.join(tables)}). "
            f"Choose one, as in {override('dataset.sheet', next(iter(tables)))}."
        )
    (cells,) = tables.values()
    head = []
    for row in cells[:_HEAD_ROWS].to_numpy():
        head.append(["" if pd.isna(cell) else str(cell) for cell in row])

    def body(start: int, decimal: str) -> pd.DataFrame:
        return _numbered(cells[start:].infer_objects(), start)

    return Sheet(str(path), body, head, is_workbook=True)


def _text_with_plain_newlines(path: Path) -> str:
    return io.StringIO(read_text(path, MOST_MEGABYTES), newline=None).read()


def _arff(path: Path) -> list[Sheet]:
    # scikit-learn's copy of liac-arff. SciPy's reader fails on quotes, accents and sparse rows.
    from sklearn.externals import _arff

    text = _text_with_plain_newlines(path).replace("\t", " ")
    # To Weka an integer is any number, where this reader would cut its decimals off.
    text = re.sub(r"(?im)^( *@attribute .* )(integer|real)( *\[.*\])? *$", r"\1numeric", text)
    text = re.sub(r"""(?im)^( *@attribute +('.*?'|".*?"|[\w.-]+) +)date\b.*""", r"\1string", text)
    read = _arff.loads(text)
    kinds = dict(read["attributes"])
    frame = pd.DataFrame(read["data"], columns=list(kinds))
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    return [_named(frame.astype(nominal), str(path))]


def _libsvm(path: Path) -> list[Sheet]:
    from sklearn.datasets import load_svmlight_file

    text = io.BytesIO(_text_with_plain_newlines(path).encode())
    x, y = load_svmlight_file(text, zero_based=True)
    _refuse_if_huge(x.shape[0], x.shape[1], path)
    first = 0 if (x.indices == 0).any() else 1  # the format counts from 1, and scikit-learn from 0
    names = [f"x{j}" for j in range(first, x.shape[1])]
    frame = pd.DataFrame(x[:, first:].toarray(), columns=names).assign(y=y)
    return [replace(_named(frame, str(path)), omits_zeros=True)]


def _npz(path: Path) -> list[Sheet]:
    _refuse_if_it_unpacks_huge(path)
    with np.load(path, allow_pickle=False) as archive:
        arrays = {name.lower(): archive[name] for name in archive.files}
    endings = {"": TRAIN, "_train": TRAIN, "_val": VALIDATION, "_test": TEST}
    sheets = []
    for ending, part in endings.items():
        if f"x{ending}" in arrays and f"y{ending}" in arrays:
            pair = arrays[f"x{ending}"], arrays[f"y{ending}"]
            sheets.append(replace(from_memory(pair, str(path)), part=part))
    if len(arrays) == 1:
        sheets.append(from_memory(next(iter(arrays.values())), str(path)))
    if not sheets:
        raise BadInput(
            f"{path} holds {', '.join(arrays)}. Save the inputs as x and the classes as y "
            "(or x_train, y_train, x_test and y_test)."
        )
    return sheets


_READERS = {"text": _text, "arff": _arff, "libsvm": _libsvm, "npz": _npz}


def from_memory(data: Any, source: str) -> Sheet:
    """The sheet of a DataFrame or 2-D array with the target in a column, or of a pair (x, y)."""
    try:
        x, y = data if isinstance(data, tuple) else (data, None)
        if isinstance(x, pd.DataFrame):
            frame = x.reset_index(drop=True)
        else:
            values = np.asarray(x)
            values = values.reshape(len(values), -1)
            frame = pd.DataFrame(values, columns=numbered_features(values.shape[1]))
        if y is not None:
            if np.size(y) != len(frame):
                raise BadInput(
                    f"{source} has {len(frame):,} rows in x and {np.size(y):,} classes in y. "
                    "Give one class in y for each row."
                )
            name = getattr(y, "name", None) or "y"
            classes = np.asarray(y).reshape(len(frame))
            frame.insert(frame.shape[1], name, classes, allow_duplicates=True)
    except BadInput:
        raise
    except (TypeError, ValueError):
        raise BadInput(
            f"{source} must give a DataFrame, or a pair (x, y) with one class in y for each row "
            "of x."
        ) from None
    _refuse_if_huge(*frame.shape, source)
    return _named(frame, source)


def _named(frame: pd.DataFrame, source: str) -> Sheet:
    names = [str(name) for name in frame.columns]
    cells = _numbered(frame.set_axis(range(len(names)), axis=1), 0)
    return Sheet(source, lambda *_: cells, names=names)


def _numbered(frame: pd.DataFrame, start: int) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(start + 1, start + 1 + len(frame)))


def _refuse_if_huge(rows: int, columns: int, source: Path | str) -> None:
    if rows * columns > MOST_CELLS:
        raise BadInput(
            f"{source} has about {rows:,} rows of {columns:,} columns, past the limit of "
            f"{MOST_CELLS:,} cells. Use a part of it."
        )


def _refuse_if_it_unpacks_huge(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if sum(member.file_size for member in members) > 2 * MOST_MEGABYTES * 10**6:
        raise BadInput(f"{path} unpacks to over {2 * MOST_MEGABYTES} MB. Use a part of it.")
