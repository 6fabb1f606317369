"""One command's dealings with the store: its parent run, its writes in flight, and how it ends."""

import contextlib
import functools
import json
import os
import shlex
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from runner.analysis.finished import FinishedRun
from runner.config.plan import Plan, public_command
from runner.errors import Failure
from runner.model.result_file import ResultFile
from runner.processes import cores, process_pool, spare_forks
from runner.tracking import (
    artifacts,
    attempts,
    connection,
    copying,
    ownership,
    parents,
    selecting,
    writing,
)
from runner.tracking.location import locate
from runner.tracking.records import KIND_TAG, OWNER_TAG, PARENT_TAG, PLAN_TAG, Artifacts, RunRecord

T = TypeVar("T")

_MOST_IN_FLIGHT = 100  # runs; about a second's work, which is all that Ctrl-C waits for
_COPIES_AT_ONCE = 20  # one search finds them all
_RUNS_PER_WRITER = 75  # fewer do not repay another process's import of MLflow
_REQUESTS_AT_ONCE = 8
_MOST_WRITERS = 3  # beyond that they only queue for SQLite's lock


class SweepContents(NamedTuple):
    """What a sweep has so far, and what it will have when it is whole."""

    runs: list[FinishedRun]
    planned_runs: int
    planned_settings: int
    failures: list[tuple[str, str]]


