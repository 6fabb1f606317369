"""Write runs in as few calls as the client allows. A run turns FINISHED only when it is whole."""

import json
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from runner.errors import Failure
from runner.tracking.connection import connect, experiment_id, import_mlflow, uses_store
from runner.tracking.location import Location, local_path
from runner.tracking.ownership import is_dead
from runner.tracking.reading import experiment_ids, search
from runner.tracking.records import LONGEST_TAG, OWNER_TAG, Artifacts, RunRecord


@uses_store
def check_writable(location: Location, experiment: str) -> None:
    """Fail now if the store could not take a run, and not after the training."""
    if location.database:
        for ending in ("", "-wal", "-shm"):  # SQLite's side files
            _check_permission(Path(f"{location.database}{ending}"))
        _check_permission(location.database.parent)
    found = connect(location).get_experiment(experiment_id(location, experiment))
    if location.database and (folder := local_path(found.artifact_location)):
        folder.mkdir(parents=True, exist_ok=True)
        _check_permission(folder)


def _check_permission(path: Path) -> None:
    if not os.access(path, os.W_OK) and path.exists():
        raise Failure(
            f"Cannot write to {path}: it is read-only. Make it writable, or set "
            "tracking.uri=sqlite:///FOLDER/mlflow.db."
        )


@uses_store
def write_runs(location: Location, experiment: str, records: list[RunRecord]) -> list[str]:
    client, found = connect(location), experiment_id(location, experiment)
    run_ids = []
    for record in records:
        run = client.create_run(found, int(record.started * 1000), record.tags, record.name[:240])
        add_to_run(location, run.info.run_id, replace(record, tags={}))
        run_ids.append(run.info.run_id)
    return run_ids


@uses_store
def add_to_run(location: Location, run_id: str, record: RunRecord) -> None:
    entities = import_mlflow().entities
    client, now = connect(location), int(time.time() * 1000)
    # Before the metrics: the client reads the whole run back to find the artifacts' folder.
    _log_artifacts(client, run_id, record.artifacts)
    points = [
        entities.Metric(name, value, now, epoch)
        for name, curve in record.curves.items()
        for epoch, value in zip(curve["epochs"], curve["values"], strict=True)
    ]
    finals = (item for item in record.metrics.items() if item[0] not in record.curves)
    points += [entities.Metric(name, value, now, 0) for name, value in finals]
    params = [entities.Param(*item) for item in record.params.items()]
    tags = [entities.RunTag(name, text[:LONGEST_TAG]) for name, text in record.tags.items()]
    if points or params or tags:
        client.log_batch(run_id, points, params, tags, synchronous=True)
    if record.dataset:
        source = json.dumps({"tags": {"dataset": record.dataset["name"]}})
        dataset = entities.Dataset(source_type="code", source=source, **record.dataset)
        try:
            client.log_inputs(run_id, [entities.DatasetInput(dataset)])
        except Exception:  # two writers raced to register the dataset; now it exists
            client.log_inputs(run_id, [entities.DatasetInput(dataset)])
    if record.status:
        client.set_terminated(run_id, record.status)


@uses_store
def add_study(location: Location, run_id: str, record: RunRecord) -> None:
    """Add to a run, less the metrics that it has: a reused run may have been studied before."""
    logged = connect(location).get_run(run_id).data.metrics
    metrics = {name: value for name, value in record.metrics.items() if name not in logged}
    curves = {name: curve for name, curve in record.curves.items() if name not in logged}
    add_to_run(location, run_id, replace(record, metrics=metrics, curves=curves))


def _log_artifacts(client: Any, run_id: str, artifacts: Artifacts) -> None:
    if not artifacts:
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in artifacts.items():
            file = Path(scratch, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        # Copying a folder also copies its permissions, and a temporary one is private.
        Path(scratch).chmod(0o755)
        client.log_artifacts(run_id, scratch)


@uses_store
def close_abandoned(location: Location, also_of: str | None = None) -> None:
    """Mark as KILLED what a dead command, or the named one, left RUNNING."""
    client = connect(location)
    experiments = list(experiment_ids(location).values())
    running = list(search(location, experiments, "attributes.status = 'RUNNING'"))
    owners = {run.data.tags.get(OWNER_TAG, "") for run in running}
    dead = {owner for owner in owners if owner == also_of or is_dead(location, owner)}
    for run in running:
        if run.data.tags.get(OWNER_TAG) not in dead:
            continue
        # Since the search, its command may have finished it, or another may have resumed it.
        now = client.get_run(run.info.run_id)
        is_open = now.info.status == "RUNNING" and now.info.lifecycle_stage == "active"
        if is_open and now.data.tags.get(OWNER_TAG) in dead:
            client.set_terminated(run.info.run_id, "KILLED")
