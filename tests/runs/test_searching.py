"""Random and TPE search."""

import statistics

import pytest
from support import inside, neuron

import runner

RATE = "training.learning_rate=tag(log,interval(1e-9,10))"
SEARCH = (
    "dataset=spam",
    "neuron=sigmoid",
    "training.epochs=2",
    "dataset.validation_fraction=0.25",
    RATE,
)


def rates(*overrides, **settings):
    found = runner.sweep(*SEARCH, *overrides, **settings)
    return [run.config["training"]["learning_rate"] for run in found.runs]


@pytest.mark.parametrize("method", ["random", "tpe"])
def test_it_is_seeded_and_keeps_to_its_budget_and_its_interval(method):
    words = (f"search.method={method}", "search.trials=10")
    tried = rates(*words)
    assert len(tried) == 10
    assert 1e-9 <= min(tried) < 1e-3 < max(tried) <= 10
    assert tried == rates(*words) != rates(*words, "search.seed=1")


def test_tpe_closes_in_where_random_search_does_not():
    def late_losses(method):
        found = runner.sweep(*SEARCH, "rank_by=loss", f"search.method={method}", "search.trials=40")
        return statistics.median(run.metrics["validation_loss"] for run in found.runs[20:])

    assert late_losses("tpe") < late_losses("random") - 0.05


def test_choices_and_whole_numbers():
    found = runner.sweep(
        "dataset=blobs",
        "folds=3",
        "training.keep=choice(last,average)",
        "training.epochs=interval(1,4)",
    )
    assert set(found.table["training.keep"]) == {"last", "average"}
    assert set(found.table["training.epochs"]) <= {1, 2, 3, 4}
    assert "validation_accuracy" in found.answer


@pytest.mark.system
def test_it_resumes_and_ends_in_the_table_and_parent_of_a_grid(store):
    rates("search.trials=12", "analysis=none", track=True)
    done = neuron("run", "-m", *SEARCH, "search.trials=20", "analysis=none")
    assert "Reused 12 of 20 runs" in done.stderr
    computed = [run for run in store.results() if "copy_of" not in run.data.tags]
    stored = sorted(float(run.data.params["training.learning_rate"]) for run in computed)
    assert stored == sorted(rates("search.trials=20"))
    assert inside("compare", "last").stdout == done.stdout
    assert (
        "Reused 20 of 20"
        in inside("run", "-m", *SEARCH, "search.trials=20", "analysis=none").stderr
    )
    assert len(store.runs()) == (1 + 12) + (1 + 20)
    assert "validation_accuracy" in store.parents()[0].data.tags["winner"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("dataset=spam", RATE), "Add folds=5"),
        (("dataset=blobs", "folds=2", "dataset.noise=interval(0,0.5)"), "pick the easiest"),
        ((*SEARCH, "search.method=grid"), "cannot list the interval"),
        (("seed=1,2", "search.trials=5"), "need search.method"),
    ],
)
def test_mistakes(words, message):
    with pytest.raises(runner.BadInput, match=message):
        runner.sweep(*words)
