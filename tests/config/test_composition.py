"""We read conf/ as stock Hydra does. The oracle is given the same files, and none of our code."""

import itertools
import shutil
from datetime import datetime
from pathlib import Path

import hydra
import pytest
from hydra.core.global_hydra import GlobalHydra
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf
from support import ROOT, inside, write

import runner
from runner.config.plan import make_plan
from runner.config.spec import resolve
from runner.errors import BadInput, Inapplicable

OWN_FILES = {
    "dataset/wide.yaml": "defaults: [or, _self_]\nn_inputs: 3",
    "training/fast.yaml": "epochs: 4\nlearning_rate: 0.25",
    "neuron/eager.yaml": """
        # @package _global_
        defaults: [{/activation: sigmoid}, _self_]
        neuron: {name: sigmoid, weights: zeros, spread: 0.5, bias: 1, learn_bias: true,
                 targets: binary}
        training: {learning_rate: 0.75}
    """,
    "rates/slow.yaml": "learning_rate: 0.001",
    "experiment/base.yaml": """
        # @package _global_
        defaults: [{override /dataset: nor}]
        training: {epochs: 9, decay: '${neuron.spread}'}
    """,
    "experiment/child.yaml": """
        # @package _global_
        defaults: [base, {/rates@training: slow}, _self_]
        repeats: ${training.epochs}
    """,
    "experiment/early.yaml": """
        # @package _global_
        defaults: [_self_, base]
        training: {epochs: 2, l2: 0.5}
    """,
    "experiment/packaged.yaml": "# @package training\nl2: ${.learning_rate}",
}
CHOICES = {
    "experiment": ["base", "child", "early", "packaged"],
    "dataset": ["and", "xor", "spam", "blobs", "wide"],
    "neuron": ["perceptron", "sigmoid", "gradient", "eager"],
    "activation": ["step", "threshold", "tanh"],
    "training": ["fast", "default", "averaged", "early_stopping"],
    "training.epochs": ["3", "1e1", "${seed}"],
    "++training.learning_rate": ["0.5", "1e-3", "2"],
    "training.batch_size": ["all", "2"],
    "dataset.scale": ["minmax", "'standard'"],
    "++dataset.n_inputs": ["2", "3"],
    "neuron.bias": ["-.5", "${neuron.spread}", "${training.learning_rate}"],
    "seed": ["1", "7"],
}


@st.composite
def commands(draw):
    keys = draw(st.lists(st.sampled_from(sorted(CHOICES)), unique=True, max_size=5))
    if "activation" in keys and "neuron" not in keys:  # only we pick the neuron to suit it
        keys.append("neuron")
    return {
        key: draw(st.lists(st.sampled_from(CHOICES[key]), unique=True, min_size=1, max_size=most))
        for key, most in zip(keys, (2, 2, 1, 1, 1, 1), strict=False)
    }


def unlabelled(spec):
    config = spec.as_config()
    for group in ("dataset", "neuron"):
        config[group]["label"] = None
    return repr(config)


def by_stock_hydra(folder, overrides):
    with hydra.initialize_config_dir(str(folder.absolute()), version_base="1.3"):
        return OmegaConf.to_container(hydra.compose("config", overrides), resolve=True)


@pytest.mark.system
def test_every_job_is_stock_hydras_composition():
    stock = Path(shutil.copytree(ROOT / "conf", "stock"))
    for name, text in OWN_FILES.items():
        write(stock / name, text)
        write(f"conf/{name}", text)
    compared = []

    @settings(max_examples=50)
    @given(commands())
    def compare(command):
        expected = set()
        for values in itertools.product(*command.values()):
            overrides = [f"{key}={value}" for key, value in zip(command, values, strict=True)]
            try:
                expected.add(unlabelled(resolve(by_stock_hydra(stock, overrides))))
            except Inapplicable:
                continue
        try:
            jobs = make_plan([f"{k}={','.join(v)}" for k, v in command.items()], True).jobs
        except BadInput:
            jobs = []
        assert {unlabelled(job.spec) for job in jobs} == expected
        compared.extend(jobs)

    compare()
    assert len(compared) > 50


def config_of(*overrides):
    (job,) = make_plan(overrides).jobs
    return job.spec.as_config()


