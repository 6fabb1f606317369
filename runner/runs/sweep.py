"""Run a plan: reuse what is stored, compute the rest on all cores, and log it as it finishes.

A single run is a sweep of one, with no parent and no reuse.
"""

import importlib
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from runner.analysis.finished import Row, View
from runner.analysis.head_to_head import Match, head_to_head
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.config.params import describe, params_of
from runner.config.plan import Job, Plan
from runner.config.spec import RunSpec
from runner.datasets import preparation
from runner.errors import BadInput, Failure
from runner.neurons.training import Stop, train
from runner.processes import cores
from runner.runs.compute import Stopped, compute
from runner.runs.expecting import Check, check_expectations
from runner.runs.fingerprint import Identity, Inspector, code_hash, own_sources
from runner.runs.records import record_of, row_of
from runner.runs.store_writer import Logbook
from runner.tracking.records import RunRecord


@dataclass(slots=True, eq=False)
class Task:
    job: Job
    identity: Identity | None = None
    row: Row | None = None
    failure: str | None = None


class Sweep:
    """The steps of a sweep, which `course` takes in order. What they learn stays in `tasks`."""

    def __init__(
        self,
        plan: Plan,
        logbook: Logbook | None,
        collect: Callable[[Row, Result], object] | None = None,
    ) -> None:
        self.plan, self.logbook = plan, logbook
        self.tasks = [Task(job) for job in plan.jobs]
        self.results: dict[Row, Result] = {}
        self._collect = collect
        self._stop = Stop()
        self._inspector = Inspector()
        self._added: dict[RunSpec, Task] = {}
        self._naming_keys = _differing_keys(plan)

    @property
    def rows(self) -> list[Row]:
        return [task.row for task in self.tasks if task.row is not None]

    @property
    def failures(self) -> list[tuple[str, str]]:
        return [(self.name(task.job), task.failure) for task in self.tasks if task.failure]

    @property
    def to_do(self) -> list[Task]:
        return [task for task in self.tasks if task.row is None and task.failure is None]

    def name(self, job: Job) -> str:
        """What differs from the other jobs."""
        keys = [k for k in self._naming_keys if k in job.chosen or k in self.plan.swept]
        return describe(params_of(job.spec), keys) or describe(params_of(job.spec), job.chosen)

    def add(self, jobs: list[Job]) -> list[Task]:
        """For a search, which may come to the same setting twice."""
        for job in jobs:
            if job.spec not in self._added:
                self._added[job.spec] = Task(job)
                self.tasks.append(self._added[job.spec])
        return [self._added[job.spec] for job in jobs]

    def inspect(self) -> None:
        """Load each dataset and each file of the user's afresh."""
        preparation.forget()
        self.identify()
        if not self.to_do:
            raise BadInput(self.tasks[0].failure)

    def identify(self) -> None:
        for task in self.by_dataset(self.to_do):
            try:
                task.identity = self._inspector.identify(task.job.spec)
            except (BadInput, Failure) as error:
                task.failure = str(error)

    def claims(self) -> set[str]:
        """What no other sweep should compute at the same time."""
        if not (self.plan.is_sweep and self.plan.options.tracking.reuse):
            return set()
        return {task.identity.fingerprint for task in self.to_do if task.identity}

    def reuse(self, meanwhile: Callable[[], object] = int) -> int:
        """`meanwhile` is for work that can be done while the store opens and answers."""
        if not (self.logbook and self.claims()):
            meanwhile()
            return 0
        tasks = {task.identity.fingerprint: task for task in self.to_do if task.identity}
        finished = self.logbook.finished(code_hash(), set(tasks))
        meanwhile()
        for fingerprint, row in finished.result().items():
            task = tasks[fingerprint]
            task.row, row.reused = row, True
            row.params, row.chosen = params_of(task.job.spec), task.job.chosen
        return len(finished.result())

    def warm_up(self) -> None:
        """Load the compiled loop, and what the end of a sweep needs."""
        for spec in (task.job.spec for task in self.to_do[:1]):
            if not own_sources(spec):
                train(spec.learner.at_rest, preparation.prepare(spec.dataset, spec.seed).examples)
        for module in ("runner.reports.figures.gallery", "scipy.special"):
            importlib.import_module(module)

    @staticmethod
    def by_dataset(tasks: list[Task]) -> list[Task]:
        """Jobs that share data run together, so that it is loaded and split once."""
        places: dict[object, int] = {}
        return sorted(tasks, key=lambda task: places.setdefault(task.job.spec.dataset, len(places)))

    def compute(self, progress: Callable[[int], object] = int) -> None:
        waiting = deque(self.by_dataset(self.to_do))
        running: dict[Future[RunRecord | None], Task] = {}
        # The compiled loop lets go of the GIL, so threads fill the cores and share one dataset.
        with ThreadPoolExecutor(cores()) as pool:
            try:
                while waiting or running:
                    while waiting and len(running) < max(8, 2 * cores()):
                        task = waiting.popleft()
                        running[pool.submit(self._run, task)] = task
                    done, _ = wait(running, 0.5, FIRST_COMPLETED)
                    self._hand_over(running, [future for future in running if future in done])
                    progress(len(done))
            except BaseException as error:
                self._stop.request()
                pool.shutdown(cancel_futures=True)
                if isinstance(error, KeyboardInterrupt):
                    self._hand_over(running, [f for f in running if not f.cancelled()])
                raise

    def _hand_over(
        self, running: dict[Future[RunRecord | None], Task], done: list[Future[RunRecord | None]]
    ) -> None:
        finished = [(running.pop(future).row, future.result()) for future in done]
        if self.logbook:
            self.logbook.write([(row, record) for row, record in finished if record])

    def _run(self, task: Task) -> RunRecord | None:
        assert task.identity is not None
        job, started = task.job, time.time()
        try:
            result = compute(job.spec, self._stop)
            row = row_of(job, task.identity, result)
            record = record_of(self.name(job), row, result, started) if self.logbook else None
        except Stopped:
            return None
        except Exception as error:  # one job's failure must not stop the others
            is_ours = isinstance(error, BadInput | Failure)
            return self.fail(task, str(error) if is_ours else f"{type(error).__name__}: {error}")
        task.row = row
        if not self.plan.is_sweep:
            self.results[row] = result
        if self._collect:
            self._collect(row, result)
        return record

    def fail(self, task: Task, reason: str) -> RunRecord:
        task.failure, tags = reason, {"outcome": "failed", "error": reason[:4000]}
        params = params_of(task.job.spec)
        return RunRecord(self.name(task.job), time.time(), params, tags, status="FAILED")

    def result_of(self, row: Row) -> Result:
        """Training again gives the same bits, and costs less than keeping every run's data."""
        if row in self.results:
            return self.results[row]
        spec = next(task.job.spec for task in self.tasks if task.row is row)
        with ThreadPoolExecutor(1) as pool:  # so that Ctrl-C is heard
            try:
                return pool.submit(compute, spec, self._stop).result()
            except KeyboardInterrupt:
                self._stop.request()
                raise

    def summary(self) -> Summary:
        options = self.plan.options
        return Summary(self.rows, View(options.rank_by, self.plan.swept, options.show or ()))

    def matches(self, summary: Summary) -> list[Match]:
        def trials(row: Row, metric: str) -> list[float]:
            if self.logbook:
                return self.logbook.trials(row, metric)
            return (self.result_of(row).trials or {})[metric]

        return head_to_head(summary, trials)

    def check_expectations(self) -> list[Check]:
        def document(row: Row) -> dict[str, Any]:
            fit = self.result_of(row).fit
            return {"weights": fit.weights.tolist(), "bias": fit.bias}

        return check_expectations(
            self.plan.expectations, self.rows, document, not self.plan.is_altered
        )


def _differing_keys(plan: Plan) -> list[str]:
    settings = {(job.spec.dataset, job.spec.learner): job for job in plan.jobs}.values()
    keys = dict.fromkeys(
        key for chosen in dict.fromkeys(j.chosen for j in plan.jobs) for key in chosen
    )
    params = [params_of(job.spec) for job in settings]
    differing = {key for key in keys if len({p.get(key) for p in params}) > 1}
    differing |= {
        k for k in ("seed", "repeats", "folds") if len({getattr(j.spec, k) for j in plan.jobs}) > 1
    }
    return [
        key for key in dict.fromkeys((*keys, *plan.swept)) if key in differing or key in plan.swept
    ]
