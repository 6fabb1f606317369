"""Random points, drawn anew for each trial. They have four decimals, like typed ones."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from runner.datasets.base import TEST, TRAIN, DatasetSpec, Table, dataset, numbered_features
from runner.datasets.hyperplanes import hyperplane_through
from runner.errors import BadInput
from runner.examples import MOST_CELLS, Floats
from runner.settings import number, setting, whole
from runner.streams import normals, stream, uniforms

MOST_POINTS = 10**7
MOST_INPUTS = 1000
_BATCH = 512  # the points that are drawn at once, where some will be turned down


def _cube(key: int, count: int, width: int) -> Floats:
    """Uniform points, with each input from -1 to 1."""
    values: Floats = np.rint(uniforms(key, width * count) * 2e4 - 1e4) / 1e4 + 0.0
    return values.reshape(count, width)


def refuse_too_many_cells(points: int, width: int) -> None:
    if points * width > MOST_CELLS:
        raise BadInput(
            f"{points:,} points of {width:,} inputs pass the limit of {MOST_CELLS:,} numbers. "
            "Ask for fewer points or inputs."
        )


@dataclass(frozen=True)
class Generated(DatasetSpec):
    size: int = setting(whole(1, MOST_POINTS), "the number of training points")
    test_size: int = setting(whole(0, MOST_POINTS), "the number of fresh test points")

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
        features = numbered_features(x[0].shape[1])
        return Table(np.concatenate(x), labels, features, part=part, is_drawn=True)


@dataclass(frozen=True)
class InAnyDimension(Generated):
    n_inputs: int = setting(whole(1, MOST_INPUTS), "the number of inputs")

    def checked(self) -> Self:
        refuse_too_many_cells(self.size + self.test_size, self.n_inputs)
        return self


@dataset("line")
@dataclass(frozen=True)
class Line(InAnyDimension):
    margin: float = setting(number(0, 0.9), "no point is nearer to the line than this")

    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        width = self.n_inputs
        line = hyperplane_through(2 * uniforms(key, width * width).reshape(width, width) - 1)
        if not self.margin:
            x = _cube(points_key, count, width)
            return x, line.distances(x) > 0
        batches, found = [np.empty((0, width))], 0
        while found < count:
            x = _cube(stream(points_key, len(batches), "batch"), _BATCH, width)
            batches.append(x[np.abs(line.distances(x)) >= self.margin])
            found += len(batches[-1])
        x = np.concatenate(batches)[:count]
        return x, line.distances(x) > 0


@dataset("blobs")
@dataclass(frozen=True)
class Blobs(InAnyDimension):
    separation: float = setting(
        number(0, 1000), "the distance between the centres, in standard deviations"
    )

    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        y, width = np.arange(count) % 2, self.n_inputs
        centres = (y[:, None] - 0.5) * (self.separation * math.sqrt(1 / width))
        x = normals(points_key, width * count).reshape(count, width) + centres
        return np.round(x, 4) + 0.0, y


@dataset("random_labels")
@dataclass(frozen=True)
class RandomLabels(InAnyDimension):
    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        coins = uniforms(stream(points_key, 0, "labels"), count)
        return _cube(points_key, count, self.n_inputs), coins < 0.5


@dataset("circle")
@dataclass(frozen=True)
class Circle(Generated):
    radius: float = setting(number(0.01, 1.4), "points inside it are class 1")

    def draw(self, key: int, points_key: int, count: int) -> tuple[Floats, Any]:
        x = _cube(points_key, count, 2)
        return x, x[:, 0] * x[:, 0] + x[:, 1] * x[:, 1] < self.radius * self.radius
