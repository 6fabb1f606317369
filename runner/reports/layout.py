"""How a table may be fitted to a terminal. `fitting.py` does it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

WIDTH = 80  # of a pipe, and of a terminal that does not tell


@dataclass(frozen=True)
class Layout:
    """What a table allows when it is too wide, and which of its rows stand out."""

    keys: int = 1  # the first columns, which name a row and so start every block
    headings: Mapping[str, str] = field(default_factory=dict)  # narrower ones, by column
    droppable: Collection[str] = ()  # columns that are said once, if all their cells agree
    prose: Collection[str] = ()  # columns whose cells may wrap
    second_block: str | None = None  # the column that had best start one
    best: Collection[int] = ()  # rows


def on_two_lines(name: str) -> str:
    """A narrower heading: `train` over `accuracy`, for `train_accuracy`."""
    first, _, last = name.rpartition("_")
    return f"{first}\n{last}" if first else name
