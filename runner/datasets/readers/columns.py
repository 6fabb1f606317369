"""Decide what each column is for: the target and its classes, the inputs, and the split."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from runner.datasets.base import TableSpec
from runner.datasets.readers import advice, cells
from runner.datasets.readers.encoding import PART_WORDS
from runner.datasets.readers.frame import INDEX_NAME, Frame, counts_rows, holds_numbers, name_key
from runner.datasets.readers.layout import InputColumn
from runner.errors import BadInput
from runner.names import counted, listed

MOST_CATEGORIES = 100
_MOST_LABELS_SHOWN = 12
_POSITIVE_WORDS = {"yes", "y", "true", "t", "spam", "positive", "pos", "pass", "+"}
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|uuid)|id[\W_].*|#|no\.?|nr\.?|row|.*code number)|.*[a-z]I[dD]"
)


def choose_target(frame: Frame, spec: TableSpec) -> tuple[int, int | None]:
    """The positions of the target column, and of the split column if there is one."""
    if len(frame.names) < 2:
        raise BadInput(
            f"{frame.source} has one column, and inputs and classes need two. "
            "Separate the cells with commas, semicolons, tabs or spaces."
        )
    target = frame.find(spec.target, "dataset.target")
    split = None if spec.split is None else frame.find(spec.split, "dataset.split")
    if target == split:
        raise BadInput("dataset.split is the target column. Name the classes in dataset.target.")
    if spec.target == -1 and frame.names[target] == f"column_{target}":
        filled = frame.cells[target].notna()
        if filled.mean() < 0.5:  # a few rows that run past the others do not make a last column
            raise BadInput(
                f"{frame.source}, row {filled.idxmax()} has more cells than most rows. "
                "Mend that line, or name the columns in dataset.target and dataset.features."
            )
    return target, split


class _Tally:
    """The labels of a column over all files, by their comparable spelling."""

    def __init__(self, frames: list[Frame], j: int) -> None:
        self.counts: Counter[str] = Counter()
        self.shown: dict[str, str] = {}
        self.first_row: dict[str, int] = {}
        for frame in frames:
            _, values = frame.distinct(j)
            if len(values) > 10 * MOST_CATEGORIES:
                raise _not_a_target(frame, j, len(values))
            codes, keys, texts = frame.labels(j)
            for code, (key, text) in enumerate(zip(keys, texts, strict=True)):
                if key is not None:
                    rows = codes == code
                    self.counts[key] += int(np.count_nonzero(rows))
                    self.shown.setdefault(key, key if cells.could_be_number(text) else text)
                    self.first_row.setdefault(key, frame.cells.index[rows.argmax()])

    def __str__(self) -> str:
        found = []
        for key, count in self.counts.most_common(_MOST_LABELS_SHOWN):
            rows = f"{count} rows" if count > 1 else f"only row {self.first_row[key]}"
            found.append(f"{self.shown[key]} ({rows})")
        return ", ".join(found)


def choose_classes(
    frames: list[Frame], target: int, wanted: tuple[str, str] | None, notes: list[str]
) -> tuple[dict[str, int | None], tuple[str, str]]:
    """Each label's class (None if its rows are left out), and the names of the two classes."""
    tally = _Tally(frames, target)
    if wanted is None:
        negative, positive = _only_two(tally, frames[0], target)
        return {negative: 0, positive: 1}, (tally.shown[negative], tally.shown[positive])

    chosen = [cells.label_key(cells.tidy(label)) for label in wanted]
    if chosen[0] == chosen[1]:
        raise BadInput(f"dataset.classes names {wanted[0]} twice. Name two classes.")
    rest = None  # the class of all labels that are not named
    for y, key in enumerate(chosen):
        if key not in tally.counts:
            if key != "rest":
                raise BadInput(
                    f"dataset.classes: column {frames[0].names[target]!r} has no {wanted[y]!r}. "
                    f"It holds {tally}."
                )
            rest = y
    labels = {key: chosen.index(key) if key in chosen else rest for key in tally.counts}
    others = [key for key in labels if labels[key] is None]
    if others:
        rows = counted(sum(tally.counts[key] for key in others), "row")
        names = listed([tally.shown[key] for key in others])
        notes.append(f"Left out {rows} of other classes: {names}.")
    return labels, (tally.shown.get(chosen[0], "rest"), tally.shown.get(chosen[1], "rest"))


def _only_two(tally: _Tally, frame: Frame, target: int) -> list[str]:
    """The negative and the positive label of a column that must hold no others."""
    count = len(tally.counts)
    commonest = sorted((key for key, _ in tally.counts.most_common(2)), key=_positiveness)
    choice = advice.override("dataset.classes", [tally.shown[key] for key in commonest])
    if count == 2:
        if cells.looks_like_amounts(commonest):
            raise BadInput(
                f"Column {frame.names[target]!r} of {frame.source} holds {commonest[0]} and "
                f"{commonest[1]}. Are these two classes, or real values for the output to reach? "
                f"neuron-runner learns classes only. If they are classes, add {choice} to say so."
            )
        return commonest
    if count > _MOST_LABELS_SHOWN:
        raise _not_a_target(frame, target, count)
    remedy = f"Choose two, as in {choice}, or name another" if count > 2 else "Name another"
    raise BadInput(
        f"Column {frame.names[target]!r} of {frame.source} must hold two classes, and holds "
        f"{count}: {tally}. {remedy} dataset.target."
    )


def _positiveness(key: str) -> tuple[float, bool, str]:
    return cells.as_number(key, ".") or 0, key in _POSITIVE_WORDS, key


