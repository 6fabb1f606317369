"""Decide where a sheet's data starts, what its columns are called, and its decimal mark."""

import itertools
from collections import Counter

import pandas as pd

from runner.datasets.readers import cells
from runner.datasets.readers.formats import Sheet
from runner.datasets.readers.frame import INDEX_NAME, Frame, counts_rows, holds_numbers
from runner.errors import BadInput
from runner.names import listed

_MARKS = {"point": ".", "comma": ","}


def settle_header(sheet: Sheet, header: bool | None, decimal: str | None) -> Frame:
    """The sheet's data under its names. Where a choice is None, the cells decide."""
    mark = _MARKS[decimal] if decimal else None
    if sheet.names is not None:
        mark = mark or "."
        return _frame(sheet, sheet.body(0, mark), sheet.names, mark, [])
    head = _Head(sheet)
    name_row, start = head.locate(header)
    names = None if name_row is None else head.cells[name_row]
    notes = []
    skipped = [i + 1 for i in head.rows if i < start and i != name_row]
    if skipped:
        notes.append(f"Skipped the text above the data, in row {listed(skipped)}.")
    body, mark = _read_body(sheet, start, mark or _decimal_mark(head.cells[start:], sheet))
    return _frame(sheet, body, names, mark, notes)


def _frame(
    sheet: Sheet, body: pd.DataFrame, header: list[str] | None, mark: str, notes: list[str]
) -> Frame:
    """Leave out blank rows and columns, and give every other column a name."""
    if body[0].hasnans:
        body = body.dropna(how="all")
    if body.empty:
        raise _no_rows(sheet.source)
    positions = range(body.shape[1])
    # The first hundred rows usually settle it.
    filled = {j for j in positions if body[j][:100].notna().any() or body[j].notna().any()}
    width = max(filled) + 1
    names = header or []
    if sheet.names is None and names and names[0].startswith("#"):  # as numpy.savetxt writes it
        if names[0] == "#" and _count_filled(names) > width:
            names = names[1:]
        else:
            names = [names[0][1:].strip() or "#", *names[1:]]
    if names and len(names) == width - 1 and counts_rows(body[0]):  # as R writes it
        names = ["", *names]
    given = dict(enumerate(names))
    kept = [j for j in positions if given.get(j) or j in filled]
    if len(kept) < len(positions):
        body = body[kept].set_axis(range(len(kept)), axis=1)
    names = [given.get(j) or f"column_{place}" for place, j in enumerate(kept)]
    if header is not None and given.get(kept[0], "") in ("", "Unnamed: 0") and body[0].is_unique:
        names[0] = INDEX_NAME
    return Frame(sheet.source, body, names, header is not None, mark, notes)


def _no_rows(source: str) -> BadInput:
    return BadInput(f"{source} has no rows of data. Check that it is a table, saved whole.")


def _count_filled(row: list[str]) -> int:
    return len(row) - row.count("")


