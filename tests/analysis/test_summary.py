"""Which setting of a sweep is best, and how two neurons compare seed by seed."""

import numpy as np
import pytest
from scipy import stats

import runner
from runner.analysis.finished import FinishedRun, View
from runner.analysis.head_to_head import head_to_head
from runner.analysis.sampling import Sampling
from runner.analysis.summary import Summary

ACTIVATIONS = {"perceptron": "step", "sigmoid": "sigmoid"}


ROWS = {"train": 10_000, "validation": 10_000, "test": 10_000}
FRESH = Sampling(False, True, True, ROWS, ROWS, rarer=5000, folds=1, trials=1)


def row(rate=1, seed=0, neuron="perceptron", dataset="spam", outcome="completed", **metrics):
    settings = {"dataset": dataset, "neuron": neuron, "activation": ACTIVATIONS[neuron]}
    settings |= {"training.learning_rate": rate, "training.epochs": 10, "seed": seed}
    if neuron == "sigmoid":
        settings["training.loss"] = "cross_entropy"
    chosen = ("dataset", "neuron", "training.learning_rate", "seed")
    metrics = {"epochs": 10} | metrics
    return FinishedRun(settings, metrics, outcome, chosen, repr(settings), "v", sampling=FRESH)


def best_rates(*rows, rank_by="accuracy"):
    rankings = Summary(rows, View(rank_by)).rankings
    return [c.winner and c.winner.settings["training.learning_rate"] for c in rankings]


@pytest.mark.parametrize("rank_by", ["accuracy", "f1", "roc_auc", "precision", "recall", "loss"])
def test_validation_ranks_if_all_have_it_then_held_out_rows_and_never_test(rank_by):
    good, bad = (0.1, 0.9) if rank_by == "loss" else (0.9, 0.1)

    def entrant(rate, best_on, parts):
        scores = {f"{part}_accuracy": 0.6 for part in parts}
        scores |= {f"{part}_majority_baseline": 0.5 for part in parts}
        scores |= {f"{part}_{rank_by}": good if part == best_on else bad for part in parts}
        return row(rate, neuron="sigmoid", **scores)

    every = ("test", "train", "validation", "held_out")
    rows = [entrant(rate, part, every) for rate, part in enumerate(every)]
    assert best_rates(*rows, rank_by=rank_by) == [2]
    assert best_rates(
        *rows, entrant(4, "test", ("test", "train", "held_out")), rank_by=rank_by
    ) == [3]
    assert best_rates(*rows, entrant(4, "test", ("test", "train")), rank_by=rank_by) == [None]
    untested = [entrant(rate, part, ("train",)) for rate, part in enumerate(every)]
    assert best_rates(*untested, rank_by=rank_by) == [1]


def test_seeds_are_averaged_so_a_lucky_one_does_not_win():
    scores = {1: [1.0, 0.5, 0.6], 2: [0.8, 0.7, 0.9]}
    rows = [row(r, seed, train_accuracy=a) for r in scores for seed, a in enumerate(scores[r])]
    assert best_rates(*rows) == [2]
    stored_twice = Summary([*rows, row(2, 0, train_accuracy=0.8)], View())
    found = stored_twice.rankings[0].winner.spread("train_accuracy")
    assert (found.mean, found.std) == pytest.approx((0.8, 0.1))


def test_ties_go_to_fewer_epochs_and_the_rest_are_level():
    rows = [row(rate, train_accuracy=1, epochs=epochs) for rate, epochs in enumerate([9, 4, 4])]
    assert best_rates(*rows) == [1]
    assert len(Summary(rows, View()).rankings[0].level) == 2


def test_one_diverged_seed_rules_a_setting_out():
    wild = [row(1, 0, train_accuracy=1), row(1, 1, outcome="diverged", train_accuracy=1)]
    assert best_rates(*wild, row(2, train_accuracy=0.6)) == [2]
    assert best_rates(*wild) == [None]


def test_each_dataset_has_its_own_winner():
    scores = {("and", 1): 1, ("and", 2): 0.75, ("xor", 1): 0.25, ("xor", 2): 0.5}
    rows = [row(rate, dataset=name, train_accuracy=a) for (name, rate), a in scores.items()]
    assert best_rates(*rows) == [1, 2]
    assert [c.dataset for c in Summary(rows, View()).hardest_first] == ["XOR", "AND"]


