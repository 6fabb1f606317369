"""How a table's columns became inputs and classes. Needs no pandas."""

from typing import NotRequired, TypedDict

from runner.datasets.readers.cells import indicated

Column = int | str  # a position or a name


class InputColumn(TypedDict):
    column: int
    categories: list[str] | None  # None for a column of numbers or of messages
    words: NotRequired[list[str]]  # of a column of messages, each a 0/1 input


class Layout(TypedDict):
    """It is stored in result.json, so that new rows are read as the training rows were."""

    columns: list[str]
    named: bool  # whether the names came from a header
    target: int
    labels: dict[str, int | None]  # each label's class, or None if its rows are left out
    inputs: list[InputColumn]  # none where the inputs are one matrix: images, or sparse rows
    missing_marks: NotRequired[list[str]]


def feature_names(layout: Layout) -> tuple[str, ...]:
    names = []
    for chosen in layout["inputs"]:
        name = layout["columns"][chosen["column"]]
        if "words" in chosen:
            names += [f"word={word}" for word in chosen["words"]]
        elif chosen["categories"] is None:
            names.append(name)
        else:
            names += [f"{name}={category}" for category in indicated(chosen["categories"])]
    return tuple(names)


def without_text(layout: Layout) -> list[InputColumn]:
    return [chosen for chosen in layout["inputs"] if "words" not in chosen]


def text_column(layout: Layout) -> InputColumn | None:
    return next((chosen for chosen in layout["inputs"][-1:] if "words" in chosen), None)
