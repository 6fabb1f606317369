"""Worker processes that leave Ctrl-C to their parent and never outlive it."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

CAN_FORK = sys.platform == "linux"
CONTEXT: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_forks(busy: int = 1) -> int:
    """How many helpers may be forked beside so many busy processes."""
    return min(max(cores() - max(busy, 1), 0), 3) if CAN_FORK else 0


def process_pool(workers: int, prepare: Callable[[], object] | None = None) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, CONTEXT, partial(_start, prepare))


def start_process(function: Callable[..., object], *arguments: Any) -> BaseProcess:
    process: BaseProcess = CONTEXT.Process(target=_start, args=(function, *arguments))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # idle threads
        process.start()
    return process


def end(process: BaseProcess) -> None:
    """Kill a process, and whatever it has started."""
    _kill_group(process.pid)
    process.kill()
    process.join()


def _kill_group(leader: int | None) -> None:
    if leader and hasattr(os, "killpg"):
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def _start(function: Callable[..., object] | None, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(os, "setpgid"):  # a signal to the whole group then reaches only the parent
        os.setpgid(0, 0)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if function:
        function(*arguments)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _kill_group(os.getpid())
    os._exit(1)
