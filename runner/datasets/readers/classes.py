"""Decide which labels of the target column are the classes."""

from collections import Counter

import numpy as np

from runner.datasets.readers import advice, cells
from runner.datasets.readers.frame import Frame
from runner.datasets.readers.target import CLASSES_ONLY
from runner.errors import BadInput, Doubt, LacksClass, closest
from runner.examples import MOST_CLASSES
from runner.names import counted, joined, listed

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

    def add_absent(self, label: str) -> None:
        key = cells.label_key(cells.tidy(label))
        self.counts.setdefault(key, 0)
        self.shown.setdefault(key, label)

    def __str__(self) -> str:
        found = []
        for key, count in (+self.counts).most_common(_MOST_LABELS_SHOWN):
            rows = f"{count} rows" if count > 1 else f"only row {self.first_row[key]}"
            found.append(f"{self.shown[key]} ({rows})")
        return ", ".join(found)


def choose_classes(
    frames: list[Frame],
    target: int,
    wanted: tuple[str, ...] | str | None,
    notes: list[str],
    also: tuple[str, ...] = (),
) -> tuple[dict[str, int | None], tuple[str, ...]]:
    """Each label's class (None if its rows are left out), and the names of the classes.

    The labels in `also` count even if no row has them.
    """
    tally = _Tally(frames, target)
    for label in also:
        tally.add_absent(label)
    if not isinstance(wanted, tuple):
        keys = _every_label(tally, frames[0], target, is_asked_for=wanted == "all" or bool(also))
        # Grades of an illness, say, where many rows have none. Digits are about equally common.
        (commonest, most), (_, next_most) = tally.counts.most_common(2)
        is_graded = len(keys) > 2 and commonest == keys[0] == "0" and most >= 1.5 * next_most
        if is_graded and wanted is None:
            none_or_some = advice.override("dataset.classes", ("0", "rest"))
            notes.append(f"If 0 means none, {none_or_some} sets it against all the others.")
        return {key: y for y, key in enumerate(keys)}, tuple(tally.shown[key] for key in keys)

    chosen = [cells.label_key(cells.tidy(label)) for label in wanted]
    for label, key in zip(wanted, chosen, strict=True):
        if chosen.count(key) > 1:
            raise BadInput(f"dataset.classes names {label} twice. Name each class once.")
    rest = None  # the class of all labels that are not named
    for y, key in enumerate(chosen):
        if key not in tally.counts:
            if key != "rest":
                raise LacksClass(
                    f"dataset.classes: column {frames[0].names[target]!r} has no {wanted[y]!r}. "
                    f"It holds {tally}.",
                    tally.shown.values(),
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
    return labels, tuple(tally.shown.get(key, "rest") for key in chosen)


def _every_label(tally: _Tally, frame: Frame, target: int, is_asked_for: bool) -> list[str]:
    """The labels in the order of their classes, if they look like classes or the user says so."""
    count, where = len(tally.counts), f"Column {frame.names[target]!r} of {frame.source}"
    if count < 2:
        raise LacksClass(
            f"{where} must hold two classes or more, and holds {count}: {tally}. Name another "
            "dataset.target.",
            tally.shown.values(),
        )
    if count > MOST_CLASSES:
        raise _not_a_target(frame, target, count)
    keys = sorted(tally.counts, key=_positiveness if count == 2 else _in_order)
    if is_asked_for:
        return keys

    numbers = [number for key in keys if (number := cells.as_number(key, ".")) is not None]
    has_gaps = len(numbers) == count > 2 and (count > 30 or np.ptp(numbers) >= 2 * count)
    rare = [key for key in keys if tally.counts[key] == 1 and tally.counts.total() > count]
    slips = [key for key in keys if _is_slip(key, tally)]
    usual = [tally.shown[key] for key in keys if key not in (*rare, *slips)]
    are_amounts = cells.looks_like_amounts(usual) or (has_gaps and count > _MOST_LABELS_SHOWN)
    if count > 2 and (rare or slips) and len(usual) >= max(2, count / 2) and not are_amounts:
        pair = [tally.shown[key] for key, _ in tally.counts.most_common(2)]
        choices = {
            "sets one class against all the others": (tally.shown[keys[0]], "rest"),
            "leaves out all but two": tuple(sorted(pair, key=lambda k: _positiveness(k.lower()))),
            "trains a neuron for each": "all",
        }
        remedies = [
            f"{advice.override('dataset.classes', c)} {does}" for does, c in choices.items()
        ]
        problem = f"{where} holds {count} labels, and a rare one may be a slip: {tally}."
        answer = (
            choices["trains a neuron for each"]
            if len(numbers) == count and count > 3
            else tuple(usual)
        )
        raise Doubt(f"{problem} Mend it, or choose: {joined(remedies)}.", {"classes": answer})
    if cells.looks_like_amounts(keys) or has_gaps or (count > 2 and len(rare) > count / 2):
        if count > _MOST_LABELS_SHOWN:
            raise _not_a_target(frame, target, count)
        raise Doubt(
            f"{where} holds {joined([tally.shown[key] for key in keys])}. Are these classes, or "
            "real values for the output to reach? neuron-runner learns classes only. If they are "
            "classes, dataset.classes says so.",
            {"classes": tuple(tally.shown[key] for key in keys) if count == 2 else "all"},
        )
    return keys


def _is_slip(key: str, tally: _Tally) -> bool:
    """Whether a word is nearly one that is ten times as common."""
    common = [other for other, rows in tally.counts.items() if rows >= 10 * tally.counts[key]]
    return not cells.could_be_number(key) and closest(key, common) is not None


def _in_order(key: str) -> tuple[float, str]:
    return cells.as_number(key, ".") or 0, key


def _positiveness(key: str) -> tuple[float, bool, str]:
    return cells.as_number(key, ".") or 0, key in _POSITIVE_WORDS, key


def _not_a_target(frame: Frame, target: int, count: int) -> BadInput:
    remedy = "Name a column of classes in dataset.target, or a file of them in dataset.target_path"
    if count <= MOST_CLASSES:
        remedy += "; or, if these are classes, add dataset.classes=all"
    return BadInput(
        f"Column {frame.names[target]!r} of {frame.source} has {count:,} different values. "
        f"{CLASSES_ONLY} {remedy}."
    )
