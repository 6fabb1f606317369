"""Turn cells into numbers as a layout says, and tell which cells could not be."""

import itertools
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from runner.datasets.base import TEST, TRAIN, VALIDATION
from runner.datasets.readers import cells
from runner.datasets.readers.frame import Frame, name_key
from runner.datasets.readers.gaps import Gap, Rows, stray_text
from runner.datasets.readers.layout import Layout, without_text
from runner.errors import BadInput
from runner.examples import Floats, Labels
from runner.names import counted, listed

UNLABELLED = 255  # the class of a row whose label is empty, or none of the classes
PART_WORDS = {
    "train": TRAIN, "training": TRAIN,
    "validation": VALIDATION, "valid": VALIDATION, "val": VALIDATION, "dev": VALIDATION,
    "test": TEST, "testing": TEST,
}  # fmt: skip
_BLOCK_ROWS = 4096


def encode_target(frame: Frame, layout: Layout) -> tuple[Labels, Gap]:
    """Each row's class or UNLABELLED, and the rows that have no known label."""
    codes, keys, _ = frame.labels(layout["target"])
    labels = layout["labels"]
    classes: dict[str | None, int] = {key: y for key, y in labels.items() if y is not None}
    y = np.array([classes.get(key, UNLABELLED) for key in keys], np.uint8)[codes]
    unknown = np.array([key not in labels for key in keys])[codes]
    return y, Gap(frame, layout["target"], unknown, "a class")


@dataclass
class Encoded:
    """The features of a frame's rows, with NaN where a cell gave none, and the reasons."""

    x: Floats  # without any words
    empty: list[Gap] = field(default_factory=list)
    stray_text: list[Gap] = field(default_factory=list)  # in columns of numbers
    new_categories: list[tuple[Gap, list[str]]] = field(default_factory=list)  # and the known ones


def encode_inputs(frame: Frame, layout: Layout, wanted: Rows) -> Encoded:
    """Only the `wanted` rows count as gaps."""
    columns, found = [], Encoded(np.empty(0))
    for chosen in without_text(layout):
        j, categories = chosen["column"], chosen["categories"]
        if categories is None:
            columns.append(frame.numbers(j))
            gap = Gap(frame, j, np.isnan(columns[-1]) & wanted, "a number")
            if gap.rows.any() and (stray := stray_text(gap)):
                found.stray_text.append(stray)
        else:
            codes, keys, _ = frame.labels(j)
            for category in cells.indicated(categories):
                marks = [np.nan if key is None else float(key == category) for key in keys]
                columns.append(np.array(marks)[codes])
            is_empty = np.array([key is None for key in keys])[codes]
            is_new = np.array([key not in (None, *categories) for key in keys])[codes] & wanted
            gap = Gap(frame, j, is_empty & wanted, "a category")
            if is_new.any():
                found.new_categories.append((replace(gap, rows=is_new), categories))
        if gap.rows.any():
            found.empty.append(gap)

    found.x = x = np.empty((len(frame.cells), len(columns)))
    for start in range(0, len(x) if columns else 0, _BLOCK_ROWS):  # blocks stay in the cache
        rows = slice(start, start + _BLOCK_ROWS)
        np.stack([column[rows] for column in columns], axis=1, out=x[rows])
        x[rows] += 0.0  # -0.0 becomes 0.0
    return found


def messages_in(frame: Frame, j: int) -> list[set[str]]:
    """The words of each row. An empty cell is a message with none."""
    return [set() if pd.isna(cell) else set(cells.words_in(cell)) for cell in frame.cells[j]]


def with_words(x: Floats, messages: list[set[str]], words: list[str]) -> Any:
    """Add a 0/1 input for each of the words, as a sparse matrix."""
    from scipy import sparse  # other tables are spared its import

    place = {word: j for j, word in enumerate(words)}
    rows = [sorted(place[word] for word in message if word in place) for message in messages]
    starts = np.cumsum([0, *map(len, rows)])
    places = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
    found = sparse.csr_array((np.ones(len(places)), places, starts), (len(rows), len(words)))
    return sparse.hstack([sparse.csr_array(x), found], format="csr")


def respellings(frame: Frame, layout: Layout, usual: dict[tuple[int, str], str]) -> list[str]:
    """Say which classes or categories were taken for one, such as `Yes` and `yes`.

    `usual` gathers the first spelling of each, by its column and its comparable form.
    """
    labelled = [chosen["column"] for chosen in layout["inputs"] if chosen["categories"]]
    if layout["target"] in frame.cells:
        labelled.append(layout["target"])
    return [note for j in labelled for note in _respelt(frame, j, usual)]


def _respelt(frame: Frame, j: int, usual: dict[tuple[int, str], str]) -> list[str]:
    codes, keys, texts = frame.labels(j)
    counts: Counter[tuple[str, str]] = Counter()
    for key, text, count in zip(keys, texts, np.bincount(codes[codes >= 0]), strict=False):
        if key is not None and not cells.could_be_number(text):
            counts[text, usual.setdefault((j, key), text)] += int(count)
    changes = [f"{a!r} as {b!r} in {counted(n, 'row')}" for (a, b), n in counts.items() if a != b]
    where = f"column {frame.names[j]!r} of {frame.source}"
    return [f"In {where}, read {listed(changes)}."] if changes else []


def encode_split(frame: Frame, split: int) -> Labels:
    """TRAIN, VALIDATION or TEST for each row, as the split column says."""
    name = name_key(frame.names[split])
    off, on = TRAIN, TEST
    if "train" in name and "test" not in name:
        off, on = TEST, TRAIN
    meanings = PART_WORDS | {"0": off, "false": off, "1": on, "true": on}
    codes, keys, texts = frame.labels(split)
    parts: NDArray[np.int64] = np.array([meanings.get(key or "", -1) for key in keys])[codes]
    if (parts < 0).any():
        first = int(np.argmin(parts))
        raise BadInput(
            f"{frame.source}, row {frame.cells.index[first]}: the split column holds "
            f"{texts[codes[first]]!r}. It must hold train, validation or test, or 0 and 1."
        )
    return parts.astype(np.uint8)