@pytest.mark.parametrize("overrides", [[], ["dataset=spam", "neuron=sigmoid"], ["dataset=fashion"]])
def test_stock_hydra_reads_every_value_from_the_shipped_files(overrides):
    theirs, ours = by_stock_hydra(ROOT / "conf", overrides), config_of(*overrides)
    for name in ("dataset", "neuron", "activation", "training"):
        written = {key: value for key, value in theirs[name].items() if key != "usual"}
        found = OmegaConf.to_container(OmegaConf.create(ours[name]))
        assert {key: found[key] for key in written} == written
        assert all(value is None for key, value in found.items() if key not in written)


def test_a_users_config_is_laid_over_ours():
    write("conf/config.yaml", "seed: 5\ntraining: {epochs: 7}")
    config = config_of("neuron=sigmoid")
    assert (config["seed"], config["training"]["epochs"], config["repeats"]) == (5, 7, 1)
    write("conf/config.yaml", "defaults: [{dataset: spam}, {activation: tanh}]\nseed: 6")
    config = config_of()
    assert [config[group]["name"] for group in ("dataset", "neuron")] == ["spam", "gradient"]
    assert config_of("dataset=or", "seed=1")["dataset"]["name"] == "or"
    write("lab.yaml", "seed: 2\ndataset: xor")
    config = config_of("experiment=lab.yaml")
    assert (config["seed"], config["dataset"]["name"]) == (2, "xor")


def test_self_before_a_group_lets_the_group_win_as_in_hydra():
    write("conf/training/fast.yaml", "epochs: 4")
    body = "training: {epochs: 7, l2: 0.5}"
    for defaults, epochs in (("_self_, {training: fast}", 4), ("{training: fast}, _self_", 7)):
        write("conf/config.yaml", f"defaults: [{defaults}]\n{body}")
        training = config_of()["training"]
        assert (training["epochs"], training["l2"]) == (epochs, 0.5)


def test_a_users_group_file_holds_only_what_differs():
    write("conf/dataset/spam.yaml", "test_fraction: 0.3\nusual: {sigmoid: {learning_rate: 0.07}}")
    write("conf/training/default.yaml", "keep: average")
    (job,) = make_plan(["dataset=spam", "neuron=sigmoid"]).jobs
    training = job.spec.learner.training
    assert (training.learning_rate, training.epochs, training.keep) == (0.07, 20, "average")
    assert (job.spec.dataset.test_fraction, job.spec.dataset.scale) == (0.3, "standard")
    assert {"dataset.test_fraction", "training.learning_rate", "training.keep"} <= set(job.chosen)


@pytest.mark.parametrize(
    "words",
    [
        "seed=0",
        "activation=tanh",
        "dataset=spam neuron.weights=[1,1,1]",
        "training=by_hand dataset=line",
    ],
)
def test_a_copy_of_our_conf_changes_nothing(words):
    before = make_plan(words.split()).jobs
    shutil.copytree(ROOT / "conf", "conf")
    assert make_plan(words.split()).jobs == before


def test_a_command_that_undoes_the_users_config_says_so_when_repeated():
    write("conf/config.yaml", "seed: 5")
    assert "seed" in make_plan([]).jobs[0].chosen
    assert "seed" in make_plan(["seed=0"]).jobs[0].chosen


@pytest.mark.parametrize("dataset", ["spam", "blobs", "fashion", "and"])
def test_by_hand_has_stored_order_no_scaling_and_no_test_rows(dataset):
    run = runner.run("training=by_hand", f"dataset={dataset}", "training.epochs=1")
    assert (run.config["training"]["order"], run.config["dataset"]["scale"]) == ("stored", "none")
    assert "test_accuracy" not in run.metrics


