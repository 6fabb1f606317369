"""The boundary over raw inputs, and the updates that moved it."""

import numpy as np
import pytest
from naive import CORNERS, Neuron, cloud, result_of

from runner.analysis.boundary import MOST_MOVES, moves, plane_of


def test_the_plane_undoes_scaling_and_follows_products():
    x, y = cloud(width=2)
    result = result_of((x, y), activation="linear", degree=2, scale="standard")
    plane = plane_of(result, (0, 1), resolution=5)

    def features(a, b):
        return np.stack([a, b, a * a, a * b, b * b], axis=-1)

    seen = features(*np.array(x).T)
    scaled = (features(*np.meshgrid(*plane.ticks)) - seen.mean(axis=0)) / seen.std(axis=0)
    expected = scaled @ result.fit.weights + result.fit.bias
    assert plane.z(result.weights_and_bias) == pytest.approx(expected)
    assert plane.points.tolist() == x


def test_a_short_run_shows_every_update():
    steps = [s for s in Neuron(1, 100).train(CORNERS, [0, 0, 0, 1]).steps if s.is_wrong]
    found = moves(result_of("and"))
    assert found.weights.tolist() == [[0, 0, 0], *(step.after for step in steps)]
    assert found.rows == [None, *(step.row for step in steps)]
    assert found.labels[-1] == "update 11, in epoch 5"


@pytest.mark.parametrize("keep", ["last", "average"])
@pytest.mark.parametrize("epochs", [1001, 2000, 2500])  # not every epoch is remembered
def test_a_long_run_is_thinned_and_still_ends_on_its_last_weights(epochs, keep):
    found = moves(result_of("or", activation="sigmoid", epochs=epochs, keep=keep))
    assert len(found.weights) == len(found.labels) == len(found.rows) <= MOST_MOVES + 3
    end = -2 if keep == "average" else -1  # the average comes after it
    assert found.labels[end] == f"end of epoch {epochs}" != found.labels[end - 1]
    last = result_of("or", activation="sigmoid", epochs=epochs).weights_and_bias
    assert found.weights[end].tolist() == last.tolist()
    kept = result_of("or", activation="sigmoid", epochs=epochs, keep=keep).weights_and_bias
    assert found.weights[-1].tolist() == kept.tolist()
