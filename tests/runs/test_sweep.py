"""Nothing is lost or done twice."""

import csv
import io
import shutil
import statistics
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PERCEPTRON_RULE, ROOT, inside, neuron, write

import runner
from runner.config.params import settings_in
from runner.config.plan import make_plan
from runner.tracking import selecting
from runner.tracking.connection import disconnect
from runner.tracking.location import locate
from runner.tracking.records import TYPED_TAG, finished_run

SEEDS = ("dataset=blobs", "seed=range(3)", "analysis=none")
TABLE = "a,b,y\n" + "".join(f"{i % 7},{i % 3},{int(i % 7 > 3)}\n" for i in range(40))


def reused(store, *overrides):
    parent = runner.sweep(*overrides, track=True).run_id
    return store.client.get_run(parent).data.metrics["runs_reused"]


def test_finished_runs_are_reused_and_still_in_the_table(store):
    first = runner.sweep(*SEEDS, track=True)
    dry = neuron(
        "run",
        "-m",
        "--dry-run",
        *SEEDS,
        "seed=range(4)",
        "neuron=perceptron,sigmoid",
        "activation=step",
    )
    assert [line.split()[0] for line in dry.stdout.splitlines()[2:]] == [
        *["reuse"] * 3,
        "run",
        "leave",
    ]
    assert len(store.runs()) == 4
    again = neuron("run", "-m", *SEEDS, "seed=range(4)")
    assert "Reused 3 of 4 runs" in again.stderr
    assert again.stdout.splitlines()[2].split()[2] == "4"
    assert len(store.results()) == 3 + 4  # the wider sweep has copies of its own
    assert inside("compare", "last").stdout.split("\n\n")[0] == again.stdout.split("\n\n")[0]
    second = runner.sweep(*SEEDS, track=True)
    assert second.table.equals(first.table)
    assert [list(run.weights) for run in second.runs] == [list(run.weights) for run in first.runs]


def test_what_is_not_reused(store):
    first = runner.sweep(*SEEDS, track=True)
    store.client.delete_run(first.runs[0].run_id)
    store.client.set_terminated(first.runs[1].run_id, "KILLED")
    assert "partial, with 1 of 3 runs" in inside("compare", "last").stdout
    assert reused(store, *SEEDS) == 1
    assert reused(store, *SEEDS, "tracking.reuse=false") == 0
    assert reused(store, *SEEDS, "training.epochs=7") == 0


def test_a_change_to_the_data_or_the_rule_is_new_work(store):
    own = (
        "dataset=file",
        "dataset.path=d.csv",
        "neuron=custom",
        "neuron.file=rule.py",
        "analysis=none",
    )
    write("d.csv", TABLE)
    write("rule.py", PERCEPTRON_RULE)
    assert reused(store, *own) == 0
    write("d.csv", TABLE.replace(",", ";"))
    assert reused(store, *own) == 1
    write("d.csv", TABLE + "9,9,1\n")
    assert reused(store, *own) == 0
    write("rule.py", PERCEPTRON_RULE.replace(">=", ">"))
    assert reused(store, *own) == 0
    assert "bias > 0" in store.text(store.results()[0], "code/neuron/rule.py")


@pytest.mark.system
def test_changed_training_code_is_new_work(store):
    for folder in ("runner", "conf", "experiments"):
        shutil.copytree(ROOT / folder, Path("copy", folder))
    words, copy = ("run", "-m", *SEEDS), {"PYTHONPATH": str(Path("copy").absolute())}
    runner.sweep(*SEEDS, track=True)
    assert "Reused 3 of 3" in neuron(*words, env=copy).stderr
    with Path("copy/runner/neurons/training.py").open("a") as code:
        code.write("# changed\n")
    assert "Would run 3." in neuron(*words, "--dry-run", env=copy).stderr


