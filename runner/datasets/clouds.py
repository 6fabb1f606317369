"""Gaussian clouds with given centres and spreads, drawn anew for each trial."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from runner.datasets.base import (
    TEST,
    TRAIN,
    DatasetSpec,
    Table,
    dataset,
    numbered_features,
    one_or_list,
)
from runner.datasets.generated import MOST_POINTS, refuse_too_many_cells
from runner.errors import BadInput
from runner.examples import MOST_CLASSES, Floats
from runner.names import counted
from runner.settings import NULL, TEXT, list_of, number, setting, whole
from runner.streams import normals, stream

_CENTRE = list_of(number(-1e9, 1e9), "")
_SPREAD = one_or_list(number(0, 1e9), "")


@dataset("clouds")
@dataclass(frozen=True)
class Clouds(DatasetSpec):
    centres: tuple[tuple[float, ...], ...] = setting(
        list_of(_CENTRE, "a list of points such as [[1,0.5],[-1,0]]"), "the centre of each cloud"
    )
    spreads: float | tuple[float | tuple[float, ...], ...] = setting(
        one_or_list(
            _SPREAD, "a number of at least 0, or a list such as [0.2,[1,0.5]]", number(0, 1e9)
        ),
        "the standard deviation of all clouds or of each; an inner list has one for each axis",
    )
    sizes: int | tuple[int, ...] = setting(
        one_or_list(whole(1, MOST_POINTS), "a whole number from 1, or a list of them"),
        "the training points in each cloud",
    )
    cloud_classes: tuple[str, ...] | None = setting(
        NULL | list_of(TEXT, "a list such as [A,A,B]"),
        "the class of each cloud; null gives each its own, from 0",
    )
    test_size: int = setting(whole(0, MOST_POINTS), "the number of fresh test points")

    is_drawn: ClassVar[bool] = True

    def checked(self) -> Self:
        count, width = len(self.centres), len(self.centres[0])
        for key in ("spreads", "sizes", "cloud_classes"):
            given = getattr(self, key)
            if isinstance(given, tuple) and len(given) != count:
                raise BadInput(
                    f"dataset.centres has {counted(count, 'cloud')}, but dataset.{key} lists "
                    f"{len(given)}. Give one for each cloud."
                )
        for place, centre in enumerate(self.centres, 1):
            if len(centre) != width:
                raise BadInput(
                    f"Centre {place} of dataset.centres has {counted(len(centre), 'number')}, but "
                    f"centre 1 has {width}. Give every centre one for each axis."
                )
        for place, spread in enumerate(self._for_each(self.spreads), 1):
            if isinstance(spread, tuple) and len(spread) != width:
                raise BadInput(
                    f"dataset.spreads has {counted(len(spread), 'number')} for cloud {place}, but "
                    f"its centre has {width}. Give one number, or one for each axis."
                )
        if not 2 <= len(set(self._labels)) <= MOST_CLASSES:
            raise BadInput(
                f"The clouds must be of 2 to {MOST_CLASSES} classes, but are of "
                f"{len(set(self._labels))}. Change dataset.centres or dataset.cloud_classes."
            )
        refuse_too_many_cells(sum(self._for_each(self.sizes)) + self.test_size, width)
        return self

    def load(self, key: int) -> Table:
        sizes = self._for_each(self.sizes)
        # The clouds share the test points as they share the training points.
        test_ends = np.cumsum(sizes) * self.test_size // sum(sizes)
        test_sizes = np.diff(test_ends, prepend=0).tolist()
        points, clouds = [], []
        for purpose, counts in (("train", sizes), ("test", test_sizes)):
            for cloud, count in enumerate(counts):
                points.append(self._points(cloud, stream(key, cloud, purpose), count))
                clouds.append(np.full(count, cloud))
        x, cloud_of_row = np.concatenate(points), np.concatenate(clouds)
        classes = tuple(sorted(set(self._labels), key=_in_order))
        class_of_cloud = np.array([classes.index(label) for label in self._labels], np.uint8)
        part = np.full(len(x), TEST, np.uint8)
        part[: sum(sizes)] = TRAIN
        return Table(
            x,
            class_of_cloud[cloud_of_row],
            numbered_features(x.shape[1]),
            classes,
            part=part,
            is_drawn=True,
            cloud=cloud_of_row,
        )

    def _points(self, cloud: int, key: int, count: int) -> Floats:
        centre = np.array(self.centres[cloud])
        spread = np.array(self._for_each(self.spreads)[cloud])
        offsets = normals(key, count * len(centre)).reshape(count, len(centre))
        points: Floats = np.round(centre + spread * offsets, 4) + 0.0
        return points

    def _for_each(self, given: Any) -> tuple[Any, ...]:
        """A value for each cloud, where one may stand for all."""
        return given if isinstance(given, tuple) else (given,) * len(self.centres)

    @property
    def _labels(self) -> tuple[str, ...]:
        return self.cloud_classes or tuple(map(str, range(len(self.centres))))


def _in_order(label: str) -> tuple[float, str]:
    """Numbers by their size, and words by the alphabet. Of two classes, the later is positive."""
    try:
        return number().convert(label), label
    except ValueError:
        return 0.0, label
