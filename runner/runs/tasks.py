"""The state of a sweep: a task for each job, trained on all cores and logged as it finishes."""

import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from runner.analysis.finished import FinishedRun, Selection, View
from runner.analysis.result import Result
from runner.config.jobs import Job
from runner.config.params import describe, params_of, settings_in
from runner.config.plan import Plan
from runner.config.spec import RunSpec
from runner.errors import BadInput, Failure
from runner.neurons.problem import Stop
from runner.processes import cores
from runner.reports.builder import Report
from runner.runs.compute import Stopped, compute
from runner.runs.expecting import Check
from runner.runs.records import Fingerprinter, record_of
from runner.runs.store_writer import StoreWriter
from runner.tracking.records import RunRecord


class Listener:
    """Hears of a sweep's progress, in this order. A subclass overrides what it wants to hear."""

    def checked(self, sweep: "Sweep") -> None:
        """The data and the user's files have been read, and nothing is stored yet."""

    def started(self, total: int) -> None:
        """Training begins, with this many runs to come."""

    def computed(self, run: FinishedRun, result: Result) -> None:
        """One run has been trained. This is called on the thread that trained it."""

    def advanced(self, count: int) -> None:
        """This many more runs have ended."""

    def trained(self, sweep: "Sweep") -> None:
        """Every run has ended, though the store may not be ready yet."""

    def concluded(self, sweep: "Sweep", report: Report) -> None:
        """The answer and the checks are known, and the figures are still to be drawn."""


@dataclass(slots=True, eq=False)
class Task:
    job: Job
    fingerprint: str = ""
    version: str = ""
    run: FinishedRun | None = None
    failure: str | None = None

    def finish(self, run: FinishedRun) -> None:
        """Take a run that was computed earlier or elsewhere as this job's."""
        run.settings, run.chosen = settings_in(self.job.spec), self.job.chosen
        self.run = run


class Sweep:
    def __init__(self, plan: Plan, store: StoreWriter | None, listener: Listener) -> None:
        self.plan, self.store, self.listener = plan, store, listener
        self.results: dict[FinishedRun, Result] = {}  # of a single run, or of the winners
        self.checks: list[Check] = []
        self._tasks: dict[RunSpec, Task] = {}
        self._stop = Stop()
        self._fingerprinter = Fingerprinter()
        self._naming_keys = _differing_keys(plan)

    @property
    def tasks(self) -> list[Task]:
        return list(self._tasks.values())

    @property
    def runs(self) -> list[FinishedRun]:
        return [task.run for task in self.tasks if task.run is not None]

    @property
    def to_do(self) -> list[Task]:
        return [task for task in self.tasks if task.run is None and task.failure is None]

    @property
    def failures(self) -> list[tuple[str, str]]:
        return [(self.name(task.job), task.failure) for task in self.tasks if task.failure]

    @property
    def has_failed(self) -> bool:
        return bool(self.failures) or any(check.met is False for check in self.checks)

    def name(self, job: Job) -> str:
        """Name a job by what differs from the others."""
        settings = settings_in(job.spec)
        keys = [key for key in self._naming_keys if key in job.chosen or key in self.plan.swept]
        return describe(settings, keys) or describe(settings, job.chosen)

    def selection(self) -> Selection:
        options = self.plan.options
        view = View(options.rank_by, self.plan.swept, options.show or ())
        title, command = (self.store.title, self.store.command) if self.store else ("", None)
        return Selection(self.runs, title, view, command, self.plan.is_sweep)

    def add(self, jobs: list[Job]) -> list[Task]:
        """Give each job a task with its fingerprint. A search may come to the same job twice."""
        tasks = [self._tasks.setdefault(job.spec, Task(job)) for job in jobs]
        for task in by_dataset(tasks):
            try:
                task.fingerprint, task.version = self._fingerprinter.identify(task.job.spec)
            except (BadInput, Failure) as error:
                task.failure = str(error)
        return tasks

    def reusable(self) -> dict[str, Task]:
        """The tasks that a stored run may answer, by fingerprint."""
        if self.plan.is_sweep and self.plan.options.tracking.reuse:
            return {task.fingerprint: task for task in self.to_do}
        return {}

    def compute(self) -> None:
        waiting = deque(by_dataset(self.to_do))
        running: dict[Future[RunRecord | None], Task] = {}

        def log(done: list[Future[RunRecord | None]]) -> None:
            ended = [(running.pop(future).run, future.result()) for future in done]
            if self.store:
                self.store.write([(run, record) for run, record in ended if record])

        # The compiled loop lets go of the GIL, so threads fill the cores and share one dataset.
        with ThreadPoolExecutor(cores()) as pool:
            try:
                while waiting or running:
                    while waiting and len(running) < max(8, 2 * cores()):
                        task = waiting.popleft()
                        running[pool.submit(self._train, task)] = task
                    done, _ = wait(running, 0.5, FIRST_COMPLETED)
                    log([future for future in running if future in done])
                    self.listener.advanced(len(done))
            except BaseException as error:
                self._stop.request()
                pool.shutdown(cancel_futures=True)
                if isinstance(error, KeyboardInterrupt):
                    log([future for future in running if not future.cancelled()])
                raise

    def _train(self, task: Task) -> RunRecord | None:
        job, started = task.job, time.time()
        try:
            result = compute(job.spec, self._stop)
            settings, metrics = settings_in(job.spec), dict(result.metrics)
            run = FinishedRun(
                settings, metrics, result.outcome, job.chosen, task.fingerprint, task.version
            )
            record = record_of(self.name(job), run, result, started) if self.store else None
        except Stopped:
            return None
        except (BadInput, Failure) as error:
            return self.fail(task, str(error))
        except Exception as error:  # one job's failure must not stop the others
            return self.fail(task, f"{type(error).__name__}: {error}")
        task.run = run
        if not self.plan.is_sweep:
            self.results[run] = result
        self.listener.computed(run, result)
        return record

    def fail(self, task: Task, reason: str) -> RunRecord:
        task.failure = reason
        params, tags = params_of(task.job.spec), {"outcome": "failed", "error": reason[:4000]}
        return RunRecord(self.name(task.job), params=params, tags=tags, status="FAILED")

    def result_of(self, run: FinishedRun) -> Result:
        """Train a run again. That gives the same bits, and costs less than keeping its data."""
        if run in self.results:
            return self.results[run]
        spec = next(task.job.spec for task in self._tasks.values() if task.run is run)
        with ThreadPoolExecutor(1) as pool:  # so that Ctrl-C is heard
            try:
                return pool.submit(compute, spec, self._stop).result()
            except KeyboardInterrupt:
                self._stop.request()
                raise


def by_dataset(tasks: list[Task]) -> list[Task]:
    """Put tasks that share data together, so that it is loaded and split once."""
    places: dict[object, int] = {}
    return sorted(tasks, key=lambda task: places.setdefault(task.job.spec.dataset, len(places)))


def _differing_keys(plan: Plan) -> list[str]:
    """The swept settings, and those that someone chose and that differ between the jobs."""
    specs = {(j.spec.dataset, j.spec.learner): j.spec for j in plan.jobs}  # one for all its seeds
    settings = [settings_in(spec) for spec in specs.values()]
    chosen = [key for job in plan.jobs for key in job.chosen]
    keys = []
    for key in dict.fromkeys((*chosen, *plan.swept)):
        if key in ("seed", "repeats", "folds"):
            values = {getattr(job.spec, key) for job in plan.jobs}
        else:
            values = {one.get(key) for one in settings}
        if len(values) > 1 or key in plan.swept:
            keys.append(key)
    return keys
