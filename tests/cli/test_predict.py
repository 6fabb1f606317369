"""A trained neuron on new rows: through `neuron predict`, and as an MLflow model."""

import json
import subprocess
import sys

import mlflow
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import inside, records, served, write

import runner
from runner.datasets.fashion import SHIPPED_PAIR
from runner.neurons.activations import ACTIVATIONS

RANDOM = np.random.RandomState(0)
PEOPLE = pd.DataFrame(
    {
        "height (cm)": RANDOM.randint(150, 200, 80),
        "team": RANDOM.choice(["red", "Blue", "green"], 80),
        "pace": RANDOM.normal(5, 2, 80).round(2),
    }
).assign(picked=lambda f: np.where(f["height (cm)"] + 9 * (f.team == "red") > 178, "yes", "no"))


@pytest.fixture
def people(store):
    PEOPLE.to_csv("people.csv", index=False)
    words = ("dataset=file", "dataset.path=people.csv", "dataset.test_fraction=0", "neuron=sigmoid")
    return runner.run(*words, track=True, analysis="none")


def by_hand(run):
    teams = [PEOPLE.team.str.lower() == team for team in ("blue", "green", "red")]
    x = np.column_stack([PEOPLE["height (cm)"], *teams, PEOPLE.pace]).astype(float)
    return 1 / (1 + np.exp(-((x - x.mean(0)) / x.std(0)) @ run.weights - run.bias))


def predicted(*words):
    return records(inside("predict", *words, "--format", "csv"))


def model_of(store, run_id):
    (output,) = store.client.get_run(run_id).outputs.model_outputs
    return store.client.get_logged_model(output.model_id).artifact_location


def test_columns_are_matched_by_name_and_scaled_as_in_training(people):
    PEOPLE[["pace", "team", "height (cm)"]].to_csv("new.csv", sep=";", decimal=",")
    rows = predicted("last", "new.csv")
    assert [float(row["output"]) for row in rows] == pytest.approx(by_hand(people))
    assert [row["class"] for row in rows] == list(np.where(by_hand(people) >= 0.5, "yes", "no"))
    (metrics,) = predicted("last", "people.csv", "--metrics")
    assert float(metrics["accuracy"]) == np.mean(
        (by_hand(people) >= 0.5) == (PEOPLE.picked == "yes")
    )
    inside("export", "-o", "work.zip")
    assert predicted("work.zip", "new.csv") == rows
    for text, message in [
        ("team,pace\nred,1.5\n", "no column 'height (cm)'"),
        ("team,pace,height (cm)\npink,1.5,170\n", "never saw"),
        ("team,pace,height (cm)\nred,?,170\nred,2.5,170\n", "row 2, column 'pace'"),
    ]:
        assert message in inside("predict", "last", write("bad.csv", text), status=2).stderr


def test_a_libsvm_file_that_ends_in_zeros(store):
    write("train.svm", "+1 1:1 3:1\n-1 2:1\n" * 9)
    runner.run("dataset=file", "dataset.path=train.svm", track=True, analysis="none")
    assert [row["class"] for row in predicted("last", write("new.svm", "-1 2:1\n"))] == ["-1"]


def test_mail_under_the_lectures_weights(store):
    runner.run(experiment="lecture_spam", track=True, analysis="none")
    write("a.eml", "Subject: Hello\n\nfree cash, win a prize: http://a.example http://b.example")
    write("b.eml", "Subject: lunch\n\nAt noon?")
    rows = [list(row.values()) for row in predicted("last", "a.eml", "b.eml")]
    assert rows == [["a.eml", "4", "0.2", "2", "1", "spam"], ["b.eml", "0", "0", "0", "0", "ham"]]


def test_images(store, tmp_path):
    run = runner.run(
        "dataset=fashion", "neuron=sigmoid", "training.epochs=2", track=True, analysis="none"
    )
    with np.load(SHIPPED_PAIR) as shipped:
        images, labels = shipped["images"][-8:], shipped["labels"][-8:]
    names = [{1: "trouser", 9: "ankle_boot"}[label] for label in labels]
    files = [tmp_path / name / f"{place}.png" for place, name in enumerate(names)]
    for file, pixels in zip(files, images, strict=True):
        file.parent.mkdir(exist_ok=True)
        Image.fromarray(pixels.reshape(28, 28)).save(file)
    expected = 1 / (1 + np.exp(-(images / 255) @ run.weights - run.bias))
    rows = predicted("last", *files)
    assert [float(row["output"]) for row in rows] == pytest.approx(expected)
    assert [row["class"] for row in rows] == [row["actual"] for row in rows] == names
    Image.fromarray(255 - images[0].reshape(28, 28)).resize((280, 280), 0).save("photo.png")
    assert predicted("last", "photo.png")[0]["output"] == rows[0]["output"]
    model = mlflow.pyfunc.load_model(model_of(store, run.run_id))
    assert list(model.predict(images / 255).output) == pytest.approx(expected)


