"""Many runs become one answer: what varies, seeds folded together, and the best of each dataset."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from runner.analysis.finished import FinishedRun, View
from runner.analysis.statistics import Spread, spread
from runner.config.params import Settings, describe, names_dataset
from runner.names import STATISTICS

_LOWER_IS_BETTER = ("loss", "updates", "epochs")
_SECTIONS = ("dataset", "neuron", "activation", "training")


@dataclass(eq=False)
class Group:
    """The runs of one setting: they differ only in their seeds."""

    runs: list[FinishedRun]
    _spreads: dict[str, Spread | None] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.runs[0].settings

    @property
    def kind(self) -> tuple[str, str]:
        return self.settings["neuron"], self.settings["activation"]

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(run.outcome for run in self.runs)

    def spread(self, metric: str) -> Spread | None:
        """The spread over the seeds, or over a lone run's trials; None if a run lacks it."""
        if metric not in self._spreads:
            values = [run.metrics[metric] for run in self.runs if metric in run.metrics]
            if len(values) < len(self.runs):
                self._spreads[metric] = None
            elif len(values) == 1:
                stored = (self.runs[0].metrics.get(f"{metric}_{s}") for s in STATISTICS)
                self._spreads[metric] = Spread(values[0], *stored)
            else:
                self._spreads[metric] = spread(values)
        return self._spreads[metric]

    def mean(self, metric: str) -> float | None:
        found = self.spread(metric)
        return None if found is None else found.mean


@dataclass(frozen=True, eq=False)
class Ranking:
    """The settings that were tried on one dataset, and the best of them."""

    dataset: str
    groups: list[Group]
    metric: str
    winner: Group | None = None  # none if every setting diverged
    score: tuple[float, float] = (math.inf, 0)  # the winner's
    ties: int = 0  # other settings that are just as good


class Summary:
    """Runs folded into groups: by setting, by the keys in `group_by`, or `each` by itself."""

    def __init__(
        self,
        runs: Iterable[FinishedRun],
        view: View,
        group_by: Sequence[str] | None = None,
        each: bool = False,
    ) -> None:
        # The same run stored twice is still one measurement.
        self.runs = list(runs if each else {run.fingerprint: run for run in runs}.values())
        self.each = each
        self.rank_by = view.rank_by
        self.swept = view.swept
        self.show = view.show
        self.varying = self._varying_keys()
        self.keys = list(group_by or (key for key in self.varying if key != "seed" or each))
        self.dataset_keys = [key for key in self.keys if names_dataset(key)]
        self.setting_keys = [key for key in self.keys if not names_dataset(key)]
        self.is_by_setting = group_by is None and not each
        groups: dict[object, Group] = {}
        for run in self.runs:
            if each:
                setting: object = run
            elif group_by is None:
                setting = (run.version, frozenset((run.settings | {"seed": ""}).items()))
            else:
                setting = tuple(map(run.settings.get, group_by))
            groups.setdefault(setting, Group([])).runs.append(run)
        self.groups = list(groups.values())

    def _varying_keys(self) -> list[str]:
        """The settings that differ, less defaults that merely follow the dataset or the neuron."""
        chosen = [key for run in self.runs for key in run.chosen]
        varying = _differing(dict.fromkeys((*chosen, *self.swept, "activation")), self.runs)
        kinds = {(run.settings["neuron"], run.settings["activation"]) for run in self.runs}
        follows_neuron = len(kinds) == len({neuron for neuron, _ in kinds})
        if follows_neuron and "activation" in varying and "activation" not in self.swept:
            varying.remove("activation")
        return sorted(varying, key=_column_order)

    @functools.cached_property
    def has_versions(self) -> bool:
        """Whether some groups differ only by a change of data or code."""
        shown = {(g.runs[0].version, *map(g.settings.get, self.keys)) for g in self.groups}
        return len({cells[1:] for cells in shown}) < len(shown)

    @functools.cached_property
    def rankings(self) -> list[Ranking]:
        """One for each dataset."""
        if not self.is_by_setting:
            return []
        by_name = defaultdict(list)
        by_dataset = defaultdict(list)
        for group in self.groups:
            by_name[group.settings["dataset"]].append(group)
            by_dataset[tuple(map(group.settings.get, self.dataset_keys))].append(group)
        naming = {name: _differing(self.dataset_keys, alike) for name, alike in by_name.items()}
        rankings = []
        for groups in by_dataset.values():
            settings = groups[0].settings
            dataset = describe(settings, ("dataset", *naming[settings["dataset"]]))
            rankings.append(self._rank(dataset, groups))
        return rankings

    def _rank(self, dataset: str, groups: list[Group]) -> Ranking:
        entrants = [group for group in groups if "diverged" not in group.outcomes]
        if self.rank_by in ("updates", "epochs"):
            metric = self.rank_by
        elif entrants and all(group.spread("validation_accuracy") for group in entrants):
            metric = f"validation_{self.rank_by}"
        else:
            metric = f"train_{self.rank_by}"
        scores = {group: self.score(group, metric) for group in entrants if group.spread(metric)}
        if not scores:
            return Ranking(dataset, groups, metric)
        winner = min(scores, key=scores.__getitem__)
        ties = list(scores.values()).count(scores[winner]) - 1
        return Ranking(dataset, groups, metric, winner, scores[winner], ties)

    @functools.cached_property
    def winners(self) -> list[FinishedRun]:
        """The first run of the best setting on each dataset."""
        return [ranking.winner.runs[0] for ranking in self.rankings if ranking.winner]

    @functools.cached_property
    def hardest_first(self) -> list[Ranking]:
        """The rankings that have a winner, from the worst winning score."""
        won = [ranking for ranking in self.rankings if ranking.winner]
        return sorted(won, key=lambda ranking: ranking.score, reverse=True)

    def score(self, group: Group, metric: str) -> tuple[float, float]:
        """What a group is ranked by: the metric, then the epochs. Lower is better."""
        value, epochs = group.mean(metric), group.mean("epochs") or 0
        if value is None:
            return math.inf, epochs
        return round(value if self.rank_by in _LOWER_IS_BETTER else -value, 12), epochs

    def winner_name(self, ranking: Ranking) -> str:
        """What sets the winner apart from the others on its dataset."""
        assert ranking.winner is not None
        keys = _differing(self.setting_keys, ranking.groups)
        return describe(ranking.winner.settings, keys or ["neuron"])

    def only_rescales(self) -> bool:
        """Whether the rate is swept on perceptrons for which it changes no decision."""
        zero = ("neuron.bias", "activation.threshold", "training.margin", "training.l2")
        rates = defaultdict(set)
        for group in self.groups:
            settings = group.settings
            is_plain = settings["neuron"] == "perceptron" and settings["neuron.weights"] == "zeros"
            if is_plain and not any(settings.get(key) for key in zero):
                rest = frozenset((settings | {"training.learning_rate": "", "seed": ""}).items())
                rates[rest].add(settings["training.learning_rate"])
        return any(len(found) > 1 for found in rates.values())


def _differing(keys: Iterable[str], among: Sequence[Group | FinishedRun]) -> list[str]:
    return [key for key in keys if len({one.settings.get(key) for one in among}) > 1]


def _column_order(key: str) -> tuple[int, bool]:
    section = key.partition(".")[0]
    place = _SECTIONS.index(section) if section in _SECTIONS else len(_SECTIONS)
    return place, "." in key
