"""Each file format, through its library, into one shape: a sheet of cells with no meaning yet."""

import csv
import io
import itertools
import mmap
import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets.base import MOST_CELLS, TEST, TRAIN, VALIDATION, numbered_features
from runner.errors import BadInput, nearest
from runner.files import is_utf8, opened, read_text

MOST_MEGABYTES = 500
_HEAD_ROWS = 200
_SUFFIXES = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm"),
    ".arff": "arff",
    ".npz": "npz",
}


@dataclass
class Sheet:
    source: str
    # The rows from a given one on, given the decimal mark; the index is each row's number.
    body: Callable[[int, str], pd.DataFrame]
    head: list[list[str]] = field(default_factory=list)  # the first rows, if they may hold names
    names: list[str] | None = None  # where the format itself gives them
    delimiter: str | None = None
    part: int = TRAIN


def read_file(path: Path, kind: str | None, sheet: str | None, part: int = TRAIN) -> list[Sheet]:
    with opened(path, MOST_MEGABYTES) as file:
        start = file.read(100_000)
    looks_sparse = re.match(rb"\s*[-+]?[\d.]+(\s+\d+:[-+\d.e]+)+\s*[#\r\n]", start)
    kind = kind or _SUFFIXES.get(path.suffix.lower()) or ("libsvm" if looks_sparse else "text")
    if sheet is not None and kind != "excel":
        raise BadInput(f"dataset.sheet is for workbooks, and {path} is not one. Remove it.")
    if not start.strip():
        raise BadInput(f"{path} is empty. Check that it was saved or downloaded whole.")
    readers: dict[str, Callable[[], list[Sheet]]] = {
        "text": lambda: [_text(path)],
        "excel": lambda: [_workbook(path, sheet)],
        "arff": lambda: [_arff(path)],
        "libsvm": lambda: [_libsvm(path)],
        "npz": lambda: _npz(path),
    }
    try:
        sheets = readers[kind]()
    except BadInput:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise BadInput(
            f"{path} cannot be read as {kind}: {str(error).rstrip('.') or type(error).__name__}. "
            "Save it again as CSV, or set dataset.format."
        ) from None
    for found in sheets:
        found.part = max(found.part, part)
    return sheets


def _text(path: Path) -> Sheet:
    import clevercsv

    with opened(path, MOST_MEGABYTES) as file:
        recoded = None if is_utf8(file) else read_text(path, MOST_MEGABYTES).encode()
        stream = file if recoded is None else io.BytesIO(recoded)
        size = stream.seek(0, io.SEEK_END)
        stream.seek(max(size - 200_000, 0))
        ending = stream.read().decode("utf-8-sig", "ignore")
        stream.seek(0)
        lines = list(itertools.islice(io.TextIOWrapper(stream, "utf-8-sig"), _HEAD_ROWS))
    opening = "".join(lines)
    if b"\0" in (recoded or b"") or opening.lstrip().lower().startswith(
        ("<!doctype html", "<html")
    ):
        raise BadInput(
            f"{path} is a web page or a binary file, not a table. Save the table as CSV."
        )
    # The last lines hold data, where the first may hold a title.
    last_lines = [line for line in ending.splitlines() if line.strip(" \t,;\x1a")][-20:]
    sample = "\n".join(line.strip(" ")[:1000] for line in last_lines)
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t| ")
    delimiter = (dialect and dialect.delimiter) or " "
    if delimiter == " " or _is_spaced(lines[10:] + last_lines, delimiter):
        delimiter = " "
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

    return Sheet(str(path), body, head, delimiter=delimiter)


