"""Folds that come as files, alone or beside files to train, validate and test on."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Perceptron
from support import inside, write

from runner.config.plan import make_plan
from runner.datasets import preparation
from runner.errors import BadInput
from runner.runs.compute import compute

FOLDS = "dataset.fold_paths=[f0.svm,f1.svm,f2.svm]"
OTHERS = "dataset.path=train.svm", "dataset.validation_path=dev.svm", "dataset.test_path=test.svm"
X = np.random.RandomState(0).randint(1, 9, (100, 4)) * 1.0
X[:20, 3] = 0  # so the first fold's file is narrower
Y = np.where(X @ [2, -3, 1, 1] + np.random.RandomState(1).normal(size=100) > 2, 1, -1)
ROWS = {"f0": (0, 20), "f1": (20, 45), "f2": (45, 60), "dev": (60, 80), "test": (80, 100)}


@pytest.fixture(autouse=True)
def files():
    for name, (start, end) in (ROWS | {"train": (0, 55)}).items():
        lines = []
        for x, y in zip(X[start:end], Y[start:end], strict=True):
            lines.append(f"{y} " + " ".join(f"{j}:{v}" for j, v in enumerate(x, 1) if v))
        write(f"{name}.svm", "\n".join(lines))
    preparation.forget()


def job_of(*words):
    by_hand = "training=by_hand", "training.epochs=3", "activation.tie=mistake"
    return make_plan(["dataset=file", *by_hand, *words]).jobs[0]


def sklearns(rows):
    return Perceptron(max_iter=3, tol=None, shuffle=False).fit(X[rows], Y[rows])


@pytest.mark.parametrize(("others", "refit_rows"), [((), 60), (OTHERS, 55), (OTHERS[1:], 60)])
def test_each_file_validates_in_turn_as_in_scikit_learn(others, refit_rows):
    job = job_of(FOLDS, *others)
    result = compute(job.spec)
    expected = []
    for name in ("f0", "f1", "f2"):
        own = np.arange(*ROWS[name])
        z = sklearns(np.setdiff1d(np.arange(60), own)).decision_function(X[own])
        expected.append(np.mean(z * Y[own] > 0))
    assert result.trials["validation_accuracy"] == pytest.approx(expected)
    assert result.fit.weights.tolist() == sklearns(np.arange(refit_rows)).coef_[0].tolist()
    assert job.spec.folds == 3
    assert "folds" not in job.chosen


def test_made_folds_leave_a_validation_file_alone():
    dataset = job_of("folds=2", *OTHERS).spec.dataset
    data = preparation.prepare(dataset, 0, fold=(0, 2))
    assert sorted(data.rows[: data.examples.ends[1]]) == list(range(55))


def test_without_the_folds_the_validation_file_picks_the_epoch():
    spec = job_of(*OTHERS, "dataset.fold_paths=null", "training.keep=best_validation").spec
    assert spec.folds is None
    assert preparation.prepare(spec.dataset, 0).examples.ends == (55, 75, 95)


def test_moving_a_row_to_another_fold_changes_the_hash():
    dataset = job_of(FOLDS).spec.dataset
    before = dataset.load(0)
    *kept, moved = Path("f1.svm").read_text().splitlines()
    write("f1.svm", "\n".join(kept))
    write("f2.svm", moved + "\n" + Path("f2.svm").read_text())
    after = dataset.load(0)
    assert np.array_equal(before.x, after.x)
    assert before.digest != after.digest


def test_a_category_may_be_absent_from_the_first_fold():
    write("a.csv", "colour,y\nred,0\nblue,1\nred,1")
    write("b.csv", "colour,y\ngreen,0\nblue,1\nred,1")
    table = job_of("dataset.fold_paths=[a.csv,b.csv]").spec.dataset.load(0)
    assert table.x.tolist()[2:4] == [[0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dataset.fold_paths=[f0.svm]"], "two files or more"),
        ([FOLDS, "dataset.test_path=f1.svm"], "f1.svm is named twice"),
        ([FOLDS, "folds=5"], "has 3 files, but folds=5"),
        ([FOLDS, "dataset.test_fraction=0.2"], "would set rows aside"),
        ([FOLDS, *OTHERS, "training.keep=best_validation"], r"Add dataset.fold_paths=null\.$"),
        ([], "dataset.path is needed"),
    ],
)
def test_refusals(words, message):
    with pytest.raises(BadInput, match=message):
        job_of(*words)


@pytest.mark.system
def test_an_experiment_finds_its_folds_and_its_bundle_holds_them():
    Path("lab").mkdir()
    for name in ("f0", "f1", "f2"):
        shutil.move(f"{name}.svm", "lab")
    write("lab/cv.yaml", "dataset: {name: file, fold_paths: [f0.svm, f1.svm, f2.svm]}")
    inside("run", "experiment=lab/cv.yaml", "analysis=none")
    inside("export", "last", "-o", "cv.zip")
    shutil.rmtree("lab")
    assert "identical" in inside("verify", "cv.zip").stdout.lower()
