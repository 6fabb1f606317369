"""A spec becomes arrays. Importing a dataset's module registers it."""

from runner.datasets import clouds, fashion, generated, logic, own, spam
from runner.datasets.base import DATASETS, DatasetSpec, Table

__all__ = [
    "DATASETS",
    "DatasetSpec",
    "Table",
    "clouds",
    "fashion",
    "generated",
    "logic",
    "own",
    "spam",
]
