"""A command's overrides become its jobs, all validated before any of them runs."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from runner.config.composition import Composer
from runner.config.defaults import Config, section, with_defaults
from runner.config.dialect import unused_hydra_setting
from runner.config.expectations import Expectation, parse_expectations
from runner.config.folders import ROOT
from runner.config.from_data import DataDefaults
from runner.config.grid import Axis, Grid, grid_from_yaml, parse_axes, refuse_if_too_many, size_of
from runner.config.jobs import PER_COMMAND, Job, JobMaker, Point, choices_in, configure
from runner.config.launchers import Launcher, launcher_of
from runner.config.spaces import search_spaces
from runner.config.spec import Options, resolve_options
from runner.config.variants import (
    Variant,
    changes_for,
    picked_variants,
    read_variants,
    retrain_grids,
)
from runner.datasets import preparation
from runner.datasets.own import Given
from runner.errors import BadInput
from runner.settings import AUTO

DEFAULT_EXPERIMENT = "neuron-runner"
_ARRAYS = Axis("dataset", ("arrays",))


@dataclass
class Plan:
    options: Options
    is_sweep: bool
    jobs: list[Job] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # what, and why
    swept: tuple[str, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    experiment: str | None = None
    is_altered: bool = False  # whether the command changes the experiment file's runs
    names_tracking: bool = False  # whether the command gives a tracking setting
    free: Any = None  # the settings that an assignment leaves to the students
    launcher: Launcher | None = None
    # A search picks points from these grids. Until then, `jobs` holds only their corners.
    spaces: list[Grid] = field(default_factory=list)
    # By the name of a variant: the settings with which its winner is trained again.
    retrain: dict[str | None, Grid] = field(default_factory=dict)
    maker: JobMaker = field(init=False)
    first_choices: dict[str, Any] = field(init=False)  # the files of the first job

    def expand(self, grids: list[Grid]) -> list[Job]:
        """Make the jobs of these grids. Settings that do not go together join `left_out`."""
        jobs, left_out = self.maker.jobs(grids)
        self.left_out = list(dict.fromkeys([*self.left_out, *left_out]))
        return jobs

    def retrained(self, job: Job) -> Job:
        """The job that trains a winner again."""
        assert self.maker.points is not None
        point = {**self.maker.points[job.spec], "retrained": True}
        grid = {key: Axis(key, (value,)) for key, value in point.items()}
        changes = changes_for(job.spec.learner.training.keep, self.retrain[job.spec.variant])
        jobs, left_out = self.maker.jobs([grid | changes])
        if left_out:
            raise BadInput(f"retrain does not suit its variant: {left_out[0][1]}")
        return jobs[0]


def make_plan(
    overrides: Sequence[str],
    multirun: bool = False,
    folders: tuple[Path, ...] = (),
    values: Sequence[Axis] = (),
    given: Given | None = None,
    variants: Sequence[Grid] = ({},),
) -> Plan:
    """`values` are further overrides, from Python, that need no parsing; `given` is its data.

    Each of its `variants` is laid over the whole command in turn.
    """
    axes = [*parse_axes(overrides, folders), *values]
    command = {axis.key: axis for axis in axes}
    if given is not None and command.setdefault("dataset", _ARRAYS) != _ARRAYS:
        raise BadInput("The data is given twice: as arrays, and as dataset=. Keep one.")
    files, experiments = _experiment_files(command.pop("experiment", Axis("", (None,))).values)
    preparation.forget()  # the user's files may have changed since the last call from Python
    composer, data = Composer(files + folders), DataDefaults(given)
    fixed = _take_fixed(command)

    grids: list[Grid] = []
    declared: list[Variant] = []
    for name, variant in itertools.product(experiments, variants):
        whole = command | variant
        own, declares_sweep = _own_grids(composer, {"experiment": name} | _first(whole) | fixed)
        multirun = multirun or declares_sweep
        own, whole = picked_variants(own, whole)
        grids += [{"experiment": Axis("experiment", (name,))} | one.grid | whole for one in own]
        declared += own
    for axis in axes:
        if axis.is_sweep and not multirun:
            raise BadInput(
                f"{axis.key} has several values. Add -m to sweep over them (in Python, call "
                f"runner.sweep); for one list, write {axis.key}=[a,b]; for text with a comma, "
                f"write '{axis.key}=\"a,b\"'; for a decimal number, write a point."
            )

    experiment = experiments[0] if len(experiments) == 1 else None
    settings = _command_settings(composer, data, grids, fixed, experiment)
    plan = Plan(resolve_options(settings[0]), multirun, experiment=experiment)
    plan.expectations = tuple(e for one in settings for e in parse_expectations(one.get("expect")))
    plan.expectations += tuple(e for one in declared for e in parse_expectations(one.expect))
    plan.retrain = retrain_grids(declared, command)
    plan.is_altered = bool(command) or any(variants)
    plan.names_tracking = any(key.startswith("tracking") for key in fixed)
    plan.free = settings[0].get("free")
    plan.launcher = launcher_of(settings[0]["hydra"])
    plan.first_choices = choices_in(_first(grids[0]))
    varied = {key: None for grid in grids for key in grid if len(grid[key].values) > 1}
    plan.swept = tuple(key for key in varied if key not in ("experiment", "training"))
    telling = {key for grid in grids for key in grid} if len(grids) > 1 else set(varied)
    plan.maker = JobMaker(composer, data, telling - {"experiment", "seed"})

    plan.maker.points = {} if plan.retrain else None
    if plan.launcher and given is not None:
        raise BadInput("Arrays cannot go to a launcher. Save them to a file, and use dataset=file.")
    plan.spaces, grids = search_spaces(grids, plan.options.search)
    refuse_if_too_many(sum(map(size_of, grids)))
    plan.jobs = plan.expand(grids)
    if not plan.jobs:
        raise BadInput(plan.left_out[0][1])
    _check_options(plan, fixed)
    names = {one.name for one in declared}
    if plan.retrain and any(j.spec.retrained or j.spec.variant not in names for j in plan.jobs):
        raise BadInput("With retrain, variant and retrained are set for you. Remove them.")
    return plan


def _check_options(plan: Plan, fixed: Point) -> None:
    options = plan.options
    if not plan.is_sweep and (fixed.get("show") or fixed.get("rank_by", "accuracy") != "accuracy"):
        raise BadInput("rank_by and show shape a sweep's table. Add -m, or remove them.")
    if plan.launcher and not plan.is_sweep:
        raise BadInput("hydra/launcher starts the runs of a sweep. Add -m.")
    if options.runs_per_job and not plan.launcher:
        raise BadInput("runs_per_job needs a launcher. Add hydra/launcher=NAME, or remove it.")
    if plan.launcher:
        plan.launcher.check()
    searches = any(key in fixed for key in ("search.trials", "search.seed"))
    if searches and options.search.method == "grid":
        raise BadInput("search.trials and search.seed need search.method=tpe or random. Add one.")
    losses = {(job.spec.learner.training.loss, job.spec.learner.targets) for job in plan.jobs}
    if options.rank_by == "loss" and len(losses) > 1:
        raise BadInput("rank_by=loss cannot compare different losses. Use rank_by=accuracy.")


def public_command(plan: Plan, words: Sequence[str]) -> list[str]:
    """The command, to be stored. The store's address may hold a password, so it is left out."""
    public = [
        word for word in words if not word.lstrip("+").startswith(("tracking.uri=", "tracking="))
    ]
    return ["neuron", "run", "-m", *public] if plan.is_sweep else ["neuron", "run", *public]


