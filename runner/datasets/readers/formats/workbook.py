"""Read a sheet of an Excel or OpenDocument workbook."""

import io
from typing import Any

import pandas as pd

from runner.datasets.readers.formats.sheet import HEAD_ROWS, Sheet, numbered, sheet_answers
from runner.errors import BadInput, Doubt, nearest


def read_workbook(content: bytes, source: str, sheet: str | None) -> Sheet:
    with pd.ExcelFile(io.BytesIO(content), engine="calamine") as book:
        names = [str(name) for name in book.sheet_names]
        if sheet is not None and sheet not in names:
            raise BadInput(f"{source} has no sheet {sheet!r}. {nearest(sheet, names)}")
        wanted = [sheet] if sheet else names
        read = pd.read_excel(
            book, wanted, header=None, dtype=object, keep_default_na=False, na_values=[""]
        )
    tables = {name: cells for name, cells in read.items() if min(cells.shape) > 1}
    if not tables:
        tables = {name: cells for name, cells in read.items() if not cells.empty}
    if not tables:
        raise BadInput(f"{source} has no cells to read. Check that it was saved whole.")
    if len(tables) > 1:
        raise Doubt(
            f"{source} has tables on {len(tables)} sheets ({', '.join(tables)}). "
            "Name one in dataset.sheet.",
            *sheet_answers(list(tables)),
        )
    (cells,) = tables.values()
    head = []
    for row in cells[:HEAD_ROWS].to_numpy():
        head.append(["" if pd.isna(cell) else str(cell) for cell in row])

    def body(start: int, decimal: str) -> pd.DataFrame:
        return numbered(cells[start:].infer_objects(), start)

    def typed(start: int, column: int) -> "pd.Series[Any]":
        return numbered(cells[start:], start)[column]

    return Sheet(source, body, head, is_workbook=True, typed=typed)
