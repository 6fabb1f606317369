"""Decide which rows train, validate and test. Every choice is stratified and seeded."""

import numpy as np

from runner.datasets.base import TEST, TRAIN, VALIDATION, DatasetSpec, Table
from runner.errors import BadInput
from runner.examples import Indices, Labels
from runner.streams import stream, uniforms

UNUSED = 3


def is_random(spec: DatasetSpec) -> bool:
    """Whether the seed changes the rows, their parts or their labels."""
    chances = (spec.test_share, spec.validation_fraction, spec.noise, spec.max_train_rows)
    return spec.is_drawn or any(chances)


def assign_parts(
    spec: DatasetSpec, table: Table, seed: int, trial: int, fold: tuple[int, int] | None
) -> Labels:
    """TRAIN, VALIDATION, TEST or UNUSED for each row. `fold` is (which, of how many)."""
    part = np.zeros(len(table.y), np.uint8) if table.part is None else table.part.copy()

    def training_rows(purpose: str) -> list[Indices]:
        """The training rows of each class, shuffled."""
        rows = np.flatnonzero(part == TRAIN)
        rows = rows[_shuffled(len(rows), seed, trial, purpose)]
        return [rows[table.y[rows] == label] for label in (0, 1)]

    for role, key, share in (
        (TEST, "test_fraction", spec.test_share),
        (VALIDATION, "validation_fraction", spec.validation_fraction),
    ):
        if not share:
            continue
        if (part == role).any():
            raise BadInput(f"The data has such rows already, so dataset.{key} must be 0.")
        for name, rows in zip(table.classes, training_rows(key), strict=True):
            if len(rows) < 2:
                raise BadInput(
                    f"Class {name} has {len(rows)} training row(s), too few to set some aside. "
                    f"Use dataset.{key}=0, or more rows."
                )
            part[rows[: _some_of(len(rows), share * len(rows))]] = role

    if spec.max_train_rows is not None:
        negatives, positives = training_rows("sample")
        size, available = spec.max_train_rows, len(negatives) + len(positives)
        if size < available:
            wanted = _some_of(size, size * len(positives) / available)
            wanted = min(max(wanted, size - len(negatives)), len(positives))
            part[positives[wanted:]] = UNUSED
            part[negatives[size - wanted :]] = UNUSED

    if fold is not None:
        which, folds = fold
        if (part == VALIDATION).any():
            raise BadInput("folds makes its own validation rows. Remove the others, or folds.")
        by_class = training_rows("folds")
        fewest = min(map(len, by_class))
        if folds > fewest:
            raise BadInput(
                f"folds={folds} needs that many training rows of each class, but one class has "
                f"{fewest}. Use fewer folds or more rows."
            )
        part[np.concatenate(by_class)[which::folds]] = VALIDATION
    return part


def flip_labels(y: Labels, rows: int, share: float, seed: int, trial: int) -> Labels:
    """Flip that share of the labels in the first so many rows."""
    order = _shuffled(rows, seed, trial, "noise")
    noisy = y.copy()
    noisy[order[: round(share * rows)]] ^= 1
    return noisy


def _shuffled(count: int, seed: int, trial: int, purpose: str) -> Indices:
    return np.argsort(uniforms(stream(seed, trial, purpose), count), kind="stable")


def _some_of(total: int, ideal: float) -> int:
    """The whole number nearest to the ideal that is neither none nor all of the total."""
    return min(max(round(ideal), 1), total - 1)
