"""Filtering and sorting runs, with numbers compared as numbers."""

import pytest

from runner.analysis.finished import FinishedRun, View
from runner.analysis.queries import matching, ordered
from runner.analysis.summary import Summary
from runner.errors import BadInput

RATE = "training.learning_rate"
KIND = {"neuron": "n", "activation": "a"}
ROWS = [
    FinishedRun(
        {"neuron": "n", "activation": "a", RATE: rate},
        metrics,
        outcome,
        (RATE,),
        str(rate),
        "version",
    )
    for rate, outcome, metrics in [
        (10.0, "diverged", {}),
        (2.0, "completed", {"test_accuracy": 0.7}),
        (1e-05, "completed", {"test_accuracy": 0.9}),
    ]
]


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        (["learning_rate>3"], [0]),
        (["learning_rate=0.00001,2"], [1, 2]),
        (["outcome!=diverged", "test_accuracy<=0.7"], [1]),
    ],
)
def test_filters(filters, kept):
    assert matching(ROWS, filters) == [ROWS[i] for i in kept]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("test_acuracy>0", "Did you mean test_accuracy"),
        ("test_accuracy>high", "needs one number"),
        ("test_accuracy", "must be like"),
        ("test_accuracy>1", "None of the 3 runs"),
    ],
)
def test_bad_filters(text, message):
    with pytest.raises(BadInput, match=message):
        matching(ROWS, [text])


@pytest.mark.parametrize(
    ("by", "order"),
    [("learning_rate", [2, 1, 0]), ("test_accuracy", [1, 2, 0]), ("-test_accuracy", [2, 1, 0])],
)
def test_sorting_puts_runs_without_the_column_last(by, order):
    groups, _ = ordered(Summary(ROWS, View()), by)
    assert [group.runs[0] for group in groups] == [ROWS[i] for i in order]
