"""A composed config becomes the spec of one run, with every value checked."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from runner.config.defaults import Config, decide, defaults_for, dotted, section, shipped
from runner.config.folders import CHOICES, ROOT
from runner.config.suggestions import COUNTERPARTS, advice_for, why_absent
from runner.datasets import DATASETS, DatasetSpec
from runner.datasets.base import TableSpec
from runner.errors import BadInput, Inapplicable, nearest
from runner.names import METRICS, is_metric
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.compatibility import check_learner
from runner.neurons.specs import ActivationSpec, Learner, NeuronSpec, TrainingSpec
from runner.settings import (
    FLAG,
    NULL,
    PARAM,
    TEXT,
    Allowed,
    Named,
    Setting,
    as_configured,
    checked,
    is_param,
    list_of,
    one_of,
    setting,
    settings_of,
    values_of,
    whole,
)

RANKINGS = ("accuracy", "f1", "roc_auc", "precision", "recall", "loss", "updates", "epochs")
RATE, EPOCHS, BIAS = "training.learning_rate", "training.epochs", "neuron.bias"


@dataclass(frozen=True, slots=True)
class RunSpec:
    """All that decides a result."""

    dataset: DatasetSpec
    learner: Learner
    seed: int = setting(whole(0, 2**64), "the source of the data, split, start and order")
    repeats: int = setting(whole(1, 10**6), "independent trials inside one run")
    folds: int | None = setting(
        NULL | whole(2, 1000), "stratified cross-validation on the training rows"
    )
    variant: str | None = setting(NULL | TEXT, "the name of the run's variant; set by its `name`")
    retrained: bool | None = setting(
        NULL | FLAG, "whether the run is a winner that was trained again; set for you"
    )
    from_rows: tuple[str, ...] | None = setting(
        NULL | list_of(one_of(RATE, EPOCHS, BIAS), f"a list of {RATE}, {EPOCHS} and {BIAS}"),
        "the defaults that each trial and fold takes from its own training rows; set for you",
    )

    def as_config(self) -> Config:
        learner = self.learner
        activation = dict.fromkeys(section_settings()["activation"]) | values_of(learner.activation)
        activation |= {key: as_configured(value) for key, value in learner.activation.settings}
        return {
            "dataset": values_of(self.dataset),
            "neuron": values_of(learner.neuron),
            "activation": activation,
            "training": values_of(learner.training),
        } | values_of(self)


@dataclass(frozen=True)
class TrackingSpec:
    uri: str | None = setting(
        NULL | TEXT, "the MLflow store; null is MLFLOW_TRACKING_URI, or else ./mlflow.db"
    )
    experiment: str = setting(
        TEXT, "the MLflow experiment; auto is the experiment file's name, or neuron-runner"
    )
    reuse: bool = setting(FLAG, "whether a sweep takes finished runs from the store")


@dataclass(frozen=True)
class SearchSpec:
    method: str = setting(
        one_of("grid", "random", "tpe"),
        "how a sweep picks its settings; auto is tpe if it has an interval, or else grid",
    )
    trials: int = setting(whole(1, 100_000), "how many settings a search tries on each dataset")
    seed: int = setting(whole(0, 2**32 - 1), "the source of the search's own choices")


def _metric(name: Any) -> str:
    if not is_metric(name):
        raise BadInput(f"show: there is no metric {name!r}. {nearest(name, METRICS)}")
    return str(name)


@dataclass(frozen=True)
class Options:
    """What a command does with its runs. These cannot be swept."""

    tracking: TrackingSpec
    search: SearchSpec
    analysis: str = setting(
        one_of("auto", "all", "none"),
        "which runs get a diagnosis, comparisons and figures; auto is a single run or the winners",
    )
    rank_by: str = setting(one_of(*RANKINGS), "what picks the best setting of a sweep")
    show: tuple[str, ...] | None = setting(
        NULL | list_of(Allowed("", _metric), "a list such as [test_f1,train_recall]"),
        "further metrics for a sweep's table",
    )
    runs_per_job: int | None = setting(
        NULL | whole(1, 10**6),
        "the runs in each job of a hydra/launcher; null is the square root of their number",
    )


_OTHER_KEYS = (*CHOICES, "tracking", "search", "variants", "retrain", "expect", "free")


@functools.cache
def member_settings(group: str) -> dict[str, dict[str, Setting]]:
    """List the settings of each dataset, or of each activation."""
    if group == "dataset":
        return {name: settings_of(spec) for name, spec in DATASETS.items()}
    return {name: settings_of(Named) | one.settings for name, one in ACTIVATIONS.items()}


@functools.cache
def section_settings() -> dict[str, dict[str, Setting]]:
    """List the settings of each section. Where members share a key, the last one's stands."""

    def of_all(group: str) -> dict[str, Setting]:
        return {key: one for own in member_settings(group).values() for key, one in own.items()}

    return {
        "dataset": of_all("dataset"),
        "neuron": settings_of(NeuronSpec),
        "activation": of_all("activation"),
        "training": settings_of(TrainingSpec),
        "tracking": settings_of(TrackingSpec),
        "search": settings_of(SearchSpec),
    }


@functools.cache
def all_settings() -> dict[str, Setting]:
    return dict(dotted(section_settings())) | settings_of(RunSpec) | settings_of(Options)


