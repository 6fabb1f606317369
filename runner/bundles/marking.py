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
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from runner.bundles.verifying import CANNOT_RUN, MOST_MEMORY, Request, Verdict, verify
from runner.config.spec import resolve
from runner.processes import CAN_FORK, CONTEXT, cores, end, start_process
from runner.runs.compute import compute
from runner.runs.records import git_state, versions


@dataclass
class _Verifier:
    place: int
    process: BaseProcess
    folder: "tempfile.TemporaryDirectory[str]"
    deadline: float

    def close(self) -> None:
        end(self.process)
        self.folder.cleanup()


def verify_all(
    paths: Sequence[Path],
    request: Request,
    seconds: float,
    progress: Callable[[int], object] | None = None,
) -> list[Verdict]:
    """Judge each file, giving it so many seconds. `progress` hears of each verdict."""
    _warm_up(many=len(paths) > cores())
    verdicts = {}
    waiting = deque(enumerate(paths))
    running: dict[Connection, _Verifier] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cores():
                place, path = waiting.popleft()
                folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
                reader, writer = CONTEXT.Pipe(duplex=False)
                task = path.absolute(), Path(folder.name).resolve(), request
                process = start_process(_work, writer, *task)
                writer.close()
                running[reader] = _Verifier(place, process, folder, time.monotonic() + seconds)
            soonest = min(verifier.deadline for verifier in running.values())
            ready = wait(list(running), min(max(soonest - time.monotonic(), 0), 60))
            for reader, verifier in list(running.items()):
                if reader in ready:
                    verdict = _receive(reader)
                elif time.monotonic() >= verifier.deadline:
                    late = f"It took over {seconds:g} s. Raise --time-limit to wait for it."
                    verdict = Verdict(CANNOT_RUN, detail=late)
                else:
                    continue
                reader.close()
                running.pop(reader).close()
                verdicts[verifier.place] = verdict
                if progress:
                    progress(1)
    finally:
        for verifier in running.values():
            verifier.close()
    return [verdicts[place] for place in range(len(paths))]


def _warm_up(many: bool) -> None:
    """Load once, and outside their time limit, what the forked verifiers would each load."""
    compute(resolve({"dataset": {"name": "xor"}}))
    versions()
    git_state()
    if CAN_FORK and many:
        for module in ("pandas", "scipy.special"):
            importlib.import_module(module)


def _work(writer: Connection, path: Path, folder: Path, request: Request) -> None:
    for stream in (1, 2):  # what a student's rule prints must not land in the table
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if sys.platform == "linux":
        import resource  # Windows has none

        with contextlib.suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    verdict = verify(path, folder, request)
    writer.send_bytes(json.dumps(dataclasses.asdict(verdict)).encode())  # never a pickle


def _receive(reader: Connection) -> Verdict:
    try:
        return Verdict(**json.loads(reader.recv_bytes(10**6)))
    except (EOFError, OSError, ValueError, TypeError):
        return Verdict(CANNOT_RUN, detail="The process that recomputed it ended with no verdict.")
