"""A command's overrides become its jobs, all validated before any of them runs."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from runner.config.composition import Composer, assign, interpolate
from runner.config.expectations import Expectation, parse_expectations
from runner.config.grid import (
    CHOICE_KEYS,
    Axis,
    Grid,
    grid_from_yaml,
    parse_axis,
    refuse_if_too_many,
    size_of,
)
from runner.config.launchers import Launcher, launcher_of
from runner.config.params import as_text, describe
from runner.config.sources import HOME_KEY, unused_hydra_setting
from runner.config.spaces import is_search, search_spaces
from runner.config.spec import Config, Options, RunSpec, resolve, resolve_options
from runner.datasets.own import Given
from runner.errors import BadInput, Inapplicable
from runner.settings import AUTO, defaults_of

DEFAULT_EXPERIMENT = "neuron-runner"
_ARRAYS = Axis("dataset", ("arrays",))
_PER_COMMAND = (
    *("tracking", "search", "expect", "free", "variants", "hydra"),
    *defaults_of(Options),
)


@dataclass(frozen=True, slots=True)
class Job:
    spec: RunSpec
    chosen: tuple[str, ...]  # the keys that someone set, as against defaults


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
    expand: Callable[[list[Grid]], list[Job]] = field(init=False)
    configs: Callable[[], list[Config]] = field(init=False)  # before their defaults are decided


def make_plan(
    overrides: Sequence[str],
    multirun: bool = False,
    folders: tuple[Path, ...] = (),
    values: Sequence[Axis] = (),
    given: Given | None = None,
) -> Plan:
    """`values` are further overrides, from Python, that need no parsing; `given` is its data."""
    names = Composer(folders).names
    axes = [*(parse_axis(line, names) for line in overrides), *values]
    command = {axis.key: axis for axis in axes}
    if given is not None and command.setdefault("dataset", _ARRAYS) != _ARRAYS:
        raise BadInput("The data is given twice: as arrays, and as dataset=. Keep one.")
    experiments = command.pop("experiment", Axis("experiment", (None,)))
    files, chosen = experiment_files(experiments.values)
    composer = Composer(files + folders)
    fixed = {key: command.pop(key) for key in list(command) if _is_per_command(key)}
    _refuse_swept(fixed)

    grids: list[Grid] = []
    bases = [_base(composer, name, command, fixed) for name in chosen]
    for name, base in zip(chosen, bases, strict=True):
        own, declares_sweep = _own_grids(base, composer)
        multirun = multirun or declares_sweep
        grids += [{"experiment": Axis("experiment", (name,))} | grid | command for grid in own]
    if not multirun and (axis := next((axis for axis in axes if axis.is_sweep), None)):
        raise BadInput(
            f"{axis.key} has several values. Add -m to sweep over them (in Python, call "
            f"runner.sweep); for one list, write {axis.key}=[a,b]; for text with a comma, write "
            f"'{axis.key}=\"a,b\"'."
        )

    experiment = chosen[0] if len(chosen) == 1 else None
    plan = Plan(_options(bases, experiment), multirun, experiment=experiment)
    plan.expectations = tuple(e for base in bases for e in parse_expectations(base.get("expect")))
    plan.is_altered = bool(command)
    swept = [key for grid in grids for key in grid if len(grid[key].values) > 1]
    plan.swept = tuple(key for key in dict.fromkeys(swept) if key != "experiment")
    plan.names_tracking = any(key.startswith("tracking") for key in fixed)
    plan.free = bases[0].get("free")
    plan.launcher = launcher_of(bases[0].get("hydra") or {})
    if plan.launcher and given is not None:
        raise BadInput("Arrays cannot go to a launcher. Save them to a file, and use dataset=file.")
    plan.expand = functools.partial(_jobs, plan, composer, given)
    if is_search(plan.options.search, grids):
        plan.spaces, grids = search_spaces(grids, plan.options.search)
    refuse_if_too_many(sum(map(size_of, grids)))
    plan.jobs = plan.expand(grids)
    plan.configs = lambda: [interpolate(_configure(composer, point)) for point in _points(grids)]
    if not plan.jobs:
        raise BadInput(plan.left_out[0][1])
    _check_options(plan)
    return plan


def _check_options(plan: Plan) -> None:
    options = plan.options
    if not plan.is_sweep and (options.show or options.rank_by != "accuracy"):
        raise BadInput("rank_by and show shape a sweep's table. Add -m, or remove them.")
    if plan.launcher and not plan.is_sweep:
        raise BadInput("hydra/launcher starts the runs of a sweep. Add -m.")
    if options.runs_per_job and not plan.launcher:
        raise BadInput("runs_per_job needs a launcher. Add hydra/launcher=NAME, or remove it.")
    if plan.launcher:
        plan.launcher.check()
    losses = {job.spec.learner.training.loss for job in plan.jobs}
    if options.rank_by == "loss" and len(losses) > 1:
        raise BadInput("rank_by=loss cannot compare different losses. Use rank_by=accuracy.")


def public_command(plan: Plan, words: Sequence[str]) -> list[str]:
    """The command, to be stored. The store's address may hold a password, so it is left out."""
    public = [
        word for word in words if not word.lstrip("+").startswith(("tracking.uri=", "tracking="))
    ]
    return ["neuron", "run", *["-m"] * plan.is_sweep, *public]


def experiment_files(given: tuple[Any, ...]) -> tuple[tuple[Path, ...], list[Any]]:
    """Those experiments that were given as paths, and the name of each experiment."""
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
    return key.replace("/", ".").partition(".")[0] in _PER_COMMAND


