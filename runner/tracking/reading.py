"""Find stored runs: by fingerprint, or by the RUN that a user typed."""

import re
from collections.abc import Callable, Iterable, Iterator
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
from runner.tracking.records import KIND_TAG, OWNER_TAG, PARENT_TAG, RESUMED_TAG, began
from runner.tracking.recovery import unedited

_PAGE = 1000
_IDS_AT_ONCE = 500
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
    location: Location,
    experiments: list[str],
    condition: str,
    page: int = _PAGE,
    by: str = "attributes.start_time",
) -> Iterator[Any]:
    """Every match, from the largest `by`, so by default newest first. None is a deleted run."""
    find = partial(
        connect(location).search_runs,
        experiments,
        condition,
        max_results=page,
        order_by=[f"{by} DESC"],
    )
    return _every_page(find) if experiments else iter(())


def by_ids(location: Location, experiment: str, run_ids: list[str]) -> Iterator[Any]:
    for start in range(0, len(run_ids), _IDS_AT_ONCE):
        yield from search(location, [experiment], one_of(run_ids[start : start + _IDS_AT_ONCE]))


def one_of(run_ids: list[str]) -> str:
    listed = ",".join(f"'{run_id}'" for run_id in run_ids)
    return f"attributes.run_id IN ({listed})"


def children_of(parent_id: str) -> str:
    return f"tags.`{PARENT_TAG}` = '{parent_id}'"


def mine(location: Location) -> str:
    """The condition for this machine's and this account's runs. A server holds others' too."""
    return f"tags.{OWNER_TAG} LIKE '{scope(location)}%'"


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
    return reusable(location, found.values())


def reusable(location: Location, finished: Iterable[Any]) -> dict[str, FinishedRun]:
    """Those that are unedited and have their files, by fingerprint."""
    usable = [run for run in map(unedited, finished) if run]
    with ThreadPoolExecutor(1 if location.database else _REQUESTS_AT_ONCE) as pool:
        are_whole = list(pool.map(partial(is_whole, location), usable))
    return {run.fingerprint: run for run, whole in zip(usable, are_whole, strict=True) if whole}


def _last(location: Location, experiments: list[str]) -> list[Any]:
    """The single run or the sweep's parent that the latest command gave, if there is one."""

    def newest(condition: str) -> list[Any]:
        return list(islice(search(location, experiments, condition, 1), 1))

    heads = newest(f"tags.{KIND_TAG} LIKE '%' AND {mine(location)}")
    # The latest command's run may have lost that tag, so look at the newest of all too.
    for run in newest(mine(location)):
        if heads and heads[0].data.tags[OWNER_TAG] == run.data.tags[OWNER_TAG]:
            break
        parent = run.data.tags.get(PARENT_TAG)
        if parent is None:
            heads.append(run)
        elif parent.isalnum():
            heads += newest(f"attributes.run_id = '{parent}'")
    # A run's start cannot be changed, so a sweep that was taken up again has a tag for it.
    resumed = f"tags.{RESUMED_TAG} LIKE '%' AND {mine(location)}"
    heads += islice(search(location, experiments, resumed, 1, by=f"tags.{RESUMED_TAG}"), 1)
    return sorted(heads, key=began)[-1:]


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
    return run.info.run_id, began(run) / 1000, command
