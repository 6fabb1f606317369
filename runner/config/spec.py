"""A composed config becomes the spec of one run, with every default decided."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from runner.datasets import DATASETS, DatasetSpec
from runner.errors import BadInput, Inapplicable, nearest
from runner.names import METRICS
from runner.neurons.compatibility import complete, pair
from runner.neurons.specs import ActivationSpec, Learner, NeuronSpec, TrainingSpec
from runner.settings import (
    AUTO,
    FLAG,
    NULL,
    TEXT,
    Allowed,
    Setting,
    build,
    list_of,
    one_of,
    setting,
    settings_of,
    values_of,
    whole,
)

GROUPS = ("dataset", "neuron", "activation")
RANKINGS = ("accuracy", "f1", "roc_auc", "precision", "recall", "loss", "updates", "epochs")
Config = dict[str, Any]


@dataclass(frozen=True, slots=True)
class RunSpec:
    """All that decides a result."""

    dataset: DatasetSpec = field(kw_only=True)
    learner: Learner = field(kw_only=True)
    seed: int = setting(0, whole(0, 2**64), "the source of the data, split, start and order")
    repeats: int = setting(1, whole(1, 10**6), "independent trials inside one run")
    folds: int | None = setting(
        None, NULL | whole(2, 1000), "stratified cross-validation on the training rows"
    )

    def as_config(self) -> Config:
        learner = self.learner
        sections = {"dataset": self.dataset, **vars(learner)}
        return {name: values_of(spec) for name, spec in sections.items()} | values_of(self)


@dataclass(frozen=True)
class TrackingSpec:
    uri: str | None = setting(
        None, NULL | TEXT, "the MLflow store (default: MLFLOW_TRACKING_URI, else ./mlflow.db)"
    )
    experiment: str = setting(
        AUTO, TEXT, "the MLflow experiment (default: the experiment file's name, or neuron-runner)"
    )
    reuse: bool = setting(True, FLAG, "whether a sweep takes finished runs from the store")


@dataclass(frozen=True)
class SearchSpec:
    method: str = setting(
        AUTO,
        one_of("grid", "random", "tpe"),
        "how a sweep picks its settings (default: tpe if it has an interval, else the whole grid)",
    )
    trials: int = setting(30, whole(1, 100_000), "how many settings a search tries on each dataset")
    seed: int = setting(0, whole(0, 2**32 - 1), "the source of the search's own choices")


def _metric(name: Any) -> str:
    if name not in METRICS:
        raise BadInput(f"show: there is no metric {name!r}. {nearest(name, METRICS)}")
    return str(name)


@dataclass(frozen=True)
class Options:
    """What a command does with its runs. These cannot be swept."""

    tracking: TrackingSpec = field(kw_only=True)
    search: SearchSpec = field(kw_only=True)
    analysis: str = setting(
        "auto",
        one_of("auto", "all", "none"),
        "which runs get a diagnosis, comparisons and figures; auto is a single run or the winners",
    )
    rank_by: str = setting("accuracy", one_of(*RANKINGS), "what picks the best setting of a sweep")
    show: tuple[str, ...] | None = setting(
        None,
        NULL | list_of(Allowed("", _metric), "a list such as [test_f1,train_recall]"),
        "further metrics for a sweep's table",
    )
    runs_per_job: int | None = setting(
        None,
        NULL | whole(1, 10**6),
        "the runs in each job of a hydra/launcher (default: the square root of their number)",
    )


SECTIONS: dict[str, type] = {
    "neuron": NeuronSpec,
    "activation": ActivationSpec,
    "training": TrainingSpec,
    "tracking": TrackingSpec,
    "search": SearchSpec,
}
_OTHER_KEYS = (*GROUPS, "experiment", "variants", "expect", "free")
_SHORT_FORMS = dict.fromkeys(("lr", "rate", "eta", "alpha"), "learning_rate")


@functools.cache
def all_settings() -> dict[str, Setting]:
    """By dotted key. Where datasets share a key, the last one's declaration stands."""
    sections = [*(("dataset", spec) for spec in DATASETS.values()), *SECTIONS.items()]
    dotted = {f"{name}.{key}": s for name, spec in sections for key, s in settings_of(spec).items()}
    return dotted | settings_of(RunSpec) | settings_of(Options)


