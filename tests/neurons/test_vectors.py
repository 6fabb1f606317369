"""Rows of every width, around each size of block that the vector code uses."""

import numpy as np
import pytest

from runner.neurons.vectors import add_row, dot, two_dots, whole_dot


@pytest.mark.parametrize("kind", [np.uint8, np.float64])
def test_every_width(kind):
    source = np.random.RandomState(0)
    for width in [*range(1, 75), 784]:
        x = source.randint(0, 256, (3, width)).astype(kind)
        rows = x.view(np.uint8)
        w, v = source.randint(-999, 999, (2, width + 1)).astype(float)  # whole, so sums are exact
        assert dot(w, rows, 1) == whole_dot(w, rows, 1, (0.0, 0.0)) == w[:-1] @ x[1]
        assert two_dots(w, v, rows, 2) == (w[:-1] @ x[2], v[:-1] @ x[2])

        guarded = np.append(w, [7.0] * 32)
        add_row(guarded[: width + 1], 0.1, rows, 1, 255.0)
        assert guarded.tolist() == [*(w + 0.1 * np.append(x[1], 255.0)), *[7.0] * 32]