def _experiment_files(given: tuple[Any, ...]) -> tuple[tuple[Path, ...], list[Any]]:
    """List the experiments that were given as paths, and the name of each experiment."""
    given = tuple(None if name == ROOT else name for name in given)  # every run starts from it
    names = [Path(name).stem if _is_file(name) else name for name in given]
    if len(set(map(str, names))) < len(set(map(str, given))):
        raise BadInput("Two of the experiment files have the same name. Rename one.")
    return tuple(Path(name) for name in given if _is_file(name)), names


def _is_file(experiment: Any) -> bool:
    if not (isinstance(experiment, str) and experiment.lower().endswith((".yaml", ".yml"))):
        return False
    if not Path(experiment).is_file():
        raise BadInput(f"There is no file {experiment}. Give its path, or a name without .yaml.")
    return True


def _is_per_command(key: str) -> bool:
    return key.replace("/", ".").partition(".")[0] in PER_COMMAND


def _first(grid: Grid) -> dict[str, Any]:
    return {key: axis.values[0] for key, axis in grid.items()}


def _take_fixed(command: Grid) -> dict[str, Any]:
    """Remove from the command, and return, the values that hold for all of its runs."""
    fixed = {key: command.pop(key) for key in list(command) if _is_per_command(key)}
    for key, axis in fixed.items():
        if key.startswith("hydra/"):
            raise unused_hydra_setting(key)
        if axis.is_sweep:
            raise BadInput(
                f"{key} holds for the whole command and cannot be swept. Give one value."
            )
    return _first(fixed)


