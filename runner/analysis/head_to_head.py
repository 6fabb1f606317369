"""One neuron or activation against another, paired by seed: same split, start and order."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from runner.analysis.finished import Row
from runner.analysis.statistics import Spread, spread
from runner.analysis.summary import Contest, Group, Summary
from runner.config.params import describe

# A run's value of a metric in each of its trials, where it has several.
Trials = Callable[[Row, str], list[float]]


@dataclass(frozen=True)
class Match:
    dataset: str
    shared: str  # the settings that both sides have
    names: tuple[str, str]
    metric: str
    pairs: list[tuple[float, float]]
    difference: Spread  # the first less the second

    @property
    def is_evidence(self) -> bool:
        low, high = self.difference.ci_low, self.difference.ci_high
        return low is not None and high is not None and (low > 0 or high < 0)


def head_to_head(summary: Summary, trials: Trials) -> list[Match]:
    matches = []
    for contest in summary.contests:
        for first, second in _opponents(summary, contest):
            differing = [
                k for k in summary.setting_keys if first.params.get(k) != second.params.get(k)
            ]
            shared = describe(first.params, (k for k in summary.setting_keys if k not in differing))
            names = describe(first.params, differing), describe(second.params, differing)
            accuracies = (f"{part}_accuracy" for part in ("test", "validation", "train"))
            accuracy = next(m for m in accuracies if first.spread(m) and second.spread(m))
            for metric in (accuracy, "correction_flips"):
                if first.spread(metric) and second.spread(metric):
                    pairs = _pairs(first, second, metric, trials)
                    if pairs:
                        difference = spread([a - b for a, b in pairs])
                        matches.append(
                            Match(contest.dataset, shared, names, metric, pairs, difference)
                        )
    return matches


def _kind(group: Group) -> tuple[str, str]:
    return group.params["neuron"], group.params["activation"]


def _opponents(summary: Summary, contest: Contest) -> Iterator[tuple[Group, Group]]:
    """Groups whose other settings agree. Failing any, the best of each kind."""
    entrants = [group for group in contest.groups if "diverged" not in group.outcomes]
    # A setting with one value for each kind, such as its default rate, is part of that kind.
    kinds = len(set(map(_kind, entrants)))
    free = [
        key
        for key in summary.setting_keys
        if len({(_kind(group), group.params.get(key)) for group in entrants}) > kinds
    ]
    alike: dict[object, list[Group]] = {}
    for group in entrants:
        alike.setdefault(tuple(map(group.params.get, free)), []).append(group)
    fields = [groups for groups in alike.values() if len(set(map(_kind, groups))) > 1]
    if not fields:
        ranked = sorted(entrants, key=lambda group: summary.score(group, contest.metric))
        fields = [
            [
                next(g for g in ranked if _kind(g) == kind)
                for kind in dict.fromkeys(map(_kind, entrants))
            ]
        ]
    for groups in fields:
        yield from (
            pair for pair in itertools.combinations(groups, 2) if _kind(pair[0]) != _kind(pair[1])
        )


def _pairs(first: Group, second: Group, metric: str, trials: Trials) -> list[tuple[float, float]]:
    by_seed = {row.params["seed"]: row for row in second.rows}
    runs = [
        (row, by_seed[row.params["seed"]]) for row in first.rows if row.params["seed"] in by_seed
    ]
    if len(runs) == 1 and all(f"{metric}_std" in row.metrics for row in runs[0]):
        a, b = runs[0]
        if all(a.params.get(key) == b.params.get(key) for key in ("repeats", "folds")):
            return list(zip(trials(a, metric), trials(b, metric), strict=True))
    return [(a.metrics[metric], b.metrics[metric]) for a, b in runs]
