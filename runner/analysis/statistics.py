"""Means, and intervals that allow for the rows that trials share. See docs/mathematics.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runner.analysis.sampling import Sampling
from runner.examples import Floats
from runner.names import HELD_OUT

RISK = 0.05  # how often an interval may miss
_COUNTS = ("updates", "epochs", "best_epoch")
_LOSSES = ("loss", "loss_with_penalty")
_OF_ONE_CLASS = ("precision", "recall", "f1", "roc_auc")
_LOSS_VARIATION = 1.5  # a row's loss is taken to have this many times its mean as its deviation


@dataclass(frozen=True, slots=True)
class Spread:
    """`std` is the sample's, and the interval is one of the mean."""

    mean: float
    std: float | None = None
    median: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


def spread(values: Sequence[float] | Floats) -> Spread:
    count, first = len(values), float(values[0])
    if count == 1:
        return Spread(first)
    array = np.asarray(values, np.float64)
    if (array == first).all():
        return Spread(first, 0.0, first)
    with np.errstate(all="ignore"):
        return Spread(float(array.mean()), float(array.std(ddof=1)), float(np.median(array)))


@dataclass(frozen=True)
class Trials:
    """So many measurements of one metric, on rows that were sampled in this way."""

    metric: str
    count: int
    sampling: Sampling

    @property
    def part(self) -> str:
        part = self.metric.partition("_")[0]
        return part if part in self.sampling.rows else "train"

    @property
    def tables(self) -> float:
        """On how many independent tables the trials were made."""
        if not self.sampling.is_drawn or self.metric.startswith(HELD_OUT):
            return 1
        return max(self.count / self.sampling.folds, 1)

    @property
    def rows(self) -> float:
        """How many rows one measurement rests on."""
        sampling, training = self.sampling, self.sampling.rows["train"]
        rows: float = sampling.rows[self.part]
        if self.metric.startswith(HELD_OUT):
            folds, used = sampling.held_out_folds
            rows = training * used / folds
        if self.metric.endswith(_OF_ONE_CLASS):
            rows *= sampling.rarer / training
        return 1 if self.metric == "converged" else max(rows, 1)

    def margin(self, variance: float, row_variance: float, risk: float = RISK) -> float:
        """Half the width of the mean's interval, given the variance of the trials and of a row."""
        variance_of_mean, quantile = self._error(variance, row_variance, risk)
        return quantile * math.sqrt(variance_of_mean)

    def _error(self, variance: float, row_variance: float, risk: float) -> tuple[float, float]:
        """The variance of the mean, and how many of its deviations the interval must reach."""
        from scipy.special import stdtrit  # slow to import, and a single run does without it

        sampling = self.sampling
        rows, pool = sampling.rows[self.part], sampling.pools[self.part]
        are_the_same = rows == pool or self.part == "train"  # training rows very nearly are
        seen, unseen = variance / self.count, 0.0
        if sampling.is_exhaustive:
            pass  # there are no other rows that could have given another result
        elif self.count == 1 or (are_the_same and self.tables < self.count):
            unseen = row_variance / self.rows / self.tables  # the same rows cannot show their luck
        elif self.tables < self.count:
            seen += variance * rows / (pool - rows) / self.tables  # Nadeau and Bengio's correction
        freedom = max(self.count - 1.0, 1.0)
        if unseen:  # Welch and Satterthwaite: only what was seen is uncertain
            freedom = freedom * min((seen + unseen) / seen, 1e3) ** 2 if seen else 1e6
        return seen + unseen, float(stdtrit(freedom, 1 - risk / 2))

    def row_variance(self, mean: float) -> float:
        """How much one row's score varies from row to row."""
        if self.metric in (*_COUNTS, "converged"):
            return 0.0
        if self.metric.endswith(_LOSSES):
            return _LOSS_VARIATION * mean * _LOSS_VARIATION * mean
        return max(mean * (1 - mean), 0.0)

    def interval(self, mean: float, variance: float, most_epochs: float) -> tuple[float, float]:
        """The 95% interval of the mean, inside the metric's range."""
        sampling = self.sampling
        if sampling.is_exhaustive and not (sampling.has_chance or variance):
            return mean, mean  # every trial is the same run, on all the rows that there are
        if self.metric in _COUNTS or self.metric.endswith(_LOSSES):
            margin = self.margin(variance, self.row_variance(mean))
            highest = most_epochs if self.metric in ("epochs", "best_epoch") else math.inf
            return max(mean - margin, 0.0), min(mean + margin, highest)

        # Wilson's interval of a share, for as many independent rows as the trials are worth.
        variance_of_mean, t = self._error(variance, self.row_variance(mean), RISK)
        worth = self.rows * self.count
        if not sampling.is_exhaustive and self.metric != "converged":
            pool = self.rows * sampling.pools[self.part] / sampling.rows[self.part]
            worth = min(worth, pool * self.tables)
        if variance_of_mean and 0 < mean < 1:
            worth = min(worth, mean * (1 - mean) / variance_of_mean)
        pull = t * t / worth
        centre = (mean + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * max(mean * (1 - mean), 0.0) + pull * pull / 4) / (1 + pull)
        return max(min(centre - margin, mean), 0.0), min(max(centre + margin, mean), 1.0)
