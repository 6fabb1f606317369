"""Points in the plane, drawn anew for each trial. They have four decimals, like typed ones."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from runner.datasets.base import TEST, TRAIN, DatasetSpec, Table, dataset
from runner.examples import Floats
from runner.settings import number, setting, whole
from runner.streams import normals, stream, uniforms


def _square(key: int, count: int) -> Floats:
    """Uniform points of [-1, 1]²."""
    points: Floats = np.rint(uniforms(key, 2 * count) * 2e4 - 1e4).reshape(count, 2) / 1e4 + 0.0
    return points


@dataclass(frozen=True)
class Generated(DatasetSpec):
    size: int = setting(whole(1, 10**7), "the number of training points")
    test_size: int = setting(whole(0, 10**7), "the number of fresh test points")

    is_drawn: ClassVar[bool] = True

    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        """Points and their classes. `key` is shared by the training and the test points."""
        raise NotImplementedError

    def load(self, key: int) -> Table:
        # Separate streams: a larger size keeps the test points and extends the training points.
        x, y = zip(
            self.draw(key, stream(key, 0, "train"), self.size),
            self.draw(key, stream(key, 0, "test"), self.test_size),
            strict=True,
        )
        part = np.full(self.size + self.test_size, TEST, np.uint8)
        part[: self.size] = TRAIN
        labels = np.concatenate(y).astype(np.uint8)
        return Table(np.concatenate(x), labels, ("x1", "x2"), part=part, is_drawn=True)


@dataset("line")
@dataclass(frozen=True)
class Line(Generated):
    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        a1, a2, b1, b2 = (2 * uniforms(key, 4) - 1).tolist()
        x = _square(points_key, count)
        return x, (b1 - a1) * (x[:, 1] - a2) > (b2 - a2) * (x[:, 0] - a1)


@dataset("blobs")
@dataclass(frozen=True)
class Blobs(Generated):
    separation: float = setting(
        number(0, 1000), "the distance between the centres, in standard deviations"
    )

    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        y = np.arange(count) % 2
        centres = (y[:, None] - 0.5) * (self.separation * 0.5**0.5)
        return np.round(normals(points_key, 2 * count).reshape(count, 2) + centres, 4) + 0.0, y


@dataset("circle")
@dataclass(frozen=True)
class Circle(Generated):
    radius: float = setting(number(0.01, 1.4), "points inside it are class 1")

    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        x = _square(points_key, count)
        return x, x[:, 0] * x[:, 0] + x[:, 1] * x[:, 1] < self.radius * self.radius
