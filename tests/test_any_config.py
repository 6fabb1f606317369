"""Any config that the schema can spell either runs or is refused with a message."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PERCEPTRON_RULE, write

import runner
from runner.config.folders import GROUPS
from runner.config.spec import all_settings
from runner.datasets import DATASETS
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.rules import NEURONS

VALUES = [
    *(
        "0",
        "1",
        "2",
        "3",
        "-1",
        "0.5",
        "0.05",
        "0.95",
        "1e-300",
        "1e300",
        "-1e300",
        "nan",
        "null",
        "true",
    ),
    *("x", "''", "[]", "[0,1]", "[1e300,-1e300]", "[[0,1],[1,1]]", "{a:1}", "table.csv", "own.py"),
]
NEEDS = {
    "dataset=boolean": ["dataset.function=6"],
    "dataset=points": ["dataset.x=[[0.5,1],[2,-1],[0,0]]", "dataset.y=[0,1,1]"],
    "dataset=file": ["dataset.path=table.csv"],
    "dataset=custom": ["dataset.file=own.py"],
    "dataset=fashion": ["dataset.max_train_rows=50"],
    "neuron=custom": ["neuron.file=own.py"],
    "activation=custom": ["activation.file=own.py"],
}
OWN = f"""{PERCEPTRON_RULE}
def activate(z):
    return z / (1 + abs(z)), 1 / (1 + abs(z)) ** 2

def load():
    return [[i % 4, i % 3] for i in range(20)], [i % 2 for i in range(20)]
"""
KEYS = [
    key for key in all_settings() if not key.startswith("tracking.") and not key.endswith(".name")
]


def accepted(key):
    def takes(text):
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        try:
            return all_settings()[key].allowed.convert(value) is not NotImplemented
        except ValueError:
            return False

    return [*all_settings()[key].allowed.words, *filter(takes, VALUES)]


@st.composite
def commands(draw):
    words = ["training.epochs=3", "analysis=all"]
    for group, registry in zip(GROUPS, (DATASETS, NEURONS, ACTIVATIONS), strict=True):
        if group == "dataset" or draw(st.booleans()):
            words.append(f"{group}={draw(st.sampled_from(sorted(registry)))}")
            words += NEEDS.get(words[-1], [])
    common = [key for key in KEYS if key.startswith(("training.", "neuron.")) or "." not in key]
    for key in draw(st.lists(st.sampled_from(KEYS + 2 * common), max_size=4)):
        pool = accepted(key) if draw(st.integers(0, 9)) else []
        words.append(f"{key}={draw(st.sampled_from(pool or VALUES))}")
    return words


@pytest.mark.system
def test_it_runs_or_is_refused():
    write("own.py", OWN)
    write(
        "table.csv", "a,b,y\n" + "".join(f"{i / 4},{'uv'[i % 3 > 0]},{i % 2}\n" for i in range(20))
    )
    ran = []

    @settings(max_examples=600)
    @given(commands())
    def attempt(words):
        try:
            run = runner.run(words)
        except runner.BadInput as refusal:
            assert str(refusal).strip()
        else:
            assert all(map(math.isfinite, (*run.weights, run.bias, *run.metrics.values())))
            assert run.diagnosis
            ran.append(run.config)

    attempt()
    assert len(ran) > 120  # refusing everything would be no answer
    assert {config["neuron"]["name"] for config in ran} == set(NEURONS)
