"""From sheets to a table to train on: find the target, the inputs and the classes, and encode."""

import functools
from dataclasses import dataclass

import numpy as np

from runner.datasets.base import NO_FOLD, TEST, TRAIN, Table, TableSpec
from runner.datasets.readers import columns, encoding, gaps, matrices
from runner.datasets.readers.classes import choose_classes
from runner.datasets.readers.encoding import UNLABELLED, Encoded
from runner.datasets.readers.formats import Sheet
from runner.datasets.readers.frame import Frame, holds_numbers, widen
from runner.datasets.readers.giveaways import giveaway_notes
from runner.datasets.readers.header import settle_header
from runner.datasets.readers.label_files import (
    are_headed_by_pandas,
    only_labels,
    read_labels,
    with_labels,
)
from runner.datasets.readers.layout import Layout, feature_names, text_column, without_text
from runner.datasets.readers.matching import matched
from runner.datasets.readers.questions import raise_together
from runner.datasets.readers.target import choose_target
from runner.errors import BadInput, Doubt, LacksClass
from runner.examples import MOST_CELLS, Indices, Inputs, Labels
from runner.names import counted


@dataclass(frozen=True)
class Source:
    sheet: Sheet
    labels: Sheet | None = None  # where they have a file of their own
    fold: int = NO_FOLD


@dataclass(frozen=True)
class Columns:
    """The frames of all the sources, and what their columns are for."""

    frames: list[Frame]
    layout: Layout
    split: int | None = None


class TableReader:
    """Reads a table under one spec after another, and parses each sheet only once."""

    def __init__(self, labels: tuple[str, ...] = ()) -> None:
        """`labels` are those of a dataset that is drawn, of which one draw may lack some."""
        self._labels = labels
        self._settle = functools.cache(settle_header)

    def read(self, sources: list[Source], spec: TableSpec) -> Table:
        """The rows of all the sources. The first decides what the columns are."""
        notes: list[str] = []
        sheets = [source.sheet for source in sources]
        is_matrix = matrices.stay_whole(sheets, spec)
        found = self._labels_alone(sources) if is_matrix else self._columns(sources, spec, notes)
        frames, layout = found.frames, found.layout
        if is_matrix:
            notes += dict.fromkeys(note for sheet in sheets for note in sheet.notes)
        layout["labels"], classes = choose_classes(
            frames, layout["target"], spec.classes, notes, self._labels
        )
        if spec.missing_marks:
            layout["missing_marks"] = list(spec.missing_marks)
        if len(feature_names(layout)) * sum(len(frame.cells) for frame in frames) > MOST_CELLS:
            raise BadInput(
                f"Encoded, the table passes {MOST_CELLS:,} cells. Name fewer dataset.features."
            )

        x, y = _encode(frames, layout, spec, notes)
        part = _parts(found, sheets)
        for label, name in enumerate(classes):
            if not (self._labels or ((part == TRAIN) & (y == label)).any()):
                has_gaps = spec.missing != "refuse" and (y == UNLABELLED).any()
                cause = (
                    f"{notes[-1]} Mend them, or leave a column out"
                    if has_gaps
                    else "Check the split"
                )
                raise LacksClass(
                    f"No training row of {frames[0].source} is of class {name}. {cause}.", classes
                )
        is_training = (part == TRAIN) & (y != UNLABELLED)
        notes += giveaway_notes(frames[0], without_text(layout), x, y, is_training)

        word_count = 0
        if is_matrix:
            x, features = matrices.stacked(sheets)
        else:
            if text := text_column(layout):
                messages = [m for f in frames for m in encoding.messages_in(f, text["column"])]
                text["words"] = sorted(set().union(*messages))
                if not text["words"]:
                    raise BadInput("The column in dataset.text holds no words. Name another.")
                x, word_count = encoding.with_words(x, messages, text["words"]), len(text["words"])
            features = feature_names(layout)
        kept = y != UNLABELLED
        fold = _folds(sources, frames, kept)
        if not kept.all():
            x, y, part = x[kept], y[kept], part[kept]
        return Table(
            x,
            y,
            features,
            classes,
            part=part,
            image_shape=sheets[0].image_shape if is_matrix else None,
            notes=tuple(notes),
            layout=layout,
            word_count=word_count,
            fold=fold,
        )

    def _labels_alone(self, sources: list[Source]) -> Columns:
        frames = []
        for source in sources:
            sheet = source.sheet
            if source.labels:
                labels = read_labels(
                    source.labels, self._settle, sheet.matrix.shape[0], sheet.source
                )
                frames.append(only_labels(labels))
            elif sheet.labels is not None:
                frames.append(matrices.frame_of_labels(sheet))
            else:
                raise _unlabelled(source, "no labels")
        layout = Layout(columns=frames[0].names, named=True, target=0, labels={}, inputs=[])
        return Columns(frames, layout)

    def _frame(self, source: Source, spec: TableSpec, likely_header: bool | None = None) -> Frame:
        header, decimal = getattr(spec, "header", None), getattr(spec, "decimal", None)
        frame = self._settle(source.sheet, likely_header if header is None else header, decimal)
        if source.labels is None:
            return frame
        labels = read_labels(
            source.labels, self._settle, len(frame.cells), frame.source, frame.has_header
        )
        if header is None and source.sheet.names is None and are_headed_by_pandas(frame, labels):
            raise Doubt(
                f"The first rows of {frame.source} and {labels.source} could be data, or the "
                "numbers that pandas gives to columns with no names. dataset.header says which.",
                {"header": True},
                {"header": False},
            )
        return with_labels(frame, labels)

    def _columns(self, sources: list[Source], spec: TableSpec, notes: list[str]) -> Columns:
        frames = [self._frame(sources[0], spec)]
        # Among words alone, a first row can look like names. It is not, if the first file has none.
        is_all_words = not any(holds_numbers(frames[0].cells[j]) for j in frames[0].cells)
        header = False if is_all_words and not frames[0].has_header else None
        frames += [self._frame(source, spec, header) for source in sources[1:]]
        if all(source.sheet.omits_zeros for source in sources):
            names = [name for frame in frames for name in frame.names]
            frames = [widen(frame, names) for frame in frames]
        main, *others = frames
        is_last = sources[0].sheet.ends_in_target or sources[0].labels is not None
        target = choose_target(main, spec, others, is_last)
        split = None if spec.split is None else main.find(spec.split, "dataset.split")
        if target == split:
            raise BadInput(
                "dataset.split is the target column. Name the classes in dataset.target."
            )
        notes.append(f"The target is column {main.names[target]!r}.")
        notes += [note for frame in frames for note in frame.notes]

        usable = [j for j in range(len(main.names)) if j not in (target, split)]
        unmarked = gaps.with_marks_emptied(main, spec.missing_marks, usable)
        inputs = columns.choose_inputs(unmarked, spec, target, split, notes)
        layout = Layout(
            columns=main.names, named=main.has_header, target=target, labels={}, inputs=inputs
        )
        frames = [unmarked]
        for frame, source in zip(others, sources[1:], strict=True):
            frame = matched(frame, layout, also_needed=split)
            if target not in frame.cells:
                raise _unlabelled(source, f"no column {main.names[target]!r}")
            used = [chosen["column"] for chosen in inputs]
            frames.append(gaps.with_marks_emptied(frame, spec.missing_marks, used))
        if sources[0].fold != NO_FOLD:  # the folds together are the training rows
            folds = [f for f, source in zip(frames, sources, strict=True) if source.fold != NO_FOLD]
            columns.add_categories(inputs, folds)
        columns.note_categories(main, inputs, notes)
        return Columns(frames, layout, split)