def test_the_model_loads_without_this_package_and_holds_no_pickle(people, store, tmp_path):
    script = """
        import sys; sys.modules.update(runner=None, numba=None, hydra=None)
        import mlflow, pandas
        found = mlflow.pyfunc.load_model(sys.argv[1]).predict(pandas.read_csv("people.csv"))
        print(found.output.tolist())
    """
    command = [sys.executable, write("use.py", script), model_of(store, people.run_id)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == pytest.approx(by_hand(people))
    assert {file.suffix for file in tmp_path.glob("mlruns/**/*.*")} <= {
        ".json",
        ".py",
        ".yaml",
        ".txt",
        ".pyc",
        "",
    }


@pytest.mark.parametrize(
    "words",
    [
        "training.learning_rate=0.1",
        "activation.tie=zero training.learning_rate=0.1",
        "dataset=xor dataset.degree=2 activation=tanh dataset.scale=minmax",
        "activation=relu dataset.binarize=0.5",
        "neuron=adaline neuron.targets=bipolar",
        "activation=threshold activation.threshold=0.2 training.learning_rate=0.1",
    ],
)
def test_the_model_gives_the_runs_own_predictions_even_at_a_tie(store, words):
    found = runner.sweep(*words.split(), track=True, analysis="none")
    x = pd.DataFrame([[0, 0], [0, 1], [1, 0], [1, 1], [0.7, 1.6]], columns=["x1", "x2"])
    answer = mlflow.pyfunc.load_model(model_of(store, found.best.run_id)).predict(x)
    assert list(answer["class"]) == list(found.best.predict(x))
    assert list(answer["class"][:4]) == [[0, 0, 0, 1], [0, 1, 1, 0]]["xor" in words]
    assert list(answer.output) == pytest.approx(found.best.outputs(x))


@pytest.mark.system
def test_mlflow_serves_the_model(people, store):
    import requests

    words = ["models", "serve", "-m", model_of(store, people.run_id), "--env-manager", "local"]
    with served(*words) as address:
        rows = PEOPLE.drop(columns="picked")
        for body in (
            {"dataframe_records": rows.to_dict("records")},
            {"dataframe_split": PEOPLE.to_dict("split")},
            {"inputs": rows.to_numpy().tolist()},
        ):
            answer = requests.post(f"{address}/invocations", json=body, timeout=30).json()
            assert [row["output"] for row in answer["predictions"]] == pytest.approx(
                by_hand(people)
            )


@pytest.mark.parametrize("name", [name for name in ACTIVATIONS if name != "custom"])
def test_the_model_carries_every_activation(store, name):
    found = runner.sweep(dataset="blobs", activation=name, track=True, analysis="none")
    x = pd.DataFrame(np.random.RandomState(1).normal(0, 3, (20, 2)), columns=["x1", "x2"])
    answer = mlflow.pyfunc.load_model(model_of(store, found.best.run_id)).predict(x)
    assert list(answer.output) == list(found.best.outputs(x))
    assert list(answer["class"]) == list(found.best.predict(x))


def test_explain_gives_a_bipolar_steps_own_output(store):
    inside("run", "neuron.targets=bipolar", "analysis=none")
    assert "so the output is -1." in inside("explain", "last", "--inputs", "0,0").stdout


def test_explain_gives_a_layers_tie_to_its_first_class(store):
    write("pets.csv", "size,pet\n1,cat\n2,dog\n3,emu\n4,cat\n5,dog\n6,emu\n")
    words = "dataset=file dataset.path=pets.csv training=by_hand training.epochs=0 analysis=none"
    inside("run", *words.split(), "neuron.weights=[[0],[1],[1]]")
    said = inside("explain", "last", "--inputs", "2").stdout
    assert "The largest z is 2, so the class is dog.\nSeveral classes have that z" in said
