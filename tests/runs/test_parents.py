"""A sweep is whole under one parent, and laid out for the MLflow UI."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PERCEPTRON_RULE, inside, records, write

import runner
from runner.config.params import settings_in
from runner.config.plan import make_plan
from runner.runs.description import escaped
from runner.runs.naming import run_name
from runner.runs.opening import links_for
from runner.runs.tasks import Listener, Sweep
from runner.tracking import views
from runner.tracking.connection import disconnect
from runner.tracking.location import locate


def sweep(*words):
    return runner.sweep("analysis=none", *words, track=True).run_id


def children(store, parent):
    return store.runs(f"tags.mlflow.parentRunId = '{parent}'")


def delete(store, parent):
    for run_id in (*(run.info.run_id for run in children(store, parent)), parent):
        store.client.delete_run(run_id)


def test_a_wider_sweep_has_true_copies_that_count_once(store):
    first = runner.sweep("training.epochs=1,100", track=True).run_id
    second = sweep("training.epochs=1,100,2")
    assert (len(children(store, first)), len(children(store, second))) == (2, 3)
    copies = [run for run in children(store, second) if "copy_of" in run.data.tags]
    assert len(copies) == 2
    for copy in copies:
        original = store.client.get_run(copy.data.tags["copy_of"])
        assert copy.data.params == original.data.params
        assert copy.data.metrics == original.data.metrics
        assert copy.inputs.dataset_inputs == original.inputs.dataset_inputs
        assert store.files(copy) == store.files(original)
        for name in original.data.metrics:
            assert store.curve(copy, name) == store.curve(original, name)
    for named in ([], [first, second]):
        assert "repeated" not in inside("compare", *named).stderr
        assert len(records(inside("compare", *named, "--each", "--format", "csv"))) == 3

    table = inside("compare", second).stdout
    delete(store, first)
    assert inside("compare", second).stdout == table


@pytest.mark.system
def test_a_sweep_outlives_the_removal_of_the_one_that_it_reused(store):
    first = sweep("training.epochs=1,100")
    sweep("training.epochs=1,100,2")
    table = inside("compare", "last").stdout
    delete(store, first)
    gc = ["gc", "--backend-store-uri", store.uri, "--tracking-uri", store.uri]
    subprocess.run([sys.executable, "-m", "mlflow", *gc], check=True, capture_output=True)
    assert len(list(Path("mlruns").rglob("result.json"))) == 3
    assert inside("compare", "last").stdout == table
    inside("export", "last", "-o", "work.zip")
    assert "identical" in inside("verify", "work.zip").stdout


def test_the_same_sweep_again_is_the_same_parent_and_is_last(store):
    first = sweep("seed=0,1")
    other = sweep("dataset=or", "seed=0,1,2")
    assert sweep("dataset=or", "seed=0,1,2") == other
    inside("run", "dataset=nothing", status=2)
    assert sweep("seed=0,1") == first
    assert len(store.runs()) == 2 + 5
    assert "(2 runs" in inside("export", "last", "-o", "work.zip").stderr
    single = runner.run(track=True, analysis="none").run_id
    assert [row["run"] for row in records(inside("compare", "last", "--format", "csv"))] == [single]
    assert sweep("seed=0,1", "tracking.reuse=false") != first
    assert store.parents()[0].info.run_name == "2 runs: seed 0, 1 on AND (perceptron) (2)"


def test_a_failed_run_that_is_tried_again_is_there_once(store):
    write(
        "rule.py",
        PERCEPTRON_RULE.replace("    error", "    assert learning_rate < 2\n    error", 1),
    )
    words = ("run", "-m", "neuron=custom", "neuron.file=rule.py", "training.learning_rate=1,2")
    for _ in range(2):
        inside(*words, "analysis=none", status=1)
    (parent,) = store.parents()
    statuses = sorted(run.info.status for run in children(store, parent.info.run_id))
    assert statuses == ["FAILED", "FINISHED"]
    assert "1 of 2 runs; 1 failed" in inside("compare", "last").stdout


def test_ranks_follow_the_winner_and_what_is_left(store):
    def ranks():
        runs = children(store, parent)
        return {run.info.run_name: run.data.tags["rank"] for run in runs}

    # One epoch makes the fewest updates, but only a run that has learned AND can win.
    parent = sweep("training.epochs=1,100", "seed=0,1", "rank_by=updates")
    assert ranks() == {
        "100, seed 0 (epochs)": "1",
        "100, seed 1 (epochs)": "1=",
        "1, seed 0 (epochs)": "2",
        "1, seed 1 (epochs)": "2=",
    }
    (first,) = (run for run in store.results() if run.data.tags["rank"] == "1")
    store.client.delete_run(first.info.run_id)
    assert parent in links_for(locate(None), None).first
    disconnect()
    assert ranks()["100, seed 1 (epochs)"] == "1"


def test_an_experiment_keeps_only_its_latest_views(store, monkeypatch):
    monkeypatch.setattr(views, "_MOST_VIEWS", 2)
    store.client.set_experiment_tag("0", "mlflow.sharedViewState.theirs", "{}")
    for key in "abc":
        views.save_view(locate(None), "0", views.RunsView(key, key, "tags.kind = 'run'"))
    disconnect()
    keys = {name.rpartition(".")[2] for name in store.client.get_experiment("0").tags}
    assert keys == {"theirs", "neuron-b", "neuron-c"}


def test_the_activation_comparison_is_for_the_ui_alone(store):
    for _ in range(2):
        found = runner.sweep("dataset=and,or", track=True)
    tables = store.client.load_table(
        store.results()[0].info.experiment_id,
        "activation_comparison.json",
        extra_columns=["run_id"],
    )
    assert set(tables.groupby("input").size()) == {2}
    for run in store.results():
        assert run.data.metrics["comparison/step/accuracy"] == 1
        name = "comparison/sigmoid/nudge_max_output_change"
        points = store.client.get_metric_history(run.info.run_id, name)
        assert [point.step for point in points] == [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]
        gaps = list(store.curve(run, "comparison/steepness_gap").values())
        assert gaps == sorted(gaps, reverse=True)  # a steeper sigmoid is nearer to the step
    assert not [name for run in found.runs for name in run.metrics if "/" in name]
    assert "comparison/" not in json.dumps(list(found.table.columns))
    inside("compare", "--show", "comparison/steepness_gap", status=2)


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("training.learning_rate=0.1,1", "2 runs: learning_rate 0.1, 1.0 on AND (perceptron)"),
        (
            "neuron=perceptron,sigmoid seed=range(3)",
            "6 runs: perceptron, sigmoid by seed 0 to 2 on AND",
        ),
        ("dataset=and,or training.epochs=5", "2 runs: AND, OR (perceptron, epochs 5)"),
        ("seed=range(0,20,2)", "10 runs: seed 0, 2, ..., 18 (10 values) on AND (perceptron)"),
    ],
)
def test_a_parent_is_named_by_what_is_swept(words, title):
    assert Sweep(make_plan(words.split(), multirun=True), None, Listener()).title == title


def test_a_run_is_named_by_its_values_first():
    settings = settings_in(make_plan(["neuron=sigmoid", "training.learning_rate=0.1"]).jobs[0].spec)
    keys = ["seed", "training.learning_rate", "neuron"]
    assert run_name(settings, keys) == "sigmoid, 0.1, seed 0 (learning_rate)"


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126)))
def test_escaped_text_has_no_markup_and_reads_the_same(text):
    assert html.unescape(escaped(text)) == text
    assert not set(re.sub(r"&#\d+;", "", escaped(text))) & set("<>&*`[]|\\~#:@!")
