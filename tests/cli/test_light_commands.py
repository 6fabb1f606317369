"""The commands that need no store."""

import subprocess
import sys

import pytest
from support import NEURON, inside, neuron, write

from runner.cli.choices import candidates
from runner.datasets import DATASETS
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.rules import NEURONS

LECTURE = ["--inputs", "4,0.2,2", "--weights", "0.8,0.5,0.3", "--bias", "0.5", "--threshold", "3"]


def test_explain_works_the_lectures_example():
    said = neuron("explain", *LECTURE).stdout
    assert "z = 3.2 + 0.1 + 0.6 + 0.5 = 4.4\n4.4 >= 3, so the output is 1." in said
    assert "the bias is -2.5" in said
    assert "sigmoid(4.4) = 0.98787" in said
    assert "sigmoid(1.4) = 0.80218" in said


@pytest.mark.parametrize(
    ("tie", "verdict"),
    [("one", "0 >= 0, so the output is 1"), ("zero", "0 <= 0, so the output is 0")],
)
def test_explain_sees_a_tie_that_floats_miss(tie, verdict):
    words = ["--inputs", "1,1", "--weights", "0.1,0.2", "--bias", "-0.3", "--tie", tie]
    assert verdict in inside("explain", *words).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("explain", "--inputs", "1,2", "--weights", "1"), "2 inputs and 1 weight."),
        (("explain", "--inputs", "1,x", "--weights", "1,2"), "--inputs must be numbers"),
        (("comapre",), "Did you mean compare?"),
        (("dataset=xor",), "Did you mean: neuron run dataset=xor"),
        (("compare",), "Start with `neuron run`"),
        (("ui",), "Start with `neuron run`"),
        (("verify", "none.zip"), "There is no file none.zip"),
    ],
)
def test_mistakes(words, message):
    assert message in inside(*words, status=2).stderr


def test_list_and_help_show_what_exists():
    write("experiments/mine.yaml", "# My own lab.\ndataset: xor")
    listed, helped = inside("list").stdout, neuron("--help").stdout
    for name in (*NEURONS, *ACTIVATIONS, *set(DATASETS) - {"arrays"}, "lectures", "mine"):
        assert f"\n  {name} " in listed
        assert name in helped.split()
    assert "My own lab." in listed


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("neuron ex", ["explain", "export"]),
        ("neuron run dataset=and,x", ["dataset=and,xnor", "dataset=and,xor"]),
        ("neuron run training.ep", ["training.epochs="]),
        ("neuron run training.keep=p", ["training.keep=pocket"]),
        ("neuron compare --so", ["--sort"]),
    ],
)
def test_completion(line, expected):
    assert candidates(line) == expected


def test_completion_in_bash():
    script = """
        PATH="$(dirname "$0"):$PATH"; eval "$(neuron -sc install=bash)"
        COMP_LINE="neuron run neuron=ada" COMP_WORDS=(neuron run neuron=ada) COMP_CWORD=2
        COMP_POINT=${#COMP_LINE}
        $(complete -p neuron | grep -o '[^ ]*_completion') 2>/dev/null; echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(
        ["bash", "-c", script, NEURON], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["neuron=adaline"]


@pytest.mark.parametrize("words", [["--help"], ["list"], ["explain", *LECTURE], ["run", "sede=1"]])
def test_they_import_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "runner", *words]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    imported = {line.split()[-1] for line in lines}
    assert "runner.cli.main" in imported
    assert not imported & {"mlflow", "numba", "pandas", "matplotlib", "scipy"}
