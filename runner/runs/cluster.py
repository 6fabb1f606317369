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
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from runner.analysis.finished import Row
from runner.analysis.result import Result
from runner.config.launchers import Launcher
from runner.config.plan import Job, Plan
from runner.config.spec import resolve, resolve_options
from runner.errors import BadInput
from runner.processes import end, start_process
from runner.runs import slurm
from runner.runs.records import record_of
from runner.runs.sweep import Sweep, Task
from runner.tracking.records import RunRecord

SPOOL = Path(".neuron-batches")


def launch(sweep: Sweep, progress: Callable[[int], object]) -> None:
    """What `Sweep.compute` does, through the plan's launcher."""
    launcher, logbook = sweep.plan.launcher, sweep.logbook
    assert launcher is not None
    assert logbook is not None
    for folder in SPOOL.glob("*"):
        if logbook.has_died(folder.name.partition("-")[0]):  # its batches may have gone on
            if sweep.plan.options.tracking.reuse:
                _take_in(sweep, sweep.to_do, list(folder.glob("*.done")), progress)
            slurm.cancel(folder)
            shutil.rmtree(folder, ignore_errors=True)
    if not (tasks := sweep.by_dataset(sweep.to_do)):
        return
    size = sweep.plan.options.runs_per_job or math.isqrt(len(tasks) - 1) + 1
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    folder = SPOOL.absolute() / f"{logbook.owner}-{time.time_ns()}"
    folder.mkdir(parents=True)
    for number, batch in enumerate(batches):
        orders = [{"config": t.job.spec.as_config(), "chosen": t.job.chosen} for t in batch]
        (folder / f"{number}.json").write_text(json.dumps(orders))
    try:
        with contextlib.closing(_arrivals(launcher, folder, len(batches))) as arrivals:
            for file in arrivals:
                _take_in(sweep, batches[int(file.stem)], [file], progress, strict=True)
        _name_losses(batches, folder)
    finally:
        if not any(task.failure and str(folder) in task.failure for task in tasks):
            shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError):
            SPOOL.rmdir()


def _arrivals(launcher: Launcher, folder: Path, count: int) -> Generator[Path]:
    """Each batch's records as they come, until no more can."""
    process = start_process(_run_launcher, launcher, folder, count)
    seen: set[Path] = set()
    queue = slurm.Queue(folder) if launcher.name == "submitit_slurm" else None
    try:
        while len(seen) < count:
            # submitit gives up at the first lost job, and without accounting never notices one.
            is_over = queue.is_empty() if queue and queue.ids() else not process.is_alive()
            for file in set(folder.glob("*.done")) - seen:
                seen.add(file)
                yield file
            if is_over:
                return
            time.sleep(0.1)
    finally:
        end(process)
        if queue and len(seen) < count:
            slurm.cancel(folder)


def _run_launcher(launcher: Launcher, folder: Path, count: int) -> None:
    with (folder / "launcher.log").open("w") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    try:
        launcher.launch(functools.partial(run_batch, Path.cwd(), folder), count, folder)
    except Exception as error:
        (folder / "launcher.error").write_text(str(error) or type(error).__name__, "utf-8")


def _name_losses(batches: list[list[Task]], folder: Path) -> None:
    error = folder / "launcher.error"
    said = error.read_text("utf-8").strip().splitlines()[0][:300] if error.exists() else ""
    for number, batch in enumerate(batches):
        for task in batch:
            if task.row is None and task.failure is None:
                task.failure = (
                    f"batch {number + 1} of {len(batches)} was lost{f' ({said})' * bool(said)}. "
                    f"Run the same command again to complete it. Its logs are in {folder}."
                )


def _take_in(
    sweep: Sweep,
    tasks: list[Task],
    files: list[Path],
    progress: Callable[[int], object],
    strict: bool = False,
) -> None:
    """With `strict`, the one file answers exactly these tasks, in their order."""
    logbook = sweep.logbook
    assert logbook is not None
    waiting = {task.identity.fingerprint: task for task in tasks if task.identity}
    for place, answer in enumerate(_answers(files)):
        record = answer.get("record") and RunRecord.from_dict(answer["record"])
        task = waiting.pop(record.tags["fingerprint"], None) if record else None
        if record and task:
            task.row = Row(**answer["row"] | {"chosen": task.job.chosen})
            record.name = sweep.name(task.job)
            logbook.write([(task.row, record)])
        elif strict:
            other = "The machine that ran it has other data or code. Install the same version."
            logbook.write([(None, sweep.fail(tasks[place], answer.get("failure") or other))])
        progress(int(strict or task is not None))


def _answers(files: list[Path]) -> Iterator[dict[str, Any]]:
    for file in files:
        with file.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def run_batch(working_folder: Path, folder: Path, number: int) -> None:
    """On the other machine: a sweep of its own, with no store."""
    os.chdir(working_folder)
    orders = json.loads((folder / f"{number}.json").read_text())
    plan = Plan(resolve_options({}), is_sweep=True)
    plan.jobs = [Job(resolve(order["config"]), tuple(order["chosen"])) for order in orders]
    answers: dict[Row, dict[str, Any]] = {}

    def collect(row: Row, result: Result) -> None:
        record = record_of("", row, result, time.time())
        answers[row] = {"row": dataclasses.asdict(row), "record": dataclasses.asdict(record)}

    sweep = Sweep(plan, None, collect)
    with contextlib.suppress(BadInput):  # each task holds its own failure
        sweep.inspect()
    sweep.compute()
    lines = (answers[task.row] if task.row else {"failure": task.failure} for task in sweep.tasks)
    draft = folder / f"{number}.partial"
    draft.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    draft.replace(draft.with_suffix(".done"))