def _not_a_target(frame: Frame, target: int, count: int) -> BadInput:
    pairs = [j for j in range(len(frame.names)) if frame.cells[j].nunique() == 2]
    remedy = "neuron-runner learns classes only, so name a column of them in dataset.target"
    if pairs:
        example = advice.override("dataset.target", advice.column(frame, pairs[0]))
        names = listed([frame.names[j] for j in pairs])
        remedy = f"Name the right column, as in {example}; these have two values: {names}"
    return BadInput(
        f"Column {frame.names[target]!r} of {frame.source} has {count:,} different values, so it "
        f"is not two classes. {remedy}."
    )


def choose_inputs(
    frame: Frame, spec: TableSpec, target: int, split: int | None, notes: list[str]
) -> list[InputColumn]:
    """The input columns, each with its categories if it has any."""
    forced = {frame.find(column, "dataset.categorical") for column in spec.categorical or ()}
    if spec.features is None:
        others = [j for j in range(len(frame.names)) if j not in (target, split)]
        columns = _without_ids(frame, others, forced, notes)
    else:
        columns = [frame.find(column, "dataset.features") for column in spec.features]
        if target in columns or split in columns or len(set(columns)) < len(columns):
            raise BadInput(
                "dataset.features names a column twice, or the target or split column. Remove it."
            )
    if not columns or not forced.issubset(columns):
        raise BadInput(
            "dataset.features must hold an input column, and all of dataset.categorical."
        )
    inputs = [
        InputColumn(column=j, categories=_categories(frame, j, forced, columns)) for j in columns
    ]
    encoded = [frame.names[chosen["column"]] for chosen in inputs if chosen["categories"]]
    if encoded:
        notes.append(f"Encoded the categories of {listed(encoded)} as 0/1 inputs.")
    return inputs


def _without_ids(frame: Frame, columns: list[int], forced: set[int], notes: list[str]) -> list[int]:
    """Those columns less the ids and the empty ones. One always stays."""
    kept = list(columns)
    for j in columns:
        if j in forced:
            continue
        name = frame.names[j]
        reason = _why_no_feature(frame, j) if len(kept) > 1 else None
        if reason:
            kept.remove(j)
            notes.append(f"Left out column {name!r}: {reason}.")
            if holds_numbers(frame.cells[j]) and frame.cells[j].notna().all():
                notes[-1] += " dataset.features can name it."
        elif name_key(name) in ("test", "is test") and _is_flag(frame, j):
            split = advice.override("dataset.split", advice.column(frame, j))
            notes.append(f"{name!r} is an input; if it marks test rows, set {split} instead.")
    return kept


def _is_flag(frame: Frame, j: int) -> bool:
    codes, keys, _ = frame.labels(j)
    return {keys[code] for code in np.unique(codes)} in ({"0", "1"}, {"false", "true"})


def _why_no_feature(frame: Frame, j: int) -> str | None:
    name, column = frame.names[j], frame.cells[j]
    sample = column[:2000].dropna()
    if name == INDEX_NAME:
        return "it only numbers the rows"
    if sample.empty and column.isna().all():
        return "it is empty"
    is_named_id = bool(_ID_NAME.fullmatch(name))
    if holds_numbers(column) and not is_named_id and j > 0:
        return None
    distinct = sample.nunique() / max(len(sample), 1)
    if not holds_numbers(column):
        is_text = not any(cells.is_quantity(cells.tidy(cell)) for cell in sample[:50])
        is_telling = len(sample) >= 20 or (len(sample) >= 6 and distinct == 1)
        is_id = distinct > 0.9 and (is_named_id or (is_text and is_telling))
        return "nearly every row has its own text, like an id" if is_id else None
    if (sample % 1 != 0).any():
        return None
    has_long_codes = not frame.has_header and distinct > 0.9 and sample.median() >= 10_000
    has_id_values = len(sample) >= 20 and (has_long_codes or counts_rows(column))
    return "it looks like an id" if has_id_values or (is_named_id and distinct > 0.5) else None


def _categories(frame: Frame, j: int, named: set[int], inputs: list[int]) -> list[str] | None:
    """A column's categories, or None if it holds numbers, even with a few other cells.

    `named` has the columns of dataset.categorical.
    """
    forced = j in named or isinstance(frame.cells[j].dtype, pd.CategoricalDtype)
    if not forced and holds_numbers(frame.cells[j]):
        return None
    codes, keys, texts = frame.labels(j)
    categories = sorted({key for key in keys if key is not None})
    where = f"Column {frame.names[j]!r} of {frame.source}"
    if not forced:
        is_said = np.array([not cells.is_nothing(text) for text in texts])
        is_number = np.array([cells.could_be_number(text) for text in texts])
        if 2 * is_number[codes].sum() >= is_said[codes].sum():
            return None
        if len(categories) > 1 and set(categories).issubset(PART_WORDS):
            split = advice.override("dataset.split", advice.column(frame, j))
            raise BadInput(f"{where} marks rows as {listed(categories)}. Add {split} to use it.")
        if len(categories) > 4 and all(map(cells.is_quantity, categories)):
            example = texts[np.argmax(is_said & ~is_number)]
            remedy = "Remove the units."
            if len(categories) <= MOST_CATEGORIES:
                wanted = [advice.column(frame, k) for k in sorted({*named, j})]
                setting = advice.override("dataset.categorical", wanted)
                remedy = f"Remove the units, or add {setting} if these are labels and not amounts."
            raise BadInput(f"{where} holds numbers with units, such as {example!r}. {remedy}")
    if len(categories) > MOST_CATEGORIES:
        remedy = advice.leaving_out(frame, j, inputs)
        raise BadInput(
            f"{where} holds {len(categories):,} different texts, such as {texts[0]!r}; the limit "
            f"for categories is {MOST_CATEGORIES}. Mend it, or {remedy}."
        )
    return categories
