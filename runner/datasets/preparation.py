"""Load, split and transform a dataset, each step once for all the runs that share it."""

import functools
import threading
from dataclasses import dataclass, replace

import numpy as np

from runner.datasets import fashion_files
from runner.datasets.base import (
    NO_FOLD,
    TEST,
    TRAIN,
    UNUSED,
    VALIDATION,
    DatasetSpec,
    Table,
    TableSpec,
)
from runner.datasets.fit_transform import fit_transform
from runner.datasets.removal import remove_rows
from runner.datasets.transform import Transform
from runner.datasets.vocabulary import with_vocabulary
from runner.errors import BadInput
from runner.examples import Examples, Indices, Labels, is_sparse
from runner.streams import stream, uniforms


@dataclass(frozen=True, eq=False)
class Data:
    """The rows of one trial, ready for a neuron."""

    table: Table
    rows: Indices  # where each example stands in the table
    transform: Transform
    examples: Examples

    @functools.cached_property
    def features(self) -> tuple[str, ...]:
        return self.transform.names(self.table.features)


_lock = threading.RLock()  # threads that want the same data wait for one load


def load_table(spec: DatasetSpec, seed: int, trial: int = 0) -> Table:
    if not spec.is_drawn:
        with _lock:
            first = _first_table(spec.source)
        if not first.is_drawn or seed == trial == 0:
            return first
    return spec.load(stream(seed, trial, "data"))


def prepare(
    spec: DatasetSpec, seed: int, trial: int = 0, fold: tuple[int, int] | None = None
) -> Data:
    chances = (spec.test_share, spec.validation_fraction, spec.noise, spec.max_train_rows)
    is_by_chance = spec.is_drawn or any(chances) or spec.removes_rows or fold
    with _lock:
        if not (is_by_chance or load_table(spec, 0).is_drawn):
            seed = trial = 0  # they change no row, part or label
        return _prepare(spec, seed, trial, fold)


def forget() -> None:
    """Files may have changed since the last call from Python."""
    for cache in (_first_table, _prepare, fashion_files.read_folder):
        cache.cache_clear()


@functools.lru_cache(maxsize=4)
def _first_table(source: DatasetSpec) -> Table:
    """The table of seed 0 and trial 0. Unless it turns out to be drawn, it serves them all."""
    return source.load(stream(0, 0, "data"))


@functools.lru_cache(maxsize=2)
def _prepare(spec: DatasetSpec, seed: int, trial: int, fold: tuple[int, int] | None) -> Data:
    table = load_table(spec, seed, trial)
    part, notes = _assign_parts(spec, table, seed, trial, fold)
    if notes:
        table = replace(table, notes=(*table.notes, *notes), whole=table)
    if table.word_count and isinstance(spec, TableSpec):
        table = with_vocabulary(table, np.flatnonzero(part == TRAIN), spec.max_words)
    train, validation, test = np.bincount(part, minlength=UNUSED).cumsum()[:UNUSED].tolist()
    if (part[:-1] <= part[1:]).all():
        rows, x, y = np.arange(test), table.x[:test], table.y[:test]
    else:
        rows = np.argsort(part, kind="stable")[:test]
        x, y = table.x[rows], table.y[rows]
    if spec.noise:
        flipped = _shuffled(validation, seed, trial, "noise")[: round(spec.noise * validation)]
        others = len(table.classes) - 1  # each of them is as likely
        shifts = 1 + uniforms(stream(seed, trial, "wrong class"), len(flipped)) * others
        y = y.copy()
        y[flipped] = (y[flipped] + shifts.astype(np.uint8)) % len(table.classes)
    transform = fit_transform(spec, table, x, train)
    x, divisor = transform.apply(x, table.divisor, train)
    if not is_sparse(x):
        x = np.ascontiguousarray(x)
    examples = Examples(x, y, (train, validation, test), divisor, len(table.classes))
    return Data(table, rows, transform, examples)


