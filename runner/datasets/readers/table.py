"""From sheets to numbers: a table to train on, or new rows for a trained neuron."""

from dataclasses import replace

import numpy as np

from runner.datasets.base import TRAIN, Table, TableSpec
from runner.datasets.readers import advice, columns, encoding
from runner.datasets.readers.encoding import UNLABELLED
from runner.datasets.readers.formats import Sheet
from runner.datasets.readers.frame import INDEX_NAME, Frame, align, name_key, widen
from runner.datasets.readers.header import settle_header
from runner.datasets.readers.layout import Layout, feature_names
from runner.errors import BadInput
from runner.examples import MOST_CELLS, Floats, Labels
from runner.names import counted

_TARGET_NAMES = ("y", "class", "label", "target", "spam")
_MEND_OR_DROP = "Mend it, or add dataset.missing=drop to leave such rows out"


def read_table(
    sheets: list[Sheet], spec: TableSpec, header: bool | None = None, decimal: str | None = None
) -> Table:
    """The rows of all the sheets. The first sheet decides what the columns are."""
    frames = [settle_header(sheet, header, decimal) for sheet in sheets]
    if all(sheet.omits_zeros for sheet in sheets):
        names = [name for frame in frames for name in frame.names]
        frames = [widen(frame, names) for frame in frames]
    main = frames[0]
    needed = range(len(main.names))
    frames[1:] = [align(frame, main.names, main.has_header, needed, None) for frame in frames[1:]]

    target, split = columns.choose_target(main, spec)
    notes = [f"The target is column {main.names[target]!r}."]
    for frame in frames:
        notes += frame.notes
    labels, classes = columns.choose_classes(frames, target, spec.classes, notes)
    inputs = columns.choose_inputs(main, spec, target, split, notes)
    layout = Layout(
        columns=main.names, named=main.has_header, target=target, labels=labels, inputs=inputs
    )
    features = feature_names(layout)
    if len(features) * sum(len(frame.cells) for frame in frames) > MOST_CELLS:
        raise BadInput(
            f"Encoded, the table passes {MOST_CELLS:,} cells. Name fewer dataset.features."
        )

    pieces = []
    drops: list[str] = []
    for frame, sheet in zip(frames, sheets, strict=True):
        x, y = _encode(frame, layout, spec.missing, notes, drops)
        part = np.full(len(y), sheet.part, np.uint8)
        if split is not None:
            part = np.maximum(part, encoding.encode_split(frame, split))
        kept = y != UNLABELLED
        if not kept.all():
            x, y, part = x[kept], y[kept], part[kept]
        pieces.append((x, y, part))
    if len(pieces) > 1:  # one piece needs no copy
        x, y, part = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))

    cause = f"{drops[0]} Mend them, or name fewer dataset.features" if drops else "Check the split"
    for label, name in enumerate(classes):
        if not ((part == TRAIN) & (y == label)).any():
            raise BadInput(f"No training row of {main.source} is of class {name}. {cause}.")
    return Table(x, y, features, classes, part=part, notes=tuple(notes), layout=layout)


def _encode(
    frame: Frame, layout: Layout, missing: str, notes: list[str], drops: list[str]
) -> tuple[Floats, Labels]:
    """Inputs and classes, with UNLABELLED for rows to leave out. Notes on those join `drops`."""
    y, unlabelled = encoding.encode_target(frame, layout)
    if unlabelled.rows.any():
        if missing == "refuse":
            raise BadInput(f"{unlabelled.describe_first()} {_MEND_OR_DROP}.")
        rows = counted(int(unlabelled.rows.sum()), "row")
        drops.append(f"Dropped {rows} of {frame.source} with no class.")
        notes.append(drops[-1])

    x, gaps = encoding.encode_inputs(frame, layout, wanted=y != UNLABELLED)
    if not gaps:
        return x, y
    if missing == "refuse":
        remedy = f"{_MEND_OR_DROP}, or dataset.missing=fill to use the training median."
        if gaps[0].is_most_rows:
            inputs = [chosen["column"] for chosen in layout["inputs"]]
            remedy = f"Mend it, or {advice.leaving_out(frame, gaps[0].column, inputs)}."
        raise BadInput(f"{gaps[0].describe()} {remedy}")
    incomplete = np.any([gap.rows for gap in gaps], axis=0)
    rows = f"{counted(int(incomplete.sum()), 'row')} of {frame.source} with missing values"
    if missing == "drop":
        y[incomplete] = UNLABELLED
        drops.append(f"Dropped {rows}.")
        notes.append(drops[-1])
    else:
        notes.append(f"Filled the training median into {rows}.")
    return x, y


def read_new_rows(
    sheet: Sheet,
    layout: Layout,
    *,
    header: bool | None,
    decimal: str | None,
    may_fill: bool,
    may_widen: bool,
) -> tuple[Floats, Labels, list[str]]:
    """Inputs for a trained neuron, each row's class or UNLABELLED, and notes.

    `may_fill` lets missing cells pass as NaN. `may_widen` lets a LIBSVM file lack columns.
    """
    frame = settle_header(sheet, header, decimal)
    if sheet.omits_zeros and may_widen:
        frame = widen(frame, layout["columns"])
    frame = _matched_to_layout(frame, layout)
    x, gaps = encoding.encode_inputs(frame, layout, wanted=np.ones(len(frame.cells), bool))
    if gaps and not may_fill:
        raise BadInput(f"{gaps[0].describe()} Mend it, or remove the row.")
    encoding.refuse_unseen_categories(frame, layout)
    y = np.full(len(x), UNLABELLED, np.uint8)
    if layout["target"] in frame.cells:
        y, _ = encoding.encode_target(frame, layout)
    return x, y, frame.notes


def _matched_to_layout(frame: Frame, layout: Layout) -> Frame:
    """The frame with its columns where training had them."""
    names, target = layout["columns"], layout["target"]
    if frame.names[0] == INDEX_NAME and names[0] != INDEX_NAME:
        rest = frame.cells.iloc[:, 1:].set_axis(range(len(frame.names) - 1), axis=1)
        frame = replace(frame, cells=rest, names=frame.names[1:])
    # The target may go by another of the usual names.
    keys = [name_key(name) for name in frame.names]
    known = {name_key(name) for name in names}
    aliases = [j for j, key in enumerate(keys) if key in _TARGET_NAMES and key not in known]
    if len(aliases) == 1 and name_key(names[target]) not in keys:
        renamed = list(frame.names)
        renamed[aliases[0]] = names[target]
        frame = replace(frame, names=renamed)
    inputs = [chosen["column"] for chosen in layout["inputs"]]
    return align(frame, names, layout["named"], inputs, target)
