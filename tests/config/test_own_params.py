"""Keyword arguments for a student's function are settings like any other."""

import json
import shlex

import pandas as pd
import pytest
from support import inside, write

import runner
from runner.config.params import command_for, params_of
from runner.config.plan import make_plan
from runner.config.spec import resolve
from runner.errors import BadInput
from runner.model.prediction import Predictor
from runner.runs.compute import compute
from runner.runs.fingerprint import Fingerprinter
from runner.runs.records import result_document

RULE = ["neuron=custom", "neuron.file=own.py"]
OWN = """
def update(weights, bias, x, target, learning_rate, pull, flip=False, kind="", sizes=()):
    step = pull * (target - (weights @ x + bias >= 0))
    return weights + step * x, bias + step

def activate(z, gains):
    return gains[0] * z, gains[0]
"""


@pytest.fixture(autouse=True)
def own_file(in_empty_folder):
    write("own.py", OWN)


def arguments(plan):
    return [job.spec.learner.neuron.params.arguments() for job in plan.jobs]


def test_each_keeps_its_type_in_the_command_and_the_stored_config():
    words = ["pull=2", "flip=true", "kind='7'", "sizes=[1.0,[a,2]]"]
    plan = make_plan([*RULE, *(f"neuron.params.{word}" for word in words)])
    wanted = "[{'flip': True, 'kind': '7', 'pull': 2, 'sizes': [1.0, ['a', 2]]}]"
    (job,) = plan.jobs
    assert repr(arguments(plan)) == wanted
    assert repr(arguments(make_plan(shlex.split(command_for(job.spec, job.chosen))[2:]))) == wanted
    assert resolve(json.loads(json.dumps(job.spec.as_config()))) == job.spec
    assert resolve(job.as_written()) == job.spec
    assert params_of(job.spec)["neuron.params.pull"] == "2"


def test_the_command_lays_its_params_over_those_of_a_file():
    write("conf/neuron/custom.yaml", "file: ../../own.py\nparams: {pull: 1, kind: a, sizes: [1]}")
    plan = make_plan(["neuron=custom", "neuron.params.pull=0,0.5", "neuron.params.kind=null"], True)
    assert arguments(plan) == [{"pull": 0, "sizes": [1]}, {"pull": 0.5, "sizes": [1]}]
    job = plan.jobs[1]
    assert make_plan(shlex.split(command_for(job.spec, job.chosen))[2:]).jobs[0].spec == job.spec
    prints = [Fingerprinter().identify(job) for job in plan.jobs]
    assert prints[0][0] != prints[1][0]


def test_from_python_a_list_is_a_value_in_a_run_and_is_swept_in_a_sweep():
    def rule(weights, bias, x, target, learning_rate, to):
        return weights, sum(to) if isinstance(to, list) else to

    assert runner.run({"neuron.params.to": [1, 2]}, rule=rule).bias == 3
    runs = runner.sweep({"neuron.params.to": [1, 2]}, rule=rule)
    assert sorted(run.bias for run in runs.runs) == [1, 2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", r"parameter pull of update\(\) in own.py has no value. Add neuron.params.pull="),
        ("neuron.params.pul=1", r"no parameter pul. Did you mean neuron.params.pull\?"),
        ("neuron.params.learning_rate=1", "this program fills that parameter"),
        ("neuron.params.pull=1 neuron.params.flip=no", "flip must be true or false"),
        ("neuron.params.pull=inf", "neuron.params.pull must be a finite number"),
        ("neuron.params.pull.a=1", "neuron.params.pull must be"),
        ("neuron.params.a-b=1", "cannot name an argument"),
        ("neuron.params=3", r"neuron.params.NAME=VALUE"),
        ("neuron.pull=3", "An argument of your function is neuron.params.pull"),
        ("activation.params.a=1", "use activation=custom"),
        ("dataset.params.a=1", "use dataset=custom"),
        ("neuron=sigmoid neuron.file=null neuron.params.a=1", "neuron.params has no effect"),
    ],
)
def test_mistakes_are_refused_before_training(words, message):
    with pytest.raises(BadInput, match=message):
        Fingerprinter().identify(make_plan([*RULE, *words.split()]).jobs[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [("0,9", "Write 0.9"), ("0,0.5,0.9", "hydra.sweeper.params"), ("range(1,4)", "To sweep")],
)
def test_numbers_in_a_file_are_not_taken_for_text(text, message):
    write("lab.yaml", f"neuron: {{name: custom, file: own.py}}\nneuron.params.pull: {text}")
    with pytest.raises(BadInput, match=message):
        make_plan(["experiment=lab.yaml"])


@pytest.mark.parametrize(
    "word",
    ["neuron.hidden=2", "neuron.layers=[4,3]", "neuron.layer=2", "neuron=mlp", "model.hidden=3"],
)
def test_hidden_layers_stay_out(word):
    with pytest.raises(BadInput, match="one neuron or one layer, so it has no hidden layers"):
        make_plan([word])


@pytest.mark.parametrize(
    ("values", "kind"), [("interval(0,3)", float), ("int(interval(0,3))", int)]
)
def test_a_search_picks_reals_unless_it_is_told_otherwise(values, kind):
    words = [f"neuron.params.pull={values}", "dataset=blobs", "dataset.size=12", "folds=2"]
    found = runner.sweep(*RULE, *words, "search.trials=2", "training.epochs=1", analysis="none")
    assert {type(run.config["neuron"]["params"]["pull"]) for run in found.runs} == {kind}


def test_the_served_model_passes_an_activations_params():
    from runner.tracking.served import ServedNeuron

    words = ["activation=custom", "activation.file=own.py", "activation.params.gains=[3]"]
    start = ["neuron.weights=[1,2]", "training.epochs=0"]
    (job,) = make_plan([*words, *start]).jobs
    description = Predictor(result_document(compute(job.spec), job.chosen)).description()
    rows = pd.DataFrame({"x1": [1.0], "x2": [1.0]})
    assert ServedNeuron(json.dumps(description)).predict(None, rows)["output"].tolist() == [9]


@pytest.mark.system
def test_a_sweep_is_stored_exported_and_marked(store):
    head = "neuron: {name: custom, file: own.py}\nanalysis: none\n"
    expect = "expect:\n  - {when: {neuron.params.pull: 1.0}, updates: 11}\n"
    write("lab.yaml", f"{head}{expect}hydra.sweeper.params:\n  neuron.params.pull: [0, 1]")
    assert "neuron.params.pull" in inside("run", "experiment=lab.yaml").stdout
    assert {run.data.params["neuron.params.pull"] for run in store.results()} == {"0", "1"}
    inside("export", "last", "-o", "mine.zip")
    write("free.yaml", f"{head}free: [neuron.params.pull]")
    write("fixed.yaml", head)
    marking = ["verify", "mine.zip", "--run-code", "--against"]
    inside(*marking, "lab.yaml")
    inside(*marking, "free.yaml")
    assert "neuron.params.pull is" in inside(*marking, "fixed.yaml", status=1).stdout
