"""Find stored runs: by fingerprint, by the RUN that a user typed, or by experiment."""

import csv
import json
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from runner.analysis.finished import FinishedRun, Selection, View
from runner.errors import BadInput, nearest
from runner.tracking.connection import connect, import_mlflow, uses_store
from runner.tracking.location import Location
from runner.tracking.ownership import scope
from runner.tracking.records import KIND_TAG, OWNER_TAG, PARENT_TAG, finished_run

SWEEP_FILE = "sweep.json"  # on a parent: its runs, and how to show them
_PAGE = 1000
_FINISHED = "attributes.status = 'FINISHED'"


class NoSuchRun(BadInput):
    """The store is fine, and holds no run of that name."""


def _every_page(find: Callable[..., Any]) -> Iterator[Any]:
    page = find()
    yield from page
    while page.token:
        page = find(page_token=page.token)
        yield from page


def experiment_ids(location: Location) -> dict[str, str]:
    if location.is_missing:
        raise BadInput(
            f"There are no runs in {location}. Start with `neuron run`, or change folder."
        )
    found = _every_page(connect(location).search_experiments)
    return {experiment.name: experiment.experiment_id for experiment in found}


def search(
    location: Location, experiments: list[str], condition: str, page: int = _PAGE
) -> Iterator[Any]:
    """Every match, newest first. Deleted runs are not among them."""
    find = partial(connect(location).search_runs, experiments, condition, max_results=page)
    return _every_page(find) if experiments else iter(())


def _finished(stored: Any) -> FinishedRun:
    run = finished_run(stored.data.params, stored.data.metrics, stored.data.tags)
    run.run_id, run.artifact_uri = stored.info.run_id, stored.info.artifact_uri
    return run


def _is_result(run: Any) -> bool:
    return bool(run.info.status == "FINISHED" and {"fingerprint", "chosen"} <= set(run.data.tags))


@uses_store
def find_finished(
    location: Location, name: str, code: str, fingerprints: set[str]
) -> dict[str, FinishedRun]:
    """The newest finished run for each fingerprint that has one."""
    if location.is_missing or not fingerprints:
        return {}
    experiment = experiment_ids(location).get(name)
    if experiment is None:
        return {}
    found: dict[str, FinishedRun] = {}
    page = min(max(len(fingerprints), 100), _PAGE)
    runs = search(location, [experiment], f"{_FINISHED} AND tags.code = '{code}'", page)
    for seen, run in enumerate(runs, 1):
        fingerprint = run.data.tags.get("fingerprint")
        if fingerprint in fingerprints and fingerprint not in found:
            found[fingerprint] = _finished(run)
        if len(found) == len(fingerprints):
            break
        # Filters have no OR. In a large store, asking for each of a few beats reading on.
        if seen % page == 0 and seen > 20 * (len(fingerprints) - len(found)):
            for fingerprint in fingerprints - set(found):
                condition = f"{_FINISHED} AND tags.fingerprint = '{fingerprint}'"
                if newest := next(search(location, [experiment], condition, 1), None):
                    found[fingerprint] = _finished(newest)
            break
    return found


def find_run(location: Location, reference: str) -> Any:
    experiments = list(experiment_ids(location).values())
    if reference == "last":
        mine = f"tags.{OWNER_TAG} LIKE '{scope(location)}%'"  # a server holds others' runs too
        condition, most = f"tags.{KIND_TAG} LIKE '%' AND {mine}", 1
    elif re.fullmatch(r"[0-9a-fA-F]{1,32}", reference):
        condition, most = f"attributes.run_id LIKE '{reference.lower()}%'", 5
    else:
        raise BadInput(f"{reference!r} is not a run. Give a run's id, the start of one, or `last`.")
    runs = list(islice(search(location, experiments, condition, most), most))
    if not runs:
        raise NoSuchRun(
            f"There is no run {reference!r} in {location}. `neuron compare --each` lists them."
        )
    if len(runs) > 1:
        ids = ", ".join(run.info.run_id[: len(reference) + 4] for run in runs)
        raise BadInput(f"Several runs start with {reference} ({ids}). Give more of the id.")
    return runs[0]


