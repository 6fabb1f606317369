"""A sweep's parent: a new one with a name of its own, or the one that the same plan made before."""

import zlib
from dataclasses import dataclass, replace
from itertools import count

from runner.analysis.finished import FinishedRun
from runner.tracking.connection import connect, experiment_id, uses_store
from runner.tracking.location import Location
from runner.tracking.reading import children_of, experiment_ids, reusable, search
from runner.tracking.records import PLAN_TAG, RESUMED_TAG, RunRecord
from runner.tracking.writing import add_to_run, write_runs

_NAME_TAG = "name_hash"  # a filter cannot hold a name, which may have quotes in it


@dataclass
class EarlierSweep:
    run_id: str
    name: str
    runs: dict[str, FinishedRun]  # by fingerprint
    unfinished: list[str]  # the ids of children that failed or were cut off
    is_complete: bool
    has_error: bool


@uses_store
def find_earlier(location: Location, experiment: str, plan: str) -> EarlierSweep | None:
    """The latest sweep of this plan. One with an edited or damaged run is left as it is."""
    found = None if location.is_missing else experiment_ids(location).get(experiment)
    if found is None or not plan:
        return None
    parent = next(search(location, [found], f"tags.{PLAN_TAG} = '{plan}'", 1), None)
    if parent is None:
        return None
    info = parent.info
    children = list(search(location, [found], children_of(info.run_id)))
    finished = [child for child in children if child.info.status == "FINISHED"]
    runs = reusable(location, finished)
    if len(runs) < len(finished):
        return None
    unfinished = [child.info.run_id for child in children if child.info.status != "FINISHED"]
    is_complete = info.status == "FINISHED" and parent.data.metrics.get("runs") == len(runs)
    has_error = "error" in parent.data.tags
    return EarlierSweep(info.run_id, info.run_name, runs, unfinished, is_complete, has_error)


@uses_store
def resume(location: Location, earlier: EarlierSweep, record: RunRecord) -> None:
    """Make an earlier sweep this command's. What it left unfinished is about to be done again."""
    client = connect(location)
    tags = record.tags | {RESUMED_TAG: str(int(record.started * 1000))}
    add_to_run(location, earlier.run_id, RunRecord(tags=tags))
    if not earlier.is_complete:  # only now, or it might be taken for a dead command's
        client.update_run(earlier.run_id, status="RUNNING")
    if earlier.has_error:
        client.delete_tag(earlier.run_id, "error")
    for run_id in earlier.unfinished:
        client.delete_run(run_id)


@uses_store
def create(location: Location, experiment: str, record: RunRecord) -> tuple[str, str]:
    """Store a new parent, and return its id and its name, which is numbered if it was taken."""
    name_hash = f"{zlib.crc32(record.name.encode()):08x}"
    found = [experiment_id(location, experiment)]
    alike = search(location, found, f"tags.{_NAME_TAG} = '{name_hash}'")
    taken = {parent.info.run_name for parent in alike}
    name, numbers = record.name, count(2)
    while name in taken:
        name = f"{record.name} ({next(numbers)})"
    record = replace(record, name=name, tags=record.tags | {_NAME_TAG: name_hash})
    (run_id,) = write_runs(location, experiment, [record])
    return run_id, name
