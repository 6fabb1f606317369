"""What the user chose about a table, and the layout that was made of it. Needs no pandas."""

from dataclasses import dataclass
from typing import TypedDict

from runner.datasets.readers.cells import indicated

Column = int | str  # a position or a name


@dataclass(frozen=True)
class Choices:
    """The `dataset` settings of the same names."""

    target: Column
    features: tuple[Column, ...] | None
    classes: tuple[str, str] | None
    categorical: tuple[Column, ...] | None
    missing: str
    split: Column | None
    header: bool | None
    decimal: str | None


class InputColumn(TypedDict):
    column: int
    categories: list[str] | None  # None for a column of numbers


class Layout(TypedDict):
    """How a table's columns became inputs and classes. It is stored in result.json."""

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
