"""Generated data in any dimension, clouds, and removing rows by class."""

import math

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import linprog

from runner.analysis.sampling import sampling_of
from runner.config.plan import make_plan
from runner.config.spec import resolve
from runner.datasets.preparation import load_table, prepare
from runner.errors import BadInput
from runner.runs.compute import compute, held_out_scores
from runner.streams import stream, uniforms

KTH = (
    "clouds",
    "centres=[[-1,0.3],[1,0.3],[0,-0.1]]",
    "spreads=[0.2,0.2,0.3]",
    "sizes=[50,50,100]",
    "cloud_classes=[A,A,B]",
)


def spec_for(name, **settings):
    return resolve({"dataset": {"name": name, **settings}})


@pytest.mark.parametrize(("width", "margin"), [(2, 0), (3, 0), (10, 0), (10, 0.3), (60, 0.9)])
def test_line_is_the_hyperplane_through_its_random_points(width, margin):
    for seed in range(5):
        table = load_table(spec_for("line", n_inputs=width, margin=margin).dataset, seed)
        points = 2 * uniforms(stream(seed, 0, "data"), width**2).reshape(width, width) - 1
        distances = (table.x - points[0]) @ null_space(points[1:] - points[0])[:, 0]
        assert table.x.shape == (1100, width)
        assert len(set((distances > 0) == table.y)) == 1
        assert margin <= np.abs(distances).min() < margin + 0.02


def test_in_the_plane_class_one_is_left_of_the_line():
    dataset = spec_for("line").dataset
    for seed in range(100):
        a1, a2, b1, b2 = 2 * uniforms(stream(seed, 0, "data"), 4) - 1
        table = load_table(dataset, seed)
        x1, x2 = table.x.T
        assert np.array_equal(table.y, (b1 - a1) * (x2 - a2) > (b2 - a2) * (x1 - a1))


def test_more_points_with_a_margin_extend_the_fewer():
    few, many = (load_table(spec_for("line", margin=0.5, size=n).dataset, 1) for n in (10, 900))
    assert np.array_equal(few.x[:10], many.x[:10])
    assert np.array_equal(few.x[10:], many.x[900:])


def test_only_a_gate_gets_more_epochs_for_more_inputs():
    assert spec_for("blobs", n_inputs=10).learner.training.epochs == 100
    assert spec_for("and", n_inputs=10).learner.training.epochs == 800


@pytest.mark.parametrize("width", [1, 9])
def test_blobs_keep_their_separation(prepared, width):
    table = prepared("blobs", f"n_inputs={width}", "size=8000").table
    gap = table.x[table.y == 1].mean(axis=0) - table.x[table.y == 0].mean(axis=0)
    assert np.linalg.norm(gap) == pytest.approx(4, abs=0.08)


def test_random_labels_are_separable_as_often_as_cover_counted():
    dataset, separable = spec_for("random_labels", n_inputs=4, size=9).dataset, []
    for trial in range(200):
        table = load_table(dataset, 0, trial)
        signed = table.x * (2.0 * table.y[:, None] - 1)
        separable.append(linprog(np.zeros(4), -signed, -np.ones(9), bounds=(None, None)).success)
    cover = sum(math.comb(8, k) for k in range(4)) / 2**8
    assert np.mean(separable) == pytest.approx(cover, abs=0.1)


def test_clouds_have_their_centres_spreads_sizes_and_classes(prepared):
    data = prepared(
        "clouds",
        "centres=[[5,0,1],[-5,0,1],[0,9,0]]",
        "spreads=[0.5,[1,2,0],0.1]",
        "sizes=[4000,4000,2000]",
        "cloud_classes=[10,10,9]",
    )
    x, y = data.examples.x, data.examples.y
    assert data.table.classes == ("9", "10")
    assert y.tolist() == [1] * 8000 + [0] * 2000 + [1] * 800 + [0] * 200
    assert x[4000:8000].mean(axis=0) == pytest.approx([-5, 0, 1], abs=0.1)
    assert x[4000:8000].std(axis=0) == pytest.approx([1, 2, 0], abs=0.1)
    assert x[:4000].std(axis=0) == pytest.approx([0.5] * 3, abs=0.03)
    assert not np.array_equal(x[:400], x[10000:10400])
    assert prepared(*KTH[:2]).table.classes == ("0", "1", "2")


@pytest.mark.parametrize(
    ("words", "left"),
    [
        (["remove_fraction=0.25"], (75, 75)),
        (["remove_fraction=[0,0.5]"], (100, 50)),
        (["remove_fraction=0.5", "remove_from=a"], (50, 100)),
        (["remove_fraction=0"], (100, 100)),
    ],
)
def test_a_share_of_a_class_is_removed_from_the_training_rows_alone(prepared, words, left):
    data = prepared(*KTH, *words)
    assert tuple(np.bincount(data.examples.training().y)) == left
    assert data.examples.ends == (sum(left), sum(left), sum(left) + 1000)


def test_rows_removed_from_clouds_can_validate(prepared):
    words = "remove_from=[cloud1,cloud2]", "remove_fraction=[0.2,0.8]", "removed_to=validation"
    data = prepared(*KTH, *words)
    removed = data.examples.x[data.examples.parts["validation"]]
    assert ((removed[:, 0] < 0).sum(), (removed[:, 0] > 0).sum()) == (10, 40)
    assert "10 of the 50 in cloud1 and 40 of the 50 in cloud2" in data.table.notes[-1]


def test_the_seed_picks_the_rows_to_remove_from_a_fixed_table(prepared):
    words = "xor", "n_inputs=6", "remove_fraction=0.5"
    rows = [prepared(*words, seed=seed).rows.tolist() for seed in (0, 0, 1)]
    assert rows[0] == rows[1] != rows[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sizes=[1,2]"], "3 clouds, but dataset.sizes lists 2"),
        (["spreads=[1,[1,2,3],1]"], "3 numbers for cloud 2, but its centre has 2"),
        (["centres=[[0,0],[1],[2,2]]"], "Centre 2 of dataset.centres has 1 number"),
        (["cloud_classes=[A,A,A]"], "2 to 100 classes"),
        (["spreads=-1"], "a number of at least 0"),
        (["remove_from=A"], "no effect without dataset.remove_fraction"),
        (["remove_fraction=[0.1,0.2,0.3]"], "one for each of: A, B"),
        (["remove_fraction=0.1", "remove_from=C"], "has no class 'C'"),
        (["remove_fraction=0.1", "remove_from=[A,cloud1]"], "some rows twice"),
        (["remove_fraction=0.1", "removed_to=validation", "validation_fraction=0.1"], "already"),
    ],
)
def test_refusals(prepared, words, message):
    keys = [word.partition("=")[0] for word in words]
    kept = [word for word in KTH if word.partition("=")[0] not in keys]
    with pytest.raises(BadInput, match=message):
        prepared(*kept, *words)


def test_a_class_of_one_row_leaves_a_layer_its_held_out_score():
    words = "dataset=clouds", "dataset.centres=[[0,9],[9,0],[0,-9]]", "dataset.sizes=[20,20,1]"
    spec = make_plan([*words, "training.epochs=20"]).jobs[0].spec
    assert sampling_of(spec, prepare(spec.dataset, 0)).held_out_folds == (5, 5)
    for which in range(5):
        assert 2 in prepare(spec.dataset, 0, fold=(which, 5)).examples.training().y
    assert held_out_scores(spec)["held_out_accuracy"] > 0.9
    assert compute(spec).sampling.rarer == 20
