"""Read a text table: cells between commas, semicolons, tabs, bars or blanks."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from runner.datasets.readers.formats.dialect import BLANKS, find_delimiter, find_quoting
from runner.datasets.readers.formats.sheet import (
    HEAD_ROWS,
    MOST_MEGABYTES,
    Sheet,
    numbered,
    refuse_if_huge,
    refuse_if_wide,
)
from runner.errors import BadInput

_OPENING_BYTES = 500_000
_MOST_HEAD_CELLS = 2_000_000
_RARE_BLANK = re.compile(r"[^\S \t\r\n]")
# Before 3.1, pandas is often a bit off unless it is asked; from then on, asking is deprecated.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_FLOATS: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}

csv.field_size_limit(MOST_MEGABYTES * 10**6)  # a cell may hold a whole e-mail


def read_delimited(content: bytes, source: str) -> Sheet:
    """The sheet of a text table in UTF-8."""
    opening = content[:_OPENING_BYTES].decode(errors="ignore")
    if len(content) > _OPENING_BYTES:
        opening = opening.rpartition("\n")[0] or opening
    delimiter = find_delimiter(opening)
    if delimiter == BLANKS and _RARE_BLANK.search(opening):
        content = _RARE_BLANK.sub(" ", content.decode()).encode()
    table = _Text(content, source, delimiter, find_quoting(content, delimiter))
    head = table.head()

    def body(start: int, decimal: str) -> pd.DataFrame:
        return table.parse(start, max(map(len, head[start:])), decimal=decimal)

    def typed(start: int, column: int) -> "pd.Series[Any]":
        return table.parse(start, max(map(len, head[start:])), dtype={column: str})[column]

    return Sheet(source, body, head, delimiter=delimiter, typed=typed)


@dataclass(frozen=True)
class _Text:
    content: bytes
    source: str
    delimiter: str
    quoting: Any

    def head(self) -> list[list[str]]:
        rows = []
        size = 0
        for row in self._reader(strict=False):
            rows.append(row)
            size += len(row)
            if len(rows) == HEAD_ROWS or (size > _MOST_HEAD_CELLS and len(rows) >= 10):
                break
        return rows

    def parse(self, start: int, width: int, **options: Any) -> pd.DataFrame:
        """The rows from `start` on, which have at most `width` cells."""
        lines = self.content.count(b"\n")
        if b"\r" in self.content:
            lines = max(lines, self.content.count(b"\r"))
        refuse_if_huge(lines, width, self.source)
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame: pd.DataFrame = pd.read_csv(
                    io.BytesIO(self.content),
                    sep=r"\s+" if self.delimiter == BLANKS else self.delimiter,
                    quoting=self.quoting,
                    header=None,
                    names=range(width),
                    skiprows=start,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values=["", "\x1a"],
                    **(options | _EXACT_FLOATS),
                )
        except (ValueError, OverflowError):
            self._refuse_irregular_rows(start, width)
            raise BadInput(f"{self.source} is not a regular table. Save it again as CSV.") from None
        if start + len(frame) < lines:  # some quoted cells hold line breaks, or seem to
            self._refuse_irregular_rows(start, width)
        return numbered(frame, start)

    def _refuse_irregular_rows(self, start: int, width: int) -> None:
        """Name the first line with too many cells, or with a quote that swallows later lines."""
        reader = self._reader(strict=True)
        while True:
            line = reader.line_num + 1
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error:
                if reader.line_num == line:  # text after a closing quote loses no row
                    continue
                raise BadInput(
                    f"{self.source}, line {line:,} opens a quote that is not closed. "
                    'Remove it, or write it as "" inside a quoted cell.'
                ) from None
            if line > start and len(row) > width:
                raise BadInput(
                    f"{self.source}, line {line:,} has {len(row):,} cells, where the first rows "
                    f"have {width:,}. Mend that line."
                )

    def _reader(self, strict: bool) -> Any:
        return csv.reader(
            self._lines(),
            delimiter=self.delimiter,
            quoting=self.quoting,
            skipinitialspace=True,
            strict=strict,
        )

    def _lines(self) -> Iterator[str]:
        for line in io.TextIOWrapper(io.BytesIO(self.content), "utf-8"):
            if self.delimiter == BLANKS:
                line = re.sub(r"\s+", " ", line.strip())
            refuse_if_wide(line.count(self.delimiter) + 1, self.source)
            yield line
