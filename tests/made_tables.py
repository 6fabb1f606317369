"""Runs on tables that a test makes itself, as a reader would hand them over."""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse

from runner.config.plan import make_plan
from runner.datasets import preparation
from runner.datasets.base import Table, numbered_features
from runner.datasets.own import File
from runner.runs.compute import compute


def table_of(x, y, **fields):
    fields.setdefault("features", numbered_features(x.shape[1]))
    if count := fields.get("word_count"):
        names = [name.removeprefix("word=") for name in fields["features"]]
        inputs = [{"column": j, "categories": None} for j in range(len(names) - count + 1)]
        inputs[-1]["words"] = names[-count:]
        fields.setdefault("layout", {"columns": names, "inputs": inputs})
    return Table(x, np.asarray(y, np.uint8), **fields)


def scattered(rows, width, entries, seed=0, values=(1, 2, 0.1, -0.3, 0.7)):
    """Sparse rows with about so many entries each, whose classes a line nearly separates."""
    random = np.random.RandomState(seed)
    cells = np.unique(random.randint(rows * width, size=rows * entries, dtype=np.int64))
    x = sparse.csr_array((random.choice(values, len(cells)), divmod(cells, width)), (rows, width))
    z = x @ random.normal(size=width) + random.normal(0, 0.5, rows)
    return table_of(x.astype(np.float64), z > np.median(z))


def made_dense(table):
    return replace(table, x=table.x.toarray())


def reading(table):
    """Within this block, dataset=file gives the table."""
    Path("table.txt").touch()
    preparation.forget()
    return mock.patch.object(File, "load", lambda spec, key: table)


def spec_for(words=""):
    given = words.split()
    if "dataset.scale" not in words:
        given.append("dataset.scale=none")
    return make_plan(["dataset=file", "dataset.path=table.txt", *given]).jobs[0].spec


def prepared_from(table, words=""):
    with reading(table):
        return preparation.prepare(spec_for(words).dataset, 0)


def result_on(table, words=""):
    with reading(table):
        return compute(spec_for(words))
