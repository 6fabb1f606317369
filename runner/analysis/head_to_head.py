"""One neuron or activation against another, paired by seed: same split, start and order."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from runner.analysis.finished import FinishedRun
from runner.analysis.groups import Group
from runner.analysis.ranking import Ranking, score
from runner.analysis.statistics import RISK, Spread, Trials, spread
from runner.analysis.summary import Summary
from runner.config.params import describe

TrialReader = Callable[[FinishedRun, str], list[float]]  # a metric in each of a run's trials


@dataclass(frozen=True)
class PairedComparison:
    dataset: str
    shared: str  # the settings that both sides have
    sides: tuple[Group, Group]
    names: tuple[str, str]
    metric: str
    pairs: list[tuple[float, float]]
    difference: Spread  # the first less the second

    @property
    def where(self) -> str:
        return f"{self.dataset}, {self.shared}" if self.shared else self.dataset

    @property
    def has_interval(self) -> bool:
        return self.difference.ci_low is not None

    @property
    def is_evidence(self) -> bool:
        low, high = self.difference.ci_low, self.difference.ci_high
        return low is not None and high is not None and (low > 0 or high < 0)


def head_to_head(summary: Summary, read_trials: TrialReader) -> list[PairedComparison]:
    """Compare the neurons on each dataset. All the intervals together hold 95 times in 100."""
    comparisons = []
    read_trials = functools.cache(read_trials)
    for ranking in summary.rankings:
        for sides in _opponents(summary, ranking):
            one, other = (side.settings for side in sides)
            differing = [key for key in summary.setting_keys if one.get(key) != other.get(key)]
            shared = describe(one, (key for key in summary.setting_keys if key not in differing))
            if summary.has_versions:
                versions = " and ".join(dict.fromkeys(side.first.version for side in sides))
                shared = f"{shared}, version {versions}".removeprefix(", ")
            names = describe(one, differing), describe(other, differing)
            for metric in _metrics(*sides):
                if pairs := _pairs(*sides, metric, read_trials):
                    difference = spread([a - b for a, b in pairs])
                    found = ranking.dataset, shared, sides, names, metric, pairs, difference
                    comparisons.append(PairedComparison(*found))
    tested = sum(len(comparison.pairs) > 1 for comparison in comparisons)
    return [_with_interval(comparison, RISK / max(tested, 1)) for comparison in comparisons]


def _with_interval(comparison: PairedComparison, risk: float) -> PairedComparison:
    found, sampling = comparison.difference, comparison.sides[0].first.sampling
    if found.std is None or sampling is None:
        return comparison
    trials = Trials(comparison.metric, len(comparison.pairs), sampling)
    # A share moves a row at a time, so equal differences do not show that it cannot vary.
    variance = max(found.std, 0.5 / trials.rows) ** 2
    # Two neurons disagree on no more rows than they get wrong between them.
    means = [spread(values).mean for values in zip(*comparison.pairs, strict=True)]
    disagreement = min(sum(means), 2 - sum(means))
    margin = trials.margin(variance, max(disagreement - found.mean**2, 1 / trials.rows), risk)
    low, high = max(found.mean - margin, -1.0), min(found.mean + margin, 1.0)
    return replace(comparison, difference=replace(found, ci_low=low, ci_high=high))


def _metrics(first: Group, second: Group) -> list[str]:
    """The most telling accuracy that both have, and the flips if both were studied."""
    parts = ["test", "validation", "train"]
    if "folds" in first.settings:  # every fold has the same test rows
        parts = ["validation", "test", "train"]

    def in_both(metrics: list[str]) -> list[str]:
        return [metric for metric in metrics if first.spread(metric) and second.spread(metric)]

    return in_both([f"{part}_accuracy" for part in parts])[:1] + in_both(["correction_flips"])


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
        version = group.first.version if summary.has_versions else ""
        alike[version, *map(group.settings.get, free)].append(group)
    mixed = [groups for groups in alike.values() if len({group.kind for group in groups}) > 1]
    if not mixed:
        ranked = sorted(entrants, key=lambda group: score(group, ranking.metric))
        mixed = [[next(group for group in ranked if group.kind == kind) for kind in kinds]]
    for groups in mixed:
        for first, second in itertools.combinations(groups, 2):
            if first.kind != second.kind:
                yield first, second


def _pairs(
    first: Group, second: Group, metric: str, read_trials: TrialReader
) -> list[tuple[float, float]]:
    """Both sides' values in each trial of each seed that they share."""
    if first.settings.get("folds") != second.settings.get("folds"):
        return []  # they were trained and scored on different rows

    def values(run: FinishedRun) -> list[float]:
        has_trials = f"{metric}_std" in run.metrics
        return read_trials(run, metric) if has_trials else [run.metrics[metric]]

    pairs: list[tuple[float, float]] = []
    by_seed = {run.settings["seed"]: run for run in second.runs}
    for run in first.runs:
        if other := by_seed.get(run.settings["seed"]):
            pairs += zip(values(run), values(other), strict=False)
    samplings = first.first.sampling, second.first.sampling
    has_chance = any(sampling and sampling.has_chance for sampling in samplings)
    is_one_run = not has_chance and len(set(pairs)) == 1
    return pairs[:1] if is_one_run else pairs
