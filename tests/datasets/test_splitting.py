import numpy as np
import pytest

from runner import BadInput

# 80 rows of class 0 and then 20 of class 1. The input is the row's number.
ROWS = ("points", f"x={list(range(100))}", f"y={[0] * 80 + [1] * 20}")


def members(data):
    return {part: data.examples.x[rows, 0].tolist() for part, rows in data.examples.parts.items()}


def counts(data):
    y = data.examples.y
    return {part: np.bincount(y[rows]).tolist() for part, rows in data.examples.parts.items()}


def test_parts_are_stratified_and_disjoint(prepared):
    data = prepared(*ROWS, "test_fraction=0.25", "validation_fraction=0.2")
    assert counts(data) == {"train": [48, 12], "validation": [12, 3], "test": [20, 5]}
    assert sorted(data.examples.x[:, 0]) == list(range(100))
    assert np.array_equal(data.examples.y, data.examples.x[:, 0] >= 80)
    assert np.array_equal(data.rows, data.examples.x[:, 0])
    assert all(rows == sorted(rows) for rows in members(data).values())


def test_the_seed_and_the_trial_choose_the_split(prepared):
    def test_rows(seed, trial):
        return tuple(members(prepared(*ROWS, "test_fraction=0.2", seed=seed, trial=trial))["test"])

    assert test_rows(3, 1) == test_rows(3, 1)
    assert len({test_rows(0, 0), test_rows(0, 1), test_rows(1, 0)}) == 3


@pytest.mark.parametrize("other", ["validation_fraction=0.3", "max_train_rows=10", "noise=0.5"])
def test_other_settings_leave_the_test_rows_alone(prepared, other):
    plain = members(prepared(*ROWS, "test_fraction=0.2"))
    assert members(prepared(*ROWS, "test_fraction=0.2", other))["test"] == plain["test"]


@pytest.mark.parametrize(("share", "part"), [(0.001, "test"), (0.95, "train")])
def test_each_part_keeps_a_row_of_each_class(prepared, share, part):
    assert counts(prepared("xor", "n_inputs=3", f"test_fraction={share}"))[part] == [1, 1]


@pytest.mark.parametrize(("most", "expected"), [(2, [1, 1]), (10, [8, 2]), (500, [64, 16])])
def test_max_train_rows(prepared, most, expected):
    data = prepared(*ROWS, "test_fraction=0.2", f"max_train_rows={most}")
    assert counts(data) == {"train": expected, "test": [16, 4]}


def test_a_larger_sample_contains_the_smaller(prepared):
    small, large = (set(prepared(*ROWS, f"max_train_rows={n}").rows) for n in (10, 40))
    assert small < large


def test_folds_validate_each_training_row_once(prepared):
    whole = members(prepared(*ROWS, "test_fraction=0.2"))
    validated = []
    for which in range(4):
        data = prepared(*ROWS, "test_fraction=0.2", fold=(which, 4))
        assert counts(data) == {"train": [48, 12], "validation": [16, 4], "test": [16, 4]}
        assert members(data)["test"] == whole["test"]
        validated += members(data)["validation"]
    assert sorted(validated) == whole["train"]


@pytest.mark.parametrize("seed", range(3))
def test_noise_flips_its_share_and_no_test_label(prepared, seed):
    data = prepared(*ROWS, "test_fraction=0.2", "validation_fraction=0.25", "noise=0.4", seed=seed)
    flipped = data.examples.y != (data.examples.x[:, 0] >= 80)
    assert flipped[:80].sum() == 32
    assert flipped[60:80].any()
    assert not flipped[80:].any()


def test_noise_leaves_the_loaded_table_clean(prepared):
    assert prepared(*ROWS, "noise=0.5").table.y.tolist() == [0] * 80 + [1] * 20


@pytest.mark.parametrize(
    ("words", "fold", "message"),
    [
        (("and", "test_fraction=0.5"), None, "Class 1 has 1 training row"),
        (ROWS, (0, 21), "one class has 20"),
        ((*ROWS, "validation_fraction=0.1"), (0, 2), "folds makes its own validation rows"),
    ],
)
def test_refusals(prepared, words, fold, message):
    with pytest.raises(BadInput, match=message):
        prepared(*words, fold=fold)