@uses_store
def select(
    location: Location, references: Sequence[str], experiment: str | None = None
) -> Selection:
    """The runs that are named, where a sweep stands for all its runs; by default, every run."""
    selections = [_select_one(location, find_run(location, reference)) for reference in references]
    if experiment is not None or not references:
        known = experiment_ids(location)
        if experiment is not None and experiment not in known:
            raise BadInput(
                f"{location} has no experiment {experiment!r}. {nearest(experiment, known)}"
            )
        ids = list(known.values()) if experiment is None else [known[experiment]]
        runs = [_finished(run) for run in search(location, ids, _FINISHED) if _is_result(run)]
        selections.append(Selection(runs[::-1], experiment or "All runs"))
    if not any(selection.runs for selection in selections):
        raise BadInput(f"There are no finished runs there in {location}. Start with `neuron run`.")
    if len(selections) == 1:
        return selections[0]
    runs = list({run.run_id: run for selection in selections for run in selection.runs}.values())
    return Selection(runs, f"{len(runs)} runs", gone=sum(s.gone for s in selections))


def _select_one(location: Location, run: Any) -> Selection:
    info, tags = run.info, run.data.tags
    if tags.get(KIND_TAG) != "sweep":
        if not _is_result(run):
            why = tags.get("error") or f"its status is {info.status}"
            raise BadInput(f"Run {info.run_id[:8]} holds no result: {why}")
        return Selection(
            [_finished(run)], info.run_name, command=tags.get("command"), is_sweep=False
        )

    sweep = json.loads(_download(location, info.run_id, SWEEP_FILE, info.artifact_uri))
    experiment, listed = [info.experiment_id], sweep["runs"]
    children = search(location, experiment, f"tags.`{PARENT_TAG}` = '{info.run_id}'")
    runs = {child.info.run_id: _finished(child) for child in children if _is_result(child)}
    reused = [run_id for run_id in listed if run_id not in runs]
    for start in range(0, len(reused), 500):
        ids = ",".join(f"'{run_id}'" for run_id in reused[start : start + 500] if run_id.isalnum())
        older = search(location, experiment, f"attributes.run_id IN ({ids})")
        runs |= {found.info.run_id: _finished(found) for found in older if _is_result(found)}
    order = dict.fromkeys([*listed, *reversed(runs)])  # a killed sweep lists only what it reused
    return Selection(
        [runs[run_id] for run_id in order if run_id in runs],
        info.run_name,
        View(sweep["rank_by"], tuple(sweep["swept"]), tuple(sweep["show"])),
        sweep["command"],
        gone=len(order) - len(runs),
    )


def read_artifact(location: Location, run: FinishedRun, name: str) -> bytes:
    return _download(location, run.run_id, name, run.artifact_uri)


@uses_store
def _download(location: Location, run_id: str, name: str, home: str) -> bytes:
    by_address = import_mlflow().artifacts.download_artifacts
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if home and quote(name) == name:  # by its id, MLflow looks the run up three times
                file = by_address(f"{home}/{name}", dst_path=scratch, tracking_uri=location.uri)
            else:
                file = connect(location).download_artifacts(run_id, name, scratch)
            return Path(file).read_bytes()
        except Exception:
            if location.database is None:
                raise
            raise BadInput(
                f"Run {run_id[:8]} has lost its {name}. Keep mlruns/ beside mlflow.db, or "
                "compute the run again with tracking.reuse=false."
            ) from None


@uses_store
def latest_experiment(location: Location) -> str:
    try:
        return str(find_run(location, "last").info.experiment_id)
    except NoSuchRun:
        return "0"  # MLflow's default experiment


def read_trials(location: Location, run: FinishedRun, metric: str) -> list[float]:
    lines = read_artifact(location, run, "trials.csv").decode().splitlines()
    return [float(trial[metric]) for trial in csv.DictReader(lines)]
