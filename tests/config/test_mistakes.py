"""A mistyped setting gets its cause, and advice that works when pasted."""

import random
import re
import shlex

import pytest
from support import write

from runner.config.grid import parse_axes
from runner.config.plan import make_plan
from runner.errors import BadInput

RATE = "training.learning_rate"
TABLE = ["dataset=file", "dataset.path=t.csv"]


def refusal(*words):
    with pytest.raises(BadInput) as caught:
        make_plan([], True, values=parse_axes(words))
    return str(caught.value)


@pytest.fixture(autouse=True)
def table():
    write("t.csv", "a,b,y\n" + "".join(f"{i % 7},{i % 5},{i % 2}\n" for i in range(40)))


@pytest.mark.parametrize(
    ("typed", "advised"),
    [
        (f"{RATE}=0.1, 0.2", f"{RATE}=0.1,0.2"),
        (f"{RATE}=0.1 ,0.2 seed=1", f"{RATE}=0.1,0.2"),
        (f"{RATE}=[0.1, 0.2]", f"{RATE}=0.1,0.2"),
        (f"{RATE}=[0.1,0.2]", f"{RATE}=0.1,0.2"),
        (f"{RATE}=(0.1,0.2)", f"{RATE}=0.1,0.2"),
        (f"{RATE}=0.1;0.2", f"{RATE}=0.1,0.2"),
        (f"{RATE}=0.1,,0.2", f"{RATE}=0.1,0.2"),
        (f"{RATE}=0,1", f"{RATE}=0.1"),
        (f"{RATE}=0,1, 0,2", f"{RATE}=0.1,0.2"),
        (f"{RATE}=0,1;0,05", f"{RATE}=0.1,0.05"),
        (f"{RATE}=logrange(0.001,1)", f"{RATE}=0.001,0.01,0.1,1"),
        (f"{RATE}=logrange(0.01, 1, 3)", f"{RATE}=0.01,0.1,1"),
        (f"{RATE}=np.logspace(-2,0,num=3)", f"{RATE}=0.01,0.1,1"),
        (f"{RATE}=logspace(0.01,1,3)", f"{RATE}=0.01,0.1,1"),
        (f"{RATE}=linspace(0.1,0.5,3)", f"{RATE}=0.1,0.3,0.5"),
        (f"{RATE}=np.arange(0.1,0.4,0.1)", f"{RATE}=range(0.1,0.4,0.1)"),
        (f"{RATE}=loguniform(0.01,1)", f"{RATE}=tag(log,interval(0.01,1))"),
        ("training.l2=0,01", "training.l2=0.01"),
        ("training.epochs=1,000", "training.epochs=1000"),
        ("training.epochs 5", "training.epochs=5"),
        ("training.epochs: 5", "training.epochs=5"),
        ("dataset=xor seed = 1", "seed=1"),
        ("seed= 1", "seed=1"),
        ("seed =1", "seed=1"),
        ("seed==1", "seed=1"),
        ("seed=1 2 3", "seed=1,2,3"),
        ("seed=1, 2, 3", "seed=1,2,3"),
        ("seed=range(1,3", "seed=range(1,3)"),
        ("seed=range(1,3))", "seed=range(1,3)"),
        ("seed=range(1, 9, step=4)", "seed=range(1,9,step=4)"),
        ("seed=list(range(3))", "seed=range(3)"),
        ("dataset=and, or", "dataset=and,or"),
        ("dataset=[and, or]", "dataset=and,or"),
        ("neuron.weights=[0.3, 0.1]", "neuron.weights=[0.3,0.1]"),
        ("neuron.weights=[1,2", "neuron.weights=[1,2]"),
        ("neuron.weights=[1,2)", "neuron.weights=[1,2]"),
        ("neuron.weights=(1,2)", "neuron.weights=[1,2]"),
        ("neuron.bias=\N{MINUS SIGN}1", "neuron.bias=-1"),
    ],
)
def test_advice_can_be_pasted(typed, advised):
    needs_m, _, pasted = refusal(*typed.split()).partition(" Write")[2].partition(": ")
    assert shlex.split(pasted) == [advised]
    assert make_plan([advised], multirun=bool(needs_m)).jobs


@pytest.mark.parametrize(
    ("typed", "advised"),
    [
        ("dataset.features=[a, b]", "dataset.features=[a,b]"),
        ("dataset.features=[é,b]", 'dataset.features=["é",b]'),
        ("dataset.target=is ill", "dataset.target=is ill"),
        ("dataset.label=y", "dataset.target=y"),
    ],
)
def test_advice_on_columns(typed, advised):
    assert shlex.split(refusal(*TABLE, *typed.split()).partition("Write: ")[2]) == [advised]
    assert make_plan([*TABLE, advised]).jobs


