"""A sweep's runs on other machines. Batches go out and records come back as files in the working
folder, and only the command that started the sweep writes to the store.
"""

import contextlib
import dataclasses
import functools
import json
import math
import os
import shutil
import subprocess
import time
from collections.abc import Generator
from pathlib import Path

from runner.analysis.finished import FinishedRun
from runner.analysis.result import Result
from runner.config.jobs import Job
from runner.config.launchers import Launcher
from runner.config.plan import Plan
from runner.config.spec import default_options, resolve
from runner.datasets import preparation
from runner.processes import end, start_process
from runner.runs.records import record_of
from runner.runs.tasks import Listener, Sweep, Task, by_dataset
from runner.tracking.ownership import is_dead
from runner.tracking.records import RunRecord, finished_run

SPOOL = Path(".neuron-batches")


def launch(sweep: Sweep) -> None:
    """Do what `Sweep.compute` does, through the plan's launcher."""
    launcher, store = sweep.plan.launcher, sweep.store
    assert launcher is not None
    assert store is not None
    for folder in SPOOL.glob("*"):
        if is_dead(store.location, folder.name.partition("-")[0]):  # its batches may have gone on
            waiting = sweep.reusable()
            for file in folder.glob("*.done"):
                for answer in _answers(file):
                    if isinstance(answer, RunRecord) and answer.tags["fingerprint"] in waiting:
                        _take_in(sweep, waiting.pop(answer.tags["fingerprint"]), answer)
            _cancel_slurm_jobs(folder)
            shutil.rmtree(folder, ignore_errors=True)
    tasks = by_dataset(sweep.to_do)
    if not tasks:
        return
    size = sweep.plan.options.runs_per_job or math.isqrt(len(tasks) - 1) + 1
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    folder = SPOOL.absolute() / f"{store.owner}-{time.time_ns()}"
    folder.mkdir(parents=True)
    for number, batch in enumerate(batches):
        orders = [(task.job.spec.as_config(), task.job.chosen, task.is_scored) for task in batch]
        (folder / f"{number}.json").write_text(json.dumps(orders))
    keeps_logs = False
    try:
        with contextlib.closing(_arrivals(launcher, folder, len(batches))) as arrivals:
            for file in arrivals:
                for task, answer in zip(batches[int(file.stem)], _answers(file), strict=True):
                    _take_in(sweep, task, answer)
        keeps_logs = bool(sweep.to_do)
        _name_losses(batches, folder)
    finally:
        if not keeps_logs:
            shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError):
            SPOOL.rmdir()


def _arrivals(launcher: Launcher, folder: Path, count: int) -> Generator[Path]:
    """Each batch's records as they come, until no more can."""
    process = start_process(_run_launcher, launcher, folder, count)
    seen: set[Path] = set()
    slurm_ids: list[str] = []
    started = asked = time.monotonic()
    try:
        while len(seen) < count:
            if launcher.name == "submitit_slurm" and not slurm_ids:
                slurm_ids = _slurm_ids(folder)
            # submitit gives up at the first lost job, and without accounting never notices one.
            is_over = not slurm_ids and not process.is_alive()
            now = time.monotonic()
            # Slurm's controller is shared, so it is asked ever more rarely.
            if slurm_ids and now - asked >= min(2 + (now - started) / 10, 60):
                asked = now
                is_over = _have_ended(slurm_ids)
            for file in set(folder.glob("*.done")) - seen:
                seen.add(file)
                yield file
            if is_over:
                return
            time.sleep(0.1)
    finally:
        end(process)
        if launcher.name == "submitit_slurm" and len(seen) < count:
            _cancel_slurm_jobs(folder)


def _slurm_ids(folder: Path) -> list[str]:
    """Read the jobs' ids from submitit's folders, which are named ARRAY_TASK."""
    jobs = (folder / ".submitit").glob("[0-9]*/*_submitted.pkl")
    return sorted({file.parent.name.partition("_")[0] for file in jobs})


def _have_ended(slurm_ids: list[str]) -> bool:
    """Ask Slurm, as Hydra's launcher interface cannot say."""
    command = ["squeue", "--noheader", "--format=%i", f"--jobs={','.join(slurm_ids)}"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    return "Invalid job id" in answer.stderr if answer.returncode else not answer.stdout.strip()


def _cancel_slurm_jobs(folder: Path) -> None:
    if ids := _slurm_ids(folder):
        # submitit's jobs ignore the SIGTERM that a plain scancel starts with.
        for options in (("--signal=KILL", "--full"), ()):
            subprocess.run(["scancel", *options, *ids], capture_output=True, check=False)


def _run_launcher(launcher: Launcher, folder: Path, count: int) -> None:
    with (folder / "launcher.log").open("w") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    try:
        launcher.launch(functools.partial(run_batch, Path.cwd(), folder), count, folder)
    except Exception as error:
        (folder / "launcher.error").write_text(str(error) or type(error).__name__, "utf-8")


def _name_losses(batches: list[list[Task]], folder: Path) -> None:
    error, cause = folder / "launcher.error", ""
    if error.exists():
        cause = f" ({error.read_text('utf-8').strip().splitlines()[0][:300]})"
    for number, batch in enumerate(batches, 1):
        for task in batch:
            if task.run is None and task.failure is None:
                task.failure = (
                    f"batch {number} of {len(batches)} was lost{cause}. "
                    f"Run the same command again to complete it. Its logs are in {folder}."
                )


def _answers(file: Path) -> list[RunRecord | str]:
    """For each job of a batch, its record or why it failed."""
    answers = json.loads(file.read_text("utf-8"))
    return [one if isinstance(one, str) else RunRecord(**one) for one in answers]


def _take_in(sweep: Sweep, task: Task, answer: RunRecord | str) -> None:
    assert sweep.store is not None
    if isinstance(answer, str):
        record = sweep.fail(task, answer)
    elif answer.tags["fingerprint"] != task.fingerprint:
        other = "The machine that ran it has other data or code. Install the same version."
        record = sweep.fail(task, other)
    else:
        record = sweep.labelled(task.job, answer)
        run = finished_run(record.params, record.metrics, record.tags)
        run.data_hash = record.dataset["digest"]
        task.finish(run)
    sweep.store.write([(task.run, record)])
    sweep.listener.advanced(1)


class _Recorder(Listener):
    def __init__(self) -> None:
        self.records: dict[FinishedRun, RunRecord] = {}

    def computed(self, run: FinishedRun, result: Result) -> None:
        self.records[run] = record_of(run, result, time.time())


def run_batch(working_folder: Path, folder: Path, number: int) -> None:
    """Compute a batch on the other machine, as a sweep of its own with no store."""
    os.chdir(working_folder)
    preparation.forget()
    orders = json.loads((folder / f"{number}.json").read_text())
    recorder = _Recorder()
    sweep = Sweep(Plan(default_options(), is_sweep=True), None, recorder)
    tasks = sweep.add([Job(resolve(config), tuple(chosen)) for config, chosen, _ in orders])
    for task, (_, _, is_scored) in zip(tasks, orders, strict=True):
        task.is_scored = is_scored
    sweep.compute()
    answers = [dataclasses.asdict(recorder.records[t.run]) if t.run else t.failure for t in tasks]
    draft = folder / f"{number}.partial"
    draft.write_text(json.dumps(answers), "utf-8")
    draft.replace(draft.with_suffix(".done"))
