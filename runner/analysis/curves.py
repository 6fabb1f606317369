"""The learning curves of a sweep: which settings to show, and each one's seeds taken together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runner.analysis.activations import evenly
from runner.analysis.finished import FinishedRun
from runner.analysis.groups import Group
from runner.analysis.ranking import Ranking, score
from runner.examples import Floats
from runner.model.result_file import Curve

CurveReader = Callable[[FinishedRun], dict[str, Curve]]


@dataclass(frozen=True)
class Band:
    """One measure over the epochs: its mean over the seeds, and their lowest and highest."""

    epochs: Floats
    mean: Floats
    low: Floats
    high: Floats

    @property
    def settled(self) -> float:
        """The last epoch at which the mean was still some way from its end."""
        is_far = abs(self.mean - self.mean[-1]) > 0.02 * np.ptp(self.mean)
        return float(self.epochs[is_far].max(initial=0))


def band_of(curves: list[Curve]) -> Band:
    """A seed that stopped early keeps its last value, as its neuron does."""
    epochs = np.unique(np.concatenate([curve["epochs"] for curve in curves]))
    values = np.array([np.interp(epochs, curve["epochs"], curve["values"]) for curve in curves])
    return Band(epochs, (values / len(values)).sum(axis=0), values.min(axis=0), values.max(axis=0))


def bands_of(group: Group, read: CurveReader, most_seeds: int) -> dict[str, Band]:
    """A band for each measure that the setting's first few seeds all have."""
    runs = sorted(group.runs, key=lambda run: run.settings["seed"])[:most_seeds]
    seeds = [read(run) for run in runs]
    bands = {}
    for name in seeds[0]:
        if all(name in curves and curves[name]["epochs"] for curves in seeds):
            bands[name] = band_of([curves[name] for curves in seeds])
    if "epoch_validation_accuracy" in bands:  # the plain name then has only the best so far
        bands["validation_accuracy"] = bands["epoch_validation_accuracy"]
    return bands


def best_first(ranking: Ranking) -> list[Group]:
    def place(group: Group) -> tuple[bool, bool, tuple[float, float]]:
        has_diverged = "diverged" in group.outcomes
        return group is not ranking.winner, has_diverged, score(group, ranking.metric)

    return sorted(ranking.groups, key=place)


def spread_over(ranked: list[Group], most: int) -> list[Group]:
    """The first, the last, and others at even steps between them."""
    return [ranked[place] for place in evenly(len(ranked), most)]
