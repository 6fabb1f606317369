"""What a table means: its header, its target and its features."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from runner.datasets import cells
from runner.datasets.base import MOST_CELLS, TEST, TRAIN, VALIDATION, Table
from runner.datasets.formats import Sheet
from runner.datasets.own import Column, OwnTable
from runner.errors import BadInput, nearest
from runner.examples import Floats, Labels
from runner.names import counted

MOST_CATEGORIES = 100
UNLABELLED = 2  # the class of a new row whose label is empty, or neither of the two
_INDEX_NAME = "unnamed index"
_TARGET_NAMES = ("y", "class", "label", "target", "spam")
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|uuid)|id[\W_].*|#|no\.?|nr\.?|row|.*code number)|.*[a-z]I[dD]"
)
_POSITIVE_WORDS = {"yes", "y", "true", "t", "spam", "positive", "pos", "pass", "+"}
_PART_WORDS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_PART_WORDS |= dict.fromkeys(("validation", "valid", "val", "dev"), VALIDATION)
_PART_FLAGS = {"0": TRAIN, "false": TRAIN, "1": TEST, "true": TEST}


@dataclass
class Frame:
    """A sheet with its header settled. The columns of `cells` are positions."""

    source: str
    cells: pd.DataFrame
    names: list[str]
    has_header: bool
    decimal: str
    notes: list[str]
    _factors: dict[int, tuple[pd.DataFrame, tuple[Any, Any]]] = field(default_factory=dict)

    def find(self, column: Column, key: str) -> int:
        width = len(self.names)
        if isinstance(column, str):
            wanted = _name_key(column)
            found = [j for j, name in enumerate(self.names) if name == column]
            found = found or [j for j, name in enumerate(self.names) if _name_key(name) == wanted]
            if len(found) == 1:
                return found[0]
            if found:
                raise BadInput(f"{self.source} has two columns {column!r}. Give {key} a position.")
            if not re.fullmatch(r"-?\d+", column):
                raise BadInput(
                    f"{key}: {self.source} has no column {column!r}. {nearest(column, self.names)}"
                )
        if not -width <= int(column) < width:
            raise BadInput(
                f"{key} must be a position from 0 to {width - 1} in {self.source}, "
                f"but {column} was given."
            )
        return int(column) % width

    def holds_numbers(self, j: int) -> bool:
        return self.cells[j].dtype.kind in "iuf"

    def factors(self, j: int) -> tuple[Any, Any]:
        if self._factors.get(j, (None,))[0] is not self.cells:
            self._factors[j] = self.cells, pd.factorize(self.cells[j])
        return self._factors[j][1]

    def texts(self, j: int) -> tuple[Any, list[str]]:
        """Each row's code, and each code's text. An empty cell has the last code."""
        codes, values = self.factors(j)
        return codes, [*map(cells.tidy, values.tolist()), ""]

    def numbers(self, j: int) -> Floats:
        """NaN wherever there is no finite number."""
        if self.holds_numbers(j):
            column = self.cells[j].to_numpy(np.float64)
            if self.cells[j].dtype == np.float32:  # 0.1 stays 0.1
                column = self.cells[j].to_numpy().astype(str).astype(np.float64)
            return (
                column if np.isfinite(column).all() else np.where(np.isinf(column), np.nan, column)
            )
        codes, values = self.factors(j)
        parsed = [
            value if type(value) is float else cells.as_number(cells.tidy(value), self.decimal)
            for value in values.tolist()
        ]
        found: Floats = np.array([*parsed, None], np.float64)[codes]
        return found

    def keys(self, j: int) -> tuple[Any, list[str | None], list[str]]:
        """Each row's code, with each code's comparable spelling (None if empty) and its text."""
        codes, texts = self.texts(j)
        decimal = "." if self.holds_numbers(j) else self.decimal
        keys = [None if _is_no_label(t) else cells.label_key(t, decimal) for t in texts]
        return codes, keys, texts


def _is_no_label(text: str) -> bool:
    return cells.is_nothing(text) and text != "-"  # + and - are labels in some courses


def _name_key(name: str) -> str:
    return re.sub(r"[ _]+", " ", cells.tidy(name)).casefold()


# The header


def settle_header(sheet: Sheet, header: bool | None, decimal: str | None) -> Frame:
    names, start, notes = sheet.names, 0, []
    mark = {"point": ".", "comma": ",", None: None}[decimal]
    if names is None:
        head = _Head([[cells.tidy(cell) for cell in row] for row in sheet.head], sheet.source)
        name_row, start = head.locate(header)
        mark = mark or _decimal_mark(head.cells[start:], sheet)
        names = None if name_row is None else head.cells[name_row]
        if skipped := [i + 1 for i in head.rows if i < start and i != name_row]:
            notes.append(f"Skipped the text above the data, in row {_listed(skipped)}.")
    tried = mark or ("," if sheet.delimiter == ";" else ".")
    body = sheet.body(start, tried)
    if mark is None and sheet.names is None:  # the first rows held whole numbers only
        it_fits = any((body[j] % 1).any() for j in body if body[j].dtype.kind == "f")
        mark = tried if it_fits else _decimal_mark(_marked_numbers(body), sheet) or tried
        body = body if mark == tried else sheet.body(start, mark)
    if body[0].hasnans:
        body = body.dropna(how="all")
    if body.empty:
        raise _no_rows(sheet.source)

    is_filled = [bool(body[j][:100].notna().any() or body[j].notna().any()) for j in body]
    given = _names_for(body, names or [], is_filled, is_typed=sheet.names is None)
    kept = [j for j, name in enumerate(given) if name or is_filled[j]]
    if len(kept) < len(given):
        body, given = body[kept].set_axis(range(len(kept)), axis=1), [given[j] for j in kept]
    if names is not None and given[0] in ("", "Unnamed: 0") and body[0].is_unique:
        given[0] = _INDEX_NAME
    given = [name or f"column_{j}" for j, name in enumerate(given)]
    return Frame(sheet.source, body, given, names is not None, mark or ".", notes)


def _no_rows(source: str) -> BadInput:
    return BadInput(f"{source} has no rows of data. Check that it is a table, saved whole.")


def _names_for(
    body: pd.DataFrame, names: list[str], is_filled: list[bool], is_typed: bool
) -> list[str]:
    """One for each column, and empty where there is none."""
    width = max(j + 1 for j, filled in enumerate(is_filled) if filled)
    if is_typed and names and names[0].startswith("#"):  # as numpy.savetxt writes it
        is_extra = names[0] == "#" and sum(map(bool, names)) > width
        names = names[1:] if is_extra else [names[0][1:].strip() or "#", *names[1:]]
    if names and len(names) == width - 1 and _counts_rows(body[0]):  # as R writes it
        names = ["", *names]
    return [*names, *[""] * body.shape[1]][: body.shape[1]]


class _Head:
    """The first rows of a sheet: perhaps a title, perhaps names and units, and then data."""

    def __init__(self, head: list[list[str]], source: str) -> None:
        self.cells, self.source = head, source
        self.filled = [sum(map(bool, row)) for row in head]
        self.rows = [i for i, count in enumerate(self.filled) if count]
        if not self.rows:
            raise _no_rows(source)
        later = self.rows[len(self.rows) // 2 :]
        self.width = Counter(self.filled[i] for i in later).most_common(1)[0][0]
        columns = itertools.zip_longest(*(head[i] for i in later[:30]), fillvalue="")
        said = [[cell for cell in column if not cells.is_nothing(cell)] for column in columns]
        self.numeric = [
            j for j, c in enumerate(said) if 2 * sum(map(cells.could_be_number, c)) > len(c)
        ]

    def locate(self, header: bool | None) -> tuple[int | None, int]:
        """The row of names, if there is one, and the first row of data."""
        wide = [i for i in self.rows if 2 * self.filled[i] > self.width and not self._is_comment(i)]
        above_data = list(itertools.takewhile(lambda i: self._evidence(i)[0], wide))
        all_words = [i for i in above_data if not self._evidence(i)[1]]
        first = (wide or self.rows)[0]
        if header is False:
            return None, next(
                (i for i in wide if i not in all_words or self.filled[i] == self.width), first
            )
        if all_words:
            # Of a title, names and units, the names fill the most columns with distinct words.
            name_row = max(
                all_words, key=lambda i: (-abs(len(set(self.cells[i]) - {""}) - self.width), i)
            )
            return name_row, self._data_below(all_words[-1])
        if header:
            return first, self._data_below(first)
        if above_data or self._numbers_columns(first):
            raise BadInput(
                f"{self.source}, row {first + 1} ({', '.join(self.cells[first][:6])}) could be "
                "names or data. Add dataset.header=true or dataset.header=false."
            )
        # A short first row with numbers where numbers belong is data with cells missing.
        return None, next(i for i in self.rows if i == first or self._is_short_data(i))

    def _evidence(self, i: int) -> tuple[int, int]:
        """How many of a row's cells stand out from their columns, and how many fit in."""
        said = {j: cell for j, cell in enumerate(self.cells[i]) if not cells.is_nothing(cell)}
        fits = [cells.could_be_number(said[j]) for j in self.numeric if j in said]
        if len(self.numeric) < 2:  # too little to go on: do its words recur further down?
            below = {
                (j, c.casefold()) for k in self.rows if k > i for j, c in enumerate(self.cells[k])
            }
            recurs = [(j, c.casefold()) in below for j, c in said.items() if j not in self.numeric]
            if recurs and 2 * sum(recurs) >= len(recurs):
                fits.append(True)
            elif recurs and not self.numeric:
                is_under_names = self.width in self.filled[:i]
                fits += [True] if is_under_names else recurs
        return fits.count(False), fits.count(True)

    def _is_short_data(self, i: int) -> bool:
        stands_out, fits = self._evidence(i)
        return not stands_out and fits > 0 and self.filled[i] > 1

    def _is_comment(self, i: int) -> bool:
        row = self.cells[i]
        return row[0].startswith(("#", "%", "//")) and len(row) not in (self.width, self.width + 1)

    def _numbers_columns(self, i: int) -> bool:
        """pandas names an array's columns 0, 1, 2, which no row of a two-class table looks like."""
        row = [cell for cell in self.cells[i] if cell]
        counts = len(row) > 2 and row == [str(j) for j in range(len(row))]
        return counts and all(self.cells[k][-1] != self.cells[i][-1] for k in self.rows if k > i)

    def _is_units(self, i: int) -> bool:
        stands_out, fits = self._evidence(i)
        return (stands_out > 0 and not fits) or all(map(cells.is_nothing, self.cells[i]))

    def _data_below(self, i: int) -> int:
        below = [k for k in self.rows if k > i]
        if below and self._is_units(below[0]):
            del below[0]
        if not below:
            raise _no_rows(self.source)
        return below[0]


