"""What an experiment file expects of its runs."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from runner.config.defaults import dotted
from runner.config.folders import GROUPS
from runner.config.params import Params, as_text
from runner.config.spec import find_setting, unknown_key
from runner.errors import BadInput, nearest
from runner.names import METRICS, OUTCOMES, is_metric
from runner.settings import is_param, number

_CLOSE = 1e-9
_SHARES = (
    "accuracy",
    "error",
    "precision",
    "recall",
    "f1",
    "roc_auc",
    "converged",
    "correction_flips",
)


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    def holds(self, value: Any) -> bool:
        return value is not None and self.low - _CLOSE <= value <= self.high + _CLOSE

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:.10g}"
        if math.isinf(self.low) or math.isinf(self.high):
            return f">= {self.low:.10g}" if math.isinf(self.high) else f"<= {self.high:.10g}"
        return f"{self.low:.10g} to {self.high:.10g}"


@dataclass(frozen=True)
class Expectation:
    when: tuple[tuple[str, str], ...]  # params, which a run must have for this to apply
    subject: str  # a metric, "outcome", "bias", "weights" or "layer"
    wanted: str | Range | tuple[Any, ...]

    def applies_to(self, params: Params) -> bool:
        return all(_is_same(key, params.get(key, "null"), text) for key, text in self.when)

    def holds(self, value: Any) -> bool:
        return _holds(self.wanted, value)


def _holds(wanted: Any, value: Any) -> bool:
    if isinstance(wanted, tuple) != isinstance(value, list):
        return False
    if isinstance(wanted, tuple):
        return len(value) == len(wanted) and all(map(_holds, wanted, value))
    return bool(wanted == value if isinstance(wanted, str) else wanted.holds(value))


def _is_same(key: str, found: str, wanted: str) -> bool:
    """A param keeps the type that it was written with, and yet 1 is 1.0."""
    if is_param(key):
        found, wanted = (re.sub(r"(?<=\d)\.0(?=$|[,\]])", "", text) for text in (found, wanted))
    return found == wanted


def parse_expectations(entries: Any) -> tuple[Expectation, ...]:
    found = []
    for entry in entries if isinstance(entries, list) else [entries or {}]:
        if not isinstance(entry, Mapping) or not isinstance(entry.get("when") or {}, Mapping):
            raise BadInput("Each entry of expect must be like {when: {dataset: and}, updates: 11}.")
        when = tuple((key, _param(key, value)) for key, value in dotted(entry.get("when") or {}))
        if entry and set(entry) == {"when"}:
            raise BadInput("An entry of expect has only `when`. Add a metric or an outcome to it.")
        found += [Expectation(when, k, _wanted(k, v)) for k, v in entry.items() if k != "when"]
    return tuple(found)


def _param(key: str, value: Any) -> str:
    if key in GROUPS or value is None:
        return as_text(value)
    if key == "training":
        raise BadInput(
            "expect.when cannot name a preset. Name a setting of it, such as training.keep."
        )
    declared = find_setting(key)
    if declared is None:
        raise unknown_key(str(key))
    if key == "dataset.classes":  # each dataset has its own labels
        return as_text(value)
    return as_text(declared.check(f"expect.when.{key}", value))


def _wanted(subject: str, value: Any) -> str | Range | tuple[Any, ...]:
    if subject == "outcome":
        if value not in OUTCOMES:
            raise BadInput(f"expect: there is no outcome {value!r}. {nearest(value, OUTCOMES)}")
        return str(value)
    if subject == "weights":
        if not isinstance(value, list):
            raise BadInput(f"expect.weights must be a list, but {value!r} was given.")
        return tuple(_range(subject, item) for item in value)
    if subject == "layer":  # a list for each class, where `weights` would take two for a range
        if not isinstance(value, list):
            raise BadInput(f"expect.layer must be a list for each class, but {value!r} was given.")
        return tuple(_wanted("weights", row) for row in value)
    if subject == "bias" and isinstance(value, list) and len(value) > 2:  # two would be a range
        return tuple(_range(subject, item) for item in value)
    if not (is_metric(subject) or subject == "bias"):
        hint = nearest(subject, (*METRICS, "outcome", "weights", "layer", "bias", "when"))
        raise BadInput(f"expect: there is no metric {subject!r}. {hint}")
    wanted = _range(subject, value)
    if subject.endswith(_SHARES) and wanted.low > 1:
        raise BadInput(f"expect.{subject} is a share from 0 to 1. For 85%, write 0.85.")
    return wanted


def _range(subject: str, value: Any) -> Range:
    convert = number().convert
    try:
        if isinstance(value, Mapping) and value and set(value) <= {"min", "max"}:
            low = convert(value["min"]) if "min" in value else -math.inf
            high = convert(value["max"]) if "max" in value else math.inf
        elif isinstance(value, list):
            low, high = map(convert, value)
        else:
            low = high = float(value) if isinstance(value, bool) else convert(value)
        if low > high:
            raise ValueError
    except ValueError:
        raise BadInput(
            f"expect.{subject} must be a number, [low,high] or {{min: low, max: high}}, "
            f"but {value!r} was given."
        ) from None
    return Range(low, high)
