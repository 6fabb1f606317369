"""What is stored of a result: params, curves, tags, and `result.json`."""

import functools
import json
import platform
import subprocess
from importlib import metadata
from pathlib import PurePath
from typing import Any

from runner.analysis.finished import Row
from runner.analysis.result import MOST_CURVE_POINTS, Result
from runner.config.params import command_for, params_of
from runner.config.plan import Job
from runner.model.result_file import RESULT_FORMAT, ResultFile, short_hash
from runner.reports.runs import trace_table
from runner.reports.tables import ENDINGS, TextTable
from runner.runs.fingerprint import Identity, code_hash, own_sources
from runner.tracking.records import Artifacts, DatasetRecord, RunRecord, tags_of

_LIBRARIES = ("neuron-runner", "numpy", "numba", "scipy", "pandas", "hydra-core", "mlflow")


def row_of(job: Job, identity: Identity, result: Result) -> Row:
    params, metrics = params_of(job.spec), dict(result.metrics)
    return Row(params, metrics, result.outcome, job.chosen, identity.fingerprint, identity.version)


def record_of(name: str, row: Row, result: Result, started: float) -> RunRecord:
    table, document = result.data.table, result_document(result, row.chosen)
    artifacts: Artifacts = {"result.json": json.dumps(document, allow_nan=False)}
    artifacts |= run_tables(result)
    for key, source in own_sources(result.spec).items():
        artifacts[source_artifact(document, key.partition(".")[0])] = source
    profile = {"rows": len(table.y), "features": len(table.features), "classes": table.classes}
    return RunRecord(
        name=name,
        started=started,
        params=row.params,
        tags=tags_of(row)
        | {"code": code_hash(), "command": document["provenance"]["command"][:4000]},
        metrics=dict(row.metrics),
        curves=document["curves"],
        dataset=DatasetRecord(row.params["dataset"], table.digest, json.dumps(profile)),
        artifacts=artifacts,
    )


def source_artifact(document: ResultFile, section: str) -> str:
    return f"code/{section}/{PurePath(document['config'][section]['file']).name}"


def run_tables(result: Result) -> dict[str, str]:
    tables = {}
    if result.trials:
        rows = [list(cells) for cells in zip(*result.trials.values(), strict=True)]
        tables["trials.csv"] = TextTable(list(result.trials), rows).render("csv")
    if result.spec.learner.training.trace:
        steps = trace_table(result)
        tables |= {f"trace.{ending}": steps.render(form) for ending, form in ENDINGS.items()}
    return tables


def result_document(result: Result, chosen: tuple[str, ...], thinned: bool = True) -> ResultFile:
    spec, data = result.spec, result.data
    return {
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


@functools.cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in _LIBRARIES}


@functools.cache
def git_state() -> dict[str, Any] | None:
    """Of the working folder. Untracked files, such as the store itself, do not make it dirty."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]
    try:
        status = subprocess.run(command, capture_output=True, check=True, timeout=5).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    lines = status.decode(errors="replace").splitlines()
    commit = lines[0].split()[-1]
    dirty = any(not line.startswith("#") for line in lines)
    return None if commit == "(initial)" else {"commit": commit, "dirty": dirty}
