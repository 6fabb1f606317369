"""Verify many bundles: each in a process of its own, on all cores, under limits."""

import contextlib
import dataclasses
import importlib
import json
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from runner.analysis.study import study
from runner.bundles.assignment import Assignment
from runner.bundles.verifying import CANNOT_RUN, MOST_MEMORY, Verdict, verify
from runner.config.spec import resolve
from runner.processes import CAN_FORK, CONTEXT, cores, end, start_process
from runner.runs.compute import compute
from runner.runs.records import git_state, versions


@dataclass
class _Marker:
    place: int
    process: BaseProcess
    folder: "tempfile.TemporaryDirectory[str]"
    deadline: float

    def close(self) -> None:
        end(self.process)
        self.folder.cleanup()


def verify_all(
    paths: Sequence[Path], assignment: Assignment | None, run_code: bool, seconds: float
) -> Generator[tuple[int, Verdict]]:
    """Each file's place and verdict, as they are reached."""
    _warm_up(many=len(paths) > cores())
    waiting = deque(enumerate(paths))
    running: dict[Connection, _Marker] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cores():
                place, path = waiting.popleft()
                folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
                reader, writer = CONTEXT.Pipe(duplex=False)
                task = path.absolute(), Path(folder.name).resolve(), assignment, run_code
                process = start_process(_work, writer, *task)
                writer.close()
                running[reader] = _Marker(place, process, folder, time.monotonic() + seconds)
            soonest = min(marker.deadline for marker in running.values())
            ready = wait(list(running), min(max(soonest - time.monotonic(), 0), 60))
            for reader, marker in list(running.items()):
                if reader in ready:
                    verdict = _receive(reader)
                elif time.monotonic() >= marker.deadline:
                    late = f"It took over {seconds:g} s. Raise --time-limit to wait for it."
                    verdict = Verdict(CANNOT_RUN, detail=late)
                else:
                    continue
                reader.close()
                running.pop(reader).close()
                yield marker.place, verdict
    finally:
        for marker in running.values():
            marker.close()


def _warm_up(many: bool) -> None:
    """Forked workers inherit what is compiled and imported here, outside their time limit."""
    result = compute(resolve({"dataset": {"name": "xor"}}))
    versions()
    git_state()
    if CAN_FORK and many:
        study(result)
        for module in (
            "runner.reports.figures.gallery",
            "runner.datasets.readers.table",
            "tabulate",
        ):
            importlib.import_module(module)


def _work(
    writer: Connection, path: Path, folder: Path, assignment: Assignment | None, run_code: bool
) -> None:
    for stream in (1, 2):  # what a student's rule prints must not land in the table
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    verdict = verify(path, folder, assignment, run_code)
    writer.send_bytes(json.dumps(dataclasses.asdict(verdict)).encode())  # never a pickle


def _receive(reader: Connection) -> Verdict:
    try:
        return Verdict(**json.loads(reader.recv_bytes(10**6)))
    except (EOFError, OSError, ValueError, TypeError):
        return Verdict(CANNOT_RUN, detail="The process that recomputed it ended with no verdict.")
