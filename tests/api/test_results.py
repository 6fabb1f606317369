"""What a run and a sweep give back: labels, names, steps, figures and the view in a notebook."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image
from support import write

import runner

X = np.random.RandomState(0).normal(size=(60, 2)).round(2)
IS_ON = X[:, 0] > X[:, 1]
PETS = pd.DataFrame(X, columns=["size", "<b>$x$"]).assign(pet=np.where(IS_ON, "dog", "<i>cat"))
CLEAR = [[3, -3], [-3, 3]]


def test_dir_lists_the_public_names():
    assert {"run", "sweep", "Run", "NeuronClassifier"} <= set(dir(runner))


@pytest.mark.parametrize(
    "pair", [("cat", "dog"), (3, 7), (False, True), ("0", "1"), (-1.0, 1.0), ("No ", "YES")]
)
def test_labels_come_back_as_they_were_given(pair):
    y = np.where(IS_ON, pair[1], pair[0])
    frame = pd.DataFrame(X).assign(label=y)
    for run in (runner.run(x=X, y=y.tolist()), runner.run(data=frame)):
        labels = run.predict_labels(CLEAR).tolist()
        assert [(type(one), one) for one in labels] == [(type(one), one) for one in pair[::-1]]
        assert list(run.predict(CLEAR)) == [1, 0]


def test_labels_of_files_and_of_one_class_against_the_rest():
    pd.DataFrame(X, columns=["a", "b"]).assign(label=3 + 4 * IS_ON).to_csv("a.csv", index=False)
    assert runner.run("dataset=file", "dataset.path=a.csv").predict_labels(CLEAR).tolist() == [7, 3]
    y = np.where(IS_ON, 7, np.arange(60) % 2)
    run = runner.run("dataset.classes=[rest,7]", x=X, y=y)
    assert run.predict_labels(CLEAR).tolist() == [7, "rest"]


def test_weights_by_name_and_the_steps():
    assert runner.run().named_weights.to_dict() == {"x1": 2, "x2": 1}
    assert list(runner.run("dataset=xor", "dataset.degree=2").named_weights.index)[-1] == "x1*x2"
    for run in (runner.run(), runner.sweep(dataset=["or", "and"]).runs[1]):
        assert len(run.trace) == 6 * 4
        assert run.trace.iloc[0][["target", "output", "bias"]].tolist() == [0, 1, -1]
        assert run.trace.iloc[-1][["w1", "w2", "bias"]].tolist() == [2, 1, -3]


def test_test_rows_turn_the_split_off():
    train, test = PETS[:40], PETS[40:].assign(pet="dog")
    inputs = ["size", "<b>$x$"]
    alone = runner.run("dataset.test_fraction=0", data=train)
    for rows in (
        {"data": train, "test_data": test[test.columns[::-1]]},
        {"data": train, "x_test": test[inputs], "y_test": list(test.pet)},
        {"x": X[:40], "y": list(train.pet), "x_test": X[40:], "y_test": test.pet},
        {"x": train[inputs], "y": train.pet, "x_test": X[40:], "y_test": list(test.pet)},
    ):
        run = runner.run(**rows)
        assert list(run.weights) == list(alone.weights)
        assert run.metrics["test_accuracy"] == alone.predict(test).mean()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"test_data": PETS}, "go with training rows"),
        ({"data": PETS, "x_test": X}, "both x_test=... and y_test=..."),
        ({"data": PETS, "test_data": PETS.drop(columns="pet")}, "lacks the column of classes"),
        ({"data": PETS, "test_data": PETS.drop(columns="size")}, "no column 'size'"),
        ({"data": PETS, "test_data": PETS, "dataset.test_fraction": 0.3}, "must be 0"),
    ],
)
def test_mistaken_test_rows(rows, message):
    with pytest.raises(runner.BadInput, match=message):
        runner.run(**rows)


def test_a_run_shows_its_answer_table_and_figure_with_text_as_text():
    run = runner.run(data=PETS)
    page = run._repr_html_()
    assert page.index("test accuracy") < page.index("<table") < page.index("<img")
    assert "&lt;b&gt;$x$" in page
    assert "<b>" not in page
    assert "<i>" not in page
    assert next(iter(run.figures)) == "boundary"
    run.figures["boundary"].savefig("a.png")
    assert Image.open("a.png").width > 300
    with pytest.raises(KeyError, match="Did you mean learning_curves"):
        run.figures["learning_curve"]


def test_the_first_figure_suits_the_data():
    images = np.random.RandomState(0).randint(0, 255, (60, 4, 4))
    messages = pd.DataFrame({"text": np.where(IS_ON, "win cash", "at noon"), "label": IS_ON})
    runs = [runner.run(x=images, y=IS_ON), runner.run("dataset.text=text", data=messages)]
    runs.append(runner.run(x=images[:, 0], y=IS_ON))
    assert [next(iter(run.figures)) for run in runs] == ["weights", "weights", "learning_curves"]


def test_a_sweeps_runs_train_again_only_on_the_same_data():
    x = X.copy()
    found = runner.sweep(x=x, y=IS_ON, neuron=["perceptron", "sigmoid"])
    assert "<img" in found._repr_html_()
    assert "boundary" in found.runs[0].figures
    x[0, 0] += 1
    with pytest.raises(runner.BadInput, match="data has changed"):
        found.runs[1].figures["boundary"]
    assert "data has changed" in found.runs[1]._repr_html_()

    path = write("a.csv", PETS.to_csv(index=False))
    found = runner.sweep("dataset=file", "dataset.path=a.csv", seed=[0, 1])
    write(path, PETS[1:].to_csv(index=False))
    with pytest.raises(runner.BadInput, match="data has changed"):
        len(found.runs[0].trace)


@pytest.mark.system
def test_the_displays_in_a_jupyter_kernel():
    cells = [
        "import sys, runner\nrun = runner.run(dataset='or')\nrun",
        "runner.sweep(dataset='blobs', neuron=['perceptron', 'sigmoid'])",
        "run.figures['learning_curves']",
        "run.trace",
        "'matplotlib.pyplot' in sys.modules",
        "def mine(weights, bias, x, target, rate):\n    return weights + oops, bias\n"
        "try:\n    runner.run(rule=mine)\nexcept runner.Failure as error:\n    print(error)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=200, kernel_name="python3").execute()
    (run,), (sweep,), (figure,), (trace,), (pyplot,), (error,) = (c.outputs for c in notebook.cells)
    for shown, answer in ((run, "on OR: converged"), (sweep, "Best on blobs")):
        page = shown.data["text/html"]
        assert page.index(answer) < page.index("<table") < page.index("data:image/png")
    assert "image/png" in figure.data
    assert "<th>bias</th>" in trace.data["text/html"]
    assert pyplot.data["text/plain"] == "False"
    assert error.text.startswith("mine, line 2: NameError")
    assert "return weights + oops, bias" in error.text
