"""Read rows for a trained neuron, by the rules that its training rows were read by."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from runner.datasets.readers import cells, encoding, gaps, ids, matrices
from runner.datasets.readers.encoding import UNLABELLED
from runner.datasets.readers.formats.sheet import Sheet
from runner.datasets.readers.frame import INDEX_NAME, Frame, name_key, widen
from runner.datasets.readers.layout import Layout, text_column
from runner.datasets.readers.matching import matched
from runner.errors import BadInput
from runner.examples import Labels
from runner.names import counted


@dataclass
class NewRows:
    sources: dict[str, list[Any]]  # columns that say where each row came from
    x: Any
    y: Labels  # UNLABELLED where the class is not known
    divisor: int = 1
    notes: list[str] = field(default_factory=list)
    ids: dict[str, list[str]] = field(default_factory=dict)  # the file's own, if it has any


def read_columns(
    frame: Frame, layout: Layout, missing: str, omits_zeros: bool, by_old_rules: bool = False
) -> NewRows:
    """`missing` says what becomes of empty cells. With `fill` they pass as NaN."""
    notes, found_ids = list(frame.notes), _ids(frame, layout)
    if omits_zeros and all(re.fullmatch(r"x\d+|y", name) for name in layout["columns"]):
        extra = [j for j, name in enumerate(frame.names) if name not in layout["columns"]]
        notes += _unknown_features(int(np.count_nonzero(frame.cells[extra])))
        frame = widen(frame, layout["columns"])
    used = [chosen["column"] for chosen in layout["inputs"]]
    frame = gaps.with_marks_emptied(matched(frame, layout), layout.get("missing_marks"), used)
    encoded = encoding.encode_inputs(frame, layout, wanted=np.ones(len(frame.cells), bool))

    problems = [gaps.describe_new_categories(*found) for found in encoded.new_categories]
    faults = [] if by_old_rules else encoded.stray_text
    if missing == "refuse":
        faults = encoded.empty
    problems += [f"{gap.describe()} Mend it, or remove the row." for gap in faults]
    if problems:
        raise BadInput("\n".join(problems[:20]))

    x, y = encoded.x, np.full(len(encoded.x), UNLABELLED, np.uint8)
    if text := text_column(layout):
        x = encoding.with_words(x, encoding.messages_in(frame, text["column"]), text["words"])
    if layout["target"] in frame.cells:
        y, _ = encoding.encode_target(frame, layout)
    notes += encoding.respellings(frame, layout, {})
    kept = np.delete(np.arange(len(y)), gaps.settle(encoded.empty, missing, notes))
    if not len(kept):
        raise BadInput(f"{notes[-1]} That leaves none. Fill in those cells.")
    if len(kept) < len(y):
        x, y = x[kept], y[kept]
        found_ids = {name: [own[row] for row in kept] for name, own in found_ids.items()}
    return NewRows({"row": (kept + 1).tolist()}, x, y, notes=notes, ids=found_ids)


def read_matrix(sheet: Sheet, layout: Layout, features: tuple[str, ...], shape: Any) -> NewRows:
    """Read images or sparse rows for a neuron that was trained on such."""
    x, notes = matrices.as_features(sheet, features, shape), list(sheet.notes)
    if sheet.omits_zeros:
        notes += _unknown_features(sheet.matrix.nnz - x.nnz)
    y = np.full(x.shape[0], UNLABELLED, np.uint8)
    if sheet.labels is not None:
        y, _ = encoding.encode_target(matrices.frame_of_labels(sheet), layout)
    return NewRows({"row": list(range(1, len(y) + 1))}, x, y, notes=notes)


def _unknown_features(values: int) -> list[str]:
    note = f"Left out {counted(values, 'value')} of features that the training data does not have."
    return [note] if values else []


def _ids(frame: Frame, layout: Layout) -> dict[str, list[str]]:
    """The column that names the rows. One that is called an id comes before any other."""
    names = layout["columns"]
    used = [layout["target"], *(chosen["column"] for chosen in layout["inputs"])]
    if frame.has_header and layout["named"]:
        keys = {name_key(names[j]) for j in used}
        spare = [j for j, name in enumerate(frame.names) if name_key(name) not in keys]
    elif len(frame.names) >= len(names) - 1 and min(used) > 0:
        spare = [0]
    else:
        return {}
    found = [j for j in spare if ids.has_id_name(frame.names[j])]
    found += [
        j for j in spare if j == 0 and frame.cells[0].is_unique and not ids.is_prose(frame, 0, 5)
    ]
    if not found:
        return {}
    j = found[0]
    typed = frame.as_typed(j) if frame.as_typed else list(map(cells.tidy, frame.cells[j]))
    is_nameless = frame.names[j] == INDEX_NAME or not frame.is_named(j)
    return {"id" if is_nameless else frame.names[j]: typed}
