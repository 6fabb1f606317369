"""Overrides and experiment files become jobs, or one message."""

import os
import shlex
from pathlib import Path

import pytest
from settings_table import as_markdown
from support import ROOT, inside, write

from runner.config.params import command_for, params_of
from runner.config.plan import make_plan
from runner.errors import BadInput


def column(key, *overrides):
    return [params_of(job.spec).get(key) for job in make_plan(overrides, True).jobs]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("training.epoch=5", "Did you mean training.epochs?"),
        ("+training.epoch=5", "Did you mean training.epochs?"),
        ("++sede=5", "Did you mean seed?"),
        ("lr=0.1", "Did you mean training.learning_rate?"),
        ("dataset=spma", "Did you mean spam?"),
        ("neuron=perceptorn", "Did you mean perceptron?"),
        ("experiment=lecturs", "Did you mean lectures?"),
        (
            "training.epochs=-1",
            "training.epochs must be a whole number from 0 to 1,000,000, but -1",
        ),
        ("training.learning_rate=fast", "must be a number above 0, but 'fast' was given"),
        ("training.learning_rate=nan", "must be a number above 0"),
        ("training.order=backwards", "one of stored, shuffle, shuffle_once, random_mistake"),
        ("neuron=sigmoid activation=step", "step"),
        ("dataset=spam dataset.n_inputs=3", "does not apply to dataset=spam"),
        ("seed=1,2", "Add -m"),
        ("seed", "is not KEY=VALUE"),
        ("-m analysis=all,none", "cannot be swept"),
        ("-m 'seed=range(2000000)'", "past the limit of 1,000,000"),
        ("-m 'seed=range(2000)' 'training.epochs=range(2000)'", "4,000,000 runs"),
        ("hydra.run.dir=out", "would have no effect"),
        ("tracking.uri=postgresql://me:secret@db/runs", "'postgresql://db/runs' was given"),
        ("neuron.weights=[1,2,3]", "must be 2 numbers"),
    ],
)
def test_bad_input_gets_one_message_and_stores_nothing(words, message):
    said = inside("run", *shlex.split(words), status=2).stderr
    assert message in said
    assert said.count("\n") == 1
    assert not list(Path().iterdir())


def test_ranges_step_in_decimals():
    assert column("training.learning_rate", "training.learning_rate=range(0.1,0.35,0.1)") == [
        "0.1",
        "0.2",
        "0.3",
    ]


def test_glob_lists_a_group():
    assert column("dataset", "dataset=glob(*or,exclude=x*)") == ["nor", "or"]


def test_a_neuron_and_an_activation_pick_each_other():
    assert column("neuron", "activation=step,sigmoid") == ["perceptron", "sigmoid"]
    assert column("activation", "neuron=perceptron,adaline") == ["step", "linear"]


def test_a_pair_that_cannot_learn_is_named_and_left_out():
    plan = make_plan(["neuron=perceptron,sigmoid", "activation=step,sigmoid"], True)
    assert len(plan.jobs) == 2
    assert [name for name, _ in plan.left_out] == ["perceptron, sigmoid", "sigmoid, step"]


def test_variants_have_grids_of_their_own_under_a_shared_one():
    write(
        "experiments/mine.yaml",
        """
        hydra: {sweeper: {params: {seed: "range(2)"}}}
        variants:
          - training.epochs: 1,2
          - {neuron: sigmoid, training.epochs: [3]}
        """,
    )
    jobs = make_plan(["experiment=mine"]).jobs
    found = {
        (j.spec.learner.neuron.name, j.spec.learner.training.epochs, j.spec.seed) for j in jobs
    }
    settings = [("perceptron", 1), ("perceptron", 2), ("sigmoid", 3)]
    assert found == {(*setting, seed) for setting in settings for seed in (0, 1)}
    assert column("seed", "experiment=mine", "seed=9") == ["9"] * 3


@pytest.mark.parametrize("folder", ["experiments", "conf/experiment", "conf"])
def test_a_users_experiment_wins_over_the_shipped_one(folder):
    assert len(column("dataset", "experiment=lectures")) == 12
    write(f"{folder}/lectures.yaml", "dataset: xnor")
    assert column("dataset", "experiment=lectures") == ["xnor"]
    write(f"{folder}/lectures.yaml", "dataset: nand")
    assert column("dataset", "experiment=lectures") == ["nand"]


def test_a_path_in_a_file_is_relative_to_that_file():
    write("week 2/lab.yaml", "dataset: {name: file, path: data/données (1).csv}")
    assert column("dataset.path", "experiment=week 2/lab.yaml") == ["week 2/data/données (1).csv"]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfdataset: xor\r\ntraining:\r\n  epochs: 010\r\n",
        "dataset: xor\ntraining.epochs: 1e1\n".encode("utf-16"),
        "# caf\xe9\ndataset:\xa0xor\ntraining: {epochs: '10'}".encode("cp1252"),
        b"# @package _global_\ndefaults:\n  - override /dataset: xor\ntraining: {epochs: 10}",
    ],
)
def test_yaml_as_people_save_it(content):
    Path("lab.yaml").write_bytes(content)
    (job,) = make_plan(["experiment=lab.yaml"]).jobs
    assert (job.spec.dataset.name, job.spec.learner.training.epochs) == ("xor", 10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("training:\n\tepochs: 3", "line 2 is not valid YAML"),
        ("seed: 1\nseed: 2", "duplicate key"),
        ("dataset:xor", "a space after each colon"),
        ("\n", "is empty"),
        ("_target_: os.getcwd", "There is no setting _target_"),
        ("expect: {acuracy: 1}", "there is no metric 'acuracy'"),
        ("defaults: [lab]", "cannot compose"),
    ],
)
def test_yaml_that_cannot_be_meant(content, message):
    write("lab.yaml", content)
    with pytest.raises(BadInput, match=message):
        make_plan(["experiment=lab.yaml"])


@pytest.mark.parametrize(
    "name", ["a b.csv", "données (1).csv", "a,b.csv", "it's $HOME;.csv", "1e3"]
)
def test_the_stored_command_repeats_the_run(name):
    (job,) = make_plan(["dataset=file", f'dataset.path="{name}"', "training.l2=1e-5"]).jobs
    assert job.spec.dataset.path == name
    words = shlex.split(command_for(job.spec, job.chosen))
    assert make_plan(words[2:]).jobs == [job]


def test_cfg_shows_each_job_and_stores_nothing():
    shown = inside(
        "run", "-m", "neuron=perceptron,sigmoid", "--cfg", "job", "-p", "activation.name"
    )
    assert shown.stdout == "step\n---\nsigmoid\n"
    assert not os.listdir()  # noqa: PTH208


def test_the_manual_lists_every_setting():
    assert as_markdown() in (ROOT / "docs/config.md").read_text("utf-8")
