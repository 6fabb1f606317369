"""The main job, through the installed command, and the commands that read what it stored."""

import json
import shutil
from pathlib import Path

import pytest
from support import Store, inside, neuron, records


@pytest.fixture(scope="module")
def lectures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lectures")
    done = neuron("run", "-m", "experiment=lectures", cwd=folder)
    done.folder, done.litter = folder, sorted(path.name for path in folder.iterdir())
    return done


@pytest.fixture(autouse=True)
def in_its_folder(lectures, in_empty_folder, monkeypatch):
    monkeypatch.chdir(lectures.folder)


def child(name):
    return next(run for run in Store().results() if run.info.run_name == name)


def test_it_prints_one_table_and_leaves_only_the_store(lectures):
    rows = [line.split() for line in lectures.stdout.split("\n\n")[0].splitlines()]
    assert len(rows) == 2 + 12
    assert rows[2][:7] == ["*", "AND", "perceptron", "last", "converged", "6", "11"]
    assert rows[8][:5] == ["*", "XOR", "perceptron", "last", "cycle"]
    assert "Best on spam: perceptron, keep=average (held_out_accuracy" in lectures.stdout
    assert lectures.litter == ["mlflow.db", "mlruns"]


def test_every_run_is_under_one_parent_that_holds_the_answer():
    store = Store()
    (parent,), children = store.parents(), store.results()
    assert parent.info.status == "FINISHED"
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
    assert len({run.info.run_name for run in children}) == 12
    listed = json.loads(store.text(parent, "sweep.json"))["runs"]
    assert sorted(listed) == sorted(run.info.run_id for run in children)
    assert "Best on AND: perceptron" in parent.data.tags["winner"]
    wanted = {
        "summary.csv",
        "report.html",
        "activation_comparison.csv",
        "activation_comparison.png",
    }
    assert wanted < store.files(parent)
    assert "result.json" not in store.files(parent)


def test_what_a_run_holds():
    store, run = Store(), child("AND, perceptron")
    params = {"dataset": "and", "neuron": "perceptron", "activation": "step", "seed": "0"}
    assert run.data.params.items() >= (params | {"training.order": "stored"}).items()
    assert store.curve(run, "epoch_updates") == {1: 2, 2: 3, 3: 3, 4: 2, 5: 1, 6: 0}
    assert list(store.curve(run, "train_accuracy")) == list(range(7))
    finals = {"updates": 11, "epochs": 6, "converged": 1, "train_majority_baseline": 0.75}
    assert run.data.metrics.items() >= finals.items()
    assert not [name for name in run.data.metrics if name.startswith("test_")]
    result = store.result(run)
    assert (result["format"], result["weights"], result["bias"]) == (2, [2, 1], -3)
    assert result["outcome"] == run.data.tags["outcome"] == "converged"
    provenance = result["provenance"]
    assert run.inputs.dataset_inputs[0].dataset.digest == provenance["data_hash"]
    assert provenance["command"] == "neuron run dataset=and neuron=perceptron"
    assert {"python", "numpy", "neuron-runner", "mlflow"} < set(provenance["versions"])


def test_the_lectures_accuracies():
    least = {"spam, perceptron, average (keep)": 0.75, "fashion, perceptron": 0.995}
    for name, accuracy in (least | {"fashion, sigmoid": 0.995, "NOR, sigmoid": 1}).items():
        metrics = child(name).data.metrics
        assert metrics.get("test_accuracy", metrics["train_accuracy"]) >= accuracy


def test_compare_gives_the_same_table(lectures):
    assert inside("compare", "last").stdout.split("\n\n")[0] == lectures.stdout.split("\n\n")[0]


def test_compare_filters_sorts_and_groups():
    words = ["--filter", "neuron=perceptron", "--filter", "updates<100", "--sort", "-updates"]
    rows = records(inside("compare", *words, "--format", "csv"))
    assert [(r["dataset"], r["updates"]) for r in rows[1:]] == [
        ("and", "11"),
        ("or", "5"),
        ("nor", "4"),
    ]
    grouped = inside(
        "compare", "--experiment", "lectures", "--group-by", "neuron", "--format", "json"
    )
    assert [(g["neuron"], g["runs"]) for g in json.loads(grouped.stdout)] == [
        ("perceptron", 6),
        ("sigmoid", 6),
    ]
    assert r"train\_accuracy" in inside("compare", "--format", "latex").stdout
    assert inside("compare", "--format", "markdown").stdout.startswith("| dataset ")


def test_explain_takes_a_stored_neuron():
    said = inside("explain", child("AND, perceptron").info.run_id[:10], "--inputs", "1,0").stdout
    assert "z = 2 + 0 - 3 = -1\n-1 < 0, so the output is 0." in said


def test_diff_names_the_settings_and_the_step():
    ids = [child(name).info.run_id for name in ("AND, perceptron", "AND, sigmoid")]
    said = inside("diff", *ids).stdout
    assert ["activation", "step", "sigmoid"] in [line.split() for line in said.splitlines()]
    assert "step 1" in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("compare", "0123456789abcdef"), "There is no run"),
        (("compare", "x' OR 1"), "is not a run"),
        (("diff", "last"), "A diff takes two runs, and this is 12"),
        (("compare", "--experiment", "lecture"), "Did you mean lectures?"),
        (("explain", "last", "--inputs", "1,1"), "no single winner"),
        (("report", "-o", "report.pdf"), "must end in .html"),
    ],
)
def test_a_run_that_is_not_there(words, message):
    assert message in inside(*words, status=2).stderr


def test_report_draws_any_run_on_demand(tmp_path):
    run = child("spam, sigmoid")
    assert not [name for name in Store().files(run) if name.endswith(".png")]
    inside("report", run.info.run_id, "-o", tmp_path / "r.html", "--figures", tmp_path / "figures")
    pictures = {path.stem for path in (tmp_path / "figures").glob("*.png")}
    assert len(pictures) >= 3
    for name in pictures:
        assert (tmp_path / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert "neuron run dataset=spam neuron=sigmoid" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.system
def test_a_copied_folder_is_a_store_of_its_own(lectures, tmp_path):
    copy = Path(shutil.copytree(lectures.folder, tmp_path / "copy ?%é"))
    before = sorted(lectures.folder.joinpath("mlruns").rglob("*"))
    again = neuron("run", "-m", "experiment=lectures", "dataset=and,nand", cwd=copy)
    assert "Reused 2 of 6 runs" in again.stderr
    assert sorted(lectures.folder.joinpath("mlruns").rglob("*")) == before
    moved = copy.rename(tmp_path / "moved")
    neuron("compare", cwd=moved)
    store = Store(moved)
    assert len(store.results()) == 12 + 6  # the two that were reused have copies
    for run in store.results():
        assert run.info.artifact_uri.startswith(moved.as_uri())
        assert store.result(run)["format"] == 2
    models = store.client.search_logged_models([store.parents()[0].info.experiment_id])
    assert models
    assert all(model.artifact_location.startswith(moved.as_uri()) for model in models)