def test_by_hand_gives_a_saved_truth_table_the_gates_answer():
    write("and.csv", "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    write("lab.yaml", "training: by_hand\ndataset: {name: file, path: and.csv}")
    run = runner.run(experiment="lab.yaml")
    assert (list(run.weights), run.bias) == ([2, 1], -3)
    assert (
        config_of("training=by_hand", "dataset=blobs", "dataset.test_size=9")["dataset"][
            "test_size"
        ]
        == 9
    )


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("tracking.experiment=${dataset.name}_${neuron.name}", "and_perceptron"),
        (
            "activation=tanh tracking.experiment=${neuron.name}_${training.learning_rate}",
            "gradient_0.05",
        ),
        ("dataset=spam tracking.experiment=${dataset.scale}_${training.order}", "standard_shuffle"),
        ("dataset=spam dataset.binarize=1 tracking.experiment=${dataset.scale}", "none"),
        ("dataset.n_inputs=5 tracking.experiment=${training.epochs}_${search.method}", "200_grid"),
        ("dataset=or tracking.experiment=${hydra:runtime.choices.dataset}", "or"),
        ("tracking.experiment=${now:%Y}", str(datetime.now().year)),
    ],
)
def test_interpolation_sees_decided_values(words, name):
    assert make_plan(words.split()).options.tracking.experiment == name


def test_resolvers_work_in_every_setting(monkeypatch):
    monkeypatch.setenv("WHAT", "none")
    monkeypatch.setenv("TRIALS", "7")
    words = ["analysis=${oc.env:WHAT}", "search.trials=${oc.env:TRIALS}", "search.method=random"]
    words += ["tracking.uri=${hydra:runtime.cwd}/a.db", "training.epochs=1,${oc.env:TRIALS}"]
    plan = make_plan(words, True)
    assert (plan.options.analysis, plan.options.search.trials) == ("none", 7)
    assert plan.options.tracking.uri == f"{Path.cwd()}/a.db"
    assert [job.spec.learner.training.epochs for job in plan.jobs] == [1, 7]


@pytest.mark.parametrize("experiment", ["week1/a", "experiments/week1/a.yaml"])
def test_a_defaults_list_finds_the_files_beside_it(experiment):
    write("experiments/base.yaml", "seed: 1\nrepeats: 2")
    write("experiments/week1/base.yaml", "defaults: [../base]\nseed: 3")
    write("experiments/week1/a.yaml", "defaults: [base]\ndataset: xor")
    config = config_of(f"experiment={experiment}")
    assert (config["seed"], config["repeats"], config["dataset"]["name"]) == (3, 2, "xor")
    write("experiments/week1/base.yaml", "seed: 4")
    assert config_of(f"experiment={experiment}")["seed"] == 4


def test_an_unrelated_file_is_never_read():
    write("experiments/data.yaml", "- [1, 2, 3]\n" * 300_000)
    write("conf/broken.yaml", "a: [")
    assert config_of()["dataset"]["name"] == "and"
    assert "\n  data" in inside("list", "experiments").stdout


@pytest.mark.parametrize(
    ("file", "text", "words", "message"),
    [
        ("config.yaml", "sede: 5", "", "Did you mean seed?"),
        ("config.yaml", "defaults: [nowhere]", "", "names nowhere"),
        ("training/a.yaml", "epoch: 5", "training=a", "Did you mean training.epochs?"),
        ("config.yaml", "dataset: {name: }", "", "dataset.name has no value"),
        ("dataset/a.yaml", "size: 5", "dataset=a", "Add a `name:` line"),
        ("dataset/and.yaml", "usual: {step: {rate: 2}}", "", "no setting dataset.usual.step.rate"),
        ("config.yaml", "seed: ${nowhere}", "", "seed has a ${...} that cannot be resolved"),
        ("config.yaml", "tracking: {experiment: '${dataset.name}'}", "dataset=and,or", "one value"),
    ],
)
def test_mistakes_in_a_users_conf(file, text, words, message):
    write(f"conf/{file}", text)
    with pytest.raises(BadInput) as refusal:
        make_plan(words.split(), True)
    assert message in str(refusal.value)


def test_a_program_with_a_hydra_of_its_own_keeps_it():
    write("theirs/config.yaml", "colour: red")
    with hydra.initialize_config_dir(str(Path("theirs").absolute()), version_base="1.3"):
        started = GlobalHydra.instance().hydra
        assert runner.run("dataset=nand", "neuron=adaline").config["dataset"]["name"] == "nand"
        assert GlobalHydra.instance().hydra is started
        assert hydra.compose("config") == {"colour": "red"}
