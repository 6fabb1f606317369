"""A spec laid flat: its settings, MLflow's params, a run's name, and the command to repeat it."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from runner.config.defaults import dotted
from runner.config.folders import GROUPS
from runner.config.spec import RunSpec
from runner.datasets.logic import GATES, TWO_INPUT_FUNCTIONS
from runner.user_code import is_given

Settings = dict[str, Any]  # by dotted key, each value in its own type
Params = dict[str, str]  # the same, as text
VARIANT_KEYS = ("variant", "retrained")
_LONGEST_PARAM = 500
# These prepare a dataset, so their values compete. Other dataset settings make another dataset.
CHOICE_OF_INPUTS = [f"dataset.{k}" for k in ("encoding", "features", "exclude", "text")]
_PREPARATION = {f"dataset.{k}" for k in ("scale", "binarize", "degree", "max_words")}
_PREPARATION |= set(CHOICE_OF_INPUTS)


def as_text(value: Any, quoted: bool = False) -> str:
    """Write a value as a user would type it; with `quoted`, so that Hydra reads it back."""
    if isinstance(value, list | tuple):
        return f"[{','.join(as_text(item, quoted) for item in value)}]"
    if isinstance(value, dict):
        pairs = [f"{key}:{as_text(item, quoted)}" for key, item in value.items()]
        return "{" + ",".join(pairs) + "}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if not (quoted and isinstance(value, str)):
        return str(value)
    reads_as_text = value.lower() not in ("null", "true", "false", "inf", "nan")
    if reads_as_text and re.fullmatch(r"[A-Za-z_/][\w./-]*", value, re.ASCII):
        return value
    # Hydra wants backslashes doubled only before a quote, the closing one included.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", value)
    return '"' + escaped.replace('"', '\\"').replace("${", "\\${") + '"'


def flatten(spec: RunSpec) -> dict[str, Any]:
    """Every value of a spec, by its dotted key."""
    return dict(dotted(spec.as_config()))


def settings_in(spec: RunSpec) -> Settings:
    """The settings that tables show. Those that are null, and so not in use, are left out."""
    values = flatten(spec)
    names = {group: values.pop(f"{group}.label") or values.pop(f"{group}.name") for group in GROUPS}
    for key in ("neuron.file", "activation.file"):
        if is_given(values[key] or ""):  # the label names a function from Python
            del values[key]
    return names | {key: _shortened(value) for key, value in values.items() if value is not None}


def as_params(settings: Settings) -> Params:
    return {key: as_text(value) for key, value in settings.items()}


def params_of(spec: RunSpec) -> Params:
    return as_params(settings_in(spec))


def _shortened(value: Any) -> Any:
    """Cut a value that is too long for MLflow. A hash keeps it apart; result.json has it whole."""
    text = as_text(value)
    if len(text) <= _LONGEST_PARAM:
        return value
    return f"{text[:60]}... (sha256 {hashlib.sha256(text.encode()).hexdigest()[:12]})"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def names_dataset(key: str) -> bool:
    """Whether runs that differ in this setting each get a winner, as two variants do."""
    return key in VARIANT_KEYS or (key.partition(".")[0] == "dataset" and key not in _PREPARATION)


def short_key(key: str, among: Iterable[str] = ()) -> str:
    """`learning_rate` for `training.learning_rate`, unless another key ends the same."""
    last = key.rpartition(".")[2]
    return key if any(k != key and k.rpartition(".")[2] == last for k in among) else last


def shown_value(settings: Mapping[str, Any], key: str) -> str:
    """A setting's value as people would name it: `marks.csv` for `file`, and `AND` for 8."""
    value = settings.get(key)
    if key == "dataset" and value in GATES:
        return str(value).upper()
    if path_key := file_key(settings, key):
        return PurePosixPath(settings[path_key]).name
    if key == "retrained" and value:
        return key
    if key == "dataset" and value == "file" and settings.get("dataset.fold_paths"):
        return "your folds"
    if key == "dataset" and value == "arrays":
        return "your data"
    if key == "dataset.function" and settings.get("dataset.n_inputs") == 2 and value is not None:
        return TWO_INPUT_FUNCTIONS[value]
    return as_text(value)


def file_key(settings: Mapping[str, Any], group: str) -> str | None:
    """The setting with the user's own file, if a group such as `dataset=file` stands for one."""
    if group not in GROUPS or settings.get(group) not in ("file", "custom"):
        return None
    return next((key for key in (f"{group}.path", f"{group}.file") if settings.get(key)), None)


def describe(settings: Mapping[str, Any], keys: Iterable[str]) -> str:
    """Name a run by some of its settings: `AND, perceptron, learning_rate=0.1`."""
    keys = [key for key in keys if key in settings]
    words = []
    for key in keys:
        group = key.partition(".")[0]
        own_file = file_key(settings, group)
        if own_file and own_file in keys and key in (group, own_file):
            words.append(settings[own_file])  # with its folder, which may be all that differs
            continue
        word = shown_value(settings, key)
        is_name = key in (*GROUPS, "variant") or word != as_text(settings[key])
        if not is_name:
            word = f"{short_key(key, keys)}={word}"
        words.append(word if is_name or len(word) < 70 else word[:66] + "...")
    return ", ".join(dict.fromkeys(words))


def command_for(spec: RunSpec, chosen: Iterable[str]) -> str:
    values = flatten(spec)
    words = ["neuron", "run"]
    for key in dict.fromkeys(("dataset", "neuron", *chosen)):
        value = values.get(f"{key}.name" if key in GROUPS else key)  # a param may be unset
        words.append(f"{key}={as_text(value, quoted=True)}")
    return shlex.join(words)
