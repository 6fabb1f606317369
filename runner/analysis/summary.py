"""Many runs become one answer: what varies, seeds folded together, and the best of each dataset."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from runner.analysis.finished import FinishedRun, View, setting_of
from runner.analysis.groups import Group
from runner.analysis.ranking import Ranking, rank
from runner.config.params import CHOICE_OF_INPUTS, VARIANT_KEYS, describe, names_dataset
from runner.errors import BadInput

_NAMES = ("dataset", *VARIANT_KEYS)
_SECTIONS = (*VARIANT_KEYS, "dataset", "neuron", "activation", "training")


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
        self.each, self.view = each, view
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
                setting = (run.version, setting_of(run.settings))
            else:
                setting = tuple(map(run.settings.get, group_by))
            groups.setdefault(setting, Group([])).runs.append(run)
        self.groups = list(groups.values())
        for group in self.groups if group_by else ():
            settings = {(run.version, setting_of(run.settings)) for run in group.runs}
            group.is_one_setting = len(settings) == 1

    def _varying_keys(self) -> list[str]:
        """The settings that differ, less defaults that merely follow the dataset or the neuron."""
        chosen = [key for run in self.runs for key in run.chosen]
        varying = _differing(dict.fromkeys((*chosen, *self.view.swept, "activation")), self.runs)
        kinds = {(run.settings["neuron"], run.settings["activation"]) for run in self.runs}
        follows_neuron = len(kinds) == len({neuron for neuron, _ in kinds})
        if follows_neuron and "activation" in varying and "activation" not in self.view.swept:
            varying.remove("activation")
        # A variant's name stands for the files that it reads, unless it tries several.
        variants = defaultdict(list)
        for run in self.runs:
            variants[tuple(map(run.settings.get, VARIANT_KEYS))].append(run)
        if len(variants) > 1:
            files = [key for key in varying if key.endswith(("path", "paths"))]
            tried = {key for runs in variants.values() for key in _differing(files, runs)}
            varying = [key for key in varying if key in tried or key not in files]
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
            by_name[tuple(map(group.settings.get, _NAMES))].append(group)
            by_dataset[tuple(map(group.settings.get, self.dataset_keys))].append(group)
        naming = {name: _differing(self.dataset_keys, alike) for name, alike in by_name.items()}
        rankings = []
        for groups in by_dataset.values():
            settings = groups[0].settings
            dataset = describe(settings, (*_NAMES, *naming[tuple(map(settings.get, _NAMES))]))
            editions = _by_edition(groups)
            for alike in editions:
                version = f", version {alike[0].first.version}" if len(editions) > 1 else ""
                rankings.append(rank(dataset + version, alike, self.view))
        return rankings

    @property
    def unscored(self) -> list[FinishedRun]:
        """The runs that need a held-out score before there can be a winner."""
        return [group.first for ranking in self.rankings for group in ranking.unscored]

    @functools.cached_property
    def final_rankings(self) -> list[Ranking]:
        """The rankings, less those whose winner was trained again and has one of its own."""
        retrained = {g.settings.get("variant") for g in self.groups if g.settings.get("retrained")}
        final = []
        for ranking in self.rankings:
            settings = ranking.groups[0].settings
            if settings.get("retrained") or settings.get("variant") not in retrained:
                final.append(ranking)
        return final

    @functools.cached_property
    def winners(self) -> list[FinishedRun]:
        """The first run of the best setting on each dataset."""
        return [ranking.winner.first for ranking in self.final_rankings if ranking.winner]

    def one_run(self, name: str, remedy: str) -> FinishedRun:
        """The only run, or the winner of a sweep that has just one."""
        shortfall = self.view.shortfall
        if len(self.runs) == 1 and not shortfall:
            return self.runs[0]
        if len(self.final_rankings) != 1 or not self.winners:
            has = f"only {shortfall}, and " if shortfall else ""
            raise BadInput(f"{name} is a sweep with {has}no single winner. {remedy}")
        return self.winners[0]

    @functools.cached_property
    def hardest_first(self) -> list[Ranking]:
        """The rankings that have a winner, from the worst winning score."""
        won = [ranking for ranking in self.final_rankings if ranking.winner]
        return sorted(won, key=lambda ranking: ranking.score, reverse=True)

    def name_of(self, group: Group, ranking: Ranking) -> str:
        """What sets a setting apart from the others on its dataset."""
        keys = _differing(self.setting_keys, ranking.groups)
        version = f", version {group.first.version}" if self.has_versions else ""
        # A setting that is null is left out of a run, and yet may be all that sets it apart.
        alike = [other for other in ranking.groups if other.kind == group.kind]
        nulls = dict.fromkeys(_differing(keys, alike))
        return describe(nulls | group.settings, keys or ["neuron"]) + version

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


def _by_edition(groups: list[Group]) -> list[list[Group]]:
    """Keep runs apart if their data was edited between them."""
    is_generated = "dataset.test_size" in groups[0].settings  # its hash changes with the seed
    if is_generated or len({group.first.data_hash for group in groups}) == 1:
        return [groups]
    # Another choice of inputs changes the data's hash too, but not that of its files.
    editions = [group.first.sampling and group.first.sampling.files_hash for group in groups]
    if not all(editions):
        editions = [group.first.data_hash for group in groups]
        choices = [tuple(map(group.settings.get, CHOICE_OF_INPUTS)) for group in groups]
        if len(set(choices)) == len(set(zip(editions, choices, strict=True))):
            return [groups]
    by_edition = defaultdict(list)
    for edition, group in zip(editions, groups, strict=True):
        by_edition[edition].append(group)
    return list(by_edition.values())


def _differing(keys: Iterable[str], among: Sequence[Group | FinishedRun]) -> list[str]:
    return [key for key in keys if len({one.settings.get(key) for one in among}) > 1]


def _column_order(key: str) -> tuple[int, bool]:
    section = key.partition(".")[0]
    place = _SECTIONS.index(section) if section in _SECTIONS else len(_SECTIONS)
    return place, "." in key
