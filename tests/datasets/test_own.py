"""The ways in for a user's data: a path, a Python file, arrays."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import runner
from runner import BadInput, Failure

X, Y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(y=Y)
BY_HAND = ["dataset.test_fraction=0", "dataset.scale=none", "training.order=stored"]


def learned(*overrides, **data):
    """By pencil and paper, a perceptron learns AND as w = (2, 1) and b = -3."""
    run = runner.run(BY_HAND, *overrides, **data)
    return [*run.weights, run.bias]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[(name, name) for name in ("my data.csv", "data (1).csv", "a[2].csv", "données.csv")],
        ("2024", "2024"),
        ("a,b.csv", '"a,b.csv"'),
    ],
)
def test_paths(name, typed):
    FRAME.to_csv(name, index=False)
    assert learned("dataset=file", f"dataset.path={typed}") == [2, 1, -3]


def test_a_comma_in_a_path_gets_the_quoting():
    with pytest.raises(BadInput, match=r"""'dataset\.path="a,b"'"""):
        learned("dataset=file", "dataset.path=a,b.csv")


def test_a_path_in_an_experiment_is_relative_to_its_file():
    Path("course").mkdir()
    FRAME.to_csv("course/and.csv", index=False)
    Path("course/mine.yaml").write_text("dataset:\n  name: file\n  path: and.csv\n")
    assert learned("experiment=course/mine.yaml") == [2, 1, -3]


def test_a_changed_file_is_read_again():
    FRAME.to_csv("a.csv", index=False)
    assert learned("dataset=file", "dataset.path=a.csv") == [2, 1, -3]
    FRAME.assign(y=[0, 1, 1, 1]).to_csv("a.csv", index=False)
    assert learned("dataset=file", "dataset.path=a.csv") == [1, 1, -1]


@pytest.mark.parametrize("value", [f"{X}, {Y}", f"pd.DataFrame({FRAME.to_dict('list')})"])
def test_custom(value):
    Path("mine.py").write_text(f"import pandas as pd\n\ndef load():\n    return {value}\n")
    assert learned("dataset=custom", "dataset.file=mine.py") == [2, 1, -3]


@pytest.mark.parametrize(
    ("source", "kind", "message"),
    [
        ("def read(): pass", BadInput, r"must define a function load\(\)"),
        ("def load(): pass", BadInput, "must give a DataFrame, or a pair"),
        ("def load():\n    return 1 / 0", (BadInput, Failure), "mine.py, line 2: ZeroDivision"),
    ],
)
def test_faults_in_a_custom_file(source, kind, message):
    Path("mine.py").write_text(source)
    with pytest.raises(kind, match=message):
        learned("dataset=custom", "dataset.file=mine.py")


@pytest.mark.parametrize(
    "data",
    [
        {"x": X, "y": Y},
        {"x": np.array(X, bool), "y": np.array([-1, -1, -1, 1])},
        {"x": np.reshape(X, (4, 2, 1)), "y": ["no", "no", "no", "yes"]},
        {"x": FRAME[["a", "b"]].set_axis([7, 5, 3, 1]), "y": FRAME.y},
        {"data": (X, Y)},
        {"data": FRAME},
        {"data": FRAME.astype("Int64")},
        {"data": FRAME.to_numpy()},
        {"data": FRAME[["y", "a", "b"]], "dataset": {"target": "y"}},
    ],
)
def test_data_from_python(data):
    assert learned(**data) == [2, 1, -3]


def test_the_callers_frame_is_left_as_it_was():
    x = FRAME[["a", "b"]].copy()
    runner.run("dataset.test_fraction=0", "dataset.noise=0.5", x=x, y=Y)
    assert x.to_numpy().tolist() == X


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": X, "y": Y[:3]}, "one class in y for each row"),
        ({"x": [[1, 2], [3]], "y": [0, 1]}, "must give a DataFrame, or a pair"),
        ({"x": [[1], [np.nan], [2]], "y": [0, 1, 1]}, "row 2, column 'x1' is empty"),
        ({"x": X}, "both x=... and y=..."),
        ({"dataset": "arrays"}, "is data passed to runner.run"),
    ],
)
def test_faults_in_data_from_python(data, message):
    with pytest.raises(BadInput, match=message):
        learned(**data)