def _marked_numbers(body: pd.DataFrame) -> list[list[str]]:
    """From each column that did not parse as numbers, the cells with a point or a comma."""
    texts = (body[j].dropna().unique() for j in body if body[j].dtype.kind not in "iuf")
    marked = ([c for c in map(str, column) if "," in c or "." in c] for column in texts)
    return [list(map(cells.tidy, column[:200])) for column in marked if column]


def _decimal_mark(rows: list[list[str]], sheet: Sheet) -> str | None:
    """None if no cell of these rows tells."""
    if sheet.delimiter is None:  # a workbook's own numbers come with a point
        rows = [[cell for cell in row if "," in cell] for row in rows]
    sample = [cell for row in rows[:50] for cell in row[:200]]
    certain, undecided = cells.decimal_marks(sample)
    if len(certain) == 1:
        return certain.pop()
    if certain:  # the rarer spelling is then reported, cell by cell
        commas = sum(cell.count(",") - cell.count(".") for row in rows for cell in row)
        return "," if commas > 0 else "."
    if sheet.delimiter == ";":  # semicolons go with decimal commas, so a point is the doubt
        if undecided:
            return ","
        undecided = next((c for c in sample if "." in c and cells.could_be_number(c)), None)
    if undecided:
        raise BadInput(
            f"{sheet.source}: the {'comma' if ',' in undecided else 'point'} in {undecided} could "
            "mark decimals or thousands. Add dataset.decimal=comma or dataset.decimal=point."
        )
    return "." if any("." in c and cells.could_be_number(c) for c in sample) else None


