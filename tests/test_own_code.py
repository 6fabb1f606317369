"""A user's own code gives the same numbers each time, and is never stale."""

import importlib
import importlib.util
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from naive import CORNERS, cloud, result_of
from support import PERCEPTRON_RULE, neuron, records, write

import runner
from runner.analysis.steps import replay_layer
from runner.config.spec import resolve
from runner.datasets import preparation
from runner.examples import Examples
from runner.isolation import isolated
from runner.neurons.fitting import fit
from runner.neurons.state import Recording
from runner.user_code import is_self_contained

IMPORTS = "import random\nimport numpy as np\nfrom numpy.random import default_rng\n"
UPDATE = "def update(weights, bias, x, target, learning_rate):\n"
COUNTING = f"calls = 0\n{UPDATE}    global calls\n    calls += 1\n    return weights, calls\n"
NOISY_ACTIVATION = f"""{IMPORTS}
slope, calls = 1 + np.random.rand(), 0
def activate(z):
    global calls
    calls += 1
    return slope * z + random.random() / calls, slope
"""
DRAWS = [
    "np.random.rand()",
    "random.random()",
    "np.random.default_rng().random()",
    "default_rng(seed=None).random()",
    "np.random.seed() or np.random.rand()",
    "random.seed() or random.random()",
]
EXECUTIONS = "with open('executions', 'a') as log: log.write('.')\n"


def own(group, source):
    return {group: "custom", f"{group}_file": Path(write(f"{group}.py", source)).resolve()}


def data_with(cell, top=""):
    source = f"{IMPORTS}{top}\ndef load():\n    return [[{cell}], [5], [6], [7]], [0, 0, 1, 1]\n"
    config = {"name": "custom", "file": write("data.py", source), "test_fraction": 0}
    preparation.forget()
    return resolve({"dataset": config | {"scale": "none"}}).dataset


def test_each_trial_starts_with_fresh_globals():
    for _ in range(2):
        result = result_of("and", **own("neuron", COUNTING), epochs=3, repeats=2)
        assert result.fit.bias == 4 * 3
        assert len(set(result.trials["train_loss"])) == 1


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("at_import", [False, True])
def test_a_rules_draws_follow_the_seed_and_the_trial(draw, at_import):
    source = f"{IMPORTS}first = {draw}\n{UPDATE}    return weights, "
    result = result_of("and", **own("neuron", source + ("first" if at_import else draw)), epochs=2)

    def bias(seed, trial):
        return fit(result.spec.learner, result.data.examples, seed, trial).bias

    assert bias(0, 0) == result.fit.bias
    assert len({bias(0, 0), bias(0, 1), bias(1, 0)}) == 3


def test_a_seed_at_the_top_of_the_file_holds():
    source = f"{IMPORTS}np.random.seed(4)\n{UPDATE}    return weights, np.random.rand()"
    result = result_of("and", **own("neuron", source), epochs=1)
    assert result.fit.bias == np.random.RandomState(4).rand(4)[-1]


def test_weights_that_recur_by_chance_are_no_cycle():
    rule = own("neuron", f"{IMPORTS}{UPDATE}    return weights, random.choice([1, 2])")
    assert result_of("and", **rule, epochs=5).outcome == "epoch_limit"


def test_a_library_that_draws_on_its_first_import_changes_nothing(monkeypatch):
    write("site-packages/noisy_library.py", "import random\nrandom.random()")
    monkeypatch.syspath_prepend(Path("site-packages").resolve())
    rule = own("neuron", f"import random, noisy_library\n{UPDATE}    return x, random.random()")
    assert len({result_of("and", **rule, epochs=1).fit.bias for _ in range(2)}) == 1
    del sys.modules["noisy_library"]


def test_threads_do_not_mix_and_the_callers_numbers_are_left_alone():
    source = f"{IMPORTS}import time\n{UPDATE}    time.sleep(1e-4)\n"
    rule = own("neuron", source + "    return weights + np.random.rand(), bias + random.random()")

    def weights(seed):
        return result_of("and", **rule, epochs=5, seed=seed).weights_and_bias.tolist()

    alone = [weights(seed) for seed in range(6)]
    np.random.seed(7)
    random.seed(7)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(weights, range(6))) == alone
    assert np.random.rand() == np.random.RandomState(7).rand()
    assert random.random() == random.Random(7).random()
    assert np.random.default_rng is np.random._generator.default_rng


def test_scoring_and_recording_do_not_disturb_an_activation():
    result = result_of(cloud(), **own("activation", NOISY_ACTIVATION), epochs=3, learning_rate=0.01)
    x, y = result.data.examples.x, result.data.examples.y
    more = Examples(np.vstack([x, x]), np.tile(y, 2), (30, 40, 60))
    assert fit(result.spec.learner, more).layer.tolist() == result.fit.layer.tolist()
    (trace,) = replay_layer(result.spec, result.data, Recording(1000))
    assert trace.after[-1].tolist() == result.weights_and_bias.tolist()


def test_an_activation_is_not_executed_again_for_each_epoch():
    activation = own("activation", EXECUTIONS + "def activate(z): return z, 1")
    result_of("and", **activation, epochs=50)
    assert Path("executions").read_text() == ".."  # to train, and to score


