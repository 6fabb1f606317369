"""The arguments of a call from Python become a plan."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from runner.config.defaults import REGISTRIES
from runner.config.grid import Axis, Grid, grid_from_yaml
from runner.config.params import as_text
from runner.config.plan import Plan, make_plan
from runner.datasets.own import Given
from runner.errors import BadInput
from runner.user_code import GivenFunction

Overrides = str | Sequence[str] | Mapping[str, Any]
_TAKE_FUNCTIONS = ("neuron", "activation")


@dataclass(frozen=True)
class Call:
    plan: Plan
    words: list[str]  # the same call, as a command's overrides
    given: Given | None
    functions: list[GivenFunction]  # whoever may need them again must keep them alive


def given_data(data: Any, x: Any, y: Any, test_data: Any, x_test: Any, y_test: Any) -> Given | None:
    training = _rows(data, x, y, ("data", "x", "y"))
    test = _rows(test_data, x_test, y_test, ("test_data", "x_test", "y_test"))
    if training is None and test is not None:
        raise BadInput(
            "Test rows from Python go with training rows from Python. Add data=..., or x=... and "
            "y=...; for a file, use dataset.test_path."
        )
    return None if training is None else Given(training, test)


def _rows(data: Any, x: Any, y: Any, names: tuple[str, str, str]) -> Any:
    if (x is None) != (y is None) or (data is not None and x is not None):
        raise BadInput("Give either {}=..., or both {}=... and {}=...".format(*names))
    return data if x is None else (x, y)


def plan_call(overrides: Sequence[Overrides], given: Given | None, multirun: bool) -> Call:
    lines: list[str] = []
    axes: list[Axis] = []
    with_functions: dict[str, list[Any]] = {}
    for item in overrides:
        if isinstance(item, Mapping):
            settings = _with_rule_as_neuron(item)
            for group in _TAKE_FUNCTIONS:
                if any(map(callable, _as_list(settings.get(group)))):
                    with_functions[group] = _as_list(settings.pop(group))
            axes += grid_from_yaml(_plain(settings), "Settings", Path(), sweeps=multirun).values()
        elif isinstance(item, str):
            lines.append(item)
        elif isinstance(item, Sequence) and all(isinstance(line, str) for line in item):
            lines += item
        else:
            raise BadInput(
                "Overrides are text such as 'seed=1', or dicts. Pass data as data=, or x= and y=, "
                "and a function as neuron= or activation=."
            )
    words = [*lines, *map(str, axes)]
    _refuse_if_given_twice(with_functions, words)
    variants, functions = _variants(with_functions)
    if len(variants) > 1 and not multirun:
        raise BadInput("A list of neurons or activations is a sweep. Use runner.sweep(...).")
    plan = make_plan(lines, multirun, values=axes, given=given, variants=variants)
    if plan.is_sweep and not multirun:
        raise BadInput(f"{plan.experiment} is a sweep. Use runner.sweep(...).")
    if plan.launcher and functions:
        raise BadInput(
            "A function cannot go to a launcher. Save it in a file, and name that in neuron.file "
            "or activation.file."
        )
    for group in with_functions:
        names = dict.fromkeys(_name_in(variant, group) for variant in variants)
        words.append(str(Axis(group, tuple(names))))
    return Call(plan, words, given, functions)


def _with_rule_as_neuron(item: Mapping[str, Any]) -> dict[str, Any]:
    """`rule=f` is `neuron=f`, and leaves `neuron` free for settings such as its weights."""
    settings = dict(item)
    if "rule" not in settings:
        return settings
    rule, neuron = settings.pop("rule"), settings.get("neuron", {})
    if not any(map(callable, _as_list(rule))):
        raise BadInput(
            "rule must be a function that takes (weights, bias, x, target, learning_rate). "
            "For a built-in rule, write for example neuron='perceptron'."
        )
    if not isinstance(neuron, Mapping):
        raise BadInput("rule= and neuron= both give the neuron. Keep one.")
    return settings | {f"neuron.{key}": value for key, value in neuron.items()} | {"neuron": rule}


def _refuse_if_given_twice(with_functions: dict[str, list[Any]], words: list[str]) -> None:
    for word in words:
        key, _, value = word.lstrip("+").partition("=")
        group = key.removesuffix(".file")
        if group in with_functions and (key, value) != (group, "custom"):
            raise BadInput(f"The {group} is given twice: as a function, and as {word}. Keep one.")


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _variants(with_functions: dict[str, list[Any]]) -> tuple[list[Grid], list[GivenFunction]]:
    """The settings for each combination of neuron and activation, and the functions among them."""
    functions: list[GivenFunction] = []
    options: dict[str, list[dict[str, Any]]] = {}
    for group, values in with_functions.items():
        options[group] = []
        taken = {*REGISTRIES[group], *(str(value) for value in values if not callable(value))}
        for value in values:
            if not callable(value):
                options[group].append({group: value})
                continue
            functions.append(GivenFunction(value))
            path, label = functions[-1].path, _free_name(functions[-1].name, taken)
            taken.add(label)
            options[group].append({group: "custom", f"{group}.file": path, f"{group}.label": label})
    variants = []
    for combination in itertools.product(*options.values()):
        pairs = [pair for option in combination for pair in option.items()]
        variants.append({key: Axis(key, (value,)) for key, value in pairs})
    return variants, functions


def _free_name(name: str, taken: set[str]) -> str:
    """Tables tell functions apart by name, and every lambda has the same one."""
    numbered = (f"{name}_{number}" for number in itertools.count(2))
    return next(one for one in itertools.chain([name], numbered) if one not in taken)


def _name_in(variant: Grid, group: str) -> Any:
    return variant.get(f"{group}.label", variant[group]).values[0]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PurePath):
        return as_text(str(value), quoted=True)
    if isinstance(value, range):
        return f"range({value.start},{value.stop},{value.step})"
    if isinstance(value, list | tuple):
        return [str(item) if isinstance(item, PurePath) else _plain(item) for item in value]
    if callable(value):
        raise BadInput(
            "Only neuron=, rule= and activation= take a function. For data, call it and pass data=."
        )
    return value
