"""A plain function as the rule or the activation."""

import functools
import inspect

import pytest
from support import inside, records, write

import runner

X = [[0, 0], [0, 1], [1, 0], [1, 1]]


def my_rule(weights, bias, x, target, learning_rate, factor=1):
    step = factor * learning_rate * (target - (weights @ x + bias >= 0))
    return weights + step * x, bias + step


def times(factor):
    return lambda *arguments: my_rule(*arguments, factor)


@pytest.mark.parametrize("keyword", ["neuron", "rule"])
def test_a_function_is_the_rule(keyword):
    run = runner.run(**{keyword: my_rule})
    assert (list(run.weights), run.bias, list(run.predict(X))) == ([2, 1], -3, [0, 0, 0, 1])
    assert run.trace.equals(runner.run().trace)


def test_rule_leaves_neuron_free_for_its_settings():
    run = runner.run(rule=my_rule, neuron={"weights": [2, 1], "bias": -3})
    assert run.metrics["updates"] == 0


def test_a_sweep_over_functions_and_names():
    neurons = [times(2), times(3), functools.partial(my_rule, factor=5), "perceptron"]
    found = runner.sweep(neuron=neurons, seed=[0, 1])
    assert list(found.table.neuron) == ["lambda", "lambda_2", "my_rule", "perceptron"]
    assert [run.bias for run in found.runs] == [-6, -6, -9, -9, -15, -15, -3, -3]
    assert "@" not in found.table.to_csv() + found.answer


def test_a_function_with_a_built_in_name_stays_apart():
    def perceptron(*arguments):
        return my_rule(*arguments, 2)

    found = runner.sweep(neuron=[perceptron, "perceptron"])
    assert list(found.table.neuron) == ["perceptron_2", "perceptron"]


def test_a_function_is_the_activation(store):
    shared = {"training": {"learning_rate": 0.1, "epochs": 9}, "analysis": "none"}
    own = runner.run(activation=lambda z: (z, 1), track=True, **shared)
    assert own.outputs(X) == pytest.approx(runner.run(neuron="adaline", **shared).outputs(X))
    assert not store.client.get_run(own.run_id).outputs.model_outputs


def test_an_error_points_at_the_users_line():
    def broken(weights, bias, x, target, learning_rate):
        return weights / x[2], bias

    line = inspect.getsourcelines(broken)[1] + 1
    with pytest.raises(runner.Failure, match=rf"broken, line {line}: IndexError.*\n +return weig"):
        runner.run(rule=broken)


def test_a_stored_run_is_never_reused_nor_bundled(store):
    factor = [1]

    def rule(*arguments):
        return my_rule(*arguments, factor[0])

    for factor[0] in (1, 2):
        found = runner.sweep(rule=rule, seed=[0, 1], track=True, analysis="none")
        assert found.best.bias == -3 * factor[0]
    ids = [run.info.run_id for run in store.results()]
    assert [row["runs"] for row in records(inside("compare", *ids, "--format", "csv"))] == [
        "2",
        "2",
    ]
    assert "neuron=custom neuron.file=FILE" in inside("export", "-o", "a.zip", status=2).stderr
    (row,) = records(inside("predict", "last", write("a.csv", "x1,x2\n1,1\n"), "--format", "csv"))
    assert row["class"] == "1"


def test_a_function_that_has_changed_gives_no_other_steps():
    factor = [1]
    run = runner.run(rule=lambda *arguments: my_rule(*arguments, factor[0]))
    figures = run.figures
    factor[0] = 2
    for use in (lambda: run.trace, lambda: figures["boundary"]):
        with pytest.raises(runner.BadInput, match="gives other weights"):
            use()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rule": lambda w: w}, r"must take \(weights, bias, x, target, learning_rate\)"),
        ({"rule": "perceptron"}, "rule must be a function"),
        ({"rule": my_rule, "neuron": "sigmoid"}, "Keep one"),
        ({"rule": my_rule, "neuron.file": "a.py"}, "given twice"),
        ({"neuron": [my_rule, "sigmoid"]}, "Use runner.sweep"),
        ({"dataset": my_rule}, "call it and pass data="),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(runner.BadInput, match=message):
        runner.run(**settings)
