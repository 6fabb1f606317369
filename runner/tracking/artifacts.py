"""Read a stored run's files, any of which may have been deleted or damaged since."""

import csv
import json
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from runner.analysis.finished import FinishedRun
from runner.errors import BadInput
from runner.model.result_file import ResultFile, open_result
from runner.tracking.connection import connect, import_mlflow, uses_store
from runner.tracking.location import Location, local_path

# What every result.json has held since the first release.
_RESULT_SHAPE = {
    "config": {"dataset": {"name": str}, "neuron": dict, "activation": dict, "training": dict},
    "weights": list,
    "bias": int | float | list,
    "outcome": str,
    "metrics": dict,
    "curves": dict,
    "scaler": dict,
    "inputs": {"features": object, "image_shape": object, "classes": list, "layout": object},
    "provenance": {"command": str, "chosen": list, "data_hash": str, "own_code": dict},
}


class Lost(BadInput):
    """A run's file is missing or damaged. The rest of the store is fine."""


def _damaged(run_id: str, name: str) -> Lost:
    return Lost(f"The {name} of run {run_id[:8]} is damaged. Run its command again.")


@uses_store
def read_text(location: Location, run_id: str, name: str, home: str) -> str:
    """One of a run's files. `home` is the address of their folder, if it is known."""
    folder = local_path(home) if location.database else None
    try:
        if folder:  # a hundred times as fast as through MLflow
            return (folder / name).read_bytes().decode()
        return _download(location, run_id, name, home).decode()
    except UnicodeDecodeError:
        raise _damaged(run_id, name) from None
    except (OSError, import_mlflow().MlflowException):
        if not folder and _is_listed(location, run_id, name):  # then it is the server that failed
            raise
        remedy = "Put mlruns/ back beside mlflow.db, or run" if folder else "Run"
        raise Lost(f"Run {run_id[:8]} has lost its {name}. {remedy} its command again.") from None


def _download(location: Location, run_id: str, name: str, home: str) -> bytes:
    by_address = import_mlflow().artifacts.download_artifacts
    with tempfile.TemporaryDirectory() as scratch:
        if home and quote(name) == name:  # by its id, MLflow looks the run up three times
            file = by_address(f"{home}/{name}", dst_path=scratch, tracking_uri=location.uri)
        else:
            file = connect(location).download_artifacts(run_id, name, scratch)
        return Path(file).read_bytes()


def _is_listed(location: Location, run_id: str, name: str) -> bool:
    files = connect(location).list_artifacts(run_id, name.rpartition("/")[0] or None)
    return any(file.path == name for file in files)


def has_shape(content: Any, shape: Any) -> bool:
    """Whether parsed JSON is of a type, or has each key of a dict with the shape given there."""
    if not isinstance(shape, dict):
        return isinstance(content, shape)
    return isinstance(content, dict) and all(
        key in content and has_shape(content[key], inner) for key, inner in shape.items()
    )


def read_json(location: Location, run_id: str, name: str, home: str, shape: Any) -> Any:
    try:
        content = json.loads(read_text(location, run_id, name, home))
    except json.JSONDecodeError:
        raise _damaged(run_id, name) from None
    if not has_shape(content, shape):
        raise _damaged(run_id, name)
    return content


def read_result(location: Location, run_id: str, home: str) -> ResultFile:
    content = read_json(location, run_id, "result.json", home, {"format": int})
    try:
        document = open_result(content)  # first, since a newer format may have another shape
    except (KeyError, TypeError, AttributeError):
        raise _damaged(run_id, "result.json") from None
    if not has_shape(document, _RESULT_SHAPE):
        raise _damaged(run_id, "result.json")
    return document


def read_artifact(location: Location, run: FinishedRun, name: str) -> bytes:
    text = read_text(location, run.run_id, name, run.artifact_uri)
    if name == "trials.csv" and not _has_every_trial(run, text):
        raise _damaged(run.run_id, name)
    return text.encode()


def _has_every_trial(run: FinishedRun, text: str) -> bool:
    rows = [line.split(",") for line in text.splitlines()]
    trials = run.settings.get("repeats", 1) * (run.settings.get("folds") or 1)
    is_table = len({len(row) for row in rows}) == 1 and "trial" in rows[0]
    return is_table and len(rows) == 1 + trials


def read_trials(location: Location, run: FinishedRun, metric: str) -> list[float]:
    lines = read_artifact(location, run, "trials.csv").decode().splitlines()
    try:
        return [float(trial[metric]) for trial in csv.DictReader(lines)]
    except (KeyError, ValueError, csv.Error):
        raise _damaged(run.run_id, "trials.csv") from None


def is_whole(location: Location, run: FinishedRun) -> bool:
    """Whether a run still has the files that hold its result."""
    try:
        read_result(location, run.run_id, run.artifact_uri)
        if run.has_trials:
            read_artifact(location, run, "trials.csv")
    except BadInput:
        return False
    return True
