"""The content of result.json, and the formats of it that this version opens."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from runner.datasets.readers.cells import looks_like_amounts
from runner.datasets.readers.layout import Layout
from runner.errors import BadInput
from runner.examples import Floats

RESULT_FORMAT = 2


class Curve(TypedDict):
    epochs: list[int]
    values: list[float]


class InputDescription(TypedDict):
    features: Sequence[str] | None  # None for images
    image_shape: Sequence[int] | None
    classes: Sequence[str]
    layout: Layout | None  # how a file's columns became the features


class Provenance(TypedDict):
    command: str
    chosen: Sequence[str]  # the settings that someone set, as against defaults
    seed: int
    data_hash: str
    code_hash: str
    own_code: dict[str, str]  # a hash of each of the user's Python files, by its setting
    versions: dict[str, str]
    platform: str
    git: dict[str, Any] | None


class ResultFile(TypedDict):
    format: int
    config: dict[str, Any]  # a setting that is newer than the file takes its default
    weights: list[Any]  # for the scaled features; with several classes, a list for each
    bias: Any  # a number; with several classes, a list
    raw: NotRequired[dict[str, Any]]  # the same two in the inputs' own units, if they were scaled
    outcome: str
    metrics: dict[str, float]
    curves: dict[str, Curve]
    scaler: dict[str, Any]
    inputs: InputDescription
    provenance: Provenance


def open_result(content: Any) -> ResultFile:
    """Take the parsed JSON of a result.json, if this version knows its format."""
    if content["format"] not in (1, RESULT_FORMAT):
        raise BadInput("This result is from a newer neuron-runner. Upgrade to open it.")
    result: ResultFile = content
    if result["format"] == 1:
        upgrade_format_1(result)
    return result


def upgrade_format_1(result: ResultFile) -> None:
    result["format"] = 2
    result["metrics"] = without_old_intervals(result["metrics"])
    dataset, classes = result["config"]["dataset"], result["inputs"]["classes"]
    if result["inputs"]["layout"]:  # the user's own table
        dataset["reader_version"] = 1
        if dataset["classes"] is None and looks_like_amounts(classes):
            dataset["classes"] = list(classes)  # version 0.1 took them as classes without asking


def without_old_intervals(metrics: dict[str, float]) -> dict[str, float]:
    """The intervals of version 0.1 took no account of shared rows, and so meant something else."""
    return {name: value for name, value in metrics.items() if "_ci_" not in name}


def layer_of(result: ResultFile) -> Floats:
    """A row for each neuron: its weights, and then its bias."""
    weights = np.atleast_2d(np.array(result["weights"], np.float64))
    return np.column_stack([weights, np.array(result["bias"], np.float64).ravel()])


def weights_and_bias(layer: Floats) -> dict[str, Any]:
    """A layer as it is stored. One neuron has a plain list and a number."""
    rows = layer if len(layer) > 1 else layer[0]
    return {"weights": rows[..., :-1].tolist(), "bias": rows[..., -1].tolist()}


def short_hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def check_unchanged(result: ResultFile, key: str, source: str) -> None:
    """Refuse a user's Python file that is no longer the one that gave this result."""
    if short_hash(source) != result["provenance"]["own_code"][key]:
        raise BadInput(
            f"The file in {key} has changed since this run. Restore it from the run's "
            "artifacts (code/), or compute the run again."
        )