def _has_spaces(path: Path, above: list[str]) -> bool:
    """Below those lines. Skipping spaces slows pandas by a quarter, even where there are none."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b" ", sum(map(len, above))) >= 0


def _is_spaced(lines: list[str], sniffed: str) -> bool:
    """Whether blanks part the cells, and the tabs only align them or the commas mark decimals."""
    lines = [line for line in lines if line.strip()]
    if sniffed == "\t":
        is_ragged = len({line.count("\t") for line in lines}) > 1
        return is_ragged and len({len(line.split()) for line in lines}) == 1
    numbers_then_label = r"\s*([-+]?\d+(,\d+)?\s+)+([^\s,]+|[-+]?\d+,0+)\s*"
    return sniffed == "," and all(re.fullmatch(numbers_then_label, line) for line in lines[-2:])


def _workbook(path: Path, sheet: str | None) -> Sheet:
    _refuse_if_it_unpacks_huge(path)
    with pd.ExcelFile(io.BytesIO(path.read_bytes()), engine="calamine") as book:
        names = [str(name) for name in book.sheet_names]
        if sheet is not None and sheet not in names:
            raise BadInput(f"{path} has no sheet {sheet!r}. {nearest(sheet, names)}")
        read = {
            name: pd.read_excel(
                book, name, header=None, dtype=object, keep_default_na=False, na_values=[""]
            )
            for name in ([sheet] if sheet else names)
        }
    filled = {name: cells for name, cells in read.items() if not cells.empty}
    tables = {name: cells for name, cells in filled.items() if min(cells.shape) > 1} or filled
    if len(tables) != 1:
        raise BadInput(
            f"{path} has tables on {len(tables)} sheets ({', '.join(tables)}). "
            "Choose one with dataset.sheet=NAME."
        )
    (cells,) = tables.values()
    head = [["" if pd.isna(c) else str(c) for c in row] for row in cells[:_HEAD_ROWS].to_numpy()]
    return Sheet(str(path), lambda start, _: _numbered(cells[start:].infer_objects(), start), head)


def _lines(path: Path) -> io.StringIO:
    return io.StringIO(read_text(path, MOST_MEGABYTES), newline=None)


def _arff(path: Path) -> Sheet:
    # scikit-learn's copy of liac-arff. SciPy's reader fails on quotes, accents and sparse rows.
    from sklearn.externals import _arff

    text = _lines(path).read().replace("\t", " ")
    # To Weka an integer is any number, where this reader would cut its decimals off.
    text = re.sub(r"(?im)^( *@attribute .* )(integer|real)( *\[.*\])? *$", r"\1numeric", text)
    text = re.sub(r"""(?im)^( *@attribute +('.*?'|".*?"|[\w.-]+) +)date\b.*""", r"\1string", text)
    read = _arff.loads(text)
    kinds = dict(read["attributes"])
    frame = pd.DataFrame(read["data"], columns=list(kinds))
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    return _named(frame.astype(nominal), str(path))


def _libsvm(path: Path) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    text = io.BytesIO(_lines(path).read().encode())
    x, y = load_svmlight_file(text, zero_based=True)
    _refuse_if_huge(x.shape[0], x.shape[1], path)
    first = 0 if (x.indices == 0).any() else 1  # the format counts from 1, and scikit-learn from 0
    frame = pd.DataFrame(
        x[:, first:].toarray(), columns=[f"x{j}" for j in range(first, x.shape[1])]
    )
    sheet = _named(frame.assign(y=y), str(path))
    sheet.delimiter = ":"
    return sheet


def _npz(path: Path) -> list[Sheet]:
    _refuse_if_it_unpacks_huge(path)
    with np.load(path, allow_pickle=False) as archive:
        arrays = {name.lower(): archive[name] for name in archive.files}
    endings = {"": TRAIN, "_train": TRAIN, "_val": VALIDATION, "_test": TEST}
    sheets = []
    for ending, part in endings.items():
        if f"x{ending}" in arrays and f"y{ending}" in arrays:
            sheets.append(from_memory((arrays[f"x{ending}"], arrays[f"y{ending}"]), str(path)))
            sheets[-1].part = part
    if len(arrays) == 1:
        sheets.append(from_memory(next(iter(arrays.values())), str(path)))
    if not sheets:
        raise BadInput(
            f"{path} holds {', '.join(arrays)}. Save the inputs as x and the classes as y "
            "(or x_train, y_train, x_test and y_test)."
        )
    return sheets


def from_memory(data: Any, source: str) -> Sheet:
    """A DataFrame or 2-D array with the target in a column, or a pair (x, y)."""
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
            frame.insert(frame.shape[1], name, np.asarray(y).reshape(len(frame)), True)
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