# The columns


def interpret(sheets: Sequence[Sheet], spec: OwnTable) -> Table:
    options = getattr(spec, "header", None), getattr(spec, "decimal", None)
    frames = _aligned([settle_header(sheet, *options) for sheet in sheets], sheets)
    main = frames[0]
    notes = [note for frame in frames for note in frame.notes]
    if len(main.names) < 2:
        raise BadInput(
            f"{main.source} has one column, and inputs and classes need two. "
            "Separate the cells with commas, semicolons, tabs or spaces."
        )
    target = main.find(spec.target, "dataset.target")
    split = None if spec.split is None else main.find(spec.split, "dataset.split")
    if target == split:
        raise BadInput("dataset.split is the target column. Name the classes in dataset.target.")
    if spec.target == -1:
        _refuse_stray_cells(main, target)
    labels, classes = _choose_classes(frames, target, spec.classes, notes)
    layout = {
        "columns": main.names,
        "named": main.has_header,
        "target": target,
        "labels": labels,
        "inputs": _choose_inputs(main, spec, target, split, notes),
    }
    features = feature_names(layout)
    if len(features) * sum(len(frame.cells) for frame in frames) > MOST_CELLS:
        raise BadInput(
            f"Encoded, the table passes {MOST_CELLS:,} cells. Name fewer dataset.features."
        )

    pieces = []
    for frame, sheet in zip(frames, sheets, strict=True):
        y, usable = encode_target(frame, layout, spec.missing, notes)
        x, usable = encode_inputs(frame, layout, usable, spec.missing, notes)
        part = np.full(len(y), sheet.part, np.uint8)
        if split is not None:
            part = np.maximum(part, _parts(frame, split))
        pieces.append((x, y, part) if usable.all() else (x[usable], y[usable], part[usable]))
    x, y, part = pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True))
    for label, name in enumerate(classes):
        if not ((part == TRAIN) & (y == label)).any():
            dropped = next((note for note in notes if note.startswith("Dropped")), None)
            cause = (
                f"{dropped} Mend them, or name fewer dataset.features."
                if dropped
                else "Check the split."
            )
            raise BadInput(f"No training row of {main.source} is of class {name}. {cause}")
    notes.insert(0, f"The target is column {main.names[target]!r}.")
    return Table(x, y, features, classes, part=part, notes=tuple(notes), layout=layout)


