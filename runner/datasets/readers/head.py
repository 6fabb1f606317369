"""Tell a sheet's title, names and units from its first rows of data."""

import itertools
from collections import Counter

from runner.datasets.readers import cells
from runner.datasets.readers.formats.sheet import Sheet
from runner.errors import BadInput, Doubt

_TARGET_NAMES = {"y", "class", "label", "target"}
_TEXT_NAMES = {"text", "message", "messages", "msg", "sms", "body", "review", "sentence", "tweet"}


def no_rows(source: str) -> BadInput:
    return BadInput(f"{source} has no rows of data. Check that it is a table, saved whole.")


def count_filled(row: list[str]) -> int:
    return len(row) - row.count("")


def is_prose(texts: list[str]) -> bool:
    """Whether these cells are sentences, as against names or categories."""
    return bool(texts) and sum(len(text.split()) for text in texts) >= 3 * len(texts)


class Head:
    """The first rows of a sheet: perhaps a title, perhaps names and units, and then data."""

    def __init__(self, sheet: Sheet) -> None:
        self.source = sheet.source
        self.cells = [list(map(cells.tidy, row)) for row in sheet.head]
        self.filled = [count_filled(row) for row in self.cells]
        self.rows = [i for i, count in enumerate(self.filled) if count]
        if not self.rows:
            raise no_rows(self.source)
        later = self.rows[len(self.rows) // 2 :]  # these are surely data
        self.width = Counter(self.filled[i] for i in later).most_common(1)[0][0]
        self.numeric = set()
        self.prose = set()
        sample = [self.cells[i] for i in later[:30]]
        for j, column in enumerate(itertools.zip_longest(*sample, fillvalue="")):
            said = [cell for cell in column if not cells.is_nothing(cell)]
            if 2 * sum(map(cells.could_be_number, said)) > len(said):
                self.numeric.add(j)
            elif is_prose(said):
                self.prose.add(j)
        self.short_row = self._find_names_one_short()
        if self.short_row is not None:
            self.cells[self.short_row].insert(0, "")

    def names(self, i: int) -> list[str]:
        """A row of names, as the file has it."""
        return self.cells[i][1:] if i == self.short_row else self.cells[i]

    def _find_names_one_short(self) -> int | None:
        """The row of words that R writes, which has no name for the column of row names."""
        for i, below in itertools.pairwise(self.rows[:10]):
            row = self.cells[i]
            if len(row) == self.filled[i] == self.width - 1 == len(self.cells[below]) - 1:
                firsts = [self.cells[k][0] for k in self._rows_below(i)]
                is_words = not any(map(cells.could_be_number, row))
                has_fractions = any(
                    cells.could_be_number(cell) and cells.has_mark(cell) for cell in firsts
                )
                if is_words and len(set(firsts)) == len(firsts) and not has_fractions:
                    return i
        return None

    def locate(self, header: bool | None) -> tuple[int | None, int]:
        """The row of names, if there is one, and the first row of data."""
        wide = [i for i in self.rows if 2 * self.filled[i] > self.width]
        wide = [i for i in wide if not self._is_comment(i) and not self._is_title(i)]
        if self.width == 2 and len(self.cells[0]) == 2 > self.filled[0] and self.cells[0][1]:
            wide.insert(0, 0)  # pandas gives the index beside a single column no name
        first = wide[0] if wide else self.rows[0]
        above_data = list(itertools.takewhile(self._stands_out, wide))
        all_words = [i for i in above_data if not self._fits_in(i)]
        if header is False:
            data = [i for i in wide if i not in all_words or self.filled[i] == self.width]
            return None, data[0] if data else first
        if header and not all_words and self.short_row is not None:
            return self.short_row, self._data_below(self.short_row)
        if self._numbers_inputs(first):
            return first, self._data_below(first)
        if all_words:
            name_row = min(reversed(all_words), key=self._unlike_names)  # the last of equals
            return name_row, self._data_below(all_words[-1])
        if header:
            return first, self._data_below(first)
        if above_data or self._numbers_columns(first):
            fits = self._fits(first)
            is_unlike_data = 2 * sum(fits) <= len(fits) or not fits[-1]  # where a label would be
            has_names = self._numbers_columns(first) or is_unlike_data
            raise Doubt(
                f"{self.source}, row {first + 1} ({', '.join(self.cells[first][:6])}) could be "
                "names or data. Add dataset.header=true or dataset.header=false.",
                {"header": has_names},
                {"header": not has_names},
            )
        return None, next(i for i in self.rows if i == first or self._is_short_data(i))

    def _fits(self, i: int) -> list[bool]:
        """For each cell of a row that can tell, whether it is like the rest of its column."""
        said = {j: cell for j, cell in enumerate(self.cells[i]) if not cells.is_nothing(cell)}
        fits = [cells.could_be_number(said[j]) for j in said if j in self.numeric]
        if len(self.numeric) >= 2:
            return fits
        messages = [said[j] for j in said if j in self.prose]
        if any(message.casefold() in _TEXT_NAMES for message in messages):
            return [*fits, False] if self._is_first_wide(i) else [*fits, True]
        if is_prose(messages) and self.filled[i] >= self.width > 1 and all(fits):
            return [*fits, True]
        # Too few numbers to go on: do its words recur further down?
        below: set[tuple[int, str]] = set()
        for k in self._rows_below(i):
            below.update(enumerate(map(str.casefold, self.cells[k])))
        recurs = [(j, said[j].casefold()) in below for j in said if j not in self.numeric]
        if recurs and 2 * sum(recurs) >= len(recurs):
            return [*fits, True]
        is_over_index = self.numeric == {0} and not self.cells[i][0]
        if recurs and (not self.numeric or is_over_index):
            return recurs if self._is_first_wide(i) else [True]
        return fits

    def _is_first_wide(self, i: int) -> bool:
        """Whether no row above has a cell for every column, and so could hold the names."""
        is_under_r_names = self.short_row is not None and self.short_row < i and self.width > 2
        return self.width not in self.filled[:i] and not is_under_r_names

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
        if not row[0].startswith(("#", "%", "//")):
            return False
        has_key = len(row) > 1 and row[0] == "#" and row[1].endswith(":")  # as in # Source: UCI
        return has_key or len(row) not in (self.width, self.width + 1)

    def _is_title(self, i: int) -> bool:
        """Whether a row has too few words to name the columns, and a blank row sets it apart."""
        is_apart = self.filled[i + 1 : i + 2] == [0]
        is_words = not any(map(cells.could_be_number, self.cells[i][:10]))
        return is_apart and is_words and len(self.cells[i]) < self.width

    def _numbers_columns(self, i: int) -> bool:
        """Whether a row reads 0, 1, 2, as pandas names an array's columns."""
        row = [cell for cell in self.cells[i] if cell]
        counts = len(row) > 2 and row == [str(j) for j in range(len(row))]
        return counts and all(self.cells[k][-1] != self.cells[i][-1] for k in self._rows_below(i))

    def _numbers_inputs(self, i: int) -> bool:
        """Whether a row reads 0, 1, 2, y, as when pandas adds a named column to an array's."""
        said = {j: cell for j, cell in enumerate(self.cells[i]) if not cells.is_nothing(cell)}
        words = {j: cell.casefold() for j, cell in said.items() if cell[0].isalpha()}
        numbers = [cell for j, cell in said.items() if j not in words]
        if not words or not numbers or numbers != [str(j) for j in range(len(numbers))]:
            return False
        for j, word in words.items():
            rows = [self.cells[k] for k in self._rows_below(i)]
            below = [row[j].casefold() for row in rows if j < len(row)]
            is_over_classes = len(numbers) > 1 and 2 <= len(set(below)) <= len(below) / 2
            if word in below or not (j in self.numeric or word in _TARGET_NAMES or is_over_classes):
                return False
        return True

    def _rows_below(self, i: int) -> list[int]:
        return [k for k in self.rows if k > i]

    def _data_below(self, i: int) -> int:
        below = self._rows_below(i)
        if self.width > 1:
            below = list(itertools.dropwhile(self._is_comment, below))
        if below and self.width > 1:  # in a single column, a dash is a label
            is_units = self._stands_out(below[0]) and not self._fits_in(below[0])
            if is_units or all(map(cells.is_nothing, self.cells[below[0]])):
                del below[0]
        if not below:
            raise no_rows(self.source)
        return below[0]