@pytest.mark.parametrize("values", ["logspace(-2,-1,2)", "0,01; 0,1", "[0,01, 0,1]", "0.01,0.1,"])
def test_advice_for_a_grid_is_yaml(values):
    write("lab.yaml", f"variants:\n  - {RATE}: {values}")
    write("lab.yaml", "variants:\n  - " + refusal("experiment=lab.yaml").partition("Write: ")[2])
    jobs = make_plan(["experiment=lab.yaml"]).jobs
    assert [job.spec.learner.training.learning_rate for job in jobs] == [0.01, 0.1]


@pytest.mark.parametrize(
    ("value", "advice"),
    [("0,1", "Write 0.1 for"), ("0.1, 0.2", "under hydra.sweeper"), ("range(1,3)", "under hydra")],
)
def test_several_values_outside_a_grid(value, advice):
    write("lab.yaml", f"{RATE}: {value}")
    assert advice in refusal("experiment=lab.yaml")


@pytest.mark.parametrize(
    "line", ["training.l2=0,1", f"{RATE}=1,5", "training.epochs=1,100", "seed=range(0,10)"]
)
def test_real_sweeps_are_not_taken_for_decimal_commas(line):
    assert len(make_plan([line], True).jobs) > 1


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("training.momentum", "neuron=custom"),
        ("training.momentun", "no momentum"),
        ("training.optimizer", "neuron=custom"),
        ("neuron.dropout", "neuron=custom"),
        ("neuron.hidden", "no hidden layers"),
        ("layers", "no hidden layers"),
        ("hidden_layer_sizes", "no hidden layers"),
        ("dataset.regression", "no regression"),
        ("training.warmup", "`neuron list`"),
        ("neuron.colour", "`neuron list`"),
    ],
)
def test_what_the_product_lacks_gets_no_guess(key, said):
    message = refusal(f"{key}=1")
    assert said in message
    assert "Did you mean" not in message


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("iterations=5", "training.epochs"),
        ("training.max_iter=5", "training.epochs"),
        ("n_epochs=5", "training.epochs"),
        ("training_epochs=5", "training.epochs"),
        ("training.lerning_rate=0.1", RATE),
        ("training.batch=4", "training.batch_size"),
        ("training.regularization=0.1", "training.l2"),
        ("training.weight_decay=0.1", "training.l2"),
        ("label=y", "dataset.target"),
        ("dataset.random_state=1", "seed"),
        ("training.seed=1", "seed"),
        ("neuron.bais=1", "neuron.bias"),
    ],
)
def test_synonyms_and_near_misses(typed, meant):
    assert refusal(*TABLE, typed).endswith(f"Did you mean {meant}?")
    assert make_plan([*TABLE, "neuron=sigmoid", f"{meant}={typed.partition('=')[2]}"]).jobs


@pytest.mark.parametrize(
    "typed", ["training.shuffle=true", "dataset.test_size=0.3", "test_size=0.3", "normalize=true"]
)
def test_advice_gives_the_value_where_that_differs_too(typed):
    advised = re.findall(r"[\w.]+=[\w.]*\w", refusal(*TABLE, typed).partition("rite")[2])
    assert make_plan([*TABLE, advised[0]]).jobs


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("folds: [2, 3", "bracket without"),
        ('dataset: "xor', "quote without"),
        ("folds=2", "`folds: 2`"),
        ("folds:2", "`folds: 2`"),
        ("\tfolds: 2", "a tab"),
        ("```", "Remove the lines"),
        ("  folds: 2", "Line it up"),
        ('dataset.path: "C:\\data.csv"', "backslash"),
        ("neuron.weights: [1,2],[3,4]", "more pair of brackets"),
    ],
)
def test_broken_yaml_gets_its_line_and_cause(line, cause):
    write("lab.yaml", f"seed: 1\n{line}\nrepeats: 2\n")
    assert re.search(f"line 2 is not valid YAML.*{cause}", refusal("experiment=lab.yaml"))


def test_no_text_shows_the_parser_or_a_traceback():
    pick = random.Random(0)
    pieces = [*"[](){},,;= '\"\\-.é", "0", "1", "01", "1e999", "range(", "logspace(", "a"]
    messages = []
    for _ in range(600):
        key = pick.choice([RATE, "seed", "dataset", "dataset.path", "neuron.weights", "x", ""])
        line = f"{key}={''.join(pick.choices(pieces, k=pick.randrange(7)))}"
        try:
            parse_axes(line.split())
        except BadInput as error:
            messages.append(str(error))
    assert len(messages) > 300
    assert not [text for text in messages if re.search("EOF|token|viable|expecting|Lexer", text)]
