"""A spec as flat text: MLflow's params, a run's name, and the command that repeats it."""

import functools
import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from runner.config.spec import GROUPS, RunSpec
from runner.settings import values_of

Params = dict[str, str]
_LONGEST_PARAM = 500
# These prepare a dataset, so their values compete. Other dataset settings make another dataset.
_PREPARATION = {f"dataset.{k}" for k in ("scale", "binarize", "degree", "encoding", "features")}


def as_text(value: Any, quoted: bool = False) -> str:
    """With `quoted`, in Hydra's grammar."""
    if isinstance(value, list | tuple):
        return f"[{','.join(as_text(item, quoted) for item in value)}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{k}:{as_text(v, quoted)}' for k, v in value.items())}}}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if not (quoted and isinstance(value, str)):
        return str(value)
    reads_as_text = value.lower() not in ("null", "true", "false", "inf", "nan")
    if reads_as_text and re.fullmatch(r"[A-Za-z_/][\w./-]*", value, re.ASCII):
        return value
    escaped = re.sub(r'(\\*)("|$)', lambda m: m[1] * 2 + (m[2] and '\\"'), value)
    return '"' + escaped.replace("${", "\\${") + '"'


def flatten(spec: RunSpec) -> dict[str, Any]:
    return {
        f"{name}.{key}" if key else name: value
        for name, section in spec.as_config().items()
        for key, value in (section.items() if isinstance(section, dict) else [("", section)])
    }


def params_of(spec: RunSpec) -> Params:
    """Settings that are null, and so not in use, are left out."""
    top = {key: str(value) for key, value in values_of(spec).items() if value is not None}
    return _section_params(RunSpec(dataset=spec.dataset, learner=spec.learner)) | top


@functools.lru_cache(maxsize=4096)
def _section_params(spec: RunSpec) -> Params:
    values = flatten(spec)
    names = {}
    for group in GROUPS:
        names[group] = values.pop(f"{group}.label") or values.pop(f"{group}.name")
    return names | {k: _shortened(as_text(v)) for k, v in values.items() if v is not None}


def _shortened(text: str) -> str:
    """MLflow cuts long values. The hash keeps them apart, and result.json holds them whole."""
    if len(text) <= _LONGEST_PARAM:
        return text
    return f"{text[:60]}... (sha256 {hashlib.sha256(text.encode()).hexdigest()[:12]})"


def names_dataset(key: str) -> bool:
    return key.partition(".")[0] == "dataset" and key not in _PREPARATION


def short_key(key: str, among: Iterable[str] = ()) -> str:
    """`learning_rate` for `training.learning_rate`, unless another key ends the same."""
    last = key.rpartition(".")[2]
    return key if any(k != key and k.rpartition(".")[2] == last for k in among) else last


def describe(params: Mapping[str, str], keys: Iterable[str]) -> str:
    """`and, perceptron, learning_rate=0.1`."""
    keys = [key for key in keys if key in params]
    words = (params[k] if k in GROUPS else f"{short_key(k, keys)}={params[k]}" for k in keys)
    return ", ".join(dict.fromkeys(word if len(word) < 70 else word[:66] + "..." for word in words))


def command_for(spec: RunSpec, chosen: Iterable[str]) -> str:
    values = flatten(spec)
    keys = dict.fromkeys(("dataset", "neuron", *chosen))
    words = (
        f"{key}={as_text(values[f'{key}.name' if key in GROUPS else key], quoted=True)}"
        for key in keys
    )
    return shlex.join(["neuron", "run", *words])
