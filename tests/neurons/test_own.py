"""A student's own update rule or activation."""

import re
from pathlib import Path

import numpy as np
import pytest
from naive import cloud, result_of

import runner
from runner.errors import BadInput, Failure

HEADER = "import numpy as np\n\ndef update(weights, bias, x, target, learning_rate):\n"
PERCEPTRON = """\
    error = target - (1 if weights @ x + bias >= 0 else 0)
    weights += learning_rate * error * x
    x *= 0  # must not reach the data
    return weights, bias + learning_rate * error
"""
DELTA = """\
    output = np.tanh(weights @ x + bias)
    step = learning_rate * (target - output) * (1 - output**2)
    return weights + step * x, bias + step
"""
SIGMOID = """\
import numpy as np

def activate(z):
    output = 1 / (1 + np.exp(-z))
    return output, output * (1 - output)
"""


def own(group, source):
    Path("mine.py").write_text(source)
    return {group: "custom", f"{group}_file": Path("mine.py").resolve()}


def assert_alike(found, expected):
    np.testing.assert_allclose(found.weights_and_bias, expected.weights_and_bias, atol=1e-12)
    assert found.metrics == pytest.approx(expected.metrics)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": "shuffle", "keep": "average"},
        {"order": "random_mistake", "keep": "pocket"},
        {"decay": 0.5, "class_weight": "balanced"},
        {"learn_bias": False, "weights": "normal", "max_updates": 20},
        {"validation_fraction": 0.3, "keep": "best_validation", "patience": 2},
    ],
    ids=str,
)
def test_the_perceptron_rule_gives_the_perceptrons_weights(options):
    options = options | {"learning_rate": 0.1, "epochs": 6}
    mine = result_of(cloud(), **own("neuron", HEADER + PERCEPTRON), **options)
    assert_alike(mine, result_of(cloud(), **options))


@pytest.mark.parametrize(("gate", "outcome"), [("and", "converged"), ("xor", "cycle")])
def test_it_ends_as_the_perceptron_does(gate, outcome):
    mine = result_of(gate, **own("neuron", HEADER + PERCEPTRON))
    assert mine.outcome == outcome
    assert_alike(mine, result_of(gate))


def test_it_is_given_pixels_from_0_to_1():
    options = {"max_train_rows": 30, "epochs": 1}
    mine = result_of("fashion", **own("neuron", HEADER + PERCEPTRON), **options)
    assert_alike(mine, result_of("fashion", **options))


def test_it_is_given_the_targets_of_its_activation():
    options = {"activation": "tanh", "epochs": 5}
    mine = result_of(cloud(), **own("neuron", HEADER + DELTA), **options)
    assert_alike(mine, result_of(cloud(), **options))


def test_a_rule_that_does_nothing_has_not_converged():
    assert result_of("and", **own("neuron", HEADER + "    return weights, bias")).outcome == "cycle"


def test_a_rule_that_gives_nan_has_diverged():
    result = result_of("and", **own("neuron", HEADER + "    return weights / 0, bias"))
    assert (result.outcome, result.weights_and_bias.tolist()) == ("diverged", [0, 0, 0])


@pytest.mark.parametrize("options", [{}, {"batch_size": 4, "l2": 0.1, "keep": "pocket"}], ids=str)
def test_a_sigmoid_written_out_gives_the_sigmoids_weights(options):
    options = options | {"learning_rate": 0.5, "epochs": 6}
    mine = result_of(cloud(), **own("activation", SIGMOID), **options)
    assert_alike(mine, result_of(cloud(), activation="sigmoid", loss="squared", **options))


def run_with(group, source):
    Path("mine.py").write_text(source)
    return runner.run(f"{group}=custom", f"{group}.file=mine.py")


@pytest.mark.parametrize(
    ("group", "source", "error", "message"),
    [
        ("neuron", HEADER + "    a = 1\n    return wieghts, bias", Failure, "line 5: NameError"),
        ("neuron", HEADER + "    return np.dot(x, [1]), bias", Failure, "line 4: ValueError"),
        ("neuron", HEADER + "    raise SystemExit", Failure, "line 4: SystemExit"),
        ("neuron", HEADER + "    return weights bias", BadInput, "line 4: SyntaxError"),
        ("neuron", "\nimport nompy", BadInput, "line 2: ModuleNotFoundError"),
        ("activation", "def activate(z):\n    return z.slope", Failure, "line 2: AttributeError"),
    ],
)
def test_an_error_shows_the_students_line(group, source, error, message):
    with pytest.raises(error, match=f"mine.py, {message}") as caught:
        run_with(group, source)
    assert str(caught.value).endswith(source.splitlines()[-1].strip())


@pytest.mark.parametrize("source", ["", "update = 3", "def update(weights, x): pass"])
def test_a_missing_function_is_named_with_its_parameters(source):
    wanted = "must define a function update(weights, bias, x, target, learning_rate)"
    with pytest.raises(BadInput, match=re.escape(wanted)):
        run_with("neuron", source)


@pytest.mark.parametrize(
    "returned",
    [
        "None",
        "weights",
        "bias, weights",
        "weights[:1], bias",
        "weights, None",
        "weights, bias, 0",
        "['a', 'b'], bias",
        "[None, None], bias",
    ],
)
def test_a_rule_that_returns_the_wrong_thing(returned):
    with pytest.raises(Failure, match="`return weights, bias`: 2 numbers and one number"):
        run_with("neuron", f"{HEADER}    return {returned}")


@pytest.mark.parametrize("returned", ["None", "z", "z, None", "z, 1, 0", "z, [1, 2]"])
def test_an_activation_that_returns_the_wrong_thing(returned):
    with pytest.raises(Failure, match="must end with `return output, slope`"):
        run_with("activation", f"def activate(z): return {returned}")