def _refuse_stray_cells(frame: Frame, last: int) -> None:
    """A few rows that run past the others do not make a last column."""
    if frame.names[last] == f"column_{last}":
        filled = frame.cells[last].notna()
        if filled.mean() < 0.5:
            raise BadInput(
                f"{frame.source}, row {filled.idxmax()} has more cells than most rows. "
                "Mend that line, or name the columns in dataset.target and dataset.features."
            )


def _aligned(frames: list[Frame], sheets: Sequence[Sheet]) -> list[Frame]:
    """Further files get the columns of the first: by name where both have names."""
    if all(sheet.delimiter == ":" for sheet in sheets):
        for frame in frames:
            widen(frame, [name for other in frames for name in other.names])
    for frame in frames[1:]:
        align(frame, frames[0].names, frames[0].has_header, range(len(frames[0].names)))
    return frames


def widen(frame: Frame, others: Sequence[str]) -> None:
    """LIBSVM leaves out trailing zeros, so one file may lack columns that another has."""
    names = sorted({*frame.names, *others}, key=lambda name: (name == "y", len(name), name))
    named = frame.cells.set_axis(frame.names, axis=1).reindex(columns=names, fill_value=0.0)
    frame.cells, frame.names = named.set_axis(range(len(names)), axis=1), names


