"""Decide which labels of the target column are the two classes."""

from collections import Counter

import numpy as np

from runner.datasets.readers import advice, cells
from runner.datasets.readers.frame import Frame
from runner.errors import BadInput, Doubt
from runner.names import counted, listed

_MOST_LABELS = 1000
_MOST_LABELS_SHOWN = 12
_POSITIVE_WORDS = {"yes", "y", "true", "t", "spam", "positive", "pos", "pass", "+"}


class _Tally:
    """The labels of a column over all files, by their comparable spelling."""

    def __init__(self, frames: list[Frame], j: int) -> None:
        self.counts: Counter[str] = Counter()
        self.shown: dict[str, str] = {}
        self.first_row: dict[str, int] = {}
        for frame in frames:
            _, values = frame.distinct(j)
            if len(values) > _MOST_LABELS:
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
        notes.append(f"Left out {rows} whose {frames[0].names[target]!r} is {names}.")
    gathered = [key for key in labels if key not in chosen and rest is not None]
    if gathered:
        rows = counted(sum(tally.counts[key] for key in gathered), "row")
        names = listed([tally.shown[key] for key in gathered])
        notes.append(f"The class rest has the {rows} whose {frames[0].names[target]!r} is {names}.")
    return labels, (tally.shown.get(chosen[0], "rest"), tally.shown.get(chosen[1], "rest"))


def _only_two(tally: _Tally, frame: Frame, target: int) -> list[str]:
    """The negative and the positive label of a column that must hold no others."""
    count = len(tally.counts)
    commonest = sorted((key for key, _ in tally.counts.most_common(2)), key=_positiveness)
    pair = tuple(tally.shown[key] for key in commonest)
    where = f"Column {frame.names[target]!r} of {frame.source}"
    if count == 2 and cells.looks_like_amounts(commonest):
        raise Doubt(
            f"{where} holds {pair[0]} and {pair[1]}. Are these two classes, or real values for the "
            "output to reach? neuron-runner learns classes only. If they are classes, "
            "dataset.classes says so.",
            {"classes": pair},
        )
    if count == 2:
        return commonest
    if count > _MOST_LABELS_SHOWN:
        raise _not_a_target(frame, target, count)
    problem = f"{where} must hold two classes, and holds {count}: {tally}."
    if count < 2:
        raise BadInput(f"{problem} Name another dataset.target.")

    lowest = min(tally.counts, key=_positiveness)
    one_and_rest = (tally.shown[lowest], "rest")
    remedy = (
        f"{advice.override('dataset.classes', one_and_rest)} sets one against all the others, and "
        f"{advice.override('dataset.classes', pair)} leaves the other rows out."
    )
    # Numbers from 0 are usually none and then degrees of something, unless the rest are slips.
    are_degrees = lowest == "0" and not cells.looks_like_amounts(tally.counts)
    others = tally.counts.total() - sum(tally.counts[key] for key in commonest)
    raise Doubt(
        f"{problem} {remedy}", {"classes": one_and_rest if are_degrees and others > 1 else pair}
    )


def _positiveness(key: str) -> tuple[float, bool, str]:
    return cells.as_number(key, ".") or 0, key in _POSITIVE_WORDS, key


def _not_a_target(frame: Frame, target: int, count: int) -> BadInput:
    return BadInput(
        f"Column {frame.names[target]!r} of {frame.source} has {count:,} different values, so it "
        "is not two classes. neuron-runner learns classes only, so name a column of them in "
        "dataset.target, or a file of them in dataset.target_path."
    )
