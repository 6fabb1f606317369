"""Find stored runs: by fingerprint, or by the RUN that a user typed."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.errors import BadInput
from runner.tracking.artifacts import is_whole
from runner.tracking.connection import connect, uses_store
from runner.tracking.location import Location
from runner.tracking.ownership import scope
from runner.tracking.records import KIND_TAG, OWNER_TAG, PARENT_TAG
from runner.tracking.recovery import unedited

_PAGE = 1000
_REQUESTS_AT_ONCE = 8
FINISHED = "attributes.status = 'FINISHED'"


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
    runs = search(location, [experiment], f"{FINISHED} AND tags.code = '{code}'", page)
    for seen, run in enumerate(runs, 1):
        fingerprint = run.data.tags.get("fingerprint")
        if fingerprint in fingerprints and fingerprint not in found:
            found[fingerprint] = run
        if len(found) == len(fingerprints):
            break
        # Filters have no OR. In a large store, asking for each of a few beats reading on.
        if seen % page == 0 and seen > 20 * (len(fingerprints) - len(found)):
            for fingerprint in fingerprints - set(found):
                condition = f"{FINISHED} AND tags.fingerprint = '{fingerprint}'"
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
