"""The values in the shipped conf/, and the defaults that follow from other settings.

This needs no Hydra, so it also completes a stored config that lacks a newer setting.
"""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from runner.config.folders import GROUPS, ROOT, SHIPPED_CONF
from runner.config.yaml_files import read_yaml
from runner.datasets import DATASETS
from runner.datasets.logic import ByHand
from runner.errors import BadInput
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.rules import NEURONS
from runner.registry import Registry
from runner.settings import AUTO, REQUIRED

Config = dict[str, Any]
REGISTRIES: dict[str, Registry[Any]] = {
    "dataset": DATASETS,
    "neuron": NEURONS,
    "activation": ACTIVATIONS,
}
_REFERENCE = re.compile(r"\$\{([\w.]+)\}")


def merged(under: Any, over: Any) -> Any:
    """Lay one nested dict over another, without changing either."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: merged(under.get(key), value) for key, value in over.items()}
    return over


def dotted(entries: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Give each value of a nested dict with its full key, such as `training.epochs`."""
    for key, value in entries.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def nested(key: str, value: Any) -> Any:
    for step in reversed(key.split(".")):
        value = {step: value}
    return value


def section(config: Mapping[str, Any], name: str) -> Config:
    values = config.get(name) or {}
    if not isinstance(values, dict):
        raise BadInput(f"{name} holds settings, as in {name}.KEY=VALUE, but {values!r} was given.")
    return values


@functools.cache
def shipped(name: str) -> Config:
    return read_yaml(SHIPPED_CONF / f"{name}.yaml")[0]


def picked_in(name: str, group: str) -> str | None:
    """Tell which file of a group a shipped file's defaults list names."""
    for entry in shipped(name)["defaults"]:
        for key, choice in entry.items() if isinstance(entry, dict) else ():
            if key.partition("@")[0].strip("/") == group:
                return None if choice is None else str(choice)
    return None


def giving_way(values: Config, usual: Config) -> Config:
    """Mark a dataset file's usual scale and test share as open, so that `decide` can drop them."""
    for key in ("scale", "test_fraction"):
        if key in values and values[key] == usual.get(key):
            values = merged(values, {key: AUTO, "usual": {key: values[key]}})
    return values


@functools.cache
def _defaults(dataset: str, neuron: str, activation: str) -> Config:
    own = shipped(f"dataset/{dataset}")
    config = {
        "dataset": shipped("dataset/_shared") | giving_way(own, own),
        "neuron": shipped(f"neuron/{neuron}"),
        "activation": shipped(f"activation/{activation}"),
        "training": shipped("training/default"),
    }
    config = merged(config, shipped(ROOT))
    config["neuron"] = {key: v for key, v in config["neuron"].items() if key != "defaults"}
    return {key: value for key, value in config.items() if key != "defaults"}


def defaults_for(config: Mapping[str, Any]) -> Config:
    """Return the shipped values for a config's dataset, neuron and activation. Do not change them.

    Naming only a neuron picks its usual activation, and the reverse.
    """
    dataset, neuron, activation = names = [section(config, group).get("name") for group in GROUPS]
    for group, name in zip(GROUPS, names, strict=True):
        if name is not None:
            REGISTRIES[group].find(name)
    if neuron is None and activation is not None:
        neuron = shipped(f"activation/{activation}")["usual"]["neuron"]
    neuron = neuron or picked_in(ROOT, "neuron")
    activation = activation or picked_in(f"neuron/{neuron}", "activation")
    return _defaults(dataset or picked_in(ROOT, "dataset"), neuron, activation)


def is_open(default: Any) -> bool:
    """Tell whether a default follows from other settings."""
    return isinstance(default, str) and (default == AUTO or default.startswith("${"))


def follow_references(config: Config) -> Config:
    """Put values in the place of the ${...} that conf/training/default.yaml holds.

    OmegaConf does the same in milliseconds, which a sweep of a thousand rates would feel.
    """

    def look_up(reference: re.Match[str]) -> Any:
        value: Any = config
        for step in reference[1].split("."):
            value = value[step]
        return value

    training = dict(config["training"])
    for key, default in shipped("training/default").items():
        if is_open(default) and training[key] == default:
            with contextlib.suppress(KeyError, TypeError):  # it stays as it is, and is reported
                inner = _REFERENCE.sub(lambda found: str(look_up(found)), default[2:])
                if whole := _REFERENCE.fullmatch("${" + inner):
                    training[key] = look_up(whole)
    return config | {"training": training}


def with_defaults(config: Mapping[str, Any]) -> Config:
    """Fill in each setting that is missing, or that asks for its default by `auto` or null."""
    filled = dict(config)
    for name, defaults in defaults_for(config).items():
        if not isinstance(defaults, dict):
            filled.setdefault(name, defaults)
            continue
        filled[name] = values = merged(defaults, section(config, name))
        for key, default in defaults.items():
            takes_null = name == "activation" or key == "loss" or default == REQUIRED
            if (values[key] is None and takes_null) or (values[key] == AUTO and is_open(default)):
                values[key] = default

    # A solver or a rule may have its own defaults, in place of those that suit the dataset.
    training, usual = filled["training"], shipped("training/default")
    solver = str(training["solver"]).strip().lower()
    preset = (
        solver
        if solver in ("least_squares", "newton")
        else NEURONS[filled["neuron"]["name"]].preset
    )
    for key, value in shipped(f"training/{preset}").items() if preset else ():
        if is_open(usual[key]) and training[key] == usual[key]:
            training[key] = value
    return filled


def decide(
    config: Mapping[str, Any], follow: Callable[[Config], Config] = follow_references
) -> Config:
    """Return the config with no default left open. `follow` resolves its ${...}."""
    filled = with_defaults(config)
    seen = follow(filled)
    data, usual = seen["dataset"], section(seen["dataset"], "usual")
    decided: Config = {"dataset": {}, "neuron": {}, "training": {}}
    if seen["neuron"]["bias"] == AUTO:
        decided["neuron"]["bias"] = usual.get("bias", 0.0)
    if data["scale"] == AUTO:
        # Typed weights and 0/1 inputs mean what they say.
        is_typed = isinstance(seen["neuron"]["weights"], list | tuple)
        is_binary = data["binarize"] is not None and data["binarize"] is not False
        decided["dataset"]["scale"] = "none" if is_typed or is_binary else usual.get("scale")
    if data.get("test_fraction") == AUTO:
        has_its_own = any(data.get(key) is not None for key in ("split", "test_path", "fold_paths"))
        decided["dataset"]["test_fraction"] = 0.0 if has_its_own else usual.get("test_fraction")
    is_gate = "n_inputs" in data and issubclass(DATASETS[data["name"]], ByHand)
    if is_gate and filled["training"]["epochs"] == shipped("training/default")["epochs"]:
        with contextlib.suppress(TypeError, ValueError, OverflowError):  # reported by its check
            epochs = epochs_for_gate(int(float(data["n_inputs"])), seen["training"]["epochs"])
            if epochs != seen["training"]["epochs"]:
                decided["training"]["epochs"] = epochs
    return follow(merged(filled, decided)) if any(decided.values()) else seen


def epochs_for_gate(inputs: int, usual: int) -> int:
    """One row in 2**n makes AND true, and each input narrows the margin around it."""
    return max(usual, 8 * inputs**2) if 4 <= inputs <= 20 else usual
