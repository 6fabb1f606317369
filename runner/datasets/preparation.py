"""Load, split and transform a dataset, each step once for all the runs that share it."""

import functools
import threading
from dataclasses import dataclass

import numpy as np

from runner.datasets import fashion_files
from runner.datasets.base import DatasetSpec, Table
from runner.datasets.splitting import UNUSED, assign_parts, flip_labels, is_random
from runner.datasets.transform import Transform, fit_transform
from runner.examples import Examples, Indices
from runner.streams import stream


@dataclass(frozen=True, eq=False)
class Data:
    """The rows of one trial, ready for a neuron."""

    table: Table
    rows: Indices  # where each example stands in the table
    transform: Transform
    examples: Examples

    @functools.cached_property
    def features(self) -> tuple[str, ...]:
        return self.transform.names(self.table.features)


_lock = threading.RLock()  # threads that want the same data wait for one load


def load_table(spec: DatasetSpec, seed: int, trial: int = 0) -> Table:
    if spec.is_drawn:
        return spec.load(stream(seed, trial, "data"))
    with _lock:
        return _stored_table(spec.source)


def prepare(
    spec: DatasetSpec, seed: int, trial: int = 0, fold: tuple[int, int] | None = None
) -> Data:
    if not is_random(spec) and fold is None:
        seed = trial = 0
    with _lock:
        return _prepare(spec, seed, trial, fold)


def forget() -> None:
    """Files may have changed since the last call from Python."""
    for cache in (_stored_table, _prepare, fashion_files.read_folder):
        cache.cache_clear()


@functools.lru_cache(maxsize=4)
def _stored_table(source: DatasetSpec) -> Table:
    return source.load(0)


@functools.lru_cache(maxsize=2)
def _prepare(spec: DatasetSpec, seed: int, trial: int, fold: tuple[int, int] | None) -> Data:
    table = load_table(spec, seed, trial)
    part = assign_parts(spec, table, seed, trial, fold)
    train, validation, test = np.bincount(part, minlength=UNUSED).cumsum()[:UNUSED].tolist()
    if (part[:-1] <= part[1:]).all():
        rows, x, y = np.arange(test), table.x[:test], table.y[:test]
    else:
        rows = np.argsort(part, kind="stable")[:test]
        x, y = table.x[rows], table.y[rows]
    if spec.noise:
        y = flip_labels(y, validation, spec.noise, seed, trial)
    transform = fit_transform(spec, x, table.divisor, train)
    x, divisor = transform.apply(x, table.divisor)
    examples = Examples(np.ascontiguousarray(x), y, (train, validation, test), divisor)
    return Data(table, rows, transform, examples)