def align(
    frame: Frame, names: list[str], by_name: bool, needed: Sequence[int], target: int | None = None
) -> None:
    """Put a frame's columns in the positions that `names` have. Others than `needed` may lack."""
    everything = range(len(names))
    shorter = [[j for j in everything if j != target]] if len(needed) < len(names) - 1 else []
    if by_name and frame.has_header:
        if list(map(_name_key, frame.names)) == list(map(_name_key, names)):
            return
        present = set(map(_name_key, frame.names))
        wanted = [j for j, name in enumerate(names) if j in needed or _name_key(name) in present]
        found = [frame.find(names[j], "A column is missing") for j in wanted]
    elif fitting := [c for c in (everything, *shorter, needed) if len(c) == len(frame.names)]:
        wanted, found = list(fitting[0]), list(range(len(frame.names)))
    else:
        raise BadInput(
            f"{frame.source} has {len(frame.names)} columns, and the training data has "
            f"{len(names)}. Give both the same columns, or name them in a header."
        )
    frame.cells, frame.names = frame.cells[found].set_axis(wanted, axis=1), names


def _choose_classes(
    frames: list[Frame], target: int, wanted: tuple[str, str] | None, notes: list[str]
) -> tuple[dict[str, int | None], tuple[str, str]]:
    """Each label's class (None if its rows are left out), and the names of the two classes."""
    main, name = frames[0], frames[0].names[target]
    shown: dict[str, str] = {}
    first_row: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for frame in frames:
        if len(frame.factors(target)[1]) > 10 * MOST_CATEGORIES:
            raise _not_a_target(frame, target, len(frame.factors(target)[1]))
        codes, keys, texts = frame.keys(target)
        for code, (key, text) in enumerate(zip(keys, texts, strict=True)):
            if key is not None:
                rows = codes == code
                counts[key] += int(np.count_nonzero(rows))
                shown.setdefault(key, key if cells.could_be_number(text) else text)
                first_row.setdefault(key, f"row {frame.cells.index[rows.argmax()]}")
    found = ", ".join(
        f"{shown[key]} ({count} rows)" if count > 1 else f"{shown[key]} (only {first_row[key]})"
        for key, count in counts.most_common(12)
    )
    if wanted is None:
        if len(counts) > 12:
            raise _not_a_target(main, target, len(counts))
        if len(counts) != 2:
            commonest = sorted((key for key, _ in counts.most_common(2)), key=_positiveness)
            example = ",".join(shown[key] for key in commonest)
            remedy = f"Choose two, as in 'dataset.classes=[{example}]', or name another"
            raise BadInput(
                f"Column {name!r} of {main.source} must hold two classes, and holds {len(counts)}: "
                f"{found}. {remedy if len(counts) > 2 else 'Name another'} dataset.target."
            )
        order = sorted(counts, key=_positiveness)
        return {order[0]: 0, order[1]: 1}, (shown[order[0]], shown[order[1]])

    chosen = [cells.label_key(cells.tidy(label)) for label in wanted]
    if chosen[0] == chosen[1]:
        raise BadInput(f"dataset.classes names {wanted[0]} twice. Name two classes.")
    for label, key in zip(wanted, chosen, strict=True):
        if key not in counts and key != "rest":
            raise BadInput(f"dataset.classes: column {name!r} has no {label!r}. It holds {found}.")
    rest = chosen.index("rest") if "rest" in chosen and "rest" not in counts else None
    labels = {key: chosen.index(key) if key in chosen else rest for key in counts}
    if others := [key for key, label in labels.items() if label is None]:
        left, named = sum(counts[key] for key in others), _listed([shown[key] for key in others])
        notes.append(f"Left out {counted(left, 'row')} of other classes: {named}.")
    return labels, (shown.get(chosen[0], "rest"), shown.get(chosen[1], "rest"))