def _refuse_swept(grid: Grid) -> None:
    for key, axis in grid.items():
        if key.startswith("hydra/"):
            raise unused_hydra_setting(key)
        if axis.is_sweep:
            raise BadInput(
                f"{key} holds for the whole command and cannot be swept. Give one value."
            )


def _base(composer: Composer, experiment: Any, command: Grid, fixed: Grid) -> Config:
    """The config that says what to sweep and where to log it."""
    config = composer.compose({"experiment": experiment})
    for key, axis in fixed.items():
        config = assign(config, key, axis.values[0])
    whole = {key: config[key] for key in _PER_COMMAND if key in config}
    if "${" in repr([whole.get(key) for key in ("tracking", "analysis", "rank_by")]):
        firsts = {key: axis.values[0] for key, axis in command.items()}
        first = _configure(composer, {"experiment": experiment} | firsts)
        settled = interpolate(first | {"tracking": whole["tracking"]})
        whole["tracking"] = settled["tracking"]
    return whole | {HOME_KEY: config.get(HOME_KEY, ".")}


def _own_grids(base: Config, composer: Composer) -> tuple[list[Grid], bool]:
    """The grids of an experiment file, and whether it asks for a sweep."""
    hydra = base.get("hydra") or {}
    if not isinstance(hydra, Mapping) or not isinstance(hydra.get("sweeper") or {}, Mapping):
        raise unused_hydra_setting("hydra")
    sweeper = hydra.get("sweeper") or {}
    used = ("sweeper", "mode", "launcher", "launcher_name")
    unused = [f"hydra.{key}" for key in hydra if key not in used]
    unused += [f"hydra.sweeper.{key}" for key in sweeper if key != "params"]
    if unused:
        raise unused_hydra_setting(unused[0])
    variants = base.get("variants") or [{}]
    if not isinstance(variants, list):
        raise BadInput("variants must be a list, with a dash before each variant.")
    folder = Path(base[HOME_KEY])
    params = sweeper.get("params") or {}
    shared = grid_from_yaml(params, "hydra.sweeper.params", composer.names, folder)
    grids = [shared | grid_from_yaml(v, "A variant", composer.names, folder) for v in variants]
    for key in (key for grid in grids for key in grid):
        if _is_per_command(key) or key == "experiment":
            raise BadInput(f"{key} holds for the whole command. Move it to the top of the file.")
    return grids, any(grids) or str(hydra.get("mode")).upper() == "MULTIRUN"


def _options(bases: list[Config], experiment: str | None) -> Options:
    options, *others = map(resolve_options, bases)
    if any(other != options for other in others):
        raise BadInput(
            "These experiments differ in a setting that holds for the whole command, such as "
            "tracking or analysis. Run them apart."
        )
    if options.tracking.experiment != AUTO:
        return options
    named = replace(options.tracking, experiment=str(experiment or DEFAULT_EXPERIMENT))
    return replace(options, tracking=named)


def _configure(composer: Composer, point: Mapping[str, Any]) -> Config:
    config = composer.compose({key: point[key] for key in CHOICE_KEYS if _picks(point, key)})
    config = {k: v for k, v in config.items() if k not in (HOME_KEY, *_PER_COMMAND)}
    for key, value in point.items():
        if not _picks(point, key):
            config = assign(config, key, value)
    return config


def _picks(point: Mapping[str, Any], key: str) -> bool:
    return key in CHOICE_KEYS and key in point and not isinstance(point[key], dict)


def _points(grids: list[Grid]) -> Iterator[dict[str, Any]]:
    for grid in grids:
        for values in itertools.product(*(axis.values for axis in grid.values())):
            yield dict(zip(grid, values, strict=True))


def _jobs(plan: Plan, composer: Composer, given: Given | None, grids: list[Grid]) -> list[Job]:
    """Points whose settings do not go together are added to `plan.left_out`."""
    jobs: dict[RunSpec, Job] = {}
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    left_out = dict.fromkeys(plan.left_out)
    data: dict[str, Any] = {"given": given}
    for point in _points(grids):
        config = interpolate(_configure(composer, point))
        try:
            spec = resolve(config)
        except Inapplicable as reason:
            texts = {key: as_text(value) for key, value in point.items() if key != "seed"}
            shown = [
                key
                for key in texts
                if key in plan.swept or (len(grids) > 1 and key != "experiment")
            ]
            left_out[describe(texts, shown), str(reason)] = None
            continue
        if given is not None:
            spec = replace(spec, dataset=replace(spec.dataset, **data))
        chosen = _chosen(config, spec)
        jobs.setdefault(spec, Job(spec, shared.setdefault(chosen, chosen)))
    plan.left_out = list(left_out)
    return list(jobs.values())


def _chosen(config: Config, spec: RunSpec) -> tuple[str, ...]:
    learner = spec.learner
    keys = ["dataset"]
    for name, section in (("dataset", spec.dataset), *vars(learner).items()):
        if name == "neuron":
            keys.append(name)
        if name == "activation" and section.name != learner.neuron.definition.usual_activation:
            keys.append(name)
        given = config.get(name) or {}
        keys += [
            f"{name}.{key}"
            for key, default in defaults_of(type(section)).items()
            if key not in ("name", "label")
            and default not in (given.get(key, default), getattr(section, key))
        ]
    keys += [k for k, default in defaults_of(RunSpec).items() if getattr(spec, k) != default]
    return tuple(keys)
