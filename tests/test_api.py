"""`runner.run` and `runner.sweep`."""

import gc
import weakref
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import Store, write

import runner

X, Y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
BY_HAND = {"dataset": {"scale": "none", "test_fraction": 0}, "training.order": "stored"}


def test_an_untracked_run_gives_values_and_writes_nothing():
    run = runner.run("dataset=and", training={"learning_rate": 0.1})
    assert (list(run.weights), run.bias, run.outcome) == ([0.2, 0.1], -0.3, "converged")
    assert list(run.history["epoch_updates"].dropna()) == [2, 3, 3, 2, 1, 0]
    assert run.table.loc[0, "updates"] == 11
    assert list(run.predict(X)) == Y
    assert "51" in run.diagnosis
    assert not list(Path().iterdir())


def test_arrays_and_frames_give_what_the_gate_gives():
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(on=["no", "no", "no", "yes"])
    from_frame = runner.run(BY_HAND, data=frame)
    for run in (runner.run(BY_HAND, x=np.array(X), y=Y), from_frame):
        assert (list(run.weights), run.bias) == ([2, 1], -3)
    assert list(from_frame.predict(pd.DataFrame({"b": [1.4, 0], "a": [0, 1.5]}))) == [0, 1]


def test_the_arrays_of_earlier_calls_are_not_kept_alive():
    arrays = []
    for shift in range(10):
        x = np.array(X, float) + shift
        arrays.append(weakref.ref(x))
        runner.run(BY_HAND, x=x, y=Y)
    del x
    gc.collect()
    assert [array() is None for array in arrays] == [True] * 10


def test_a_sweep_gives_a_table_and_a_winner():
    found = runner.sweep("activation.tie=mistake,zero", rank_by="updates")
    assert found.table[["activation.tie", "updates"]].to_numpy().tolist() == [
        ["mistake", 18],
        ["zero", 10],
    ]
    assert found.best.bias == -2


def test_a_users_dataset_and_activation_go_by_name():
    write(
        "conf/mine.py", f"def load():\n    return {X}, {Y}\n\ndef activate(z):\n    return z, 1\n"
    )
    write("conf/dataset/mine.yaml", "name: custom\nfile: ../mine.py")
    write("conf/activation/identity.yaml", "name: custom\nfile: ../mine.py")
    shared = ("training.learning_rate=0.1", "training.epochs=9", "training.order=stored")
    own = runner.run(
        *shared,
        "dataset=mine",
        "dataset.scale=none",
        "dataset.test_fraction=0",
        "activation=identity",
    )
    assert list(own.weights) == pytest.approx(runner.run(*shared, "neuron=adaline").weights)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: runner.run(sede=1), "Did you mean seed"),
        (lambda: runner.run(seed=range(3)), "call runner.sweep"),
        (lambda: runner.run(x=[[1], [2], [3]], y=[0, 1]), "3 rows in x and 2 classes in y"),
        (lambda: runner.run().predict([["a", 1]]), "Give rows of numbers"),
        (lambda: runner.run(dataset=write("a.csv", "1,0")), "dataset=file dataset.path=FILE"),
        (lambda: runner.run(experiment=write("a.yaml", "expect: {test_f1: 85}")), "write 0.85"),
        (lambda: runner.run(neuron=write("a.py", "")), "neuron=custom neuron.file=FILE"),
        (lambda: runner.run(neuron=write("a.csv", "1,0")), "Choose from: adaline"),
        (lambda: runner.run(x=X), "both x=... and y=..."),
        (lambda: runner.run(np.array(X)), "Pass data as data="),
        (lambda: runner.run(experiment="lectures"), "Use runner.sweep"),
        (lambda: runner.run("tracking.experiment=a", track=False), "no effect"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(runner.BadInput, match=message):
        call()


@pytest.mark.system
def test_repeatedly_in_a_jupyter_kernel():
    cells = ["import runner", "runner.run(track=True, analysis='none').bias"] * 2
    cells += ["int(runner.sweep('dataset=and,or', track=True).table.updates.sum())"] * 2
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=200, kernel_name="python3").execute()
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    shown = [output.data["text/plain"] if "data" in output else output.text for output in outputs]
    assert shown == ["-3.0", "-3.0", "16", "16"]
    assert len(Store().results()) == 4  # two single runs of AND, one OR, and a copy of AND


def test_classes_may_come_as_one_row_or_one_column():
    for y in ([[0, 0, 0, 1]], [[0], [0], [0], [1]]):
        settings = ("dataset.test_fraction=0", "dataset.scale=none", "training.order=stored")
        assert runner.run(settings, x=[[0, 0], [0, 1], [1, 0], [1, 1]], y=y).bias == -3