class _Head:
    """The first rows of a sheet: perhaps a title, perhaps names and units, and then data."""

    def __init__(self, sheet: Sheet) -> None:
        self.source = sheet.source
        self.cells = [list(map(cells.tidy, row)) for row in sheet.head]
        self.filled = [_count_filled(row) for row in self.cells]
        self.rows = [i for i, count in enumerate(self.filled) if count]
        if not self.rows:
            raise _no_rows(self.source)
        later = self.rows[len(self.rows) // 2 :]  # these are surely data
        self.width = Counter(self.filled[i] for i in later).most_common(1)[0][0]
        self.numeric = set()
        sample = [self.cells[i] for i in later[:30]]
        for j, column in enumerate(itertools.zip_longest(*sample, fillvalue="")):
            said = [cell for cell in column if not cells.is_nothing(cell)]
            if 2 * sum(map(cells.could_be_number, said)) > len(said):
                self.numeric.add(j)

    def locate(self, header: bool | None) -> tuple[int | None, int]:
        """The row of names, if there is one, and the first row of data."""
        wide = [i for i in self.rows if 2 * self.filled[i] > self.width and not self._is_comment(i)]
        first = wide[0] if wide else self.rows[0]
        above_data = list(itertools.takewhile(self._stands_out, wide))
        all_words = [i for i in above_data if not self._fits_in(i)]
        if header is False:
            data = [i for i in wide if i not in all_words or self.filled[i] == self.width]
            return None, data[0] if data else first
        if all_words:
            name_row = min(reversed(all_words), key=self._unlike_names)  # the last of equals
            return name_row, self._data_below(all_words[-1])
        if header:
            return first, self._data_below(first)
        if above_data or self._numbers_columns(first):
            raise BadInput(
                f"{self.source}, row {first + 1} ({', '.join(self.cells[first][:6])}) could be "
                "names or data. Add dataset.header=true or dataset.header=false."
            )
        return None, next(i for i in self.rows if i == first or self._is_short_data(i))

    def _fits(self, i: int) -> list[bool]:
        """For each cell of a row that can tell, whether it is like the rest of its column."""
        said = {j: cell for j, cell in enumerate(self.cells[i]) if not cells.is_nothing(cell)}
        fits = [cells.could_be_number(said[j]) for j in said if j in self.numeric]
        if len(self.numeric) >= 2:
            return fits
        # Too few numbers to go on: do its words recur further down?
        below: set[tuple[int, str]] = set()
        for k in self._rows_below(i):
            below.update(enumerate(map(str.casefold, self.cells[k])))
        recurs = [(j, said[j].casefold()) in below for j in said if j not in self.numeric]
        if recurs and 2 * sum(recurs) >= len(recurs):
            return [*fits, True]
        if recurs and not self.numeric:
            is_under_names = self.width in self.filled[:i]
            return [True] if is_under_names else recurs
        return fits

    def _stands_out(self, i: int) -> bool:
        return not all(self._fits(i))

    def _fits_in(self, i: int) -> bool:
        return any(self._fits(i))

    def _unlike_names(self, i: int) -> int:
        """How far a row is from one distinct word for each column, as titles and units are."""
        return abs(len(set(self.cells[i]) - {""}) - self.width)

    def _is_short_data(self, i: int) -> bool:
        """Whether a short row has numbers where numbers belong, and so only lacks some cells."""
        return self.filled[i] > 1 and self._fits_in(i) and not self._stands_out(i)

    def _is_comment(self, i: int) -> bool:
        row = self.cells[i]
        return row[0].startswith(("#", "%", "//")) and len(row) not in (self.width, self.width + 1)

    def _numbers_columns(self, i: int) -> bool:
        """Whether a row reads 0, 1, 2, as pandas names an array's columns."""
        row = [cell for cell in self.cells[i] if cell]
        counts = len(row) > 2 and row == [str(j) for j in range(len(row))]
        return counts and all(self.cells[k][-1] != self.cells[i][-1] for k in self._rows_below(i))

    def _rows_below(self, i: int) -> list[int]:
        return [k for k in self.rows if k > i]

    def _data_below(self, i: int) -> int:
        below = self._rows_below(i)
        if below:
            is_units = self._stands_out(below[0]) and not self._fits_in(below[0])
            if is_units or all(map(cells.is_nothing, self.cells[below[0]])):
                del below[0]
        if not below:
            raise _no_rows(self.source)
        return below[0]


def _read_body(sheet: Sheet, start: int, mark: str | None) -> tuple[pd.DataFrame, str]:
    """The rows of data and their decimal mark, which the first rows may not have shown."""
    if mark is not None:
        return sheet.body(start, mark), mark
    usual = "," if sheet.delimiter == ";" else "."
    body = sheet.body(start, usual)
    if any((body[j] % 1).any() for j in body if body[j].dtype.kind == "f"):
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
        raise BadInput(
            f"{sheet.source}: the {mark} in {undecided[0]} could mark decimals or thousands. "
            "Add dataset.decimal=comma or dataset.decimal=point."
        )
    return "." if with_point else None
