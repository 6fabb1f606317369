"""Where a run's rows come from, which says how much its trials have in common."""

from dataclasses import dataclass

import numpy as np

from runner.config.spec import RunSpec
from runner.datasets.base import NO_FOLD, TRAIN
from runner.datasets.logic import ByHand
from runner.datasets.preparation import Data, classes_to_fold

MOST_FOLDS = 5
LARGE = 5000  # with this many training rows, one fold is enough to score a setting


@dataclass(frozen=True, slots=True)
class Sampling:
    is_complete: bool  # a truth table or typed points: these rows are all that there are
    is_drawn: bool  # each seed and repeat has new rows
    has_chance: bool  # the seed decides the rows, the start or the order
    rows: dict[str, int]  # in each part of one trial
    pools: dict[str, int]  # how many rows each part is picked from; its own number if it is fixed
    rarer: int  # the training rows of the smallest class that goes into folds
    folds: int
    trials: int
    files_hash: str = ""

    @property
    def is_exhaustive(self) -> bool:
        """Whether every trial is trained and scored on all the rows that there are."""
        return self.is_complete and self.pools == self.rows

    @property
    def held_out_folds(self) -> tuple[int, int]:
        """Into how many folds the training rows go to score a setting, and how many are used."""
        folds = min(MOST_FOLDS, self.rarer)
        return folds, 1 if self.rows["train"] >= LARGE else folds


def sampling_of(spec: RunSpec, data: Data) -> Sampling:
    """`data` is the first trial's, with no fold set aside."""
    dataset, table, learner = spec.dataset, data.table, spec.learner
    rows = {part: span.stop - span.start for part, span in data.examples.parts.items()}
    training = rows["train"]
    pools = dict(rows)
    if spec.folds:  # every fold has the same test rows, and nearly the same training rows
        in_folds = training if table.fold is None else int((table.fold != NO_FOLD).sum())
        rows["validation"], pools["validation"] = in_folds // spec.folds, in_folds
    else:
        free = len(table.y) if table.part is None else int((table.part == TRAIN).sum())
        pools["train"] = free
        if dataset.test_share:
            pools["test"] = free
        if dataset.validation_fraction or (dataset.removed_to and "validation" in rows):
            pools["validation"] = free - rows["test"] if dataset.test_share else free

    has_random_rows = table.is_drawn or pools != rows or dataset.noise > 0
    is_shuffled = learner.training.order != "stored" and learner.training.batch_size != "all"
    starts_at_random = learner.neuron.weights in ("uniform", "normal")
    by_class = np.bincount(table.y[data.rows[:training]], minlength=len(table.classes))
    return Sampling(
        is_complete=isinstance(dataset, ByHand) or table.is_truth_table,
        is_drawn=table.is_drawn,
        has_chance=has_random_rows or is_shuffled or starts_at_random,
        rows=rows,
        pools=pools,
        rarer=int(by_class[classes_to_fold(by_class.tolist())].min()),
        folds=spec.folds or 1,
        trials=spec.repeats * (spec.folds or 1),
        files_hash=table.files_hash,
    )
