"""Copy finished runs into another sweep.

A run has one parent, and is deleted with it. So a sweep is whole only with runs of its own.
"""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from runner.errors import Failure
from runner.model.result_file import Curve
from runner.tracking.artifacts import read_result
from runner.tracking.connection import connect, experiment_id, uses_store
from runner.tracking.location import Location, local_path
from runner.tracking.reading import by_ids
from runner.tracking.records import (
    COLOUR_TAG,
    COMPARISON,
    KIND_TAG,
    ORIGINAL_TAG,
    RANK_TAG,
    Artifacts,
    RunRecord,
    original_of,
)
from runner.tracking.writing import write_runs

_NOT_COPIED = (KIND_TAG, RANK_TAG, COLOUR_TAG, "mlflow.runName")


@uses_store
def copy_runs(location: Location, experiment: str, wanted: dict[str, RunRecord]) -> list[str]:
    """Copy each run, given by its id, under its record's name and tags. Return the new ids."""
    found = by_ids(location, experiment_id(location, experiment), list(wanted))
    sources = {run.info.run_id: run for run in found}
    run_ids = []
    for run_id, record in wanted.items():
        if run_id not in sources:
            raise Failure(
                f"Run {run_id[:8]} was deleted while it was being reused. "
                "Run the same command again: finished runs are kept."
            )
        copy = _record_of(location, sources[run_id])
        copy = replace(copy, name=record.name, tags=copy.tags | record.tags)
        run_ids += write_runs(location, experiment, [copy])
    return run_ids


def _record_of(location: Location, stored: Any) -> RunRecord:
    info, data = stored.info, stored.data
    tags = {name: text for name, text in data.tags.items() if name not in _NOT_COPIED}
    tags[ORIGINAL_TAG] = original_of(stored)
    record = RunRecord(params=data.params, tags=tags, metrics=data.metrics, status="FINISHED")
    # One file has the learning curves, where MLflow would need a call for each.
    record.curves = read_result(location, info.run_id, info.artifact_uri)["curves"]
    for name in data.metrics:
        if name.startswith(COMPARISON):
            record.curves[name] = _history(location, info.run_id, name)
    for logged in stored.inputs.dataset_inputs[:1]:
        found = logged.dataset
        record.dataset = {"name": found.name, "digest": found.digest, "profile": found.profile}
    if location.database and (folder := local_path(info.artifact_uri)):
        record.artifacts = _files_in(folder)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            connect(location).download_artifacts(info.run_id, "", scratch)
            record.artifacts = _files_in(Path(scratch))
    return record


def _history(location: Location, run_id: str, name: str) -> Curve:
    points = connect(location).get_metric_history(run_id, name)
    return {"epochs": [point.step for point in points], "values": [point.value for point in points]}


def _files_in(folder: Path) -> Artifacts:
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