def _writers(plan: Plan) -> int:
    """How many processes write. Gates are all writing; large data needs half the cores to train."""
    is_large = all(job.spec.dataset.is_large for job in plan.jobs)
    room = cores() // 2 if is_large else cores()
    return max(1, min(len(plan.jobs) // _RUNS_PER_WRITER, room, _MOST_WRITERS))


class StoreWriter:
    """Logs a plan's runs from other processes, so that MLflow's slow parts overlap with training.

    With `may_fork` off, as in a notebook, it uses threads, which keep MLflow imported.
    """

    def __init__(self, plan: Plan, words: Sequence[str], may_fork: bool) -> None:
        self.plan = plan
        self.command = shlex.join(public_command(plan, words))
        self.title = ""  # the parent's name, once it is stored
        self.location = locate(plan.options.tracking.uri)
        self.experiment = plan.options.tracking.experiment
        is_server = self.location.database is None  # writing is then waiting, which suits threads
        processes = _writers(plan) if may_fork and not is_server else 0
        self._pool: Executor = ThreadPoolExecutor(_REQUESTS_AT_ONCE if is_server else 1)
        if processes:
            self._pool = process_pool(
                processes, functools.partial(connection.prepare_worker, self.location)
            )
            self._pool.submit(os.getpid)  # a pool starts its workers at the first task
        self.spare_forks = spare_forks(processes) if may_fork else 0
        self.parent_id: str | None = None
        self.owner = ""
        self._cleanup = contextlib.ExitStack()
        self._in_flight: deque[tuple[Future[Any], list[FinishedRun | None]]] = deque()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Have a worker call `function(location, *arguments)`."""
        return self._pool.submit(function, self.location, *arguments)

    def send(self, function: Callable[..., None], *arguments: Any) -> None:
        """As `submit`, for a write. `wait` raises its failure."""
        self._in_flight.append((self.submit(function, *arguments), []))

    @functools.cached_property
    def experiment_id(self) -> str:
        return self.submit(connection.experiment_id, self.experiment).result()

    def claim(self, fingerprints: Iterable[str]) -> None:
        """Wait for any other sweep that has some of these runs, so that they can be reused."""
        if self.location.database is None:  # a server that is down is reported before training
            self.submit(connection.experiment_id, self.experiment).result()
        try:
            self.owner = self._cleanup.enter_context(ownership.own(self.location))
            place = zlib.crc32(f"{self.location} {self.experiment}".encode())
            ownership.claim(self.location, self.owner, {f"{place:x}{f}" for f in fingerprints})
        except OSError as error:
            raise Failure(
                f"Cannot write to {error.filename or self.location}: {error.strerror}. Change to "
                "a folder that you can write to, or set tracking.uri=sqlite:///FOLDER/mlflow.db."
            ) from None

    def open(self) -> None:
        """Check the store, and tidy it. A single run trains meanwhile."""
        # `write` is called all through the training, and raises this failure once it is known.
        self.send(writing.check_writable, self.experiment)
        self.send(writing.close_abandoned)

    def open_parent(
        self,
        title: str,
        identity: str,
        contents: SweepContents,
        earlier: parents.EarlierSweep | None,
    ) -> None:
        """Store a sweep's parent, or take up the earlier one."""
        self.wait()
        tags = {OWNER_TAG: self.owner, KIND_TAG: "sweep", "command": self.command[:4000]}
        parent = RunRecord(title, tags=tags | {PLAN_TAG: identity})
        if earlier:
            self.submit(parents.resume, earlier, parent).result()
            self.parent_id, self.title = earlier.run_id, earlier.name
        else:
            parent.artifacts = self._sweep_file(contents._replace(runs=[]))  # none is its own yet
            self.parent_id, self.title = self.submit(
                parents.create, self.experiment, parent
            ).result()

    def _sweep_file(self, contents: SweepContents) -> Artifacts:
        listing = {
            "format": selecting.SWEEP_FORMAT,
            "command": self.command,
            "rank_by": self.plan.options.rank_by,
            "swept": self.plan.swept,
            "show": self.plan.options.show or (),
            "runs": [run.run_id for run in contents.runs if run.run_id],
            "planned_runs": contents.planned_runs,
            "planned_settings": contents.planned_settings,
            "failures": dict(contents.failures),
        }
        return {selecting.SWEEP_FILE: json.dumps(listing, indent=1)}

    def write(self, ended: list[tuple[FinishedRun | None, RunRecord]]) -> None:
        """Send records to the store. A finished run gets its id once it is stored."""
        place = {PARENT_TAG: self.parent_id} if self.parent_id else {KIND_TAG: "run"}
        for _, record in ended:
            record.tags |= {OWNER_TAG: self.owner} | place
        # A server takes many requests at once; a process of ours is best handed all in one.
        batches = [ended] if ended and self.location.database else [[one] for one in ended]
        for batch in batches:
            records = [record for _, record in batch]
            call = self.submit(writing.write_runs, self.experiment, records)
            self._in_flight.append((call, [run for run, _ in batch]))
        self.wait(leaving=_MOST_IN_FLIGHT)

    def copy(
        self, named: list[tuple[FinishedRun, RunRecord]], advanced: Callable[[int], None]
    ) -> None:
        """Give the sweep its own copy of each stored run. The run then has the copy's id."""
        tags = {OWNER_TAG: self.owner, PARENT_TAG: str(self.parent_id)}
        size = _COPIES_AT_ONCE if self.location.database else 1
        for start in range(0, len(named), size):
            batch = named[start : start + size]
            wanted = {run.run_id: replace(one, tags=one.tags | tags) for run, one in batch}
            call = self.submit(copying.copy_runs, self.experiment, wanted)
            self._in_flight.append((call, [run for run, _ in batch]))
            for run, _ in batch:
                run.run_id = ""
            self.wait(leaving=_MOST_IN_FLIGHT)
            advanced(len(batch))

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

    def add(self, run: FinishedRun, function: Callable[..., None], addition: Any) -> None:
        """Have a worker call `function(location, run_id, addition)`, once the run is stored."""
        if not run.run_id:
            self.wait()
        self.send(function, run.run_id, addition)

    def trials(self, run: FinishedRun, metric: str) -> list[float]:
        self.wait()
        return self.submit(artifacts.read_trials, run, metric).result()

    def document(self, run: FinishedRun) -> ResultFile:
        self.wait()
        return self.submit(artifacts.read_result, run.run_id, run.artifact_uri).result()

    def finish(self, contents: SweepContents, ending: RunRecord) -> None:
        """Close a sweep's parent, with its list of runs."""
        self.wait()
        if self.parent_id:
            ending.artifacts |= self._sweep_file(contents)
            self.submit(writing.add_to_run, self.parent_id, ending).result()

    def __enter__(self) -> "StoreWriter":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """Store what has finished and leave nothing RUNNING, however the command ends."""
        with self._cleanup:  # its callbacks run from the last to the first
            self._cleanup.callback(self.location.settle)
            self._cleanup.callback(connection.disconnect)
            self._cleanup.callback(self._pool.shutdown, cancel_futures=True)
            if error and self.owner:
                if isinstance(error, Failure):  # the store is down, and each write would wait
                    for call, _ in self._in_flight:
                        call.cancel()
                wait([call for call, _ in self._in_flight if not call.cancelled()])
                with contextlib.suppress(Exception):
                    self.submit(writing.close_abandoned, self.owner).result()
        if self.owner and not error:  # a dry run has no owner
            attempts.clear()
        if isinstance(error, BrokenExecutor):
            raise Failure(
                "A worker process was killed, perhaps for lack of memory. Finished runs are "
                "kept: run the same command again."
            ) from None