def test_settings_come_back_from_the_store_with_their_types(store):
    write("d.csv", TABLE)
    words = ["dataset=file", "dataset.path=d.csv", "dataset.header=true", "analysis=none"]
    words += ["dataset.classes=[0,1]", "neuron.weights=[1,2.5]", "training.l2=1e-5"]
    runner.run(words, track=True)
    (stored,) = selecting.select(locate(None), ["last"]).runs
    disconnect()
    assert stored.settings == settings_in(make_plan(words).jobs[0].spec)
    assert stored.settings["dataset.classes"] == ("0", "1")
    (run,) = store.results()
    assert run.data.params["neuron.weights"] == "[1.0,2.5]"
    untagged = {name: text for name, text in run.data.tags.items() if name != TYPED_TAG}
    assert finished_run(run.data.params, {}, untagged).settings == stored.settings


def test_a_failing_job_stops_no_other(store):
    write(
        "rule.py",
        PERCEPTRON_RULE.replace("    error", "    assert learning_rate < 2\n    error", 1),
    )
    own = ("neuron=custom", "neuron.file=rule.py", "analysis=none")
    done = neuron("run", "-m", *own, "training.learning_rate=2,1,3", status=1)
    assert (
        "2 of 3 runs failed:\nlearning_rate=2.0; learning_rate=3.0: rule.py, line 2" in done.stderr
    )
    assert "converged" in done.stdout
    assert sorted(run.info.status for run in store.runs()) == ["FAILED"] * 3 + ["FINISHED"]


@settings(max_examples=15)
@given(
    st.sampled_from(["xor", "line", "spam"]),
    st.sampled_from(["perceptron", "sigmoid", "adaline"]),
    st.sampled_from(["shuffle", "shuffle_once", "stored"]),
    st.integers(0, 2),
)
def test_weights_are_the_same_alone_or_in_a_sweep(dataset, kind, order, seed):
    shared = (f"training.order={order}", "training.epochs=3", "neuron.weights=normal")
    alone = runner.run(*shared, dataset=dataset, neuron=kind, seed=seed)
    swept = runner.sweep(
        *shared, "neuron=adaline,sigmoid,perceptron", dataset=["or", dataset], seed=range(3)
    )
    (twin,) = (run for run in swept.runs if run.config == alone.config)
    assert (twin.weights.tobytes(), twin.bias) == (alone.weights.tobytes(), alone.bias)


def test_repeats_are_trials_inside_one_run(store):
    runner.run("dataset=line", "training.epochs=5", repeats=50, track=True)
    (run,) = store.runs()
    trials = list(csv.DictReader(io.StringIO(store.text(run, "trials.csv"))))
    updates, metrics = [float(trial["updates"]) for trial in trials], run.data.metrics
    assert len(updates) == 50
    assert metrics["updates"] == pytest.approx(statistics.mean(updates))
    assert metrics["updates_median"] == statistics.median(updates)
    assert metrics["updates_std"] == pytest.approx(statistics.stdev(updates))
    half_width = 2.009575 * statistics.stdev(updates) / 50**0.5  # Student's t, 49 degrees
    assert metrics["updates_ci_high"] - metrics["updates"] == pytest.approx(half_width)
    assert 0 < metrics["converged"] == sum(t["outcome"] == "converged" for t in trials) / 50 < 1
    assert "trials.png" in store.files(run)
    assert store.result(run)["weights"] == list(
        runner.run("dataset=line", "training.epochs=5").weights
    )


def test_folds_store_a_refit_on_all_training_rows():
    folded, plain = runner.run("dataset=spam", folds=5), runner.run("dataset=spam")
    assert list(folded.trials["fold"]) == [0, 1, 2, 3, 4]
    assert list(folded.weights) == list(plain.weights)


def test_a_diverged_run_logs_finite_values_and_never_wins(store):
    found = runner.sweep(
        "dataset=spam", "neuron=adaline", "training.learning_rate=1e100,1e-4", track=True
    )
    assert [run.outcome for run in found.runs] == ["diverged", "completed"]
    assert found.best is found.runs[1]
    for run in store.results():
        assert all(
            abs(v) < 1e308 for name in run.data.metrics for v in store.curve(run, name).values()
        )


def test_expectations_are_reported_and_a_miss_fails(store):
    write("lab.yaml", "analysis: none\nexpect: {updates: 11, outcome: converged, epochs: {max: 5}}")
    said = neuron("run", "experiment=lab.yaml", status=1).stdout
    assert "met: updates 11 (got 11)" in said
    assert "MISSED: epochs <= 5 (AND, perceptron gave 6)" in said