def test_prediction_has_the_activation_that_trained():
    write("a.py", IMPORTS + "k = np.random.rand()\ndef activate(z): return k + z, 1")
    run = runner.run("activation=custom", "activation.file=a.py", "seed=3", "training.epochs=0")
    (k,) = set(run.outputs(CORNERS).tolist())
    assert run.metrics["train_loss"] == pytest.approx((3 * k**2 + (1 - k) ** 2) / 8)


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("at_import", [False, True])
def test_random_data_is_drawn_for_each_seed_and_trial(draw, at_import):
    spec = data_with("first", f"first = {draw}") if at_import else data_with(draw)

    def cells():
        pairs = [(0, 0), (0, 1), (1, 0)]
        return [preparation.prepare(spec, *pair).examples.x[0, 0] for pair in pairs]

    first = cells()
    preparation.forget()
    assert cells() == first
    assert len(set(first)) == 3
    assert preparation.load_table(spec, 1).is_drawn


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("0.5", 0.5),
        ("np.random.seed(4) or np.random.rand()", np.random.RandomState(4).rand()),
        ("random.seed(4) or random.random()", random.Random(4).random()),
        ("np.random.RandomState(4).rand()", np.random.RandomState(4).rand()),
        ("default_rng(4).random()", np.random.default_rng(4).random()),
    ],
)
def test_other_data_is_loaded_once(cell, value):
    spec = data_with(cell, EXECUTIONS)
    for seed in range(3):
        table = preparation.prepare(spec, seed, trial=seed).table
        assert (table.x[0, 0], table.is_drawn) == (pytest.approx(value, rel=1e-14), False)
    assert Path("executions").read_text() == "."


@pytest.mark.parametrize(("name", "is_drawn"), [("blobs", True), ("line", True), ("and", False)])
def test_a_table_says_whether_it_is_drawn(name, is_drawn):
    assert result_of(name, epochs=0).data.table.is_drawn is is_drawn


def test_a_file_read_at_import_is_read_on_each_call():
    for cell in (1, 2):
        write("cell.txt", str(cell))
        spec = data_with("cell", "cell = float(np.loadtxt('cell.txt'))")
        assert preparation.load_table(spec, 0).x[0, 0] == cell


@pytest.mark.parametrize("name", ["my_helper", "my_folder.helper"])
def test_a_helper_is_never_stale_and_the_callers_copy_stays(name, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    path = write(name.replace(".", "/") + ".py", "cell = 0")
    callers = importlib.import_module(name)
    try:
        for cell in (1, 2):  # the same size, and mostly the same second
            write(path, f"cell = {cell}")
            spec = data_with("cell", f"from {name} import cell")
            assert preparation.load_table(spec, 0).x[0, 0] == cell
            rule = own("neuron", f"{UPDATE}    import {name}\n    return weights, {name}.cell")
            assert result_of("and", **rule, epochs=1).fit.bias == cell
        assert (sys.modules[name], callers.cell) == (callers, 0)
    finally:
        for imported in {name, name.partition(".")[0]}:
            del sys.modules[imported]


@pytest.mark.system
def test_random_code_is_exported_verified_and_reported(store):
    data_with("np.random.rand()", "import scipy.stats")
    write("a.py", NOISY_ACTIVATION)
    write("r.py", IMPORTS + COUNTING.replace("weights, calls", "weights + random.random(), -calls"))
    data = ["dataset=custom", "dataset.file=data.py", "dataset.test_fraction=0.5"]
    code = ["activation=custom", "activation.file=a.py", "neuron=custom", "neuron.file=r.py"]
    neuron("run", "-m", *data, *code, "seed=0,1", "repeats=2", "training.epochs=3")
    neuron("export", "last", "-o", "b.zip")
    (row,) = records(neuron("verify", "b.zip", "--run-code", "--format", "csv"))
    assert row["verdict"] == "identical"


@pytest.mark.parametrize(
    "source",
    [
        PERCEPTRON_RULE,
        COUNTING,
        NOISY_ACTIVATION,
        "import math\nfrom scipy.special import expit\nfrom numpy import linalg",
        "import numpy as np\ndef load(): return np.random.RandomState(0).rand(4, 2), [0, 1] * 2",
    ],
)
def test_self_contained_code(source):
    assert is_self_contained(write("mine.py", source))


@pytest.mark.parametrize(
    "source",
    [
        "def update(): return open('rate.txt').read()",
        "import numpy as np\nk = np.loadtxt('k.txt')",
        "from numpy import load as read",
        "from numpy import *\nk = fromfile('k')",
        "import scipy.io",
        "def update():\n    import helper",
        "from . import helper",
        "__import__('helper')",
        "from os import environ",
        "import time",
        "from pathlib import Path",
        "import pandas",
        "import numpy as np\nrng = np.random.RandomState()",
        "from random import Random\nrng = Random(None)",
        "def update(",
    ],
)
def test_code_that_may_read_something(source):
    assert not is_self_contained(write("mine.py", source))


@pytest.mark.system
def test_a_sweep_reuses_only_self_contained_code(store):
    def stored_runs_after(rule):
        write("r.py", rule)
        neuron("run", "-m", "neuron=custom", "neuron.file=r.py", "seed=0,1", "analysis=none")
        return len(store.results())

    assert [stored_runs_after(PERCEPTRON_RULE) for _ in range(2)] == [2, 2]
    assert [stored_runs_after("import os" + PERCEPTRON_RULE) for _ in range(2)] == [4, 6]


def test_a_file_that_a_library_loaded_by_its_path_stays_among_the_modules(monkeypatch):
    spec = importlib.util.spec_from_file_location("model_1234", write("model.py", ""))
    monkeypatch.setitem(sys.modules, spec.name, importlib.util.module_from_spec(spec))
    with isolated(0):
        assert spec.name in sys.modules


def test_the_code_of_an_mlflow_model_is_not_taken_for_the_users(monkeypatch):
    """A thread that logs a model imports it while another runs the user's code."""
    from runner.tracking.models import _copy_code

    name = _copy_code(Path.cwd()).name
    monkeypatch.syspath_prepend(Path.cwd())
    package = importlib.util.module_from_spec(importlib.util.find_spec(name))
    monkeypatch.setitem(sys.modules, name, package)
    with isolated(0):
        assert name in sys.modules