def _own_grids(composer: Composer, point: Point) -> tuple[list[Variant], bool]:
    """Return the variants that the files hold, and whether they ask for a sweep."""
    composition, config = configure(composer, point)
    hydra = config.get("hydra") or {}
    if not isinstance(hydra, Mapping) or not isinstance(hydra.get("sweeper") or {}, Mapping):
        raise unused_hydra_setting("hydra")
    sweeper = hydra.get("sweeper") or {}
    used = ("sweeper", "mode", "launcher", "launcher_name")
    unused = [f"hydra.{key}" for key in hydra if key not in used]
    unused += [f"hydra.sweeper.{key}" for key in sweeper if key != "params"]
    if unused:
        raise unused_hydra_setting(unused[0])
    where = composition.folder, tuple(composer.folders)
    shared = grid_from_yaml(sweeper.get("params") or {}, "hydra.sweeper.params", *where)
    variants = [replace(one, grid=shared | one.grid) for one in read_variants(config, *where)]
    grids = [grid for one in variants for grid in (one.grid, one.retrain)]
    for key in (key for grid in grids for key in grid):
        if _is_per_command(key) or key == "experiment":
            raise BadInput(f"{key} holds for the whole command. Move it to the top of the file.")
    return variants, any(grids) or str(hydra.get("mode")).upper() == "MULTIRUN"


def _command_settings(
    composer: Composer, data: DataDefaults, grids: list[Grid], fixed: Point, experiment: str | None
) -> list[Config]:
    """Decide the settings that hold for the whole command, once for each experiment file."""
    has_interval = any(axis.scale for grid in grids for axis in grid.values())
    for_auto = {
        "tracking": {"experiment": str(experiment or DEFAULT_EXPERIMENT)},
        "search": {"method": "tpe" if has_interval else "grid"},
    }

    def at(point: Point) -> Config:
        composition, config = configure(composer, {**point, **fixed})
        hydra = {k: v for k, v in section(config, "hydra").items() if k != "sweeper"}
        config = with_defaults(config | {"hydra": hydra, "variants": None, "retrain": None})
        for name, values in for_auto.items():
            config[name] |= {k: value for k, value in values.items() if config[name][k] == AUTO}
        if "${" not in repr([config.get(key) for key in PER_COMMAND]):
            return config
        return data.decide(config, partial(composer.interpolate, composition))

    by_experiment = {grid["experiment"].values: _first(grid) for grid in reversed(grids)}
    settings = [at(point) for point in reversed(by_experiment.values())]
    ends = [at({key: axis.values[-1] for key, axis in grid.items()}) for grid in grids]
    if len({resolve_options(config) for config in (*settings, *ends)}) > 1:
        raise BadInput(
            "These runs differ in a setting that holds for the whole command, such as "
            "tracking.experiment or analysis. Give it one value, or run them apart."
        )
    return settings
