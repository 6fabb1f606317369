"""The winner is chosen on rows that it was not trained on, among like things that learned."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from naive import Neuron
from support import inside, records, write

import runner
from runner.config.plan import make_plan
from runner.datasets.preparation import prepare

OVERFITTING = ["dataset=blobs", "dataset.separation=2", "dataset.size=30", "neuron=sigmoid"]
OVERFITTING += ["dataset.degree=1,5", "training.epochs=300", "seed=0,1"]
BARELY = "dataset=blobs dataset.size=30 dataset.separation=6 neuron=sigmoid"
BARELY += " neuron.weights=[1,-0.9] training.learning_rate=0.001"


def test_the_setting_that_overfits_loses_and_its_runs_stay_as_they_are():
    sweep = runner.sweep(OVERFITTING)
    assert sweep.table.train_accuracy.idxmax() == 1
    assert sweep.best.config["dataset"]["degree"] == 1
    alone = runner.run(OVERFITTING[:4], "training.epochs=300")
    assert (sweep.best.metrics, list(sweep.best.weights)) == (alone.metrics, list(alone.weights))


def test_the_score_is_five_folds_of_the_first_seeds_training_rows():
    words = ["dataset=blobs", "dataset.separation=1", "neuron=sigmoid", "training.order=stored"]
    words += ["training.learning_rate=0.1", "training.epochs=1,3", "seed=8,7"]
    dataset, right = make_plan(words, True).jobs[0].spec.dataset, []
    for fold in range(5):
        examples = prepare(dataset, 7, fold=(fold, 5)).examples
        train, held, _ = (
            (examples.x[r].tolist(), examples.y[r].tolist()) for r in examples.parts.values()
        )
        neuron = Neuron(0.1, 3, "sigmoid")
        right.append(neuron.score(neuron.train(*train).weights, *held)[0])
    assert runner.sweep(words).table.held_out_accuracy[1] == pytest.approx(np.mean(right))


def test_test_rows_play_no_part_in_the_scores_or_the_weights():
    source, found = np.random.RandomState(0), []
    table = pd.DataFrame(source.normal(size=(80, 2)), columns=["a", "b"])
    table["test"], table["y"] = np.arange(80) >= 60, table.a + source.normal(size=80) > 0
    for _ in range(2):
        sweep = runner.sweep(
            "dataset.split=test", "neuron=sigmoid,adaline", data=table.astype(float)
        )
        found.append([list(sweep.table.held_out_accuracy), *(list(r.weights) for r in sweep.runs)])
        table.loc[60:, ["a", "b"]] *= -1000
    assert found[0] == found[1]


def test_those_that_cannot_be_told_from_the_winner_are_named():
    sweep = runner.sweep("dataset=spam", "neuron=sigmoid", "training.epochs=0,19,20")
    level = sweep.answer.partition("Level with it: ")[2]
    assert level in ("epochs=19.", "epochs=20.")


def test_reuse_compare_and_a_bundle_give_the_same_answer(store):
    first, again = (inside("run", "-m", *OVERFITTING, "analysis=none") for _ in range(2))
    (line,) = [line for line in first.stdout.splitlines() if line.startswith("Best")]
    assert line.startswith("Best on blobs: degree=1 (held_out_accuracy")
    assert "Reused 4 of 4" in again.stderr and line in again.stdout
    assert line in inside("compare").stdout
    inside("export", "-o", "sweep.zip")
    assert records(inside("verify", "sweep.zip", "--format", "csv"))[0]["verdict"] == "identical"

    with zipfile.ZipFile("sweep.zip") as honest, zipfile.ZipFile("forged.zip", "w") as forged:
        manifest = json.loads(honest.read("manifest.json"))
        manifest["runs"][0]["logged_metrics"]["held_out_f1"] = 1.0
        for name in honest.namelist():
            forged.writestr(
                name, json.dumps(manifest) if name == "manifest.json" else honest.read(name)
            )
    assert "held_out_f1 is reported as 1.0" in inside("verify", "forged.zip", status=1).stdout


def test_single_runs_are_scored_when_they_meet(store):
    for degree in (5, 1):
        inside("run", *OVERFITTING[:4], f"dataset.degree={degree}", "analysis=none")
    (line,) = [line for line in inside("compare").stdout.splitlines() if line.startswith("Best")]
    assert line.startswith("Best on blobs: degree=1 (held_out_accuracy")
    sweep = inside("run", "-m", *OVERFITTING[:5], "analysis=none")
    assert "Reused 2 of 2" in sweep.stderr and line in sweep.stdout
    copies = store.runs("tags.copy_of LIKE '%'")
    assert ["held_out_accuracy" in run.data.metrics for run in copies] == [True, True]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("training.epochs=1,3,100 rank_by=updates", "Best on AND: epochs=100"),
        ("training.epochs=0,1,3,100 rank_by=epochs", "Best on AND: epochs=100"),
        ("training.epochs=0,100 rank_by=loss", "Best on AND: epochs=100"),
        (
            "dataset=spam neuron=sigmoid training.epochs=0,5 rank_by=updates",
            "Best on spam: epochs=5",
        ),
        (BARELY + " training.epochs=1,1000 folds=2 rank_by=updates", "Best on blobs: epochs=1000"),
        ("training.epochs=0,100 rank_by=recall", "Best on AND: epochs=100 (train_recall 1)."),
        ("training.patience=null,50", "Best on AND: patience=null"),
        ("dataset=xor training.epochs=1,100 rank_by=updates", "as no setting learned"),
        ("dataset=spam training.learning_rate=0.1,1 rank_by=loss", "lower a step's loss"),
    ],
)
def test_doing_little_does_not_win(words, answer):
    assert answer in runner.sweep(words.split()).answer


def test_unlike_things_do_not_compete(store):
    for neuron in ("sigmoid", "adaline"):
        inside("run", f"neuron={neuron}", "analysis=none")
    assert "different kinds" in inside("compare", "--rank-by", "loss").stdout
    with pytest.raises(runner.BadInput, match="different losses"):
        runner.sweep("activation=tanh,relu", "rank_by=loss")

    for neuron, gap in (("sigmoid", 0), ("adaline", 9)):
        write(
            "marks.csv", "a,y\n" + "".join(f"{i % 7 + gap * (i % 2)},{i % 2}\n" for i in range(30))
        )
        inside("run", "dataset=file", "dataset.path=marks.csv", f"neuron={neuron}", "analysis=none")
    table = records(inside("compare", "--filter", "dataset=file", "--format", "csv"))
    assert len(table) == 2 and "best" not in table[0]


def test_runs_picked_by_their_test_rows_get_no_claims(store):
    inside("run", "-m", *OVERFITTING, "analysis=none")
    assert "Best" in inside("compare", "--filter", "seed=0").stdout
    worst = min(run.data.metrics["test_accuracy"] for run in store.results())
    text = inside("compare", "--filter", f"test_accuracy>{worst}").stdout
    assert "±" in text and "[" not in text and "Best" not in text