def _unlabelled(source: Source, lack: str) -> BadInput:
    sheet = source.sheet
    if source.fold != NO_FOLD:
        return BadInput(f"{sheet.source} has {lack}. Give each fold's file its rows' classes.")
    if sheet.part == TRAIN:
        return BadInput(f"{sheet.source} has {lack}. Name their file in dataset.target_path.")
    role = "test" if sheet.part == TEST else "validation"
    return Doubt(
        f"{sheet.source} has {lack}, so it cannot score a neuron. Train without it, and then "
        f"classify its rows with `neuron predict last FILE`. If its labels have a file of their "
        f"own, name that in dataset.{role}_target_path.",
        {f"{role}_path": None},
    )


def _parts(found: Columns, sheets: list[Sheet]) -> Labels:
    parts = []
    for frame, sheet in zip(found.frames, sheets, strict=True):
        part = np.full(len(frame.cells), sheet.part, np.uint8)
        if found.split is not None:
            part = np.maximum(part, encoding.encode_split(frame, found.split))
        parts.append(part)
    return np.concatenate(parts)


def _folds(sources: list[Source], frames: list[Frame], kept: gaps.Rows) -> Indices | None:
    """The fold of each row that is kept, if some of the sources are folds."""
    if all(source.fold == NO_FOLD for source in sources):
        return None
    sizes = [len(frame.cells) for frame in frames]
    fold: Indices = np.repeat(np.array([source.fold for source in sources], np.int64), sizes)[kept]
    for source in sources:
        if source.fold != NO_FOLD and source.fold not in fold:
            raise BadInput(
                f"No row of {source.sheet.source} is left. Remove it from dataset.fold_paths."
            )
    return fold


def _encode(
    frames: list[Frame], layout: Layout, spec: TableSpec, notes: list[str]
) -> tuple[Inputs, Labels]:
    """The inputs and classes of all the frames, with UNLABELLED for the rows to leave out."""
    targets = [encoding.encode_target(frame, layout) for frame in frames]
    encoded = []
    for frame, (y, _) in zip(frames, targets, strict=True):
        encoded.append(encoding.encode_inputs(frame, layout, wanted=y != UNLABELLED))
    if spec.reader_version > 1:
        _refuse_what_is_not_empty(encoded)
    empty = [gap for _, gap in targets if gap.rows.any()]
    empty += [gap for one in encoded for gap in one.empty]
    if empty and spec.missing == "refuse":
        raise gaps.doubt_about_empty_cells(empty, len(layout["inputs"]))

    spellings: dict[tuple[int, str], str] = {}
    for frame, (y, unlabelled), one in zip(frames, targets, encoded, strict=True):
        notes += encoding.respellings(frame, layout, spellings)
        if unlabelled.rows.any():
            rows = counted(int(unlabelled.rows.sum()), "row")
            notes.append(f"Dropped {rows} of {frame.source} with no class in {unlabelled.name}.")
        dropped = gaps.settle(one.empty, spec.missing, notes)
        y[dropped] = UNLABELLED
    x = encoded[0].x if len(encoded) == 1 else np.concatenate([one.x for one in encoded])
    return x, np.concatenate([y for y, _ in targets])


def _refuse_what_is_not_empty(encoded: list[Encoded]) -> None:
    doubts = []
    for one in encoded:
        doubts += [gaps.doubt_about_text(gap, one is encoded[0]) for gap in one.stray_text]
        doubts += [gaps.doubt_about_categories(*found) for found in one.new_categories]
    raise_together(doubts)
