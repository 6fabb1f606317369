"""Bring a stored run back to life, for the commands that look into one."""

from collections.abc import Sequence

import numpy as np

from runner.analysis.finished import FinishedRun, Selection
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.config.spec import RunSpec, resolve
from runner.datasets.preparation import Data, prepare
from runner.errors import BadInput
from runner.model.result_file import ResultFile, check_unchanged, layer_of
from runner.runs.completing import complete
from runner.runs.compute import compute
from runner.runs.fingerprint import own_files, own_sources
from runner.runs.records import source_artifact
from runner.tracking import artifacts, selecting
from runner.tracking.location import Location


def one_run(location: Location, reference: str) -> FinishedRun:
    """The only run, or the winner of a sweep that has just one."""
    selection = select(location, [reference])
    remedy = "Name one of its runs: `neuron compare --each` lists them."
    return Summary(selection.runs, selection.view).one_run(reference, remedy)


def select(location: Location, references: Sequence[str]) -> Selection:
    """The runs that are named, with all that is needed to rank them."""
    selection = selecting.select(location, references)
    complete_stored(location, selection.runs)
    return selection


def complete_stored(location: Location, runs: list[FinishedRun]) -> None:
    def safe_spec(run: FinishedRun) -> RunSpec:
        document = document_of(location, run)
        spec = resolve(document["config"])
        if own_files(spec):
            raise BadInput("Anyone may have stored this run, so its code is not run unasked.")
        checked_data(document, spec)
        return spec

    if len(runs) > 1 or runs[0].has_trials:
        complete(runs, safe_spec)


def document_of(location: Location, run: FinishedRun) -> ResultFile:
    return artifacts.read_result(location, run.run_id, run.artifact_uri)


def spec_of(document: ResultFile) -> RunSpec:
    """The stored spec, provided that the user's Python files are still those that it ran."""
    spec = resolve(document["config"])
    for key, source in own_sources(spec).items():
        check_unchanged(document, key, source)
    return spec


def own_source(location: Location, run: FinishedRun, document: ResultFile, section: str) -> bytes:
    """The code that a run used. Anyone may write to a server, so its code must be here too."""
    if location.database is None:
        spec_of(document)
    return artifacts.read_artifact(location, run, source_artifact(document, section))


def checked_data(document: ResultFile, spec: RunSpec) -> Data:
    data = prepare(spec.dataset, spec.seed)
    if data.table.digest != document["provenance"]["data_hash"]:
        raise BadInput("The data has changed since this run. Restore it, or compute the run again.")
    return data


def recompute(document: ResultFile) -> Result:
    spec = spec_of(document)
    checked_data(document, spec)
    result = compute(spec)
    if not np.array_equal(result.fit.layer, layer_of(document)):
        raise BadInput(
            "Training this run again gives other weights than the stored ones, so it cannot be "
            "drawn. `neuron verify` says where they differ."
        )
    return result


def trials_of(location: Location, run: FinishedRun, metric: str) -> list[float]:
    """A metric in each of a run's trials, which are trained again if their file is lost."""
    try:
        return artifacts.read_trials(location, run, metric)
    except artifacts.Lost:
        return (recompute(document_of(location, run)).trials or {})[metric]
