"""Hand store calls to other processes, so that MLflow's slow parts overlap with training."""

import contextlib
import gc
import os
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from runner.processes import process_pool
from runner.tracking.connection import connect, disconnect, import_mlflow, uses_store
from runner.tracking.location import Location

P = ParamSpec("P")
T = TypeVar("T")


class StoreWorkers:
    """Run store calls in processes, or else in threads, which keep MLflow imported for Python."""

    def __init__(self, location: Location, processes: int, threads: int = 1) -> None:
        self.location = location
        self._pool: Executor = ThreadPoolExecutor(threads)
        if processes:
            self._pool = process_pool(processes, partial(_get_ready, location))
            self._pool.submit(os.getpid)  # a pool starts its workers at the first task

    def submit(
        self, function: Callable[Concatenate[Location, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        return self._pool.submit(function, self.location, *args, **kwargs)

    def call(
        self, function: Callable[Concatenate[Location, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return self.submit(function, *args, **kwargs).result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        disconnect()
        self.location.settle()


def _get_ready(location: Location) -> None:
    gc.disable()
    import_mlflow()
    if location.database and not location.is_missing:
        with contextlib.suppress(Exception):  # the first real call reports it
            uses_store(connect)(location)
    gc.freeze()
    gc.enable()
