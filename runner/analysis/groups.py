"""The runs of one setting, and what they say together."""

import functools
import math
from collections import Counter
from dataclasses import dataclass, field, replace

from runner.analysis.finished import FinishedRun
from runner.analysis.statistics import Spread, Trials, spread
from runner.config.params import Settings
from runner.config.rates import MOST_EPOCHS
from runner.config.spec import EPOCHS
from runner.names import HELD_OUT, MEASURES


@dataclass(eq=False)
class Group:
    """The runs of one setting: they differ only in their seeds."""

    runs: list[FinishedRun]
    is_one_setting: bool = True  # different settings have no common mean to give an interval of
    _spreads: dict[str, Spread | None] = field(default_factory=dict)

    @functools.cached_property
    def first(self) -> FinishedRun:
        """The run with the lowest seed. It stands for the setting, and has its held-out score."""
        return min(self.runs, key=lambda run: run.settings["seed"])

    @property
    def settings(self) -> Settings:
        return self.runs[0].settings

    @property
    def kind(self) -> tuple[str, str]:
        return self.settings["neuron"], self.settings["activation"]

    @functools.cached_property
    def outcomes(self) -> Counter[str]:
        return Counter(run.outcome for run in self.runs)

    def mean(self, metric: str) -> float | None:
        found = self.spread(metric)
        return None if found is None else found.mean

    def spread(self, metric: str) -> Spread | None:
        """The spread over the seeds, or over a lone run's trials; None if a run lacks it."""
        if metric not in self._spreads:
            self._spreads[metric] = self._spread(metric)
        return self._spreads[metric]

    def _runs_for(self, metric: str) -> list[FinishedRun]:
        return [self.first] if metric.startswith(HELD_OUT) and self.is_one_setting else self.runs

    def _spread(self, metric: str) -> Spread | None:
        runs = self._runs_for(metric)
        if any(metric not in run.metrics for run in runs):
            return None
        found = spread([run.metrics[metric] for run in runs])
        if len(runs) == 1 and not metric.startswith(HELD_OUT):  # its folds serve only `margin`
            stored = runs[0].metrics
            found = Spread(found.mean, stored.get(f"{metric}_std"), stored.get(f"{metric}_median"))
        if found.std is None or (measured := self._trials(metric, found)) is None:
            return found
        trials, variance = measured
        most_epochs = max(run.settings["training.epochs"] for run in runs)
        if EPOCHS in self.settings.get("from_rows", ()):
            most_epochs = max(most_epochs, MOST_EPOCHS)
        low, high = trials.interval(found.mean, variance, most_epochs)
        return replace(found, ci_low=low, ci_high=high)

    def _trials(self, metric: str, found: Spread) -> tuple[Trials, float] | None:
        """All the trials of all the seeds, and their variance."""
        sampling, runs = self.first.sampling, self._runs_for(metric)
        if (
            sampling is None
            or not (metric in MEASURES or metric.endswith("_recall"))
            or not self.is_one_setting
        ):
            return None
        each = sampling.held_out_folds[1] if metric.startswith(HELD_OUT) else sampling.trials
        if f"{metric}_std" not in self.first.metrics:
            each = 1
        squares = 0.0
        for run in runs:
            within, between = run.metrics.get(f"{metric}_std", 0), run.metrics[metric] - found.mean
            squares += (each - 1) * within * within + each * between * between
        count = each * len(runs)
        if not math.isfinite(squares):
            return None
        return Trials(metric, count, sampling), squares / max(count - 1, 1)

    def margin(self, metric: str) -> float:
        """How far luck may have moved the mean."""
        found = self.spread(metric)
        if found is None or (measured := self._trials(metric, found)) is None:
            return 0.0
        trials, variance = measured
        return trials.margin(variance, trials.row_variance(found.mean))
