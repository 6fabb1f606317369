"""One neuron or activation against another, paired by seed: same split, start and order."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from runner.analysis.finished import FinishedRun
from runner.analysis.statistics import Spread, spread
from runner.analysis.summary import Group, Ranking, Summary
from runner.config.params import describe

# A run's value of a metric in each of its trials, where it has several.
Trials = Callable[[FinishedRun, str], list[float]]
_ACCURACIES = ["test_accuracy", "validation_accuracy", "train_accuracy"]  # the most telling first


@dataclass(frozen=True)
class PairedComparison:
    dataset: str
    shared: str  # the settings that both sides have
    names: tuple[str, str]
    metric: str
    pairs: list[tuple[float, float]]
    difference: Spread  # the first less the second

    @property
    def where(self) -> str:
        return f"{self.dataset}, {self.shared}" if self.shared else self.dataset

    @property
    def is_evidence(self) -> bool:
        low, high = self.difference.ci_low, self.difference.ci_high
        return low is not None and high is not None and (low > 0 or high < 0)


def head_to_head(summary: Summary, trials: Trials) -> list[PairedComparison]:
    comparisons = []
    for ranking in summary.rankings:
        for first, second in _opponents(summary, ranking):
            one, other = first.settings, second.settings
            differing = [key for key in summary.setting_keys if one.get(key) != other.get(key)]
            shared = describe(one, (key for key in summary.setting_keys if key not in differing))
            names = describe(one, differing), describe(other, differing)
            accuracies = _in_both(first, second, _ACCURACIES)
            for metric in accuracies[:1] + _in_both(first, second, ["correction_flips"]):
                if pairs := _pairs(first, second, metric, trials):
                    difference = spread([a - b for a, b in pairs])
                    comparisons.append(
                        PairedComparison(ranking.dataset, shared, names, metric, pairs, difference)
                    )
    return comparisons


def _in_both(first: Group, second: Group, metrics: list[str]) -> list[str]:
    return [metric for metric in metrics if first.spread(metric) and second.spread(metric)]


def _opponents(summary: Summary, ranking: Ranking) -> Iterator[tuple[Group, Group]]:
    """Pair groups whose other settings agree. Failing any, pair the best of each kind."""
    entrants = [group for group in ranking.groups if "diverged" not in group.outcomes]
    kinds = dict.fromkeys(group.kind for group in entrants)
    # A setting with one value for each kind, such as its default rate, is part of that kind.
    free = [
        key
        for key in summary.setting_keys
        if len({(group.kind, group.settings.get(key)) for group in entrants}) > len(kinds)
    ]
    alike = defaultdict(list)
    for group in entrants:
        alike[tuple(map(group.settings.get, free))].append(group)
    mixed = [groups for groups in alike.values() if len({group.kind for group in groups}) > 1]
    if not mixed:
        ranked = sorted(entrants, key=lambda group: summary.score(group, ranking.metric))
        mixed = [[next(group for group in ranked if group.kind == kind) for kind in kinds]]
    for groups in mixed:
        for first, second in itertools.combinations(groups, 2):
            if first.kind != second.kind:
                yield first, second


def _pairs(first: Group, second: Group, metric: str, trials: Trials) -> list[tuple[float, float]]:
    """Both sides' values for each seed; with one seed, for each of its trials."""
    by_seed = {run.settings["seed"]: run for run in second.runs}
    runs = [(a, by_seed[a.settings["seed"]]) for a in first.runs if a.settings["seed"] in by_seed]
    if len(runs) == 1 and all(f"{metric}_std" in run.metrics for run in runs[0]):
        a, b = runs[0]
        if all(a.settings.get(key) == b.settings.get(key) for key in ("repeats", "folds")):
            return list(zip(trials(a, metric), trials(b, metric), strict=True))
    return [(a.metrics[metric], b.metrics[metric]) for a, b in runs]
