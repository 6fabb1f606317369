"""One command's dealings with the store: its parent run, its writes in flight, and how it ends."""

import contextlib
import json
import time
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any

from runner.analysis.finished import Row
from runner.config.plan import Plan
from runner.errors import Failure
from runner.processes import cores
from runner.tracking import connection, models, ownership, reading, writing
from runner.tracking.location import locate
from runner.tracking.records import (
    KIND_TAG,
    OWNER_TAG,
    PARENT_TAG,
    SWEEP_FILE,
    Artifacts,
    RunRecord,
)
from runner.tracking.workers import Desk

_MOST_IN_FLIGHT = 100  # runs; about a second's work, which is all that Ctrl-C waits for
_RUNS_PER_WRITER = 75  # fewer do not repay another process's import of MLflow
_REQUESTS_AT_ONCE = 8
_MOST_WRITERS = 3  # beyond that they only queue for SQLite's lock


def _writers(plan: Plan) -> int:
    """Gates are all writing and no training. Large data needs half of the cores to train."""
    is_large = all(job.spec.dataset.is_large for job in plan.jobs)
    room = cores() // 2 if is_large else cores()
    return max(1, min(len(plan.jobs) // _RUNS_PER_WRITER, room, _MOST_WRITERS))


class Logbook:
    def __init__(self, plan: Plan, command: str, in_process: bool = False) -> None:
        self.plan, self.command = plan, command
        self.location = locate(plan.options.tracking.uri)
        self.experiment = plan.options.tracking.experiment
        if self.location.database is None:  # writing is then waiting, which threads do together
            self.desk = Desk(self.location, 0, _REQUESTS_AT_ONCE)
        else:
            self.desk = Desk(self.location, 0 if in_process else _writers(plan))
        self.parent_id: str | None = None
        self._cleanup = contextlib.ExitStack()
        self.owner = ""
        self._in_flight: deque[tuple[Future[Any], list[Row | None]]] = deque()

    @property
    def title(self) -> str:
        plan = self.plan
        return plan.experiment or f"sweep over {', '.join(plan.swept) or 'one run'}"

    def finished(self, code: str, fingerprints: set[str]) -> Future[dict[str, Row]]:
        return self.desk.submit(reading.find_finished, self.experiment, code, fingerprints)

    def claim(self, fingerprints: set[str]) -> None:
        """Sweeps that share runs take turns, so that the later one reuses them."""
        if self.location.database is None:  # a server that is down is reported before training
            self.desk.call(connection.experiment_id, self.experiment)
        try:
            self.owner = self._cleanup.enter_context(ownership.own(self.location))
            place = f"{zlib.crc32(f'{self.location} {self.experiment}'.encode()):x}"
            ownership.claim(self.location, self.owner, {place + f for f in fingerprints})
        except OSError as error:
            raise Failure(
                f"Cannot write to {error.filename or self.location}: {error.strerror}. Change to "
                "a folder that you can write to, or set tracking.uri=sqlite:///FOLDER/mlflow.db."
            ) from None

    def has_died(self, owner: str) -> bool:
        return ownership.is_dead(self.location, owner)

    def open(self, reused: list[Row]) -> None:
        """The first step that stores anything. A single run does not wait for it."""
        if self.plan.is_sweep:
            parent = RunRecord(self.title, time.time(), status="RUNNING")
            parent.tags = {
                OWNER_TAG: self.owner,
                KIND_TAG: "sweep",
                "command": self.command[:4000],
            }
            parent.artifacts = self.sweep_file(reused)
            (self.parent_id,) = self.desk.call(writing.write_runs, self.experiment, [parent])
        self._in_flight.append((self.desk.submit(writing.close_abandoned), []))

    def sweep_file(self, rows: list[Row]) -> Artifacts:
        listing = {
            "format": 1,
            "command": self.command,
            "rank_by": self.plan.options.rank_by,
            "swept": self.plan.swept,
            "show": self.plan.options.show or (),
            "runs": [row.run_id for row in rows if row.run_id],
        }
        return {SWEEP_FILE: json.dumps(listing, indent=1)}

    def write(self, runs: list[tuple[Row | None, RunRecord]]) -> None:
        """A row gets its run's id once the run is stored."""
        for _, record in runs:
            place = {PARENT_TAG: self.parent_id} if self.parent_id else {KIND_TAG: "run"}
            record.tags |= {OWNER_TAG: self.owner} | place
        size = max(len(runs), 1) if self.location.database else 1
        for start in range(0, len(runs), size):
            rows, records = map(list, zip(*runs[start : start + size], strict=True))
            task = self.desk.submit(writing.write_runs, self.experiment, records)
            self._in_flight.append((task, rows))
        self.wait(leaving=_MOST_IN_FLIGHT)

    def wait(self, leaving: int = 0) -> None:
        while self._in_flight:
            task, rows = self._in_flight[0]
            if not task.done() and sum(len(r) or 1 for _, r in self._in_flight) <= leaving:
                return
            run_ids = task.result()
            self._in_flight.popleft()
            for row, run_id in zip(rows, run_ids if rows else (), strict=True):
                if row is not None:
                    row.run_id = run_id

    def add(
        self, row: Row, artifacts: Artifacts, metrics: dict[str, float], tags: dict[str, str]
    ) -> None:
        if not row.run_id:
            self.wait()
        self._in_flight.append(
            (self.desk.submit(writing.add_to_run, row.run_id, artifacts, metrics, tags), [])
        )

    def add_model(self, row: Row, neuron: dict[str, Any]) -> None:
        if not row.run_id:
            self.wait()
        self._in_flight.append((self.desk.submit(models.log_model, row.run_id, neuron), []))

    def trials(self, row: Row, metric: str) -> list[float]:
        self.wait()
        return self.desk.call(reading.read_trials, row, metric)

    def finish(
        self,
        rows: list[Row],
        artifacts: Artifacts,
        metrics: dict[str, float],
        tags: dict[str, str],
        failed: bool,
    ) -> None:
        self.wait()
        if self.parent_id:
            status = "FAILED" if failed else "FINISHED"
            artifacts = artifacts | self.sweep_file(rows)
            self.desk.call(writing.add_to_run, self.parent_id, artifacts, metrics, tags, status)

    @contextlib.contextmanager
    def closing(self) -> Iterator["Logbook"]:
        """However the command ends, what finished is stored and nothing stays RUNNING."""
        try:
            yield self
        except BaseException as error:
            if self.owner:
                if isinstance(error, Failure):  # the store is down, and each write would wait
                    for task, _ in self._in_flight:
                        task.cancel()
                wait([task for task, _ in self._in_flight if not task.cancelled()])
                with contextlib.suppress(Exception):
                    self.desk.call(writing.close_abandoned, self.owner)
            if isinstance(error, BrokenExecutor):
                raise Failure(
                    "A worker process was killed, perhaps for lack of memory. Finished runs are "
                    "kept: run the same command again."
                ) from None
            raise
        finally:
            self.desk.close()
            self._cleanup.close()
