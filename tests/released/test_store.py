"""Version 0.1.0 wrote store.zip, in another folder. It is never made again, and must open whole.

It holds a sweep and its widened repeat, a sweep with folds on a file, a student's rule, and AND.
"""

import json
import shutil
from pathlib import Path

import mlflow
import pandas as pd
import pytest
from support import Store, inside, records, write

HERE = Path(__file__).parent


@pytest.fixture
def released():
    shutil.unpack_archive(HERE / "store.zip")
    for name in ("marks.csv", "own.py"):
        shutil.copy(HERE / name, name)
    inside("compare")  # the first command repairs the paths
    return Store()


def test_every_run_is_listed_and_verifies(released):
    rows = records(inside("compare", "--each", "--format", "csv"))
    assert len(rows) == 10
    everything = [run.info.run_id for run in (*released.results(), *released.parents())]
    verdicts = records(inside("verify", *everything, "--run-code", "--format", "csv"))
    assert [row["verdict"] for row in verdicts] == ["identical"] * 13


def test_a_widened_sweep_has_its_reused_runs(released):
    widened, _ = released.parents("neuron-runner")
    rows = json.loads(inside("compare", widened.info.run_id, "--format", "json").stdout)
    assert [(row["neuron"], row["runs"]) for row in rows] == [("perceptron", 3), ("sigmoid", 3)]
    assert [row["test_accuracy"] for row in rows] == pytest.approx([0.970333, 0.977667], abs=1e-6)


def test_settings_keep_their_types(released):
    rows = json.loads(inside("compare", "--experiment", "marks", "--format", "json").stdout)
    assert sorted(row["training.learning_rate"] for row in rows) == [0.01, 0.1]


def test_every_command_reads_it(released):
    (marks,) = released.parents("marks")
    assert "z = 0.2 + 0.1 - 0.3 = 0" in inside("explain", "last", "--inputs", "1,1").stdout
    assert "They part" in inside("diff", marks.info.run_id).stdout
    new = write("new.csv", "hours,group,attendance\n9.5,day,95\n0.5,remote,\n")
    rows = records(inside("predict", marks.info.run_id, new, "--format", "csv"))
    assert [row["class"] for row in rows] == ["yes", "no"]
    for parent in released.parents():
        inside("report", parent.info.run_id, "-o", "report.html")
        inside("export", parent.info.run_id, "-o", "work.zip")
        assert "identical" in inside("verify", "work.zip").stdout


def test_its_model_loads(released):
    (output,) = released.client.get_run(released.results()[0].info.run_id).outputs.model_outputs
    place = released.client.get_logged_model(output.model_id).artifact_location
    corners = pd.DataFrame({"x1": [0, 0, 1, 1], "x2": [0, 1, 0, 1]})
    assert list(mlflow.pyfunc.load_model(place).predict(corners)["class"]) == [0, 0, 0, 1]


def test_a_bundle_with_a_file_of_its_own_is_identical():
    (row,) = records(inside("verify", HERE / "own_file.zip", "--format", "csv"))
    assert (row["verdict"], row["runs"]) == ("identical", "2")


def test_a_sweep_in_an_old_bundle_predicts_with_its_winner():
    new = write("new.csv", "hours,group,attendance\n9.5,day,95\n0.5,remote,40\n")
    rows = records(inside("predict", HERE / "own_file.zip", new, "--format", "csv"))
    assert [row["class"] for row in rows] == ["yes", "no"]


def test_old_and_new_runs_meet_head_to_head_only_within_their_version(released):
    inside(
        "run", "-m", "dataset=blobs", "neuron=perceptron,sigmoid", "seed=0,1,2", "training.epochs=5"
    )
    printed = inside("compare", "--filter", "dataset=blobs").stdout
    compared = [line for line in printed.splitlines() if "pairs" in line]
    assert len(compared) == 2 and all("version" in line and "3 pairs" in line for line in compared)
