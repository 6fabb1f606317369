"""Many runs become one answer: what varies, seeds folded together, and the best of each dataset."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from runner.analysis.finished import Row, View
from runner.analysis.statistics import Spread, spread
from runner.config.params import Params, describe, names_dataset
from runner.names import STATISTICS

_LOWER_IS_BETTER = ("loss", "updates", "epochs")


@dataclass(eq=False)
class Group:
    """The runs of one setting: they differ only in their seeds."""

    rows: list[Row]
    _spreads: dict[str, Spread | None] = field(default_factory=dict)

    @property
    def params(self) -> Params:
        return self.rows[0].params

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(row.outcome for row in self.rows)

    def spread(self, metric: str) -> Spread | None:
        """Over the seeds; for a lone run, over its own trials. None unless every run has it."""
        if metric not in self._spreads:
            values = [row.metrics[metric] for row in self.rows if metric in row.metrics]
            if len(values) < len(self.rows):
                self._spreads[metric] = None
            elif len(values) == 1:
                stored = (self.rows[0].metrics.get(f"{metric}_{s}") for s in STATISTICS)
                self._spreads[metric] = Spread(values[0], *stored)
            else:
                self._spreads[metric] = spread(values)
        return self._spreads[metric]

    def mean(self, metric: str) -> float | None:
        found = self.spread(metric)
        return None if found is None else found.mean


@dataclass(frozen=True)
class Contest:
    """The settings tried on one dataset."""

    dataset: str
    groups: list[Group]
    metric: str
    winner: Group | None  # none if every setting diverged
    ties: int  # other settings that are just as good


class Summary:
    def __init__(
        self,
        rows: Iterable[Row],
        view: View,
        group_by: Sequence[str] | None = None,
        each: bool = False,
    ) -> None:
        # The same run stored twice is still one measurement.
        self.rows = list(rows if each else {row.fingerprint: row for row in rows}.values())
        self.each = each
        self.rank_by, self.swept, self.show = view.rank_by, view.swept, view.show
        self.varying = self._varying_keys()
        self.keys = (
            [key for key in self.varying if key != "seed" or each]
            if group_by is None
            else list(group_by)
        )
        self.is_by_setting = group_by is None and not each
        groups: dict[object, Group] = {}
        for row in self.rows:
            if each:
                setting: object = row
            elif group_by is None:
                setting = (row.version, frozenset((row.params | {"seed": ""}).items()))
            else:
                setting = tuple(row.params.get(key) for key in group_by)
            groups.setdefault(setting, Group([])).rows.append(row)
        self.groups = list(groups.values())

    def _varying_keys(self) -> list[str]:
        """A default that merely follows the dataset or the neuron does not count as varying."""
        chosen = dict.fromkeys(
            key for keys in dict.fromkeys(r.chosen for r in self.rows) for key in keys
        )
        keys = [*chosen, *(key for key in (*self.swept, "activation") if key not in chosen)]
        varying = [key for key in keys if len({row.params.get(key) for row in self.rows}) > 1]
        implied = len({(r.params["neuron"], r.params["activation"]) for r in self.rows}) == len(
            {r.params["neuron"] for r in self.rows}
        )
        if implied and "activation" in varying and "activation" not in self.swept:
            varying.remove("activation")
        return sorted(varying, key=_place)

    @functools.cached_property
    def has_versions(self) -> bool:
        """Whether some rows differ only by a change of data or code."""
        shown = {(g.rows[0].version, *map(g.params.get, self.keys)) for g in self.groups}
        return len({row[1:] for row in shown}) < len(shown)

    @functools.cached_property
    def dataset_keys(self) -> list[str]:
        return [key for key in self.keys if names_dataset(key)]

    @functools.cached_property
    def setting_keys(self) -> list[str]:
        return [key for key in self.keys if not names_dataset(key)]

    @functools.cached_property
    def contests(self) -> list[Contest]:
        if not self.is_by_setting:
            return []
        by_dataset: dict[tuple[str | None, ...], list[Group]] = {}
        for group in self.groups:
            by_dataset.setdefault(tuple(map(group.params.get, self.dataset_keys)), []).append(group)
        return [self._contest(groups) for groups in by_dataset.values()]

    def _contest(self, groups: list[Group]) -> Contest:
        entrants = [group for group in groups if "diverged" not in group.outcomes]
        validated = entrants and all(g.spread("validation_accuracy") for g in entrants)
        part = "validation" if validated else "train"
        metric = self.rank_by if self.rank_by in ("updates", "epochs") else f"{part}_{self.rank_by}"
        scores = {group: self.score(group, metric) for group in entrants if group.spread(metric)}
        winner = min(scores, key=scores.__getitem__, default=None)
        ties = list(scores.values()).count(scores[winner]) - 1 if winner else 0
        params = groups[0].params
        name = describe(params, ("dataset", *self._telling[params["dataset"]]))
        return Contest(name, groups, metric, winner, ties)

    @functools.cached_property
    def _telling(self) -> dict[str, list[str]]:
        """By dataset, those of its settings that vary."""
        kinds: dict[str, list[Group]] = {}
        for group in self.groups:
            kinds.setdefault(group.params["dataset"], []).append(group)
        return {kind: _differing(self.dataset_keys, groups) for kind, groups in kinds.items()}

    @functools.cached_property
    def hardest_first(self) -> list[Contest]:
        """The contests that have a winner, from the worst winning score."""
        scores = {
            i: self.score(c.winner, c.metric) for i, c in enumerate(self.contests) if c.winner
        }
        return [self.contests[i] for i in sorted(scores, key=scores.__getitem__, reverse=True)]

    def score(self, group: Group, metric: str) -> tuple[float, float]:
        """Lower is better: the metric, then the epochs."""
        value, sign = group.mean(metric), 1 if self.rank_by in _LOWER_IS_BETTER else -1
        return math.inf if value is None else round(sign * value, 12), group.mean("epochs") or 0

    def name(self, group: Group) -> str:
        """What sets a group apart from the others on its dataset."""
        return describe(group.params, self._naming[group] or ["neuron"])

    @functools.cached_property
    def _naming(self) -> dict[Group, list[str]]:
        naming = dict.fromkeys(self.groups, self.setting_keys)
        for contest in self.contests:
            naming |= dict.fromkeys(contest.groups, _differing(self.setting_keys, contest.groups))
        return naming

    def only_rescales(self) -> bool:
        """Whether the rate is swept on perceptrons for which it changes no decision."""
        zero = ("neuron.bias", "activation.threshold", "training.margin", "training.l2")
        rates: dict[object, set[str]] = {}
        for p in (group.params for group in self.groups):
            is_plain = p["neuron"] == "perceptron" and p["neuron.weights"] == "zeros"
            if is_plain and not any(float(p.get(key, 0)) for key in zero):
                rest = frozenset((p | {"training.learning_rate": "", "seed": ""}).items())
                rates.setdefault(rest, set()).add(p["training.learning_rate"])
        return any(len(found) > 1 for found in rates.values())


def _differing(keys: list[str], groups: list[Group]) -> list[str]:
    return [key for key in keys if len({group.params.get(key) for group in groups}) > 1]


def _place(key: str) -> tuple[int, bool]:
    sections, section = ("dataset", "neuron", "activation", "training"), key.partition(".")[0]
    return (*sections, section).index(section), "." in key
