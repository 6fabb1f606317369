import numpy as np
import pytest
from scipy.optimize import linprog

from runner.streams import stream, uniforms

NAMES = ["line", "blobs", "circle"]


def test_the_generator_is_splitmix64():
    published = [  # the first outputs from the seed 1234567
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    assert uniforms(1234567, 5).tolist() == [(bits >> 11) / 2**53 for bits in published]


def test_keys_and_points_never_change(prepared):
    # From `b2sum -l 64`, and SplitMix64 in whole numbers.
    assert stream(0, 0, "data") == 108924468741750347
    assert prepared("line").table.x[0].tolist() == [-0.8817, -0.3215]


@pytest.mark.parametrize("name", NAMES)
def test_each_seed_and_trial_has_its_own_points(prepared, name):
    def points(seed, trial):
        return prepared(name, seed=seed, trial=trial).examples.x.tobytes()

    assert len({points(0, 0), points(0, 1), points(1, 0), points(1, 1)}) == 4
    assert points(1, 1) == points(1, 1)


@pytest.mark.parametrize("name", NAMES)
def test_test_points_are_fresh_and_shared_by_all_sizes(prepared, name):
    small, large = (prepared(name, f"size={size}").examples for size in (10, 50))
    assert small.ends == (10, 10, 1010)
    assert len(np.unique(large.x, axis=0)) == 1050
    assert np.array_equal(small.x[:10], large.x[:10])
    assert np.array_equal(small.x[10:], large.x[50:])
    assert all(float(f"{value:.4f}") == value for value in small.x.flat)


@pytest.mark.parametrize("trial", range(3))
def test_one_line_separates_training_and_test_points(prepared, trial):
    examples = prepared("line", trial=trial).examples
    signed = np.c_[examples.x, np.ones(1100)] * np.where(examples.y, 1, -1)[:, None]
    assert set(examples.y) == {0, 1}
    assert np.abs(examples.x).max() <= 1
    assert linprog([0, 0, 0], -signed, -np.ones(1100), bounds=(None, None)).success


def test_blobs_are_unit_clouds_at_the_given_distance(prepared):
    examples = prepared("blobs", "size=20000", "test_size=0", "separation=3").examples
    clouds = [examples.x[examples.y == label] for label in (0, 1)]
    assert [len(cloud) for cloud in clouds] == [10_000, 10_000]
    assert np.linalg.norm(clouds[1].mean(0) - clouds[0].mean(0)) == pytest.approx(3, abs=0.05)
    for cloud in clouds:
        assert np.cov(cloud.T) == pytest.approx(np.eye(2), abs=0.05)


def test_the_circle_holds_class_1(prepared):
    examples = prepared("circle", "size=10000", "radius=0.5").examples
    assert np.array_equal(examples.y, np.hypot(*examples.x.T) < 0.5)
    assert examples.y.mean() == pytest.approx(np.pi / 16, abs=0.015)
