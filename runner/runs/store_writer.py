"""One command's dealings with the store: its parent run, its writes in flight, and how it ends."""

import contextlib
import json
import shlex
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.config.plan import Plan, public_command
from runner.errors import Failure
from runner.processes import cores, spare_forks
from runner.tracking import connection, models, ownership, reading, writing
from runner.tracking.location import locate
from runner.tracking.records import KIND_TAG, OWNER_TAG, PARENT_TAG, Artifacts, RunRecord
from runner.tracking.workers import StoreWorkers

_MOST_IN_FLIGHT = 100  # runs; about a second's work, which is all that Ctrl-C waits for
_RUNS_PER_WRITER = 75  # fewer do not repay another process's import of MLflow
_REQUESTS_AT_ONCE = 8
_MOST_WRITERS = 3  # beyond that they only queue for SQLite's lock


def _writers(plan: Plan) -> int:
    """How many processes write. Gates are all writing; large data needs half the cores to train."""
    is_large = all(job.spec.dataset.is_large for job in plan.jobs)
    room = cores() // 2 if is_large else cores()
    return max(1, min(len(plan.jobs) // _RUNS_PER_WRITER, room, _MOST_WRITERS))


class StoreWriter:
    """Logs a plan's runs in the background. With `may_fork` off, as in a notebook, by threads."""

    def __init__(self, plan: Plan, words: Sequence[str], may_fork: bool) -> None:
        self.plan = plan
        self.command = shlex.join(public_command(plan, words))
        self.title = plan.experiment or f"sweep over {', '.join(plan.swept) or 'one run'}"
        self.location = locate(plan.options.tracking.uri)
        self.experiment = plan.options.tracking.experiment
        is_server = self.location.database is None  # writing is then waiting, which suits threads
        processes = _writers(plan) if may_fork and not is_server else 0
        self.workers = StoreWorkers(self.location, processes, _REQUESTS_AT_ONCE if is_server else 1)
        self.spare_forks = spare_forks(processes) if may_fork else 0
        self.parent_id: str | None = None
        self.owner = ""
        self._cleanup = contextlib.ExitStack()
        self._in_flight: deque[tuple[Future[Any], list[FinishedRun | None]]] = deque()

    def find_finished(self, code: str, fingerprints: set[str]) -> Future[dict[str, FinishedRun]]:
        return self.workers.submit(reading.find_finished, self.experiment, code, fingerprints)

    def claim(self, fingerprints: Iterable[str]) -> None:
        """Wait for any other sweep that has some of these runs, so that they can be reused."""
        if self.location.database is None:  # a server that is down is reported before training
            self.workers.call(connection.experiment_id, self.experiment)
        try:
            self.owner = self._cleanup.enter_context(ownership.own(self.location))
            place = zlib.crc32(f"{self.location} {self.experiment}".encode())
            ownership.claim(self.location, self.owner, {f"{place:x}{f}" for f in fingerprints})
        except OSError as error:
            raise Failure(
                f"Cannot write to {error.filename or self.location}: {error.strerror}. Change to "
                "a folder that you can write to, or set tracking.uri=sqlite:///FOLDER/mlflow.db."
            ) from None

    def open(self, reused: list[FinishedRun]) -> None:
        """Store a sweep's parent. A single run has none, and does not wait for the store."""
        if self.plan.is_sweep:
            parent = RunRecord(self.title, time.time(), status="RUNNING")
            parent.tags = {OWNER_TAG: self.owner, KIND_TAG: "sweep", "command": self.command[:4000]}
            parent.artifacts = self._sweep_file(reused)
            (self.parent_id,) = self.workers.call(writing.write_runs, self.experiment, [parent])
        self._in_flight.append((self.workers.submit(writing.close_abandoned), []))

    def _sweep_file(self, runs: list[FinishedRun]) -> Artifacts:
        listing = {
            "format": 1,
            "command": self.command,
            "rank_by": self.plan.options.rank_by,
            "swept": self.plan.swept,
            "show": self.plan.options.show or (),
            "runs": [run.run_id for run in runs if run.run_id],
        }
        return {reading.SWEEP_FILE: json.dumps(listing, indent=1)}

    def write(self, ended: list[tuple[FinishedRun | None, RunRecord]]) -> None:
        """Send records to the store. A finished run gets its id once it is stored."""
        place = {PARENT_TAG: self.parent_id} if self.parent_id else {KIND_TAG: "run"}
        for _, record in ended:
            record.tags |= {OWNER_TAG: self.owner} | place
        # A server takes many requests at once; a process of ours is best handed all in one.
        batches = [ended] if ended and self.location.database else [[one] for one in ended]
        for batch in batches:
            records = [record for _, record in batch]
            call = self.workers.submit(writing.write_runs, self.experiment, records)
            self._in_flight.append((call, [run for run, _ in batch]))
        self.wait(leaving=_MOST_IN_FLIGHT)

    def wait(self, leaving: int = 0) -> None:
        """Wait until no more than `leaving` runs are still on their way."""
        while self._in_flight:
            call, runs = self._in_flight[0]
            if not call.done() and sum(len(sent) or 1 for _, sent in self._in_flight) <= leaving:
                return
            run_ids = call.result()
            self._in_flight.popleft()
            for place, run in enumerate(runs):
                if run is not None:
                    run.run_id = run_ids[place]

    def _add(self, function: Callable[..., None], run: FinishedRun, *arguments: Any) -> None:
        if not run.run_id:
            self.wait()
        self._in_flight.append((self.workers.submit(function, run.run_id, *arguments), []))

    def add_study(self, run: FinishedRun, files: Artifacts, metrics: dict[str, float]) -> None:
        self._add(writing.add_to_run, run, files, metrics, {"diagnosis": run.diagnosis})

    def add_model(self, run: FinishedRun, neuron: dict[str, Any]) -> None:
        self._add(models.log_model, run, neuron)

    def trials(self, run: FinishedRun, metric: str) -> list[float]:
        self.wait()
        return self.workers.call(reading.read_trials, run, metric)

    def finish(
        self,
        runs: list[FinishedRun],
        artifacts: Artifacts,
        metrics: dict[str, float],
        tags: dict[str, str],
        failed: bool,
    ) -> None:
        self.wait()
        if self.parent_id:
            status = "FAILED" if failed else "FINISHED"
            artifacts = artifacts | self._sweep_file(runs)
            self.workers.call(writing.add_to_run, self.parent_id, artifacts, metrics, tags, status)

    def __enter__(self) -> "StoreWriter":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """Store what has finished and leave nothing RUNNING, however the command ends."""
        with self._cleanup, contextlib.closing(self.workers):
            if error and self.owner:
                if isinstance(error, Failure):  # the store is down, and each write would wait
                    for call, _ in self._in_flight:
                        call.cancel()
                wait([call for call, _ in self._in_flight if not call.cancelled()])
                with contextlib.suppress(Exception):
                    self.workers.call(writing.close_abandoned, self.owner)
        if isinstance(error, BrokenExecutor):
            raise Failure(
                "A worker process was killed, perhaps for lack of memory. Finished runs are "
                "kept: run the same command again."
            ) from None
