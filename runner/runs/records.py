"""What is stored of a result."""

import functools
import json
import platform
import subprocess
from importlib import metadata
from pathlib import PurePath
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.analysis.result import MOST_CURVE_POINTS, Result
from runner.config.jobs import Job
from runner.config.params import as_params, command_for, settings_in
from runner.model.result_file import RESULT_FORMAT, ResultFile, short_hash, weights_and_bias
from runner.reports.runs import run_tables
from runner.reports.tables import ENDINGS
from runner.runs.fingerprint import code_hash, own_sources
from runner.tracking.records import Artifacts, RunRecord, tags_of

_LIBRARIES = ("neuron-runner", "numpy", "numba", "scipy", "pandas", "hydra-core", "mlflow")


def finished(result: Result, job: Job, fingerprint: str, version: str) -> FinishedRun:
    settings, metrics = settings_in(result.spec), dict(result.metrics)
    run = FinishedRun(settings, metrics, result.outcome, job.chosen, fingerprint, version)
    run.sampling, run.data_hash = result.sampling, result.data.table.digest
    return run


def record_of(run: FinishedRun, result: Result, started: float) -> RunRecord:
    table, document = result.data.table, result_document(result, run.chosen)
    artifacts: Artifacts = {"result.json": json.dumps(document, allow_nan=False)}
    for kind, cells in run_tables(result).items():
        endings = ENDINGS if kind == "trace" else ["csv"]
        artifacts |= {f"{kind}.{ending}": cells.render(ENDINGS[ending]) for ending in endings}
    for key, source in own_sources(result.spec).items():
        artifacts[source_artifact(document, key.partition(".")[0])] = source
    tags = tags_of(run) | {"code": code_hash(), "command": document["provenance"]["command"][:4000]}
    profile = {"rows": len(table.y), "features": len(table.features), "classes": table.classes}
    dataset = {"name": run.settings["dataset"], "digest": table.digest}
    dataset["profile"] = json.dumps(profile)
    params, curves, metrics = as_params(run.settings), document["curves"], dict(run.metrics)
    return RunRecord("", started, params, tags, metrics, curves, dataset, artifacts, "FINISHED")


def source_artifact(document: ResultFile, section: str) -> str:
    return f"code/{section}/{PurePath(document['config'][section]['file']).name}"


def result_document(result: Result, chosen: tuple[str, ...], thinned: bool = True) -> ResultFile:
    spec, data = result.spec, result.data
    document: ResultFile = {
        "format": RESULT_FORMAT,
        "config": spec.as_config(),
        "weights": result.fit.weights.tolist(),
        "bias": result.fit.bias,
        "outcome": result.outcome,
        "metrics": result.metrics,
        "curves": result.curve_points(MOST_CURVE_POINTS if thinned else 10**9),
        "scaler": data.transform.as_dict(),
        "inputs": {
            "features": None if data.table.image_shape else data.table.features,
            "image_shape": data.table.image_shape,
            "classes": data.table.classes,
            "layout": data.table.layout,
        },
        "provenance": {
            "command": command_for(spec, chosen),
            "chosen": chosen,
            "seed": spec.seed,
            "data_hash": data.table.digest,
            "code_hash": code_hash(),
            "own_code": {key: short_hash(text) for key, text in own_sources(spec).items()},
            "versions": versions(),
            "platform": f"{platform.system()} {platform.machine()}",
            "git": git_state(),
        },
    }
    if (raw := result.raw_layer) is not None:
        document["raw"] = weights_and_bias(raw)
    return document


@functools.cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in _LIBRARIES}


@functools.cache
def git_state() -> dict[str, Any] | None:
    """The working folder's commit. Untracked files, such as the store, do not make it dirty."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]
    try:
        status = subprocess.run(command, capture_output=True, check=True, timeout=5).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    lines = status.decode(errors="replace").splitlines()
    commit = lines[0].split()[-1]
    dirty = any(not line.startswith("#") for line in lines)
    return None if commit == "(initial)" else {"commit": commit, "dirty": dirty}
