"""What an adaptive search chooses from. Seeds and datasets are never chosen: each is run."""

import itertools
from dataclasses import replace

from runner.config.grid import Axis, Grid, refuse_if_too_many, size_of
from runner.config.params import names_dataset
from runner.config.spec import SearchSpec
from runner.errors import BadInput

_MOST_CORNERS = 500


def dimensions(space: Grid) -> list[Axis]:
    return [axis for axis in space.values() if len(axis.values) > 1 and axis.key != "seed"]


def at(space: Grid, point: dict[str, object]) -> Grid:
    return space | {key: Axis(key, (value,)) for key, value in point.items()}


def search_spaces(grids: list[Grid], search: SearchSpec) -> tuple[list[Grid], list[Grid]]:
    """A space for each variant and dataset, and a few points that hold every end and choice."""
    if search.method == "grid":
        if intervals := [axis.key for grid in grids for axis in grid.values() if axis.scale]:
            raise BadInput(
                f"A grid cannot list the interval of {intervals[0]}. Use range(...), or "
                "search.method=tpe."
            )
        return [], grids
    spaces: list[Grid] = []
    for grid in grids:
        listed = {k: axis for k, axis in grid.items() if k == "seed" or names_dataset(k)}
        if interval := next((axis for axis in listed.values() if axis.scale), None):
            raise BadInput(f"A search would pick the easiest {interval.key}. List its values.")
        refuse_if_too_many((len(spaces) + size_of(listed)) * search.trials)
        listed.pop("seed", None)
        for values in itertools.product(*(axis.values for axis in listed.values())):
            spaces.append(at(grid, dict(zip(listed, values, strict=True))))
    if not all(map(dimensions, spaces)):
        raise BadInput(
            "A search needs settings to choose from. Add -m and, say, "
            "'training.learning_rate=tag(log,interval(0.0001,1))'."
        )
    return spaces, [corner for space in spaces for corner in _corners(space)]


def _corners(space: Grid) -> list[Grid]:
    if size_of(space) <= _MOST_CORNERS:
        return [space]
    first = {key: replace(axis, values=axis.values[:1]) for key, axis in space.items()}
    return [first | {key: axis} for key, axis in space.items() if len(axis.values) > 1]