def _positiveness(key: str) -> tuple[float, bool, str]:
    return cells.as_number(key, ".") or 0, key in _POSITIVE_WORDS, key


def _not_a_target(frame: Frame, target: int, count: int) -> BadInput:
    pairs = [name for j, name in enumerate(frame.names) if frame.cells[j][:5000].nunique() == 2]
    return BadInput(
        f"Column {frame.names[target]!r} of {frame.source} has {count:,} different values, so it "
        "is not two classes. Name the right column in dataset.target"
        + (f"; these have two values: {_listed(pairs)}." if pairs else ".")
    )


def _choose_inputs(
    frame: Frame, spec: OwnTable, target: int, split: int | None, notes: list[str]
) -> list[dict[str, Any]]:
    forced = {frame.find(column, "dataset.categorical") for column in spec.categorical or ()}
    if spec.features is not None:
        columns = [frame.find(column, "dataset.features") for column in spec.features]
        if {target, split} & set(columns) or len(set(columns)) < len(columns):
            raise BadInput(
                "dataset.features names a column twice, or the target or split column. Remove it."
            )
    else:
        columns = [j for j in range(len(frame.names)) if j not in (target, split)]
        for j in [j for j in columns if j not in forced]:
            if len(columns) > 1 and (reason := _why_no_feature(frame, j)):
                columns.remove(j)
                notes.append(
                    f"Left out column {frame.names[j]!r}: {reason}. dataset.features can name it."
                )
            elif _name_key(frame.names[j]) in ("test", "is test") and frame.cells[j].nunique() == 2:
                notes.append(
                    f"{frame.names[j]!r} is an input; if it marks test rows, set dataset.split."
                )
    if not columns or not forced <= set(columns):
        raise BadInput(
            "dataset.features must hold an input column, and all of dataset.categorical."
        )
    inputs = [{"column": j, "categories": _categories(frame, j, j in forced)} for j in columns]
    if encoded := [frame.names[j] for j, i in zip(columns, inputs, strict=True) if i["categories"]]:
        notes.append(f"Encoded the categories of {_listed(encoded)} as 0/1 inputs.")
    return inputs


def _counts_rows(column: "pd.Series[Any]") -> bool:
    values = column.to_numpy()
    return values.dtype.kind in "iuf" and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_quantity(text: str) -> bool:
    """A number, perhaps with a unit, as against a date or a code."""
    found = re.fullmatch(r"[^\w<>]{0,3}(\d[\d., ]*|[.,]\d+)[^\d\s+]{0,12}", text)
    return cells.could_be_number(text) or bool(found and cells.could_be_number(found[1].strip()))


def _why_no_feature(frame: Frame, j: int) -> str | None:
    name, sample = frame.names[j], frame.cells[j][:2000].dropna()
    if name == _INDEX_NAME:
        return "it only numbers the rows"
    if sample.empty and frame.cells[j].isna().all():
        return "it is empty"
    named_so = _ID_NAME.fullmatch(name)
    if frame.holds_numbers(j) and not named_so and j > 0:
        return None
    distinct = sample.nunique() / max(len(sample), 1)
    if not frame.holds_numbers(j):
        is_text = not any(_is_quantity(cells.tidy(cell)) for cell in sample[:50])
        is_telling = len(sample) >= 20 or (len(sample) >= 6 and distinct == 1)
        unique = distinct > 0.9 and (named_so or (is_text and is_telling))
        return "nearly every row has its own text, like an id" if unique else None
    if (sample % 1 != 0).any():
        return None
    long_codes = not frame.has_header and distinct > 0.9 and sample.median() >= 10_000
    numbers_rows = _counts_rows(frame.cells[j])
    is_id = (named_so and distinct > 0.5) or (len(sample) >= 20 and (long_codes or numbers_rows))
    return "it looks like an id" if is_id else None


