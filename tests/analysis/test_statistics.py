"""Means and intervals against SciPy's, alone and over a run's repeats and folds."""

from dataclasses import astuple

import numpy as np
import pytest
from naive import CORNERS, Neuron, cloud, result_of
from scipy import stats

from runner.analysis.statistics import Spread, spread
from runner.datasets.preparation import prepare


def summarised(values):
    low, high = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    return np.mean(values), stats.tstd(values), np.median(values), low, high


def stored(result, metric):
    return [result.metrics[metric + end] for end in ("", "_std", "_median", "_ci_low", "_ci_high")]


@pytest.mark.parametrize("count", [2, 3, 10, 1000])
def test_spread(count):
    values = np.random.RandomState(count).exponential(size=count)
    assert astuple(spread(values))[:3] == pytest.approx(summarised(values)[:3])


def test_one_value_has_no_spread_and_equal_values_have_no_rounding():
    assert spread([0.1]) == Spread(0.1, None, None, None, None)
    assert spread([0.1] * 3) == Spread(0.1, 0, 0.1)


def test_repeats_are_independent_trials():
    options = {"weights": "uniform", "order": "shuffle", "learning_rate": 0.1, "seed": 3}
    result = result_of("and", repeats=12, epochs=100, **options)
    trials = [
        Neuron(exact=True, trial=trial, epochs=100, **options).train(CORNERS, [0, 0, 0, 1])
        for trial in range(12)
    ]
    updates = [sum(trial.updates) for trial in trials]
    assert result.trials["updates"] == updates
    assert stored(result, "updates") == pytest.approx(summarised(updates))
    assert result.weights_and_bias.tolist() == list(map(float, trials[0].weights))

    # A trial that has stopped keeps its last accuracy, and makes no more updates.
    length = max(len(trial.curve) for trial in trials)
    accuracy = [np.pad([a for a, _ in t.curve], (0, length - len(t.curve)), "edge") for t in trials]
    by_epoch = [np.pad(t.updates, (1, length - len(t.curve))) for t in trials]
    assert result.curves["train_accuracy"] == pytest.approx(np.mean(accuracy, axis=0))
    assert result.curves["epoch_updates"] == pytest.approx(np.mean(by_epoch, axis=0))


def test_trials_that_end_differently_are_mixed():
    result = result_of("and", repeats=12, order="shuffle", epochs=5)
    assert set(result.trials["outcome"]) == {"converged", "epoch_limit"}
    assert result.outcome == "mixed"
    assert result.metrics["converged"] == result.trials["outcome"].count("converged") / 12


def test_folds_validate_each_row_once_and_then_refit():
    options = {"activation": "sigmoid", "learning_rate": 0.1, "epochs": 5}
    x, y = map(np.array, table := cloud())
    result, neuron = result_of(table, folds=5, **options), Neuron(**options)
    held_out, losses = [], []
    for fold in range(5):
        data = prepare(result.spec.dataset, 0, fold=(fold, 5))
        train, held = (data.rows[rows] for rows in data.examples.parts.values())
        assert sorted([*train, *held]) == list(range(30))
        assert y[held].sum() == 2
        weights = neuron.train(x[train].tolist(), y[train].tolist()).weights
        losses.append(neuron.score(weights, x[held].tolist(), y[held].tolist())[1])
        held_out += held.tolist()
    assert sorted(held_out) == list(range(30))
    assert result.trials["validation_loss"] == pytest.approx(losses)
    mean, deviation, median, _, _ = summarised(losses)
    margin = stats.t.ppf(0.975, 4) * deviation * (1 / 5 + 6 / 24) ** 0.5  # Nadeau and Bengio's
    expected = mean, deviation, median, mean - margin, mean + margin
    assert stored(result, "validation_loss") == pytest.approx(expected)
    assert result.curves["validation_loss"][-1] == result.metrics["validation_loss"]
    assert result.weights_and_bias == pytest.approx(neuron.train(*table).weights)


def test_repeats_of_folds_split_anew():
    trials = result_of(cloud(), activation="sigmoid", folds=3, repeats=2).trials
    assert (trials["trial"], trials["fold"]) == ([0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2])
    assert len(set(trials["validation_loss"])) == 6


def test_perfect_trials_on_few_rows_get_wilsons_interval():
    result = result_of("blobs", separation=50, test_size=4, repeats=5, activation="sigmoid")
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 4)) - 1
    expected = stats.binomtest(20, 20).proportion_ci(level, "wilson")
    assert stored(result, "test_accuracy")[3:] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_two_trials_stay_in_range(seed):
    options = {"size": 12, "test_size": 3, "separation": 2, "epochs": 7}
    metrics = result_of("blobs", repeats=2, seed=seed, **options).metrics
    highest = {"loss": np.inf, "updates": np.inf, "epochs": 7}
    for name in (name.removesuffix("_ci_low") for name in metrics if name.endswith("_ci_low")):
        low, high = metrics[f"{name}_ci_low"], metrics[f"{name}_ci_high"]
        assert 0 <= low <= metrics[name] <= high <= highest.get(name.rpartition("_")[2], 1)