def path_keys() -> list[str]:
    return [key for key, declared in all_settings().items() if declared.allowed.is_path]


def unknown_key(key: str) -> BadInput:
    known = [*all_settings(), *_OTHER_KEYS, *SECTIONS]
    last = key.rpartition(".")[2]
    misplaced = [k for k in known if k.rpartition(".")[2] == _SHORT_FORMS.get(last, last)]
    hint = f"Did you mean {misplaced[0]}?" if len(misplaced) == 1 else nearest(key, known)
    if not hint.startswith("Did") and "." not in key:
        hint = nearest(key, {k.rpartition(".")[2] for k in known})
        hint = next(
            (f"Did you mean {k}?" for k in known if hint.endswith(f" {k.split('.')[-1]}?")), ""
        )
    advice = hint if hint.startswith("Did") else "`neuron list` shows the settings."
    return BadInput(f"There is no setting {key}. {advice}")


def _section(config: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    values = config.get(name) or {}
    if not isinstance(values, Mapping):
        raise BadInput(f"{name} holds settings, as in {name}.KEY=VALUE, but {values!r} was given.")
    return values


def _build(spec: Any, name: str, values: Mapping[str, Any]) -> Any:
    for key in values:
        if key not in settings_of(spec):
            if f"{name}.{key}" not in all_settings():
                raise unknown_key(f"{name}.{key}")
            users = [n for n, other in DATASETS.items() if key in settings_of(other)]
            raise Inapplicable(
                f"dataset.{key} does not apply to dataset={values['name']}. "
                f"Remove it, or use one of: {', '.join(users)}."
            )
    return build(spec, f"{name}.", values)


def resolve_options(config: Mapping[str, Any]) -> Options:
    tracking = _build(TrackingSpec, "tracking", _section(config, "tracking"))
    search = _build(SearchSpec, "search", _section(config, "search"))
    return build(Options, "", config, tracking=tracking, search=search)


def resolve(config: Mapping[str, Any]) -> RunSpec:
    for key in config:
        if key not in all_settings() and key not in (*_OTHER_KEYS, *SECTIONS):
            raise unknown_key(str(key))
    # Bad values are reported before settings that merely do not go together.
    training = _build(TrainingSpec, "training", _section(config, "training"))
    neuron = _build(NeuronSpec, "neuron", _section(config, "neuron"))
    activation = _build(ActivationSpec, "activation", _section(config, "activation"))
    spec = build(RunSpec, "", config, dataset=None, learner=None)
    values = _section(config, "dataset")
    dataset = _build(DATASETS.find(values.get("name")), "dataset", values).checked()
    dataset, learner = _complete(dataset, neuron, activation, training)
    if spec.folds and (training.keep == "best_validation" or training.patience):
        raise Inapplicable(
            "folds cannot go with training.keep=best_validation or training.patience: the rows "
            "that score a fold would also choose its weights. Use dataset.validation_fraction."
        )
    return replace(spec, dataset=dataset, learner=learner)


@functools.lru_cache(maxsize=4096)  # and so runs that differ only in seed share these objects
def _complete(
    dataset: DatasetSpec, neuron: NeuronSpec, activation: ActivationSpec, training: TrainingSpec
) -> tuple[DatasetSpec, Learner]:
    neuron, activation = pair(neuron, activation)
    losses = activation.definition.losses
    pace = dataset.pace("sigmoid" if "cross_entropy" in losses else "squared" if losses else "step")
    usual = {**vars(pace), "order": dataset.usual_order}
    training = replace(training, **{k: v for k, v in usual.items() if getattr(training, k) == AUTO})
    if dataset.scale == AUTO:
        # Typed weights and 0/1 inputs mean what they say.
        as_given = isinstance(neuron.weights, tuple) or dataset.binarize is not None
        dataset = replace(dataset, scale="none" if as_given else dataset.usual_scale)
    return dataset, complete(neuron, activation, training)
