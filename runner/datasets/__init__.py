"""A spec becomes arrays. Importing a dataset's module registers it."""

from runner.datasets import fashion, generated, logic, own, spam
from runner.datasets.base import DATASETS, DatasetSpec, Table

__all__ = ["DATASETS", "DatasetSpec", "Table", "fashion", "generated", "logic", "own", "spam"]
