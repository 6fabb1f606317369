"""The hyperplane through given points, in arithmetic that gives the same bits on every machine."""

import math
from dataclasses import dataclass

import numpy as np

from runner.examples import Floats


@dataclass(frozen=True, eq=False)
class Hyperplane:
    point: Floats
    normal: Floats

    def distances(self, x: Floats) -> Floats:
        """How far each row is from the hyperplane: positive on one side, negative on the other."""
        length = math.sqrt(math.fsum(self.normal * self.normal))
        return _dots(x - self.point, self.normal) / length


def hyperplane_through(points: Floats) -> Hyperplane:
    """The hyperplane through d points of d dimensions, by Gaussian elimination."""
    # Each edge uses up one direction, to make the others perpendicular to it. One is left.
    directions = np.eye(len(points))
    for edge in points[1:] - points[0]:
        along = _dots(directions, edge)
        pivot = int(np.abs(along).argmax())
        mixed = along[pivot] * directions - np.outer(along, directions[pivot])
        # The sign is a determinant's. A power of two keeps the numbers in range, and rounds none.
        _, exponent = math.frexp(np.abs(mixed).max())
        directions = np.ldexp(np.delete(mixed, pivot, axis=0), -exponent) * (-1) ** pivot
    return Hyperplane(points[0], directions[0])


def _dots(rows: Floats, vector: Floats) -> Floats:
    """Each row times the vector, summed from the left. The order of `@` depends on the machine."""
    return np.cumsum(rows * vector, axis=1)[:, -1]