def _categories(frame: Frame, j: int, forced: bool) -> list[str] | None:
    """None for a column of numbers, even one with a few other cells in it."""
    forced = forced or isinstance(frame.cells[j].dtype, pd.CategoricalDtype)
    if not forced and frame.holds_numbers(j):
        return None
    codes, keys, texts = frame.keys(j)
    said = np.array([not cells.is_nothing(text) for text in texts])[codes]
    numeric = np.array([cells.could_be_number(text) for text in texts])[codes]
    if not forced and 2 * numeric.sum() >= said.sum():
        return None
    categories = sorted({key for key in keys if key is not None})
    where = f"Column {frame.names[j]!r} of {frame.source}"
    if set(categories) <= set(_PART_WORDS) and len(categories) > 1 and not forced:
        raise BadInput(f"{where} marks rows as {_listed(categories)}. Name it in dataset.split.")
    has_units = all(map(_is_quantity, categories))
    if has_units and len(categories) > 4 and not forced:
        example = next(t for t in texts if not (cells.is_nothing(t) or cells.could_be_number(t)))
        raise BadInput(
            f"{where} holds numbers with units, such as {example!r}. Remove the units; or, if "
            "these are labels and not amounts, name the column in dataset.categorical."
        )
    if len(categories) > MOST_CATEGORIES:
        raise BadInput(
            f"{where} holds {len(categories):,} different texts, such as {texts[0]!r}; the limit "
            f"for categories is {MOST_CATEGORIES}. Leave it out of dataset.features."
        )
    return categories


def indicated(categories: list[str]) -> list[str]:
    """Two categories need only one input."""
    return categories[1:] if len(categories) == 2 else categories


def feature_names(layout: dict[str, Any]) -> tuple[str, ...]:
    names = []
    for chosen in layout["inputs"]:
        name, categories = layout["columns"][chosen["column"]], chosen["categories"]
        names += [name] if categories is None else [f"{name}={c}" for c in indicated(categories)]
    return tuple(names)


def encode_target(
    frame: Frame, layout: dict[str, Any], missing: str, notes: list[str]
) -> tuple[Labels, Any]:
    """The classes, and which rows have one."""
    codes, keys, _ = frame.keys(layout["target"])
    unlabelled = np.array([key not in layout["labels"] for key in keys])[codes]
    if unlabelled.any():
        if missing == "refuse":
            raise _bad_cells(frame, layout["target"], unlabelled, "a class", "drop")
        notes.append(
            f"Dropped {counted(int(unlabelled.sum()), 'row')} of {frame.source} with no class."
        )
    classes = [layout["labels"].get(key) for key in keys]
    usable = np.array([label is not None for label in classes])[codes]
    return np.array([label or 0 for label in classes], np.uint8)[codes], usable


def encode_inputs(
    frame: Frame, layout: dict[str, Any], usable: Any, missing: str, notes: list[str]
) -> tuple[Floats, Any]:
    """The features, with NaN in cells to fill, and which rows remain usable."""
    columns, incomplete = [], np.zeros(len(frame.cells), bool)
    for chosen in layout["inputs"]:
        j, categories = chosen["column"], chosen["categories"]
        if categories is None:
            columns.append(frame.numbers(j))
            bad = np.isnan(columns[-1]) & usable
        else:
            codes, keys, _ = frame.keys(j)
            for category in indicated(categories):
                marks = [np.nan if key is None else float(key == category) for key in keys]
                columns.append(np.array(marks)[codes])
            bad = np.array([key is None for key in keys])[codes] & usable
        if bad.any() and missing == "refuse":
            raise _bad_cells(frame, j, bad, "a category" if categories else "a number", "fill")
        incomplete |= bad
    if incomplete.any():
        done = "Dropped" if missing == "drop" else "Filled the training median into"
        notes.append(
            f"{done} {counted(int(incomplete.sum()), 'row')} of {frame.source} with missing values."
        )
    x = np.empty((len(frame.cells), len(columns)))
    for start in range(0, len(x), 4096):  # in blocks that stay in the cache
        block = x[start : start + 4096]
        np.stack([column[start : start + 4096] for column in columns], axis=1, out=block)
        block += 0.0  # -0.0 becomes 0.0
    return x, usable & ~incomplete if missing == "drop" else usable


