"""Whatever a diagnosis advises can be pasted, and does what the sentence says."""

import random
import re

import numpy as np
import pytest

import runner

ADVICE = re.compile(r"(?:[a-z_.0-9]+=[^ ,]*[^ ,.] ?)+")
PROMISE = re.compile(r"With [^ ]+=.*, it gets (every|[\d,]+)")
ACTIVATIONS = (
    *("step", "threshold", "sigmoid", "bipolar_sigmoid"),
    *("tanh", "relu", "leaky_relu", "linear"),
)
DATASETS = (
    *("dataset=and", "dataset=xor", "dataset=xor dataset.n_inputs=3", "dataset=line"),
    *("dataset=circle dataset.size=30", "dataset=blobs dataset.separation=1", "", "", ""),
)
FOR_ANY = (
    *("training.epochs=1", "training.epochs=3", "training.max_updates=2", "training.patience=1"),
    *("training.learning_rate=1e-6", "training.learning_rate=5", "training.learning_rate=300"),
    *("training.keep=average", "training.keep=pocket", "training=early_stopping", "training.l2=3"),
    *("training.decay=50", "training.class_weight=[1,30]", "training=full_batch", "repeats=2"),
    *("neuron.learn_bias=false", "neuron.bias=-9", "neuron.weights=[-9,8]", "dataset.noise=0.2"),
    *("neuron.weights=normal neuron.spread=30", "dataset.scale=none", "dataset.scale=none"),
    *("dataset.degree=2", "folds=2", "training.loss=squared", "training.tolerance=0.5"),
)


def draw(seed):
    """The words of a command, and the arrays that it trains on if it names no dataset."""
    source = random.Random(seed)
    dataset = source.choice(DATASETS)
    words = [dataset, f"activation={ACTIVATIONS[seed % 8]}", *source.sample(FOR_ANY, 2)]
    y = np.arange(source.choice((12, 40))) % 2
    x = np.random.RandomState(seed).normal(size=(len(y), 2)) + source.choice((1, 6)) * y[:, None]
    arrays = {} if dataset else {"x": x * source.choice((1, 80)), "y": y}
    return f"{' '.join(words)} seed={seed}".split(), arrays


def follow(words, arrays):
    """Check the advice of one run, and return the settings that it names."""
    try:
        run = runner.run(words, **arrays)
    except (runner.BadInput, runner.Failure):
        return []
    advised = " ".join(ADVICE.findall(run.diagnosis)).split()
    if not advised:
        return []
    assert "=" not in ADVICE.sub("", run.diagnosis)
    for word in advised:
        runner.run(words, word, **arrays)
    after = runner.run(words, advised, **arrays)
    if promise := PROMISE.search(run.diagnosis):
        rows = run._result.data.examples.ends[0]
        right = rows if promise[1] == "every" else int(promise[1])
        assert after.outcome != "diverged", words
        assert after.metrics["train_accuracy"] == pytest.approx(right / rows), words
        if run.outcome != "diverged":
            assert after.metrics["train_accuracy"] > run.metrics["train_accuracy"], words
    else:
        assert "Try adding" in run.diagnosis, words
    return [word.partition("=")[0] for word in advised]


@pytest.mark.system
def test_advice_is_accepted_and_does_what_it_says():
    advised = [follow(*draw(seed)) for seed in range(96)]
    assert sum(map(bool, advised)) > 24
    assert len({key for keys in advised for key in keys}) >= 8
    assert all(any(advised[place::8]) for place in range(8))  # for every activation


@pytest.mark.parametrize("activation", ["linear", "relu", "leaky_relu", "bipolar_sigmoid", "tanh"])
def test_a_rate_that_is_too_low_gets_a_cure_that_suits_the_neuron(activation):
    y = np.arange(20) % 2
    x = np.random.RandomState(0).normal(size=(20, 2)) + 8 * y[:, None]
    words = [f"activation={activation}", "training.learning_rate=0.0002", "neuron.bias=0.9"]
    assert follow([*words, "training.epochs=5"], {"x": x, "y": y})
