"""Every training option, alone and combined, against the naive loop."""

import random

import numpy as np
import pytest
from naive import CORNERS, Neuron, cloud, result_of

STEPS = [{"activation": "step"}, {"activation": "threshold", "threshold": 0.3}]
SLOPES = [
    {"activation": "sigmoid"},
    {"activation": "sigmoid", "loss": "squared"},
    {"activation": "tanh"},
    {"activation": "relu"},
    {"activation": "linear"},
    {"activation": "linear", "targets": "bipolar"},
]
COMMON = {
    "order": ["shuffle", "shuffle_once"],
    "batch_size": [4, 7, 1000, "all"],
    "keep": ["pocket", "average", "best_validation"],
    "l2": [0.05],
    "decay": [0.5],
    "class_weight": ["balanced", [0.5, 2]],
    "patience": [1, 2],
    "max_updates": [1, 5, 40],
    "weights": ["uniform", "normal"],
    "bias": [-0.2],
    "learn_bias": [False],
}


def options_for(kind):
    if kind in STEPS:
        orders = [*COMMON["order"], "random_mistake"]
        return COMMON | {"order": orders, "margin": [0.25], "tie": ["zero", "mistake"]}
    steepness = {"steepness": [2.5]} if kind["activation"] == "sigmoid" else {}
    return COMMON | {"tolerance": [0.03, 0.3]} | steepness


def assert_agrees(table, options, validates=False):
    options = {"learning_rate": 0.1, "epochs": 8} | options
    validates = validates or options.get("keep") == "best_validation"
    result = result_of(table, **options, validation_fraction=0.3 * validates)
    parts = {
        name: tuple(np.array(column)[result.data.rows[rows]].tolist() for column in table)
        for name, rows in result.data.examples.parts.items()
    }
    exact = options["activation"] in ("step", "threshold") and not {"l2", "decay"} & set(options)
    expected = Neuron(exact=exact, **options).train(*parts["train"], parts.get("validation"))

    assert result.outcome == expected.outcome, options
    assert result.curves["epoch_updates"][1:].tolist() == expected.updates, options
    assert (result.fit.updates, result.fit.epochs) == (sum(expected.updates), len(expected.updates))
    for found, wanted in (
        (result.weights_and_bias, expected.weights),
        (np.c_[result.curves["train_accuracy"], result.curves["train_loss"]], expected.curve),
    ):
        np.testing.assert_allclose(
            found, np.array(wanted, float), 1e-10, 1e-13, err_msg=str(options)
        )
    # What the metrics are computed from belongs to the weights that are returned.
    z = result.data.examples.real() @ result.fit.weights + result.fit.bias
    np.testing.assert_allclose(result.fit.z, z - options.get("threshold", 0), atol=1e-12)
    return result


@pytest.mark.parametrize(
    ("kind", "key"),
    [(kind, key) for kind in STEPS + SLOPES for key in options_for(kind)],
    ids=lambda value: value if isinstance(value, str) else "-".join(map(str, value.values())),
)
def test_each_option_alone(kind, key):
    for value in options_for(kind)[key]:
        assert_agrees(cloud(rows=18), kind | {key: value})


@pytest.mark.parametrize("seed", range(12))
def test_options_in_random_combinations(seed):
    source = random.Random(seed)
    for _ in range(20):
        kind = source.choice(source.choice([STEPS, SLOPES]))
        chosen = {
            k: source.choice(v) for k, v in options_for(kind).items() if source.random() < 0.4
        }
        if chosen.get("order") == "random_mistake":
            chosen.pop("batch_size", None)
        if "weights" in chosen:
            chosen["spread"] = source.choice([0.1, 1.5])
        table = cloud(rows=18, gap=source.choice([0.6, 2]), seed=source.randrange(1000))
        options = kind | chosen | {"seed": source.randrange(1000)}
        assert_agrees(table, options, validates=source.random() < 0.3)


@pytest.mark.parametrize(
    ("y", "options", "outcome"),
    [
        ([0, 1, 1, 1], {}, "converged"),
        ([0, 1, 1, 1], {"epochs": 0}, "evaluated"),
        ([0, 0, 0, 1], {"epochs": 5}, "epoch_limit"),  # all right, but no clean epoch yet
        ([0, 0, 0, 1], {"max_updates": 4}, "update_limit"),
        ([0, 1, 1, 0], {}, "cycle"),
        ([0, 1, 1, 0], {"order": "shuffle_once"}, "cycle"),
        ([0, 1, 1, 0], {"order": "shuffle"}, "epoch_limit"),
        ([0, 1, 1, 0], {"patience": 3}, "stalled"),
        ([0, 1, 1, 0], {"activation": "sigmoid"}, "completed"),
        ([0, 1, 1, 0], {"activation": "sigmoid", "tolerance": 0}, "epoch_limit"),
        ([0, 1, 1, 0], {"activation": "sigmoid", "tolerance": 0, "batch_size": 4}, "converged"),
    ],
    ids=str,
)
def test_each_way_of_ending(y, options, outcome):
    assert assert_agrees((CORNERS, y), {"activation": "step"} | options).outcome == outcome


def test_patience_lets_a_perceptron_that_is_improving_go_on():
    """Its loss is 0 at a zero start, so no later epoch could have a lower one."""
    result = result_of("and", patience=2)
    assert result.curves["train_accuracy"].tolist() == [0.25, 0.25, 0.5, 0.75, 0.5, 1, 1]
    assert result.outcome == "converged"


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_test_rows_never_reach_the_weights(activation):
    options = {"keep": "best_validation", "patience": 3, "validation_fraction": 0.2}
    options |= {"activation": activation, "separation": 1, "scale": "standard"}
    without, with_many = (result_of("blobs", test_size=n, **options) for n in (0, 500))
    assert without.weights_and_bias.tolist() == with_many.weights_and_bias.tolist()


@pytest.mark.parametrize(
    "options", [{"activation": "sigmoid"}, {"l2": 0.01, "margin": 0.5}], ids=str
)
def test_pixels_train_as_their_values_from_0_to_1(options):
    options = options | {"learning_rate": 0.01, "epochs": 2, "order": "shuffle", "bias": 0.1}
    result = result_of("fashion", max_train_rows=20, **options)
    examples = result.data.examples
    assert examples.x.dtype == np.uint8
    expected = Neuron(**options).train((examples.x[:20] / 255).tolist(), examples.y[:20].tolist())
    np.testing.assert_allclose(result.weights_and_bias, expected.weights, atol=1e-14)
