"""How a table's columns became inputs and classes. Needs no pandas."""

from typing import TypedDict

from runner.datasets.readers.cells import indicated

Column = int | str  # a position or a name


class InputColumn(TypedDict):
    column: int
    categories: list[str] | None  # None for a column of numbers


class Layout(TypedDict):
    """It is stored in result.json, so that new rows are read as the training rows were."""

    columns: list[str]
    named: bool  # whether the names came from a header
    target: int
    labels: dict[str, int | None]  # each label's class, or None if its rows are left out
    inputs: list[InputColumn]


def feature_names(layout: Layout) -> tuple[str, ...]:
    names = []
    for chosen in layout["inputs"]:
        name = layout["columns"][chosen["column"]]
        if chosen["categories"] is None:
            names.append(name)
        else:
            names += [f"{name}={category}" for category in indicated(chosen["categories"])]
    return tuple(names)
