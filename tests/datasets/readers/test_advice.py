"""What a reader advises can be pasted into a shell, and then the table is read."""

import shlex

import numpy as np
import pandas as pd
import pytest
from support import write

import runner

FILE = ("dataset=file", "dataset.path=t.csv", "training=by_hand")
X = np.arange(12.0)[:, None] / 2


def pasted(*words, **data):
    """The refusal, and the run with its first piece of advice."""
    with pytest.raises(runner.BadInput) as refusal:
        runner.run(words, **data)
    advice = shlex.split(str(refusal.value).splitlines()[-1])
    return str(refusal.value), runner.run(words, advice, **data)


@pytest.mark.parametrize("labels", [(0.2, 0.9), (0.1, 0.9), (1.5, 3.7), (-0.5, 1), (1e-7, 1)])
@pytest.mark.parametrize("source", ["file", "commas", "frame", "arrays", "float32"])
def test_labels_like_real_targets_get_a_question(labels, source):
    y = np.repeat(labels, 6)
    frame = pd.DataFrame({"a": X[:, 0], "y": y})
    frame.to_csv("t.csv", index=False, **{"sep": ";", "decimal": ","} if source == "commas" else {})
    data = {
        "frame": {"data": frame},
        "arrays": {"x": X, "y": y},
        "float32": {"x": X, "y": y.astype(np.float32)},
    }.get(source, {})
    message, run = pasted(*FILE[2:] if data else FILE, **data)
    assert "?" in message and "learns classes only" in message
    assert run.predict(X).tolist() == [0] * 6 + [1] * 6


@pytest.mark.parametrize(
    "labels", [("0", "1"), ("-1", "1"), ("1", "2"), ("2", "4"), ("0.0", "1.0")]
)
def test_whole_numbers_are_classes(read, labels):
    assert read("a,y\n5,{}\n7,{}\n".format(*labels)).y.tolist() == [0, 1]


@pytest.mark.parametrize(
    "label", [">50K", "a, b", "it's", "True", "inf", "größer", "a=b", "${x}", "C:\\", "[x]", "1_0"]
)
def test_two_classes_of_three_by_any_name(label):
    _, run = pasted(x=X, y=[label] * 5 + ["other one"] * 5 + ["other one", "rare"])
    assert set(run.config["dataset"]["classes"]) == {label, "other one"}


@pytest.mark.parametrize("name", ["w", "area (m²)", "a, b", "7"])
@pytest.mark.parametrize(
    "cells",
    [
        ["train", "train", "test"] * 80,
        [f"{i % 9} kg" for i in range(240)],
        [f"{i // 2} kg" for i in range(238)] + ["1 kg"] * 2,
        [f"w{i // 2}" for i in range(240)],
        ["late", "soon"] + [None] * 238,
    ],
    ids=["split", "units", "many units", "texts", "empty"],
)
def test_advice_on_an_input_column(name, cells):
    frame = pd.DataFrame({"size cm": np.arange(240) / 7, name: cells, "y": np.arange(240) % 2})
    _, run = pasted("training=by_hand", data=frame)
    assert run.outcome in ("converged", "cycle", "epoch_limit")


def test_the_target_is_named():
    write("t.csv", "is hot,a\n" + "".join(f"{i % 2},{i}\n" for i in range(20)))
    assert pasted(*FILE)[1].config["dataset"]["target"] == "is hot"
