"""Turn MLflow's runs into ours. Anyone can edit a tag, or log a run of their own beside them."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.config.folders import GROUPS
from runner.config.params import settings_in
from runner.config.spec import resolve
from runner.model.result_file import without_old_intervals
from runner.names import counted
from runner.tracking.artifacts import read_result
from runner.tracking.location import Location
from runner.tracking.records import (
    PARENT_TAG,
    SEAL_TAG,
    final_metrics,
    finished_run,
    identity,
    is_sealed,
    original_of,
)


def is_result(stored: Any) -> bool:
    """Whether this is a finished run of ours, as against a sweep's parent or a stranger's run."""
    tags, params = stored.data.tags, stored.data.params
    is_ours = SEAL_TAG in tags or all(key in params for key in GROUPS)
    return bool(is_ours and stored.info.status == "FINISHED")


def unedited(stored: Any) -> FinishedRun | None:
    """The run, if its params and tags are as they were written."""
    data = stored.data
    if SEAL_TAG in data.tags and not is_sealed(data.params, data.tags):
        return None
    try:  # an older run has no seal, so it may still be edited
        run = finished_run(data.params, data.metrics, data.tags)
        hash(tuple(run.settings.values()))  # tables group by them
    except (KeyError, ValueError, TypeError, AttributeError):
        return None
    if not all(key in run.settings for key in (*GROUPS, "seed")):
        return None
    run.run_id, run.artifact_uri = stored.info.run_id, stored.info.artifact_uri
    for logged in stored.inputs.dataset_inputs[:1]:
        run.data_hash = sys.intern(logged.dataset.digest)
    return run


def _recovered(location: Location, stored: Any) -> FinishedRun | None:
    """The run as its result.json has it, which the UI cannot edit."""
    run_id, home = stored.info.run_id, stored.info.artifact_uri
    try:
        document = read_result(location, run_id, home)
        settings = settings_in(resolve(document["config"]))
    except (ValueError, KeyError, TypeError):
        return None
    fingerprint, version = identity(stored.data.tags)
    metrics = final_metrics(document["metrics"] | without_old_intervals(stored.data.metrics))
    return FinishedRun(
        settings,
        metrics,
        document["outcome"],
        tuple(document["provenance"]["chosen"]),
        fingerprint or run_id,
        version or "unknown",
        run_id,
        artifact_uri=home,
        data_hash=document["provenance"]["data_hash"],
    )


class Reader:
    """Reads runs for one command, and gathers what it has to say of them."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.originals: dict[str, str] = {}  # by the id of each result that was read
        self.parents: set[str | None] = set()  # of those results
        self.longest_name = 0
        self._recovered: set[str] = set()
        self._left_out: set[str] = set()

    def results(self, found: Iterable[Any]) -> list[FinishedRun]:
        runs = []
        for stored in filter(is_result, found):
            self.originals[stored.info.run_id] = original_of(stored)
            self.parents.add(stored.data.tags.get(PARENT_TAG))
            self.longest_name = max(self.longest_name, len(stored.info.run_name))
            if run := unedited(stored):
                runs.append(run)
            elif run := _recovered(self.location, stored):
                runs.append(run)
                self._recovered.add(run.run_id)
            else:
                self._left_out.add(stored.info.run_id)
        return runs

    def warn(self) -> None:
        warn = logging.getLogger(__name__).warning
        if self._recovered:
            warn("Read %s from result.json: tags or params were edited.", _named(self._recovered))
        if self._left_out:
            reason = "tags or params were edited, and result.json cannot be read"
            warn("Left out %s: %s.", _named(self._left_out), reason)


def _named(run_ids: set[str]) -> str:
    shown = [run_id[:8] for run_id in sorted(run_ids)[:3]]
    if len(run_ids) > len(shown):
        shown.append("...")
    return f"{counted(len(run_ids), 'run')} ({', '.join(shown)})"
