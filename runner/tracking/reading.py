"""Find stored runs: by fingerprint, by the RUN that a user typed, or by experiment."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

from runner.analysis.finished import FinishedRun, Selection, View
from runner.config.spec import all_settings
from runner.errors import BadInput, nearest
from runner.tracking.artifacts import Lost, is_whole, read_json
from runner.tracking.artifacts import read_artifact as read_artifact
from runner.tracking.artifacts import read_trials as read_trials
from runner.tracking.connection import connect, uses_store
from runner.tracking.location import Location
from runner.tracking.ownership import scope
from runner.tracking.records import KIND_TAG, OWNER_TAG, PARENT_TAG
from runner.tracking.recovery import Reader, is_result, unedited

SWEEP_FILE = "sweep.json"  # on a parent: its runs, and how to show them
_SWEEP_SHAPE = {"command": str, "rank_by": str, "swept": list, "show": list, "runs": list}
_PAGE = 1000
_REQUESTS_AT_ONCE = 8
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


@uses_store
def find_finished(
    location: Location, name: str, code: str, fingerprints: set[str]
) -> dict[str, FinishedRun]:
    """The newest finished run for each fingerprint, if it is unedited and has its files."""
    if location.is_missing or not fingerprints:
        return {}
    experiment = experiment_ids(location).get(name)
    if experiment is None:
        return {}
    found: dict[str, Any] = {}
    page = min(max(len(fingerprints), 100), _PAGE)
    runs = search(location, [experiment], f"{_FINISHED} AND tags.code = '{code}'", page)
    for seen, run in enumerate(runs, 1):
        fingerprint = run.data.tags.get("fingerprint")
        if fingerprint in fingerprints and fingerprint not in found:
            found[fingerprint] = run
        if len(found) == len(fingerprints):
            break
        # Filters have no OR. In a large store, asking for each of a few beats reading on.
        if seen % page == 0 and seen > 20 * (len(fingerprints) - len(found)):
            for fingerprint in fingerprints - set(found):
                condition = f"{_FINISHED} AND tags.fingerprint = '{fingerprint}'"
                if newest := next(search(location, [experiment], condition, 1), None):
                    found[fingerprint] = newest
            break
    usable = [run for run in map(unedited, found.values()) if run]
    with ThreadPoolExecutor(1 if location.database else _REQUESTS_AT_ONCE) as pool:
        are_whole = list(pool.map(partial(is_whole, location), usable))
    return {run.fingerprint: run for run, whole in zip(usable, are_whole, strict=True) if whole}


def _last(location: Location, experiments: list[str]) -> list[Any]:
    """The single run or the sweep's parent that the latest command gave, if there is one."""

    def newest(condition: str) -> list[Any]:
        return list(islice(search(location, experiments, condition, 1), 1))

    mine = f"tags.{OWNER_TAG} LIKE '{scope(location)}%'"  # a server holds others' runs too
    heads = newest(f"tags.{KIND_TAG} LIKE '%' AND {mine}")
    # The latest command's run may have lost that tag, so look at the newest of all too.
    for run in newest(mine):
        if heads and heads[0].data.tags[OWNER_TAG] == run.data.tags[OWNER_TAG]:
            break
        parent = run.data.tags.get(PARENT_TAG)
        if parent is None:
            heads.append(run)
        elif parent.isalnum():
            heads += newest(f"attributes.run_id = '{parent}'")
    return sorted(heads, key=lambda run: run.info.start_time)[-1:]


def find_run(location: Location, reference: str) -> Any:
    experiments = list(experiment_ids(location).values())
    if reference == "last":
        runs = _last(location, experiments)
    elif re.fullmatch(r"[0-9a-fA-F]{1,32}", reference):
        condition = f"attributes.run_id LIKE '{reference.lower()}%'"
        runs = list(islice(search(location, experiments, condition, 5), 5))
    else:
        raise BadInput(f"{reference!r} is not a run. Give a run's id, the start of one, or `last`.")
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
    reader = Reader(location)
    selections = [_select_one(reader, find_run(location, reference)) for reference in references]
    if experiment is not None or not references:
        known = experiment_ids(location)
        if experiment is not None and experiment not in known:
            raise BadInput(
                f"{location} has no experiment {experiment!r}. {nearest(experiment, known)}"
            )
        ids = list(known.values()) if experiment is None else [known[experiment]]
        runs = _without_lost_repeats(location, reader.results(search(location, ids, _FINISHED)))
        selections.append(Selection(runs[::-1], experiment or "All runs"))
    reader.warn()
    if not any(selection.runs for selection in selections):
        raise BadInput(f"There are no finished runs there in {location}. Start with `neuron run`.")
    if len(selections) == 1:
        return selections[0]
    runs = list({run.run_id: run for selection in selections for run in selection.runs}.values())
    runs = _without_lost_repeats(location, runs)
    return Selection(runs, f"{len(runs)} runs", gone=sum(s.gone for s in selections))


