"""Decide where a sheet's data starts, what its columns are called, and its decimal mark."""

import functools
import re
from typing import Any

import pandas as pd

from runner.datasets.readers import cells
from runner.datasets.readers.formats.sheet import Sheet
from runner.datasets.readers.frame import INDEX_NAME, Frame, holds_numbers
from runner.datasets.readers.head import Head, count_filled, is_prose, no_rows
from runner.errors import Doubt
from runner.names import counted, listed

_MARKS = {"point": ".", "comma": ","}


def settle_header(sheet: Sheet, header: bool | None, decimal: str | None) -> Frame:
    """The sheet's data under its names. Where a choice is None, the cells decide."""
    mark = _MARKS[decimal] if decimal else None
    if sheet.names is not None:
        mark = mark or "."
        return _frame(sheet, 0, sheet.body(0, mark), sheet.names, mark, list(sheet.notes))
    head = Head(sheet)
    name_row, start = head.locate(header)
    names = None if name_row is None else head.names(name_row)
    notes = list(sheet.notes)
    skipped = [i + 1 for i in head.rows if i < start and i != name_row]
    if skipped:
        notes.append(
            f"Skipped the text above the data of {sheet.source}, in row {listed(skipped)}."
        )
    body, mark = _read_body(sheet, start, mark or _decimal_mark(head.cells[start:], sheet))
    if names and sheet.delimiter:
        body = _with_messages_whole(sheet, body, names, notes)
    return _frame(sheet, start, body, names, mark, notes)


def _frame(
    sheet: Sheet,
    start: int,
    body: pd.DataFrame,
    header: list[str] | None,
    mark: str,
    notes: list[str],
) -> Frame:
    """Leave out blank rows and columns, and give every other column a name."""
    if not body.empty and body[0].hasnans:
        body = body.dropna(how="all")
    if body.empty:
        raise no_rows(sheet.source)
    positions = range(body.shape[1])
    names = header or []
    if sheet.names is None and names:
        names = _over_their_columns(names, body)
    given = dict(enumerate(names))
    kept = [j for j in positions if given.get(j) or _is_filled(body[j])]
    if len(kept) < len(positions):
        body = body[kept].set_axis(range(len(kept)), axis=1)
    names = [given.get(j) or f"column_{place}" for place, j in enumerate(kept)]
    is_unnamed = header is not None and given.get(kept[0], "") in ("", "Unnamed: 0")
    if is_unnamed and body[0].is_unique:
        names[0] = INDEX_NAME

    @functools.cache
    def as_typed(position: int) -> list[str]:
        assert sheet.typed is not None
        return _texts(sheet.typed(start, kept[position]).loc[body.index])

    typed = None if sheet.typed is None else as_typed
    return Frame(sheet.source, body, names, header is not None, mark, notes, typed)


def _is_filled(column: "pd.Series[Any]") -> bool:
    # The first hundred rows usually settle it.
    return bool(column[:100].notna().any() or column.notna().any())


def _texts(column: "pd.Series[Any]") -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip() for cell in column.tolist()]


def _over_their_columns(names: list[str], body: pd.DataFrame) -> list[str]:
    """The names, moved where the program that wrote them did not put one over each column."""
    width = next(j for j in reversed(range(body.shape[1])) if _is_filled(body[j])) + 1
    if names[0] == "#" and count_filled(names) > width:  # as numpy.savetxt writes them
        names = names[1:]
    elif names[0].startswith("#"):
        names = [names[0][1:].strip() or "#", *names[1:]]
    # R gives its column of row names no name. They all differ, and are no measurements.
    ends_early = len(names) < body.shape[1] and not any(names[width - 1 :])
    is_one_short = ends_early and len(names) >= width - 1
    if is_one_short and body[0].is_unique and not _has_fractions(body[0]):
        names = ["", *names]
    return names


def _has_fractions(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind == "f" and bool((column % 1).any())


def _with_messages_whole(
    sheet: Sheet, body: pd.DataFrame, names: list[str], notes: list[str]
) -> pd.DataFrame:
    """Join the pieces of the few messages that ran on past the last named column."""
    named = [j for j, name in enumerate(names) if not re.fullmatch(r"(Unnamed: \d+)?", name)]
    if not named or named[-1] + 1 >= body.shape[1]:
        return body
    last = named[-1]
    runs_on = body.iloc[:, last + 1 :].notna().any(axis=1)
    if not 0 < runs_on.mean() < 0.5 or not is_prose(_texts(body[last].dropna()[:200])):
        return body
    pieces = [_texts(body[j][runs_on]) for j in range(last, body.shape[1])]
    whole = body.iloc[:, : last + 1].astype({last: object})
    joint = f"{sheet.delimiter} "
    whole.loc[runs_on, last] = [joint.join(filter(None, row)) for row in zip(*pieces, strict=True)]
    rows = counted(int(runs_on.sum()), "row")
    notes.append(f"Joined the cells past {names[last]!r} to its text, in {rows} of {sheet.source}.")
    return whole


def _read_body(sheet: Sheet, start: int, mark: str | None) -> tuple[pd.DataFrame, str]:
    """The rows of data and their decimal mark, which the first rows may not have shown."""
    if mark is not None:
        return sheet.body(start, mark), mark
    usual = "," if sheet.delimiter == ";" else "."
    body = sheet.body(start, usual)
    if any(_has_fractions(body[j]) for j in body):
        return body, usual
    marked = []
    for j in body:
        if not holds_numbers(body[j]):
            texts = [text for text in map(str, body[j].dropna().unique()) if cells.has_mark(text)]
            marked.append([cells.tidy(text) for text in texts[:200]])
    mark = _decimal_mark([texts for texts in marked if texts], sheet) or usual
    if mark != usual:
        body = sheet.body(start, mark)
    return body, mark


def _decimal_mark(rows: list[list[str]], sheet: Sheet) -> str | None:
    """The decimal mark of these rows, or None if no cell tells."""
    if sheet.is_workbook:  # its own numbers come with a point, whatever it shows
        rows = [[cell for cell in row if "," in cell] for row in rows]
    sample = [cell for row in rows[:50] for cell in row[:200]]
    certain, undecided = cells.decimal_marks(sample)
    if len(certain) == 1:
        return certain.pop()
    if certain:  # the rarer spelling is then reported, cell by cell
        text = "".join(map("".join, rows))
        return "," if text.count(",") > text.count(".") else "."
    with_point = [cell for cell in sample if "." in cell and cells.could_be_number(cell)]
    if sheet.delimiter == ";":  # semicolons go with decimal commas, so a point is the doubt
        if undecided:
            return ","
        undecided = with_point
    if undecided:
        mark = "comma" if "," in undecided[0] else "point"
        other = "point" if mark == "comma" else "comma"
        raise Doubt(
            f"{sheet.source}: the {mark} in {undecided[0]} could mark decimals or thousands. "
            "Add dataset.decimal=comma or dataset.decimal=point.",
            {"decimal": mark},
            {"decimal": other},
        )
    return "." if with_point else None
