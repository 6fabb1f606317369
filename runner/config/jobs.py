"""The points of a grid become jobs: a checked spec, and the settings that someone chose."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from runner.config import defaults
from runner.config.composition import Composer, Composition, assign
from runner.config.defaults import Config, merged, nested, section
from runner.config.folders import CHOICES, GROUPS
from runner.config.from_data import DataDefaults
from runner.config.grid import Grid
from runner.config.params import as_text, describe, flatten
from runner.config.spec import Options, RunSpec, all_settings
from runner.errors import Inapplicable
from runner.settings import AUTO, settings_of

PER_COMMAND = (
    "tracking",
    "search",
    "expect",
    "free",
    "variants",
    "retrain",
    "hydra",
    *settings_of(Options),
)
Point = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Job:
    spec: RunSpec
    chosen: tuple[str, ...]  # the keys that someone set, as against defaults
    picked: frozenset[str] = field(default=frozenset(), compare=False)  # the groups that were named

    def as_written(self) -> Config:
        """Return only what someone set, so that the other defaults can follow further choices."""
        values = flatten(self.spec)
        named = self.picked | {key for key in self.chosen if key != "neuron"}  # that always is
        config: Config = {g: {"name": values[f"{g}.name"]} for g in GROUPS if g in named}
        for key in self.chosen:
            if key not in GROUPS:
                config = merged(config, nested(key, values.get(key)))
        return config


def points_of(grids: list[Grid]) -> Iterator[Point]:
    for grid in grids:
        for values in itertools.product(*(axis.values for axis in grid.values())):
            yield dict(zip(grid, values, strict=True))


def choices_in(point: Point) -> dict[str, Any]:
    """Take the entries that pick a file, as against those that set a value."""
    return {
        key: point[key] for key in CHOICES if point.get(key) and not isinstance(point[key], dict)
    }


def configure(composer: Composer, point: Point) -> tuple[Composition, Config]:
    composition = composer.compose(choices_in(point))
    config = composition.config
    for key, value in point.items():
        if key not in CHOICES or isinstance(value, dict):
            config = assign(config, key, value)
    return composition, config


class JobMaker:
    def __init__(self, composer: Composer, data: DataDefaults, telling: set[str]) -> None:
        """`telling` has the keys that name a point which is left out."""
        self.composer, self.data, self.telling = composer, data, telling
        self.points: dict[RunSpec, Point] | None = None  # kept only if a winner is to be retrained
        self._for_any_seed: dict[str, Job] = {}

    def jobs(self, grids: list[Grid]) -> tuple[list[Job], list[tuple[str, str]]]:
        """Return the jobs, and the points whose settings do not go together, with the reason."""
        found: dict[RunSpec, Job] = {}
        left_out = []
        for point in points_of(grids):
            try:
                job = self._job(point)
                found.setdefault(job.spec, job)
                if self.points is not None:
                    self.points.setdefault(job.spec, point)
            except Inapplicable as reason:
                texts = {key: as_text(value) for key, value in point.items() if key in self.telling}
                left_out.append((describe(texts, texts), str(reason)))
        return list(found.values()), left_out

    def _job(self, point: Point) -> Job:
        """Runs that differ only in their seed share the work, unless it may decide a setting."""
        others = repr([item for item in point.items() if item[0] != "seed"])
        known = self._for_any_seed.get(others)
        seed = point.get("seed")
        if known and "seed" in known.chosen and type(seed) is int and seed > 0:
            seed = all_settings()["seed"].check("seed", seed)
            return Job(replace(known.spec, seed=seed), known.chosen, known.picked)

        composition, whole = configure(self.composer, point)
        config = {key: value for key, value in whole.items() if key not in PER_COMMAND}
        decided = self.data.decide(config, partial(self.composer.interpolate, composition))
        spec = self.data.spec(decided)
        job = Job(spec, _chosen(config, composition.config, spec), composition.picked)
        if not (spec.from_rows or re.search(r"\$\{[^}]*seed", repr(config))):
            self._for_any_seed[others] = job
        return job


def _chosen(config: Config, composed: Config, spec: RunSpec) -> tuple[str, ...]:
    """List the keys that a command must give to repeat the run, here or in an empty folder."""
    shipped = defaults.defaults_for(config)
    usual_activation = defaults.picked_in(f"neuron/{spec.learner.neuron.name}", "activation")
    has_own_usual = any(
        config[g].get("usual") != shipped[g]["usual"] for g in ("dataset", "activation")
    )

    def is_chosen(value: Any, default: Any, in_files: Any, written: Any) -> bool:
        if in_files != default and in_files != written:  # the command undoes a file of the user's
            return True
        if defaults.is_open(default):
            return has_own_usual or written not in (default, AUTO, None)
        return bool(value != default and as_text(value) != as_text(default))

    keys = []
    for name, values in spec.as_config().items():
        if not isinstance(values, dict):
            if is_chosen(values, shipped[name], composed.get(name), config.get(name)):
                keys.append(name)
            continue
        if name in GROUPS and (name, values["name"]) != ("activation", usual_activation):
            keys.append(name)
        layers = shipped[name], section(composed, name), section(config, name)
        for key, value in values.items():
            if key == "params":  # with those of the user's files that the command unsets
                in_files = layers[1].get(key) if isinstance(layers[1].get(key), dict) else {}
                keys += [f"{name}.params.{one}" for one in merged(in_files, value or {})]
            elif key not in ("name", "label") and is_chosen(value, *[c.get(key) for c in layers]):
                keys.append(f"{name}.{key}")
    # What follows from the rows does so anywhere, and differently for each seed.
    followed = (
        (*spec.from_rows, "from_rows") if spec.from_rows and not config.get("from_rows") else ()
    )
    if spec.folds and not config.get("folds"):  # they follow from dataset.fold_paths
        followed += ("folds",)
    return tuple(key for key in keys if key not in followed)