def find_setting(key: str) -> Setting | None:
    """Look a key up. A user's function may have params of any name."""
    return PARAM if is_param(key) else all_settings().get(key)


def path_keys() -> list[str]:
    return [key for key, declared in all_settings().items() if declared.allowed.is_path]


def paths_in(value: Any) -> list[Any]:
    """List the paths in the value of a path key, which may be null, one path or several."""
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [value]


def unknown_key(key: str) -> BadInput:
    advice = advice_for(key, [*all_settings(), *_OTHER_KEYS])
    return BadInput(f"There is no setting {key}. {advice}")


def _check_usual(name: str, usual: Config, default: Config) -> None:
    for key, _ in dotted(usual) if usual != default else ():
        if key not in (known := [*dict(dotted(default)), "bias"]):
            raise BadInput(f"There is no setting {name}.usual.{key}. {nearest(key, known)}")


def _checked_section(config: Config, name: str) -> Any:
    values, declared = section(config, name), section_settings()[name]
    if name in ("dataset", "activation"):
        declared = member_settings(name)[values["name"]]
        _check_usual(name, section(values, "usual"), defaults_for(config)[name]["usual"])
        values = {key: value for key, value in values.items() if key != "usual"}
    for key in (key for key in values if key not in declared):
        if key not in section_settings()[name]:
            unknown = unknown_key(f"{name}.{key}")
            if values.get("name") == "custom":
                raise BadInput(f"{unknown} An argument of your function is {name}.params.{key}.")
            raise unknown
        if values[key] is not None:
            users = [member for member, own in member_settings(name).items() if key in own]
            remedy = f"Remove it, or use {name}={' or '.join(users)}."
            for other, example in COUNTERPARTS.get(key, {}).items():
                if other in declared:
                    remedy = f"In its place, write for example {name}.{other}={example}."
            raise Inapplicable(f"{name}.{key} does not apply to {name}={values['name']}. {remedy}")
    return checked(declared, f"{name}.", values)


def resolve_options(config: Config) -> Options:
    tracking = TrackingSpec(**_checked_section(config, "tracking"))
    search = SearchSpec(**_checked_section(config, "search"))
    return Options(tracking, search, **checked(settings_of(Options), "", config))


def resolve(config: Mapping[str, Any]) -> RunSpec:
    """Make the spec for a config, which may leave settings out. Nothing in it is interpolated."""
    return spec_of(decide(config))


def spec_of(config: Config) -> RunSpec:
    """Make the spec for a config whose defaults are decided."""
    for key in config:
        if key not in all_settings() and key not in _OTHER_KEYS:
            inner = [full for full, _ in dotted({key: config[key]}) if why_absent(full)]
            raise unknown_key(inner[0] if inner else str(key))
    # Bad values are reported before settings that merely do not go together.
    training = TrainingSpec(**_checked_section(config, "training"))
    top = checked(settings_of(RunSpec), "", config)
    neuron = NeuronSpec(**_checked_section(config, "neuron"))
    own = _checked_section(config, "activation")
    activation = ActivationSpec(own.pop("name"), own.pop("label"), tuple(own.items()))
    dataset = DATASETS[config["dataset"]["name"]](**_checked_section(config, "dataset")).checked()
    dataset.check_removal()
    if top["folds"] or not top["retrained"]:  # a winner is trained on all supplied folds at once
        top["folds"] = dataset.folds_for(top["folds"])
    learner, defaults = Learner(neuron, activation, training), defaults_for(config)

    def is_set(key: str) -> bool:
        name, _, field = key.partition(".")
        return bool(getattr(getattr(learner, name), field) != defaults[name].get(field))

    check_learner(learner, config["activation"]["usual"]["neuron"], is_set)
    has_own_cap = config["dataset"].get("max_words") != defaults["dataset"].get("max_words")
    if isinstance(dataset, TableSpec) and dataset.text is None and has_own_cap:
        raise Inapplicable("dataset.max_words has no effect without dataset.text. Add that.")
    if training.random == "numpy" and top["seed"] >= 2**32:
        raise Inapplicable("training.random=numpy takes a seed below 4,294,967,296. Lower it.")
    if top["folds"] and (training.keeps_best or training.patience):
        keep = training.keep if training.keeps_best else "best_validation"
        raise Inapplicable(
            f"folds cannot go with training.keep={keep} or training.patience: the rows "
            f"that score a fold would also choose its weights. {_without_folds(dataset)}"
        )
    return RunSpec(dataset, learner, **top)


def _without_folds(dataset: DatasetSpec) -> str:
    """Say how to choose an epoch on validation rows in the place of folds."""
    has_files = getattr(dataset, "fold_paths", None)
    if has_files and not getattr(dataset, "path", None):
        return "Move that setting under `retrain:` in an experiment file."
    remedy = "dataset.fold_paths=null" if has_files else "folds=null"
    if not getattr(dataset, "validation_path", None):
        remedy += " dataset.validation_fraction=0.2"
    return f"Add {remedy}."


def default_options() -> Options:
    """Return the options of a plain command, for a batch of runs on another machine."""
    config = shipped(ROOT)
    return resolve_options(config | {"search": config["search"] | {"method": "grid"}})
