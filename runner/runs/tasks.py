"""The state of a sweep: a task for each job, trained on all cores and logged as it finishes."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import TypeVar

from runner.analysis.finished import FinishedRun, Selection, Shortfall, View, setting_of
from runner.analysis.ranking import needs_held_out
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.config.jobs import Job
from runner.config.params import Settings, describe, names_dataset, params_of, settings_in
from runner.config.plan import Plan
from runner.config.spec import RunSpec
from runner.errors import BadInput, Failure
from runner.neurons.problem import Stop
from runner.processes import cores
from runner.reports.builder import Report
from runner.runs.compute import Stopped, compute, held_out_scores
from runner.runs.expecting import Check
from runner.runs.fingerprint import Fingerprinter
from runner.runs.naming import colours, run_name, sweep_name
from runner.runs.records import finished, record_of
from runner.runs.store_writer import StoreWriter, SweepContents
from runner.tracking import writing
from runner.tracking.records import COLOUR_TAG, JOB_TAG, RunRecord

T = TypeVar("T")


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
    refusal: BadInput | None = None  # the failure, if it was known before training
    is_scored: bool = False  # whether it also gets its setting's held-out score

    def finish(self, run: FinishedRun) -> None:
        """Take a run that was computed earlier or elsewhere as this job's."""
        run.settings, run.chosen = settings_in(self.job.spec), self.job.chosen
        self.run = run


class Sweep:
    def __init__(self, plan: Plan, store: StoreWriter | None, listener: Listener) -> None:
        self.plan, self.store, self.listener = plan, store, listener
        self.results: dict[FinishedRun, Result] = {}  # of a single run, or of the winners
        self.checks: list[Check] = []
        self.identity = ""  # shared with any earlier sweep that this one may resume
        self.runs_to_come = self.settings_to_come = 0  # of winners that are still to be retrained
        self._tasks: dict[RunSpec, Task] = {}
        self._stop = Stop()
        self._fingerprinter = Fingerprinter()
        self._naming_keys = _differing_keys(plan)
        self._colours = colours(plan)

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
        return self._named(job, describe)

    def labelled(self, job: Job, record: RunRecord) -> RunRecord:
        """The record, with the name and the colour that its job has in MLflow's lists."""
        record = replace(record, name=self._named(job, run_name))
        if colour := self._colours.get(replace(job.spec, seed=0)):  # a retrained run has none
            record.tags = record.tags | {COLOUR_TAG: colour}
        return record

    def _named(self, job: Job, naming: Callable[[Settings, Iterable[str]], str]) -> str:
        settings = settings_in(job.spec)
        keys = [key for key in self._naming_keys if key in job.chosen or key in self.plan.swept]
        keys += ["retrained"] if job.spec.retrained else []
        return naming(settings, keys) or naming(settings, job.chosen)

    @property
    def title(self) -> str:
        return sweep_name(self.plan, self._naming_keys, self.runs_to_come)

    def selection(self) -> Selection:
        options = self.plan.options
        view = View(options.rank_by, self.plan.swept, options.show or (), self._shortfall())
        title, command = (self.store.title, self.store.command) if self.store else ("", None)
        return Selection(self.runs, title, view, command, self.plan.is_sweep)

    def contents(self) -> SweepContents:
        """Its tasks so far. A search adds to them as it goes."""
        jobs = {}
        for spec, task in self._tasks.items():  # one for all the seeds of a setting
            jobs[spec.dataset, spec.learner, spec.repeats, spec.folds] = task.job
        settings = {setting_of(settings_in(job.spec)) for job in jobs.values()}
        planned = len(self._tasks) + self.runs_to_come, len(settings) + self.settings_to_come
        return SweepContents(self.runs, *planned, self.failures)

    def _shortfall(self) -> Shortfall | None:
        if not self.failures:
            return None
        runs, planned, settings, failures = self.contents()
        have = {setting_of(run.settings) for run in runs}
        return Shortfall(len(runs), planned, len(have) < settings - self.settings_to_come, failures)

    def add(self, jobs: list[Job]) -> list[Task]:
        """Give each job a task with its fingerprint. A search may come to the same job twice."""
        tasks = [self._tasks.setdefault(job.spec, Task(job)) for job in jobs]
        for task in by_dataset(tasks):
            try:
                task.fingerprint, task.version = self._fingerprinter.identify(task.job)
            except (BadInput, Failure) as error:
                task.failure = str(error)
                task.refusal = error if isinstance(error, BadInput) else BadInput(str(error))
        return tasks

    def choose_scored(self) -> None:
        """Mark the first seed of each setting that has a rival on its dataset."""
        lowest = min(spec.seed for spec in self._tasks)
        datasets = {}
        for task in self.tasks:
            if task.job.spec.seed == lowest:
                settings = settings_in(task.job.spec).items()
                datasets[task] = frozenset(item for item in settings if names_dataset(item[0]))
        settings_on = Counter(datasets.values())
        for task, dataset in datasets.items():
            task.is_scored = settings_on[dataset] > 1

    def reusable(self) -> dict[str, Task]:
        """The tasks that a stored run may answer, by fingerprint."""
        if self.plan.is_sweep and self.plan.options.tracking.reuse:
            covered = [task for task in self.to_do if self._fingerprinter.covers(task.job.spec)]
            return {task.fingerprint: task for task in covered}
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
            run = finished(result, job, task.fingerprint, task.version)
            if task.is_scored and needs_held_out(run):
                run.metrics |= self._held_out(job.spec)
            record = self.labelled(job, record_of(run, result, started)) if self.store else None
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

    def _held_out(self, spec: RunSpec) -> dict[str, float]:
        try:
            return held_out_scores(spec, self._stop)
        except (BadInput, Failure):  # the run itself stands, and the ranking says what it lacks
            return {}

    def score_settings(self) -> None:
        """Give a held-out score to each setting that still needs one, as a reused run may."""
        if not any("test_accuracy" in run.metrics for run in self.runs):
            return
        specs = {task.run: task.job.spec for task in self.tasks}
        runs = Summary(self.runs, View()).unscored
        found = self._beside(self._held_out, [specs[run] for run in runs])
        for run, scores in zip(runs, found, strict=True):
            run.metrics |= scores
            if self.store and scores:
                self.store.add(run, writing.add_to_run, RunRecord(metrics=scores))

    def fail(self, task: Task, reason: str) -> RunRecord:
        task.failure = reason
        params, tags = params_of(task.job.spec), {"outcome": "failed", "error": reason[:4000]}
        tags[JOB_TAG] = self.name(task.job)
        return self.labelled(task.job, RunRecord(params=params, tags=tags, status="FAILED"))

    def result_of(self, run: FinishedRun) -> Result:
        """Train a run again. That gives the same bits, and costs less than keeping its data."""
        if run in self.results:
            return self.results[run]
        return self._beside(lambda one: compute(one, self._stop), [self.spec_of(run)])[0]

    def spec_of(self, run: FinishedRun) -> RunSpec:
        return next(task.job.spec for task in self._tasks.values() if task.run is run)

    def _beside(self, work: Callable[[RunSpec], T], specs: list[RunSpec]) -> list[T]:
        """Work on other threads, so that this one hears Ctrl-C."""
        with ThreadPoolExecutor(cores()) as pool:
            try:
                return list(pool.map(work, specs))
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
