"""What every dataset owes to the stages after it."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from support import ROOT

import runner
from runner.config.plan import make_plan
from runner.datasets import DATASETS, preparation
from runner.datasets.own import Given
from runner.settings import settings_of

X, Y = [[i, i % 3] for i in range(10)], [0] * 5 + [1] * 5
NEEDED = {
    "boolean": ["dataset.function=2"],
    "points": [f"dataset.x={X}", f"dataset.y={Y}"],
    "file": ["dataset.path=rows.csv"],
    "custom": ["dataset.file=rows.py"],
}


@pytest.mark.parametrize("name", DATASETS)
def test_contract(name):
    np.savetxt("rows.csv", np.column_stack([X, Y]), "%d", ",")
    Path("rows.py").write_text(f"def load():\n    return {X}, {Y}\n")
    overrides = [f"dataset={name}", *NEEDED.get(name, [])]
    given = (X, Y) if name == "arrays" else None
    spec = make_plan(overrides, given=given and Given(given)).jobs[0].spec.dataset
    preparation.forget()
    data = preparation.prepare(spec, 0)
    table, examples = data.table, data.examples

    assert table.x.shape == (len(table.y), len(set(table.features)))
    assert len(set(table.classes)) == 2
    assert sorted(data.rows) == list(range(len(table.y)))
    assert examples.x.dtype in (np.float64, np.uint8)
    assert examples.x.flags.c_contiguous
    assert np.isfinite(examples.x).all()
    assert examples.y.dtype == np.uint8
    assert set(examples.training().y) == {0, 1}
    assert examples.ends[0] == examples.ends[1] <= examples.ends[2] == len(examples.x)
    assert all(declared.meaning for declared in settings_of(type(spec)).values())
    for activation in ("step", "sigmoid", "tanh"):
        plan = make_plan([*overrides, f"activation={activation}"], given=given and Given(given))
        assert plan.jobs[0].spec.learner.training.epochs > 0

    preparation.forget()
    again = preparation.prepare(spec, 0)
    assert again.table is not table
    assert again.table.digest == table.digest
    assert np.array_equal(again.examples.x, examples.x)

    run = runner.run(overrides, "training.epochs=1", data=given)
    assert len(run.weights) == len(data.features)


def test_each_dataset_has_a_yaml_file_and_each_file_a_dataset():
    files = (ROOT / "conf" / "dataset").glob("[a-z]*.yaml")
    named = {file.stem: yaml.safe_load(file.read_text("utf-8"))["name"] for file in files}
    assert named | {"arrays": "arrays"} == {name: name for name in DATASETS}


def test_the_digest_follows_the_inputs_and_the_classes(read):
    texts = ["1,0\n2,1", "1,0\n3,1", "1,1\n2,0"]
    assert len({read(text).digest for text in texts}) == 3
    assert read("1;0\r\n2;1\r\n").digest == read(texts[0]).digest
