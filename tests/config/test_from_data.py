"""Defaults on the user's own table, against a gate and against scikit-learn."""

import itertools

import numpy as np
import pytest
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from support import inside, records, write

import runner
from runner.config.plan import make_plan
from runner.datasets.own import Given
from runner.datasets.preparation import prepare
from runner.runs.compute import compute


def clouds(rows, width, gap, share=0.5):
    y = np.arange(rows) < rows * share
    return np.random.RandomState(rows).normal(size=(rows, width)) + y[:, None] * gap / width**0.5, y


def digits_by_parity():
    x, y = datasets.load_digits(return_X_y=True)
    return x, y % 2


def near_twins():
    """Only the small difference between the two features tells the class."""
    x, y = clouds(1000, 2, 2)
    shared = 5 * np.random.RandomState(1).normal(size=1000)
    return np.c_[shared + 0.1 * x[:, 0], shared], y


QUICK = {
    "10 x 2": lambda: clouds(10, 2, 6),
    "20 x 2": lambda: clouds(20, 2, 6),
    "20 x 2,000": lambda: clouds(20, 2000, 18),
    "breast cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "heavy tails": lambda: (np.exp(1.5 * clouds(1000, 10, 2)[0]), clouds(1000, 10, 2)[1]),
}
SLOW = {
    "near twins": near_twins,
    "digits": digits_by_parity,
    "100 x 12,000": lambda: clouds(100, 12_000, 15, share=0.3),
    "100,000 x 3": lambda: clouds(100_000, 3, 1.5),
}


@pytest.mark.parametrize(
    "table", [*QUICK, *(pytest.param(name, marks=pytest.mark.system) for name in SLOW)]
)
def test_each_gradient_neuron_comes_near_scikit_learn(table):
    given = Given((QUICK | SLOW)[table]())
    words = ["activation=sigmoid,linear,tanh,relu", f"seed=range({5 if table in QUICK else 2})"]
    gaps = {}
    for job in make_plan(words, True, given=given).jobs:
        result, name = compute(job.spec), job.spec.learner.activation.name
        assert result.outcome == "completed"
        examples = result.data.examples
        train, test = ((examples.x[rows], examples.y[rows]) for rows in examples.parts.values())
        peer = LogisticRegression(max_iter=500) if name == "sigmoid" else RidgeClassifier()
        gap = result.metrics["test_accuracy"] - peer.fit(*train).score(*test)
        gaps.setdefault(name, []).append(gap)
    assert min(map(np.mean, gaps.values())) >= -0.03, gaps


@pytest.mark.parametrize("size", [1e-6, 1, 1e6, 1e100])
@pytest.mark.parametrize(
    "more", ["training.l2=5", "training.class_weight=[1,90]", "training.batch_size=all"]
)
def test_no_default_rate_diverges_on_raw_rows(size, more):
    x, y = clouds(30, 3, 2)
    run = runner.run("neuron=adaline", "dataset.scale=none", more, x=size * x, y=y)
    assert run.outcome == "completed"


def test_the_rate_is_a_number_that_repeats_the_run_and_seeds_stay_one_setting():
    x, y = clouds(40, 3, 2)
    x[0] *= 30  # it is a training row for only some seeds
    words = ["neuron=adaline", "dataset.scale=none", "training.epochs=50"]
    sweep = runner.sweep(words, "seed=range(12)", x=x, y=y)
    rates = [run.config["training"]["learning_rate"] for run in sweep.runs]
    assert len(set(rates)) > 1 and list(sweep.table.runs) == [12]
    typed = runner.run(words, f"training.learning_rate={rates[0]}", x=x, y=y)
    assert list(typed.weights) == list(sweep.runs[0].weights)


def save_and(inputs):
    rows = [[*row, int(all(row))] for row in itertools.product((0, 1), repeat=inputs)]
    header = ",".join("abcde"[:inputs]) + ",y\n"
    write("and.csv", header + "".join(",".join(map(str, row)) + "\n" for row in rows))
    return ["dataset=file", "dataset.path=and.csv"]


@pytest.mark.parametrize("inputs", [2, 5])
@pytest.mark.parametrize("neuron", ["perceptron", "sigmoid", "adaline"])
def test_a_saved_truth_table_is_the_gate(neuron, inputs):
    saved = runner.run(save_and(inputs), neuron=neuron)
    gate = runner.run(f"dataset.n_inputs={inputs}", neuron=neuron)
    assert (list(saved.weights), saved.metrics) == (list(gate.weights), gate.metrics)


def test_what_is_typed_wins_over_a_gates_defaults():
    config = runner.run(save_and(3), "dataset.scale=standard", "training.order=shuffle").config
    assert (config["dataset"]["scale"], config["training"]["order"]) == ("standard", "shuffle")


def test_an_assignment_follows_the_students_copy_of_the_rows(store):
    x, y = clouds(40, 2, 3)
    np.savetxt("rows.csv", np.c_[x, y], delimiter=",")
    write("task.yaml", "dataset: {name: file, path: rows.csv}\nfree: [neuron, activation, seed]")
    for name, more in (("a", []), ("b", ["training.learning_rate=0.01"])):
        inside("run", "experiment=task.yaml", "neuron=adaline", "seed=3", "analysis=none", *more)
        inside("export", "-o", f"{name}.zip")
    marks = inside(
        "verify", "a.zip", "b.zip", "--against", "task.yaml", "--format", "csv", status=1
    )
    assert [row["verdict"] for row in records(marks)] == ["identical", "wrong set-up"]


def test_each_trial_takes_its_rate_from_its_own_training_rows():
    x, y = clouds(400, 2, 3)
    dataset = make_plan([], given=Given((x, y))).jobs[0].spec.dataset
    tested = [set(prepare(dataset, 0, trial).rows[320:]) for trial in range(6)]
    row = min(tested[0] & tested[2] - tested[1])
    before = runner.run("neuron=adaline", "repeats=6", x=x, y=y)
    x[row, 0] = 1e4
    after = runner.run("neuron=adaline", "repeats=6", x=x, y=y)
    assert after.outcome == "completed"
    untouched = [row in rows for rows in tested]
    for column in ("training.learning_rate", "training.epochs", "train_loss"):
        assert before.trials[column][untouched].equals(after.trials[column][untouched])
    rates = after.trials["training.learning_rate"]
    # Scaled, the outlier's squared length is about 320, the number of training rows.
    assert rates[1] == 0.003 < rates[0] and after.config["training"]["learning_rate"] == rates[0]


def test_trials_with_rates_of_their_own_verify_and_a_typed_rate_serves_them_all(store):
    x, y = clouds(40, 2, 3)
    x[0] *= 30
    np.savetxt("rows.csv", np.c_[x, y], delimiter=",")
    words = ["dataset=file", "dataset.path=rows.csv", "neuron=adaline", "folds=3"]
    assert runner.run(words).trials["training.learning_rate"].nunique() > 1
    assert "training.learning_rate" not in runner.run(words, "training.learning_rate=0.01").trials
    inside("run", *words, "analysis=none")
    assert "identical" in inside("verify", "last").stdout


def test_the_config_of_a_missing_file_shows_no_made_up_rate():
    shown = inside("run", "dataset=file", "dataset.path=no.csv", "neuron=sigmoid", "--cfg", "job")
    assert "learning_rate: auto" in shown.stdout