def _assign_parts(
    spec: DatasetSpec, table: Table, seed: int, trial: int, fold: tuple[int, int] | None
) -> tuple[Labels, list[str]]:
    """The part of each row, by stratified and seeded choices, and notes for the user.

    `fold` is (which, of how many).
    """
    part = np.zeros(len(table.y), np.uint8) if table.part is None else table.part.copy()
    notes = []
    if fold is not None:
        if spec.validation_fraction or spec.removed_to:
            key = "removed_to" if spec.removed_to else "validation_fraction"
            raise BadInput(
                f"folds makes its own validation rows. Remove dataset.{key}, or the folds."
            )
        part[part == VALIDATION] = UNUSED  # the user's own are kept for a run without folds
        if table.fold is not None:
            part[part == TRAIN] = UNUSED
            part[table.fold != NO_FOLD] = TRAIN
            part[table.fold == fold[0]] = VALIDATION

    def training_rows(purpose: str) -> list[Indices]:
        """The training rows of each class, shuffled."""
        rows = np.flatnonzero(part == TRAIN)
        rows = rows[_shuffled(len(rows), seed, trial, purpose)]
        return [rows[table.y[rows] == label] for label in range(len(table.classes))]

    for role, key, share in (
        (TEST, "test_fraction", spec.test_share),
        (VALIDATION, "validation_fraction", spec.validation_fraction),
    ):
        if not share:
            continue
        if (part == role).any():
            raise BadInput(f"The data has such rows already, so dataset.{key} must be 0.")
        for name, rows in zip(table.classes, training_rows(key), strict=True):
            if len(rows) < 2 and len(table.classes) > 2:
                continue  # the other classes still give rows to score
            if len(rows) < 2:
                raise BadInput(
                    f"Class {name} has {len(rows)} training row(s), too few to set some aside. "
                    f"Use dataset.{key}=0, or more rows."
                )
            part[rows[: _some_of(len(rows), share * len(rows))]] = role

    if spec.removes_rows:
        notes.append(remove_rows(spec, table, part, _shuffled(len(part), seed, trial, "removal")))
    if spec.max_train_rows is not None:
        by_class = training_rows("sample")
        for rows, wanted in zip(
            by_class, _sample_sizes(list(map(len, by_class)), spec.max_train_rows), strict=True
        ):
            part[rows[wanted:]] = UNUSED
    if fold is not None and table.fold is None:
        which, folds = fold
        by_class = training_rows("folds")
        by_class = [by_class[label] for label in classes_to_fold(list(map(len, by_class)))]
        fewest = min(map(len, by_class))
        if folds > fewest:
            raise BadInput(
                f"folds={folds} needs that many training rows of each class, but one class has "
                f"{fewest}. Use fewer folds or more rows."
            )
        part[np.concatenate(by_class)[which::folds]] = VALIDATION
    return part, notes


def classes_to_fold(counts: list[int]) -> list[int]:
    """The classes that go into folds, given their rows. In a layer, a lone row only trains."""
    with_several = [label for label, count in enumerate(counts) if count >= 2]
    return with_several if len(with_several) >= 2 else list(range(len(counts)))


def _sample_sizes(counts: list[int], size: int) -> list[int]:
    """Share out a sample among the classes, from the last to the first, leaving none without."""
    sizes: list[int] = []
    for place in reversed(range(len(counts))):
        available, before = sum(counts[: place + 1]), sum(counts[:place])
        wanted = min(max(round(size * counts[place] / max(available, 1)), 1), size - place)
        sizes.insert(0, min(max(wanted, size - before, 0), counts[place]))
        size -= sizes[0]
    return sizes


def _shuffled(count: int, seed: int, trial: int, purpose: str) -> Indices:
    return np.argsort(uniforms(stream(seed, trial, purpose), count), kind="stable")


def _some_of(total: int, ideal: float) -> int:
    """The whole number nearest to the ideal that is neither none nor all of the total."""
    return min(max(round(ideal), 1), total - 1)
