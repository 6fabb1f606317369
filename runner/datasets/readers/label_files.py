"""Labels in a file of their own: one for each row of the inputs, or beside each row's id."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from runner.datasets.readers.formats import Sheet
from runner.datasets.readers.frame import Frame, name_key
from runner.errors import BadInput
from runner.names import counted

Settle = Callable[[Sheet, bool | None, str | None], Frame]


def read_labels(sheet: Sheet, settle: Settle, rows: int, of: str, has_header: bool = True) -> Frame:
    """The labels of so many rows. Their number shows whether the file starts with a name.

    `of` names the file of inputs, and `has_header` says whether that has one.
    """
    with contextlib.suppress(BadInput):
        plain = settle(sheet, None, None)
        if len(plain.cells) == rows:  # an array's columns have only made-up names
            return replace(plain, has_header=False) if sheet.matrix is not None else plain
    whole = settle(sheet, False, None)
    if len(whole.cells) == 1 and len(whole.names) == rows > 1:  # all on one line
        upright = pd.DataFrame({0: whole.cells.iloc[0].to_numpy()}, range(1, rows + 1))
        return replace(whole, cells=upright.infer_objects(), names=["y"], has_header=False)
    if len(whole.cells) == rows:
        return whole
    last = len(whole.names) - 1
    codes, _ = whole.distinct(last)
    is_name = codes[0] not in codes[1:] or (has_header and _is_numbered(whole))
    if len(codes) == rows + 1 and sheet.names is None and is_name:
        return settle(sheet, True, None)
    raise BadInput(
        f"{sheet.source} has {counted(len(whole.cells), 'row')}, and {of} has "
        f"{counted(rows, 'row')} of inputs. Give one label for each."
    )


def _is_numbered(frame: Frame) -> bool:
    """Whether the first row reads 0, 1, 2, as pandas heads columns that have no names."""
    return not frame.has_header and frame.cells.iloc[0].tolist() == list(range(len(frame.names)))


def are_headed_by_pandas(frame: Frame, labels: Frame) -> bool:
    return len(frame.names) > 1 and _is_numbered(frame) and _is_numbered(labels)


def only_labels(labels: Frame) -> Frame:
    """The frame cut down to its last column."""
    last = len(labels.names) - 1
    name = labels.names[last] if labels.has_header else "y"
    return replace(labels, cells=labels.cells[[last]].set_axis([0], axis=1), names=[name])


def with_labels(frame: Frame, labels: Frame) -> Frame:
    """Add the labels as a last column. Any column that both files have must match their rows."""
    keys = [name_key(name) for name in frame.names]
    for j, name in enumerate(labels.names[:-1]):
        if labels.has_header and frame.has_header and name_key(name) in keys:
            labels = _in_order_of(frame, keys.index(name_key(name)), labels, j)
            note = f"Matched the labels in {labels.source} to their rows by {name!r}."
            frame = replace(frame, notes=[*frame.notes, note])
        elif j > 0 or not labels.cells[j].is_unique:
            raise BadInput(
                f"{labels.source} has {len(labels.names)} columns. Keep only the labels, and "
                "perhaps an id before them."
            )
    labels = only_labels(labels)
    name = labels.names[0]
    if name_key(name) in keys and labels.has_header and not name.isdigit():
        raise BadInput(
            f"{frame.source} has a column {name!r} already. Remove it, or dataset.target_path."
        )
    joined = frame.cells.copy(deep=False)
    joined[len(keys)] = labels.cells[0].set_axis(joined.index)
    name = f"{name} (label)" if name_key(name) in keys else name
    return replace(frame, cells=joined, names=[*frame.names, name])


def _in_order_of(frame: Frame, own: int, labels: Frame, theirs: int) -> Frame:
    wanted, found = pd.Index(frame.cells[own]), pd.Index(labels.cells[theirs])
    if wanted.equals(found):
        return labels
    places = found.get_indexer(wanted) if found.is_unique else None
    if places is None or (places < 0).any():
        raise BadInput(
            f"{frame.source} and {labels.source} do not list the same {frame.names[own]!r}. "
            "Give each row of inputs one label."
        )
    return replace(labels, cells=labels.cells.iloc[places])
