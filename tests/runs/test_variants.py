"""Named variants, each with a winner of its own, and the retraining of winners."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Perceptron
from support import inside, records, write

import runner
from runner.config.plan import make_plan
from runner.errors import BadInput

TUNED = """
dataset: {name: file, fold_paths: [a.csv, b.csv, c.csv], scale: none}
activation.tie: mistake
training: {epochs: 2, order: stored}
analysis: none
variants:
  - name: wide
    training.margin: [0, 3]
    expect: {when: {retrained: true}, epochs: 6}
  - name: averaged
    training.keep: average
    retrain: {training.epochs: 4}
retrain:
  dataset: {validation_path: dev.csv, test_path: test.csv}
  training: {epochs: 6, keep: best_validation}
"""
EXPERIMENT = "experiment=tuned.yaml"


@pytest.fixture
def rows():
    rng, parts = np.random.default_rng(0), {}
    for name in ("a", "b", "c", "dev", "test"):
        x = rng.normal(size=(30, 3)).round(3)
        parts[name] = np.c_[x, x @ [1, -2, 1] + rng.normal(size=30) > 0]
        np.savetxt(f"{name}.csv", parts[name], "%g", ",", header="p,q,r,y", comments="")
    write("tuned.yaml", TUNED)
    return parts


def retrained(sweep):
    return [run for run in sweep.runs if run.config["retrained"]]


def test_a_winner_trains_on_all_the_folds_and_the_dev_file_picks_its_epoch(rows):
    train, dev = np.concatenate([rows[name] for name in "abc"]), rows["dev"]
    best = runner.sweep(EXPERIMENT, "variant=wide", "training.margin=0", track=False).best
    peers = [Perceptron(max_iter=n, tol=None, shuffle=False) for n in range(1, 7)]
    scores = [p.fit(train[:, :3], train[:, 3]).score(dev[:, :3], dev[:, 3]) for p in peers]
    epoch = int(best.metrics["best_epoch"])
    assert scores[epoch - 1] == max(scores) == best.metrics["validation_accuracy"]
    assert list(best.weights) == pytest.approx(peers[epoch - 1].coef_[0])


def test_an_averaged_winner_is_still_averaged_at_its_best_epoch(rows):
    best = runner.sweep(EXPERIMENT, "variant=averaged", track=False).best
    w, steps = np.zeros(4), []
    for _ in range(int(best.metrics["best_epoch"])):
        for *x, label in np.concatenate([rows[name] for name in "abc"]):
            signed = (2 * label - 1) * np.array([*x, 1])
            w = w + signed if signed @ w <= 0 else w
            steps.append(w)
    assert [*best.weights, best.bias] == pytest.approx(np.mean(steps, axis=0))
    assert best.metrics["epochs"] == 4


def test_seeds_are_retrained_reused_compared_exported_and_verified(rows, store):
    words = "run", EXPERIMENT, "seed=0,1"
    assert "retrained, in 4 more runs" in inside(*words, "--dry-run").stderr
    first = inside(*words).stdout
    assert "met: epochs 6 for wide, retrained" in first
    assert "On your folds, wide, retrained: best_epoch" in first
    assert "Would reuse 10." in inside(*words, "--dry-run").stderr
    assert "Reused 10 of 10 runs" in inside(*words).stderr

    table = records(inside("compare", "last", "--format", "csv"))
    tested = [(row["variant"], row["runs"]) for row in table if row["test_accuracy"]]
    assert tested == [("wide", "2"), ("averaged", "2")]
    inside("export", "last", "-o", "all.zip")
    assert "identical" in inside("verify", "all.zip").stdout


def test_a_search_is_retrained_at_its_best_setting():
    write("s.yaml", "{dataset: blobs, folds: 3, neuron: sigmoid, retrain: {training.epochs: 7}}")
    words = "training.learning_rate=interval(0.001,1)", "search.trials=5", "dataset.separation=1"
    sweep = runner.sweep("experiment=s.yaml", *words, track=False)
    (final,) = retrained(sweep)
    scores = {}
    for run in (run for run in sweep.runs if run is not final):
        scores[run.config["training"]["learning_rate"]] = run.metrics["validation_accuracy"]
    assert scores[final.config["training"]["learning_rate"]] == max(scores.values())
    assert sweep.best is final
    assert (final.config["folds"], final.metrics["epochs"]) == (None, 7)


def test_each_dataset_has_its_own_winner_and_the_command_wins_over_retrain():
    write("s.yaml", "retrain: {training.epochs: 7, training.l2: 0.01}")
    words = "dataset=blobs,line", "neuron=sigmoid", "training.decay=0,1", "training.epochs=2"
    finals = retrained(runner.sweep("experiment=s.yaml", *words, track=False))
    found = [(run.config["dataset"]["name"], run.config["training"]["epochs"]) for run in finals]
    assert found == [("blobs", 2), ("line", 2)]


def test_a_lone_setting_that_is_retrained_gets_its_answer(rows, store):
    assert "averaged, retrained: best_epoch" in inside("run", EXPERIMENT, "variant=averaged").stdout
    inside("predict", "last", "test.csv", "--bare")


def test_a_variants_expectation_holds_only_for_its_own_runs(store):
    variants = """
        analysis: none
        variants:
          - {name: easy, dataset: and, expect: {outcome: converged}}
          - {name: hard, dataset: xor, expect: [{outcome: converged}]}
    """
    write("s.yaml", variants)
    said = inside("run", "experiment=s.yaml", status=1).stdout
    assert "met: outcome converged for easy" in said
    assert "MISSED: outcome converged for hard" in said
    assert "hardest" not in said
    inside("run", "experiment=s.yaml", "variant=easy")


@pytest.mark.parametrize(
    ("file", "word", "message"),
    [
        ("variants: [{name: a}, {name: ' a'}]", "", "2 variants have the name a"),
        ("variants: [{name: ''}]", "", "name"),
        ("variants: [{name: [a, b]}]", "", "name must be text"),
        ("variants: [{expect: {updates: 1}}]", "", "needs a name"),
        ("variants: [{name: a, expect: 3}]", "", "Each entry of expect"),
        ("variants: [{name: a, variant: b}]", "", "Remove variant from a variant"),
        ("variants: [{name: a}, {name: b}]", "variant=c", "no variant c. Choose from a, b"),
        ("retrain: true", "", "retrain must hold"),
        ("retrain: {training.epochs: [1, 2]}", "", "just one value"),
        ("retrain: {training.epoch: 2}", "", "training.epochs"),
        ("retrain: {training.epochs: -2}", "", "training.epochs"),
        ("retrain: {rank_by: f1}", "", "holds for the whole command"),
        ("retrain: {retrained: false}", "", "Remove retrained from retrain"),
        ("retrain: {training.epochs: 2}", "variant=a", "set for you"),
        ("retrain: {training.loss: squared}", "", "retrain does not suit"),
        ("retrain: {training.keep: best_validation}", "", "under retrain.*validation rows"),
        ("{training.keep: pocket, retrain: {training.keep: best_validation}}", "", "pocket"),
        ("retrain: {dataset: file, dataset.path: none.csv}", "", "under retrain.*none.csv"),
    ],
)
def test_bad_input_is_refused_before_any_tuning(file, word, message):
    write("s.yaml", file)
    with pytest.raises(BadInput, match=message):
        runner.sweep("experiment=s.yaml", *word.split(), track=True)
    assert not Path("mlflow.db").exists()


def test_two_experiments_do_not_share_a_retrain():
    write("a.yaml", "retrain: {training.epochs: 2}")
    write("b.yaml", "dataset: xor")
    with pytest.raises(BadInput, match="differ in retrain"):
        make_plan(["experiment=a.yaml,b.yaml"], multirun=True)


def test_the_best_epoch_beside_supplied_folds_points_to_retrain(rows):
    with pytest.raises(BadInput, match="under `retrain:`"):
        make_plan([EXPERIMENT, "variant=wide", "training.keep=best_validation"])


def test_variants_with_nothing_to_tune_each_give_their_scores():
    write("two.yaml", "dataset: spam\nvariants: [{name: a}, {name: b, neuron: sigmoid}]\n")
    swept = runner.sweep("experiment=two.yaml")
    for run, name in zip(swept.runs, "ab", strict=True):
        (line,) = [
            line for line in swept.answer.splitlines() if line.startswith(f"On spam, {name}:")
        ]
        assert float(line.split()[-1][:-1]) == pytest.approx(run.metrics["test_accuracy"], abs=1e-4)
