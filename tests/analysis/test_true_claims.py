"""Simulations: how often a difference is claimed, and how often an interval holds the truth.

The two classes are mirrored Gaussian clouds, so class weights of [1,2] and [2,1] are equally good.
"""

from dataclasses import replace

import numpy as np
import pytest

from runner.analysis.finished import View
from runner.analysis.head_to_head import head_to_head
from runner.analysis.summary import Summary
from runner.config.jobs import Job
from runner.config.spec import resolve
from runner.datasets.own import Given
from runner.runs.compute import compute
from runner.runs.records import finished

TRIES = 100
LEARNER = {"learning_rate": 0.05, "epochs": 5}
EQUAL = {"class_weight": [1, 2]}, {"class_weight": [2, 1]}
UNEQUAL = {}, {"class_weight": [1, 40]}
DESIGNS = {
    "5 seeds": (5, {}),
    "30 repeats": (1, {"repeats": 30}),
    "5 folds": (1, {"folds": 5}),
    "10 folds": (1, {"folds": 10}),
    "3 seeds of 3 folds": (3, {"folds": 3}),
}


def dataset(source, number):
    """160 training rows: drawn anew, or from a table that is split or has its own test rows."""
    if source == "fresh":
        return {"name": "blobs", "separation": 2, "size": 160, "test_size": 40}, None
    rows = 200 if source == "table" else 260
    y = np.arange(rows) % 2
    x = np.random.RandomState(number).normal(size=(rows, 2)) + (y[:, None] - 0.5) * 2**0.5
    if source == "table":
        return {"name": "arrays"}, Given((x, y))
    marks = np.arange(rows) >= 160
    return {"name": "arrays", "split": 2}, Given((np.c_[x, marks], y))


def runs_of(source, design, number, learners):
    (data, given), (seeds, top) = dataset(source, number), DESIGNS[design]
    runs, results = [], {}
    for neuron, training in zip(("sigmoid", "gradient"), learners, strict=True):
        config = {"dataset": data, "neuron": {"name": neuron}, "training": LEARNER | training}
        spec = resolve(config | top)
        if given:
            spec = replace(spec, dataset=replace(spec.dataset, given=given))
        for seed in range(number * seeds, (number + 1) * seeds):
            result = compute(replace(spec, seed=seed))
            runs.append(finished(result, Job(result.spec, ("neuron",)), f"{neuron}{seed}", ""))
            results[runs[-1]] = result
    return Summary(runs, View()), lambda run, metric: results[run].trials[metric]


def claims(tries):
    return sum(comparison.is_evidence for one in tries for comparison in head_to_head(*one))


def coverage(tries, metric):
    """The share of the intervals that hold the mean of all the tries."""
    found = [summary.groups[0].spread(metric) for summary, _ in tries]
    truth = np.mean([one.mean for one in found])
    assert all(0 <= one.ci_low <= one.mean <= one.ci_high for one in found)
    assert metric.endswith("loss") or all(one.ci_high <= 1 for one in found)
    return np.mean([one.ci_low <= truth <= one.ci_high for one in found])


QUICK = [("table", "5 folds"), ("fresh", "5 seeds"), ("own test rows", "5 seeds")]
CASES = [("table", design) for design in DESIGNS]
CASES += [(source, d) for source in ("fresh", "own test rows") for d in list(DESIGNS)[:3]]


@pytest.mark.parametrize(
    ("source", "design"),
    [case if case in QUICK else pytest.param(*case, marks=pytest.mark.system) for case in CASES],
)
def test_claims_and_intervals_hold(source, design):
    equal = [runs_of(source, design, number, EQUAL) for number in range(TRIES)]
    assert claims(equal) <= 7
    assert claims(runs_of(source, design, number, UNEQUAL) for number in range(20)) > 10
    part = "validation" if "folds" in design else "test"
    for metric in (f"{part}_accuracy", f"{part}_f1", f"{part}_loss", "train_accuracy"):
        assert coverage(equal, metric) >= 0.9, metric
