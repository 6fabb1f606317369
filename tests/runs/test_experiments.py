"""Every shipped experiment, and what each sets out to show."""

import pytest
from support import ROOT, Store, neuron, write

import runner

NAMES = sorted(file.stem for file in (ROOT / "experiments").glob("*.yaml"))
EXPECTING = [n for n in NAMES if "\nexpect:" in (ROOT / f"experiments/{n}.yaml").read_text()]
SLOW = {"capacity", "fashion_ten"}
TESTED_BY_NAME = {
    "lectures",
    "all_gates",
    "boots_vs_trousers",
    "correction_rates",
    "fashion_pairs",
    "shades_of_grey",
}


def test_none_goes_untested():
    assert {*EXPECTING, *TESTED_BY_NAME} == set(NAMES)


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=pytest.mark.system) if n in SLOW else n for n in EXPECTING],
)
def test_it_meets_its_expectations(name):
    checks = runner.sweep(experiment=name).checks
    assert checks
    assert all(check.met for check in checks), checks


def test_all_gates():
    found = runner.sweep(experiment="all_gates")
    assert "14 of 16 runs converged" in found.answer
    assert list(found.table[found.table.outcome != "converged"]["dataset.function"]) == [6, 9]


def test_104_functions_of_three_inputs():
    found = runner.sweep(
        "experiment=all_gates", "dataset.n_inputs=3", "dataset.function=range(256)"
    )
    assert "104 of 256 runs converged" in found.answer


def test_a_step_flips_more_decisions_than_a_sigmoid_at_a_low_rate():
    flips = runner.sweep(experiment="boots_vs_trousers").table.set_index("neuron").correction_flips
    assert 0.01 <= flips["perceptron"] <= 0.05
    assert 0.0005 <= flips["sigmoid"] <= 0.002


@pytest.mark.system
def test_that_depends_on_the_rate():
    table = runner.sweep(experiment="correction_rates").table
    flips = table.set_index(["neuron", "training.learning_rate"]).correction_flips
    assert flips["sigmoid", 0.001] < flips["sigmoid", 0.01] < 0.01 < flips["sigmoid", 0.1]
    assert flips["perceptron", 0.001] == flips["perceptron", 0.1]


@pytest.mark.system
def test_grey_pixels_beat_black_and_white():
    table = runner.sweep(experiment="shades_of_grey").table
    grey = table["dataset.binarize"].isna()
    assert (table[grey].test_accuracy.to_numpy() > table[~grey].test_accuracy.to_numpy()).all()


@pytest.mark.system
def test_fashion_pairs_end_in_a_heat_map():
    said = neuron("run", "-m", "experiment=fashion_pairs").stdout
    assert "The hardest is fashion, classes=[t_shirt,shirt]" in said
    store = Store()
    assert len(store.results()) == 45
    assert "heat_map.png" in store.files(store.parents()[0])


def test_a_sigmoid_neuron_is_not_counted_as_failing_to_converge():
    write("both.yaml", "variants: [{name: a, neuron: perceptron}, {name: b, neuron: sigmoid}]")
    found = runner.sweep(experiment="both.yaml")
    assert list(found.table.outcome) == ["converged", "completed"]
    assert "1 of 2" not in found.answer
