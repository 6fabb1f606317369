"""Decide which columns are inputs, and whether each holds numbers, categories or messages."""

import numpy as np
import pandas as pd

from runner.datasets.base import TableSpec
from runner.datasets.readers import advice, cells, ids
from runner.datasets.readers.encoding import PART_WORDS
from runner.datasets.readers.frame import Frame, counts_rows, holds_numbers, name_key
from runner.datasets.readers.layout import InputColumn
from runner.datasets.readers.questions import raise_together
from runner.errors import BadInput, Doubt
from runner.names import counted, listed

MOST_CATEGORIES = 100
_LONG_MESSAGE = 5  # words; a person's name can have four


def choose_inputs(
    frame: Frame, spec: TableSpec, target: int, split: int | None, notes: list[str]
) -> list[InputColumn]:
    """The input columns, each with its categories if it has any. A column of messages is last."""
    forced = set(frame.find_all(spec.categorical, "dataset.categorical"))
    excluded = frame.find_all(spec.exclude, "dataset.exclude")
    text = frame.find_all(spec.text, "dataset.text")
    taken = {target, split, *excluded, *text}
    if target in (*excluded, *text) or set(text) & {split, *excluded, *forced}:
        raise BadInput(
            "dataset.exclude or dataset.text names a column that has another job, such as the "
            "target. Remove it."
        )
    _note_left_out(frame, excluded, "in dataset.exclude", notes)

    if spec.features is None:
        columns = [j for j in range(len(frame.names)) if j not in taken]
        columns = _without_ids(frame, columns, spec, forced, notes)
    else:
        columns = frame.find_all(spec.features, "dataset.features")
        if target in columns or split in columns or len(set(columns)) < len(columns):
            raise BadInput(
                "dataset.features names a column twice, or the target or split column. Remove it."
            )
        unused = sorted(set(range(len(frame.names))) - taken - set(columns))
        _note_left_out(frame, unused, "not in dataset.features", notes)
        columns = [j for j in columns if j not in taken]
    if not (columns or text):
        raise BadInput(f"No column of {frame.source} is left as an input. Add one, or keep one.")
    if not forced.issubset([*columns, *excluded]):
        raise BadInput("dataset.categorical names a column that is not an input. Remove it.")

    inputs, doubts = [], []
    for j in columns:
        try:
            inputs.append(
                InputColumn(column=j, categories=_categories(frame, j, j in forced, spec))
            )
        except Doubt as doubt:
            doubts.append(doubt)
    raise_together(doubts)
    return inputs + [InputColumn(column=j, categories=None, words=[]) for j in text]


def _note_left_out(frame: Frame, columns: list[int], which: str, notes: list[str]) -> None:
    if columns:
        names = listed([repr(frame.names[j]) for j in columns])
        notes.append(f"Left out {counted(len(columns), 'column')} {which}: {names}.")


def _without_ids(
    frame: Frame, columns: list[int], spec: TableSpec, forced: set[int], notes: list[str]
) -> list[int]:
    """Those columns less the ids and the empty ones. One input always stays."""
    reasons = {}
    for j in columns:
        if j not in forced:
            is_empty = frame.cells[j][:100].isna().all() and frame.cells[j].isna().all()
            reason = "it is empty" if is_empty else ids.why_id(frame, j, spec.reader_version == 1)
            if reason:
                reasons[j] = reason
    if columns and len(reasons) == len(columns) and spec.text is None:
        messages = [j for j in columns if spec.reader_version > 1 and ids.is_prose(frame, j)]
        del reasons[(messages or columns)[-1]]

    _ask_about_messages(frame, columns, list(reasons), spec)

    for j in columns:
        name = frame.names[j]
        if j in reasons:
            notes.append(f"Left out column {name!r}: {reasons[j]}.{_way_to_keep(frame, j, spec)}")
        elif name_key(name) in ("test", "is test") and _is_flag(frame, j):
            split = advice.override("dataset.split", advice.column(frame, j))
            notes.append(f"{name!r} is an input; if it marks test rows, set {split} instead.")
        elif j == 0 and len(columns) > 1 and len(frame.cells) > 5 and counts_rows(frame.cells[0]):
            exclude = advice.override("dataset.exclude", [advice.column(frame, j)])
            notes.append(f"{name!r} is an input; if it only numbers the rows, add {exclude}.")
    return [j for j in columns if j not in reasons]


