"""Rows of every width, around each size of block that the vector code uses."""

import numpy as np
import pytest

from runner.neurons.fast.parts import dot_products
from runner.neurons.fast.scoring import weighted_sum
from runner.neurons.fast.vectors import add_row, as_bytes
from runner.neurons.state import Readout
from runner.tracking import served

WIDTHS = [*range(1, 75), 784]


@pytest.mark.parametrize("kind", [np.uint8, np.float64])
def test_every_width(kind):
    source = np.random.RandomState(0)
    for width in WIDTHS:
        x = source.randint(0, 256, (3, width)).astype(kind)
        layer = source.randint(-999, 999, (7, width + 1)).astype(float)  # whole, so sums are exact
        w, rows = layer[0], as_bytes(x)
        assert (dot_products(layer, x) == layer[:, :-1] @ x.T).all()
        for rounding in (0.0, 1e18):  # in floats, and in integers
            readout = Readout(0.0, 0.0, True, 0.0, 1.0, 1.0, rounding)
            assert weighted_sum(w, rows, 1, readout, 0.0) == w[:-1] @ x[1] + w[-1]

        guarded = np.append(w, [7.0] * 32)
        add_row(guarded[: width + 1], 0.1, rows, 1, 255.0)
        assert guarded.tolist() == [*(w + 0.1 * np.append(x[1], 255.0)), *[7.0] * 32]


def test_one_vector_four_at_once_and_the_mlflow_model_add_in_one_order():
    source = np.random.RandomState(1)
    for width in WIDTHS:
        x, layer = source.normal(size=(5, width)), source.normal(size=(5, width + 1))
        together = dot_products(layer, x).tolist()
        assert together == [dot_products(w[np.newaxis], x)[0].tolist() for w in layer]
        assert together == served.dot_products(layer, x).tolist()