def encode_new(
    frame: Frame, layout: dict[str, Any], may_fill: bool
) -> tuple[Floats, Labels | None]:
    """Rows for a trained neuron. The classes are None unless the table has a target column."""
    names, target = layout["columns"], layout["target"]
    inputs = [chosen["column"] for chosen in layout["inputs"]]
    if frame.names[0] == _INDEX_NAME != names[0]:
        frame.cells, frame.names = (
            frame.cells.iloc[:, 1:].set_axis(range(len(frame.names) - 1), axis=1),
            frame.names[1:],
        )
    strangers = [n for n in frame.names if _name_key(n) not in map(_name_key, names)]
    labelling = [n for n in strangers if _name_key(n) in _TARGET_NAMES]
    if len(labelling) == 1 and _name_key(names[target]) not in map(_name_key, frame.names):
        frame.names = [names[target] if name == labelling[0] else name for name in frame.names]
    align(frame, names, layout["named"], inputs, target)
    try:
        x, _ = encode_inputs(frame, layout, np.True_, "fill" if may_fill else "refuse", [])
    except BadInput as error:
        raise BadInput(
            f"{str(error).partition(' Mend it')[0]} Mend it, or remove the row."
        ) from None
    for chosen in (chosen for chosen in layout["inputs"] if chosen["categories"]):
        known = {None, *chosen["categories"]}
        if unseen := [key for key in frame.keys(chosen["column"])[1] if key not in known]:
            raise BadInput(
                f"Column {names[chosen['column']]!r} of {frame.source} holds {unseen[0]!r}, which "
                f"the neuron never saw. {nearest(unseen[0], chosen['categories'])}"
            )
    if target not in frame.cells or frame.cells[target].isna().all():
        return x, None
    y, labelled = encode_target(frame, layout, "drop", [])
    return x, np.where(labelled, y, UNLABELLED).astype(np.uint8)


def _bad_cells(frame: Frame, j: int, bad: Any, expected: str, remedy: str) -> BadInput:
    if remedy == "fill" and bad.mean() > 0.5:
        return BadInput(
            f"{frame.source}, column {frame.names[j]!r} lacks {expected} in {bad.sum():,} of "
            f"{len(bad):,} rows. Mend it, or leave it out by naming the others in dataset.features."
        )
    first = int(np.argmax(bad))
    cell = frame.cells[j].iloc[first]
    holds = "is empty" if pd.isna(cell) else f"holds {cells.tidy(cell)[:40]!r}"
    others = f" ({bad.sum() - 1:,} more rows of that column too)" if bad.sum() > 1 else ""
    fill = ", or dataset.missing=fill to use the training median" if remedy == "fill" else ""
    return BadInput(
        f"{frame.source}, row {frame.cells.index[first]}, column {frame.names[j]!r} {holds} where "
        f"{expected} belongs{others}. Mend it, or add dataset.missing=drop to leave such rows "
        f"out{fill}."
    )


def _parts(frame: Frame, split: int) -> Labels:
    codes, keys, texts = frame.keys(split)
    meanings = _PART_WORDS | _PART_FLAGS
    if "train" in _name_key(frame.names[split]) and "test" not in _name_key(frame.names[split]):
        meanings |= {flag: TRAIN + TEST - part for flag, part in _PART_FLAGS.items()}
    parts = np.array([meanings.get(key or "", -1) for key in keys])[codes]
    if (parts < 0).any():
        first = int(np.argmin(parts))
        raise BadInput(
            f"{frame.source}, row {frame.cells.index[first]}: the split column holds "
            f"{texts[codes[first]]!r}. It must hold train, validation or test, or 0 and 1."
        )
    marked: Labels = parts.astype(np.uint8)
    return marked


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:8])) + ", ..." * (len(items) > 8)