def _ask_about_messages(
    frame: Frame, columns: list[int], left_out: list[int], spec: TableSpec
) -> None:
    """With no numbers beside them, long messages are likely to be the point of the table."""
    has_numbers = any(holds_numbers(frame.cells[j]) for j in columns if j not in left_out)
    if has_numbers or spec.text is not None or spec.reader_version == 1:
        return
    for j in left_out:
        if ids.is_prose(frame, j, _LONG_MESSAGE):
            column = advice.column(frame, j)
            raise Doubt(
                f"Column {frame.names[j]!r} of {frame.source} holds messages. dataset.text turns "
                "their words into inputs, and dataset.exclude leaves them out.",
                {"text": column},
            )


def _way_to_keep(frame: Frame, j: int, spec: TableSpec) -> str:
    if holds_numbers(frame.cells[j]) and frame.cells[j].notna().all():
        return " dataset.features can name it."
    if spec.text is None and ids.is_prose(frame, j, _LONG_MESSAGE):
        return f" {advice.override('dataset.text', advice.column(frame, j))} would use its words."
    return ""


def _is_flag(frame: Frame, j: int) -> bool:
    return set(frame.tally(j)) in ({"0", "1"}, {"false", "true"})


def _categories(frame: Frame, j: int, is_named: bool, spec: TableSpec) -> list[str] | None:
    """A column's categories, or None if it holds numbers, even with a few other cells.

    `is_named` says that it is in dataset.categorical.
    """
    forced = is_named or isinstance(frame.cells[j].dtype, pd.CategoricalDtype)
    if not forced and holds_numbers(frame.cells[j]):
        return None
    codes, keys, texts = frame.labels(j)
    categories = sorted({key for key in keys if key is not None})
    where, column = f"Column {frame.names[j]!r} of {frame.source}", advice.column(frame, j)
    has_too_many = len(categories) > MOST_CATEGORIES
    if not forced:
        is_said = np.array([not cells.is_nothing(text) for text in texts])
        is_number = np.array([cells.could_be_number(text) for text in texts])
        if 2 * is_number[codes].sum() >= is_said[codes].sum():
            return None
        if len(categories) > 1 and set(categories).issubset(PART_WORDS):
            problem = f"{where} marks rows as {listed(categories)}."
            answer = {"split": column} if spec.split is None else {"exclude": [column]}
            raise Doubt(f"{problem} dataset.split can use it.", answer)
        if len(categories) > 4 and all(map(cells.is_quantity, categories)):
            example = texts[np.argmax(is_said & ~is_number)]
            problem = f"{where} holds numbers with units, such as {example!r}. Remove the units"
            if has_too_many:
                raise Doubt(f"{problem}, or leave it out.", {"exclude": [column]})
            raise Doubt(f"{problem}, unless these are categories.", {"categorical": [column]})
        may_ask = spec.text is None and (has_too_many or spec.reader_version > 1)
        if may_ask and len(categories) > 5 and _is_the_text(frame, j):
            problem = f"{where} holds messages, such as {texts[0][:60]!r}."
            raise Doubt(f"{problem} dataset.text turns their words into inputs.", {"text": column})
    if has_too_many:
        raise Doubt(
            f"{where} holds {len(categories):,} different texts, such as {texts[0][:60]!r}; the "
            f"limit for categories is {MOST_CATEGORIES}. dataset.exclude leaves it out.",
            {"exclude": [column]},
        )
    return categories


def _is_the_text(frame: Frame, j: int) -> bool:
    """Short messages could be names, unless the table has little else."""
    return ids.is_prose(frame, j, 3 if len(frame.names) <= 3 else _LONG_MESSAGE)


def add_categories(inputs: list[InputColumn], frames: list[Frame]) -> None:
    """Give each column of categories all those that any of these frames has."""
    for chosen in inputs:
        if chosen["categories"]:
            keys = {key for frame in frames for key in frame.labels(chosen["column"])[1]}
            chosen["categories"] = sorted(key for key in keys if key is not None)


def note_categories(frame: Frame, inputs: list[InputColumn], notes: list[str]) -> None:
    encoded = []
    for chosen in inputs:
        if categories := chosen["categories"]:
            encoded.append(f"{frame.names[chosen['column']]} ({len(categories)})")
    if encoded:
        notes.append(f"Encoded the categories of {', '.join(encoded)} as 0/1 inputs.")