def test_folds_choose_where_there_are_some():
    overfitting = ["dataset=blobs", "dataset.size=30", "dataset.separation=2", "dataset.degree=1,6"]
    overfitting += ["neuron=sigmoid", "dataset.scale=standard", "training.learning_rate=1"]
    assert runner.sweep(overfitting, "dataset.test_size=0").best.config["dataset"]["degree"] == 6
    sweep = runner.sweep(overfitting, "folds=5")
    assert sweep.best is max(sweep.runs, key=lambda run: run.metrics["validation_accuracy"])
    assert sweep.best.config["dataset"]["degree"] == 1


@pytest.mark.parametrize(
    "other", ["seed=0", "training.decay=1", "neuron.bias=1", "training.margin=1", "training.l2=0.1"]
)
def test_the_rate_is_said_to_only_rescale_just_when_it_does(other):
    sweep = runner.sweep("dataset=blobs", "training.learning_rate=0.5,2", other)
    slow, fast = (np.append(run.weights, run.bias) for run in sweep.runs)
    assert ("only rescales" in sweep.answer) == np.allclose(4 * slow, fast)


def matches(rows, trials=lambda run, metric: []):
    return head_to_head(Summary(rows, View()), trials)


@pytest.mark.parametrize(("lead", "is_evidence"), [(0.02, True), (-0.02, True), (0.001, False)])
def test_on_fresh_rows_head_to_head_is_a_paired_t_interval(lead, is_evidence):
    source = np.random.RandomState(0)
    second = source.uniform(0.5, 0.9, 6)  # unpaired, this spread would hide any lead
    first = second + lead + source.normal(0, 0.005, 6)
    rows = [row(1, s, train_accuracy=1, test_accuracy=a) for s, a in enumerate(first)]
    rows += [
        row(2, s, "sigmoid", train_accuracy=1, test_accuracy=second[s]) for s in (5, 3, 1, 0, 2)
    ]
    (match,) = matches(rows)
    paired = [0, 1, 2, 3, 5]
    test = stats.ttest_rel(first[paired], second[paired])
    assert (match.metric, len(match.pairs)) == ("test_accuracy", 5)
    assert match.names[0].startswith("perceptron") and match.names[1].startswith("sigmoid")
    found = match.difference
    assert (found.ci_low, found.ci_high) == pytest.approx(test.confidence_interval())
    assert match.is_evidence == (test.pvalue < 0.05) == is_evidence


def test_each_of_several_comparisons_gets_its_share_of_the_risk():
    source, rows, scores = np.random.RandomState(0), [], {}
    for rate in (1, 2, 3, 4):
        for neuron in ACTIVATIONS:
            scores[rate, neuron] = source.uniform(0.7, 0.9, 6)
            rows += [
                row(rate, s, neuron, train_accuracy=a) for s, a in enumerate(scores[rate, neuron])
            ]
    for rate, match in enumerate(matches(rows), 1):
        test = stats.ttest_rel(scores[rate, "perceptron"], scores[rate, "sigmoid"])
        found = match.difference.ci_low, match.difference.ci_high
        assert found == pytest.approx(test.confidence_interval(1 - 0.05 / 4))
    assert rate == 4


def test_runs_that_are_the_same_run_count_once():
    sweep = runner.sweep("dataset=xor", "neuron=perceptron,sigmoid", "seed=range(5)")
    (found,) = sweep.comparisons.to_dict("records")
    assert (found["pairs"], found["difference"], found["differs"]) == (1, 0.25, False)


def test_one_seed_is_no_evidence_but_its_repeats_are_paired():
    lone = [row(train_accuracy=0.9), row(neuron="sigmoid", train_accuracy=0.5)]
    assert [match.is_evidence for match in matches(lone)] == [False]
    for run in lone:
        run.metrics["train_accuracy_std"] = 0.1
    trials = dict(zip(lone, ([0.8, 0.9, 1.0], [0.41, 0.5, 0.59]), strict=True))
    (match,) = matches(lone, lambda run, metric: trials[run])
    assert (match.pairs, match.is_evidence) == ([(0.8, 0.41), (0.9, 0.5), (1.0, 0.59)], True)


def test_like_meets_like_or_else_the_best_of_each_kind():
    def field(rates):
        return [
            row(rate, 0, neuron, held_out_accuracy=rate / 10, test_accuracy=1 - rate / 10)
            for neuron in rates
            for rate in rates[neuron]
        ]

    alike = matches(field({"perceptron": (1, 2), "sigmoid": (1, 2)}))
    assert [match.shared for match in alike] == ["learning_rate=1", "learning_rate=2"]
    (best,) = matches(field({"perceptron": (1, 2), "sigmoid": (3, 4)}))
    assert best.names == ("perceptron, learning_rate=2", "sigmoid, learning_rate=4")
    assert matches(field({"perceptron": (1, 2)})) == []