def _without_lost_repeats(location: Location, runs: list[FinishedRun]) -> list[FinishedRun]:
    """Leave out a run that has lost its files, where it has been computed again."""
    if location.database is None:  # too slow to ask, and tables take the newest of repeats
        return runs
    copies = Counter(run.fingerprint for run in runs)
    repeats = [run for run in runs if copies[run.fingerprint] > 1]
    lost = {run for run in repeats if not is_whole(location, run)}
    replaced = {run.fingerprint for run in repeats if run not in lost}
    return [run for run in runs if not (run in lost and run.fingerprint in replaced)]


def _select_one(reader: Reader, run: Any) -> Selection:
    info, tags = run.info, run.data.tags
    if is_result(run):
        runs = reader.results([run])
        if not runs:
            raise BadInput(
                f"Run {info.run_id[:8]} was edited, and its result.json cannot be read. "
                "Run its command again."
            )
        return Selection(runs, info.run_name, command=tags.get("command"), is_sweep=False)
    sweep = _select_sweep(reader, run)  # whatever its tags say, since they may have been edited
    if sweep.gone and not sweep.runs:
        raise BadInput(
            f"Sweep {info.run_id[:8]} has lost its runs, or the {SWEEP_FILE} that lists them. "
            "Run its command again."
        )
    if not sweep.runs:
        why = tags.get("error") or f"its status is {info.status}"
        if info.status == "FINISHED":
            why = "neuron-runner did not write it, or its files are gone"
        raise BadInput(f"Run {info.run_id[:8]} holds no result: {why}")
    return sweep


def _select_sweep(reader: Reader, parent: Any) -> Selection:
    location, info, experiment = reader.location, parent.info, [parent.info.experiment_id]
    children = search(location, experiment, f"tags.`{PARENT_TAG}` = '{info.run_id}'")
    runs = {run.run_id: run for run in reader.results(children)}
    try:
        listed, view, command = _read_sweep(location, parent)
    except Lost:
        listed, view, command = [], View(), parent.data.tags.get("command")
        if runs:
            logging.getLogger(__name__).warning(
                f"Sweep {info.run_id[:8]} has lost its {SWEEP_FILE}, so it lacks any runs that it "
                f"reused, and is ranked by {view.rank_by}. Run its command again to mend that."
            )
    reused = [run_id for run_id in listed if run_id not in runs and run_id.isalnum()]
    for start in range(0, len(reused), 500):
        ids = ",".join(f"'{run_id}'" for run_id in reused[start : start + 500])
        older = search(location, experiment, f"attributes.run_id IN ({ids})")
        runs |= {run.run_id: run for run in reader.results(older)}
    order = dict.fromkeys([*listed, *reversed(runs)])  # a killed sweep lists only what it reused
    had = len(order)
    if KIND_TAG in parent.data.tags and OWNER_TAG in parent.data.tags:
        had = max(had, int(parent.data.metrics.get("runs", 0)))  # in case the list is lost
    kept = [runs[run_id] for run_id in order if run_id in runs]
    return Selection(kept, info.run_name, view, command, gone=had - len(kept))


def _read_sweep(location: Location, parent: Any) -> tuple[list[str], View, str | None]:
    """A sweep's runs by their ids, how to show them, and its command."""
    info = parent.info
    sweep = read_json(location, info.run_id, SWEEP_FILE, info.artifact_uri, _SWEEP_SHAPE)
    listed, swept, show = ([str(item) for item in sweep[key]] for key in ("runs", "swept", "show"))
    try:
        rank_by = all_settings()["rank_by"].check("rank_by", sweep["rank_by"])
    except BadInput as error:
        raise Lost(str(error)) from None
    return listed, View(rank_by, tuple(swept), tuple(show)), sweep["command"]


@uses_store
def last_command(location: Location) -> tuple[str, float, str]:
    """The id of what `last` names, the time at which it started, and its command."""
    run = find_run(location, "last")
    command = run.data.tags.get("command") or run.info.run_name
    return run.info.run_id, run.info.start_time / 1000, command


@uses_store
def latest_experiment(location: Location) -> str:
    try:
        return str(find_run(location, "last").info.experiment_id)
    except NoSuchRun:
        return "0"  # MLflow's default experiment
