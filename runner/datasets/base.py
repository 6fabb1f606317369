"""What every dataset is: settings, and a way to load a table."""

import functools
import hashlib
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from runner.datasets.readers.layout import Column, Layout
from runner.errors import Inapplicable
from runner.examples import MOST_CLASSES, Indices, Inputs, Labels, dense, is_sparse
from runner.registry import Registry
from runner.settings import (
    NULL,
    TEXT,
    Allowed,
    Named,
    list_of,
    number,
    one_of,
    setting,
    settings_of,
    whole,
)

TRAIN, VALIDATION, TEST, UNUSED = range(4)
NO_FOLD = -1


@dataclass(frozen=True, eq=False)
class Table:
    """All rows as loaded. The inputs are `x / divisor`."""

    x: Inputs
    y: Labels
    features: tuple[str, ...]
    classes: tuple[str, ...] = ("0", "1")
    divisor: int = 1
    part: Labels | None = None  # TRAIN, VALIDATION, TEST or UNUSED, where the source fixes it
    image_shape: tuple[int, ...] | None = None  # height, width and perhaps the colours
    notes: tuple[str, ...] = ()  # what the reader decided, for the user to check
    layout: Layout | None = None  # how a file's columns became the features
    is_drawn: bool = False  # whether another seed or trial has other rows
    word_count: int = 0  # the last so many features are words, which stay 0 or 1
    whole: "Table | None" = None  # the table as loaded, if this one has fewer words or more notes
    files_hash: str = ""  # of the user's files, whichever of their columns are used
    fold: Indices | None = None  # each row's fold or NO_FOLD, where the user supplies the folds
    cloud: Indices | None = None  # the cloud that each row was drawn from

    @functools.cached_property
    def digest(self) -> str:
        if self.whole is not None:
            return self.whole.digest
        digest = hashlib.sha256(repr((self.x.shape, self.divisor, self.features)).encode())
        x = [self.x]
        if is_sparse(self.x):  # SciPy chooses the size of its integers
            x = [self.x.data, self.x.indices.astype(np.int64), self.x.indptr.astype(np.int64)]
        for array in (*x, self.y, self.part, self.fold):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]

    @functools.cached_property
    def is_truth_table(self) -> bool:
        """Whether the rows are all the combinations of inputs that are 0 or 1, or -1 or 1."""
        rows, width = self.x.shape
        if rows != 2 ** min(width, 30) or (self.part is not None and self.part.any()):
            return False
        x = dense(self.x)
        is_on = x == 1
        is_binary = (is_on | (x == 0)).all() or (is_on | (x == -1)).all()
        return bool(is_binary) and len(np.unique(is_on @ 2 ** np.arange(width))) == rows


def _cut(value: Any) -> float | None:
    if isinstance(value, bool):
        return 0.5 if value else None
    return float(number().convert(value))


def class_list(label: Allowed, how: str) -> Allowed:
    """Two classes get one neuron, and more get one each."""
    labels = list_of(label, f"[negative,positive] or a longer list, {how} or as rest")

    def two_or_more(value: Any) -> tuple[str, ...]:
        if not 2 <= len(named := labels.convert(value)) <= MOST_CLASSES:
            raise ValueError
        return tuple(named)

    return one_of("all") | Allowed(labels.text, two_or_more)


def one_or_list(item: Allowed, text: str, single: Allowed | None = None) -> Allowed:
    """A list of items, or one value that stands for them all. That is an item, unless given."""
    return replace((single or item) | list_of(item, ""), text=text, is_text=False)


def fraction(meaning: str) -> Any:
    return setting(number(0, 0.95), meaning)


@dataclass(frozen=True)
class DatasetSpec(Named):
    scale: str | float = setting(
        one_of("none", "standard", "minmax") | number(0, above=True),
        "scaling, fitted on the training rows only; a number divides every input",
    )
    binarize: float | None = setting(
        NULL | Allowed("a number, or true for 0.5", _cut),
        "inputs from this value upwards become 1, the others 0",
    )
    degree: int = setting(whole(1, 20), "add the products of up to this many inputs")
    validation_fraction: float = fraction("the share of training rows set aside to validate")
    noise: float = setting(
        number(0, 0.5), "the share of training and validation labels that are flipped"
    )
    remove_fraction: float | tuple[float, ...] | None = setting(
        NULL | one_or_list(number(0, 0.95), "a number from 0 to 0.95, or a list of them"),
        "the share of training rows removed from each class, or from each in remove_from",
    )
    remove_from: str | tuple[str, ...] | None = setting(
        NULL | one_or_list(TEXT, "a class, or a list of classes"),
        "the classes that lose rows; of clouds, also cloud1, cloud2 and so on",
    )
    removed_to: str | None = setting(
        NULL | one_of("validation"), "what the removed rows become; null leaves them out"
    )
    max_train_rows: int | None = setting(
        NULL | whole(2, 10**9), "train on a stratified sample of at most this many rows"
    )

    is_drawn: ClassVar[bool] = False  # always; of the user's load(), only its table knows
    is_large: ClassVar[bool] = False  # whether a run takes longer to train than to log

    def load(self, key: int) -> Table:
        """The rows. `key` names the random stream of a dataset that is drawn."""
        raise NotImplementedError

    def checked(self) -> Self:
        """The spec in its canonical form, once settings that involve each other are checked."""
        return self

    def folds_for(self, folds: int | None) -> int | None:
        """The run's number of folds, given the setting `folds`."""
        return folds

    def check_removal(self) -> None:
        if self.remove_fraction is None and (self.remove_from or self.removed_to):
            key = "remove_from" if self.remove_from else "removed_to"
            raise Inapplicable(
                f"dataset.{key} has no effect without dataset.remove_fraction. Add that."
            )

    @property
    def removes_rows(self) -> bool:
        return bool(np.any(self.remove_fraction))

    @property
    def test_share(self) -> float:
        return float(getattr(self, "test_fraction", 0.0))

    @property
    def source(self) -> Self:
        """Only what `load` depends on, so that a sweep over the rest loads once."""
        later: dict[str, Any] = dict.fromkeys(settings_of(DatasetSpec)) | {"name": self.name}
        if self.test_share:
            later["test_fraction"] = 0.0
        return replace(self, **later)


_COLUMN = Allowed(
    "a column's name, or its position from 0",
    lambda value: value if type(value) is int else TEXT.convert(value),
    is_text=True,
)
_COLUMNS = list_of(_COLUMN, "a list of names, or of positions from 0")


@dataclass(frozen=True)
class TableSpec(DatasetSpec):
    """What the user chose about the columns of a table."""

    target: Column | None = setting(
        NULL | _COLUMN, "the column with the classes; -1 is the last, and null lets the table say"
    )
    features: tuple[Column, ...] | None = setting(
        NULL | _COLUMNS, "the input columns (default: all the others, less any ids)"
    )
    exclude: tuple[Column, ...] | None = setting(NULL | _COLUMNS, "columns to leave out")
    text: Column | None = setting(NULL | _COLUMN, "a column of messages, to be read as words")
    max_words: int = setting(
        whole(1, 10**6), "how many of the training rows' commonest words become inputs"
    )
    classes: tuple[str, ...] | str | None = setting(
        NULL | class_list(TEXT, "by label"), "the classes; rows of any other are left out"
    )
    categorical: tuple[Column, ...] | None = setting(
        NULL | _COLUMNS, "columns to encode as categories even though they hold numbers"
    )
    missing: str = setting(
        one_of("refuse", "drop", "fill"),
        "for empty cells: drop the row, or fill in the training median or commonest category",
    )
    missing_marks: tuple[str, ...] | None = setting(
        NULL | list_of(TEXT, "a list such as [absent,-999]"), "further cells that count as empty"
    )
    split: Column | None = setting(
        NULL | _COLUMN, "a column that marks rows as train, validation or test (or 1 for test)"
    )
    test_fraction: float = fraction("the share of rows set aside to test")
    reader_version: int = setting(
        whole(1, 2), "runs stored by version 0.1 have 1, which reads their table as it did"
    )


DATASETS: Registry[type[DatasetSpec]] = Registry("dataset")
dataset = DATASETS.register


def numbered_features(count: int, first: int = 1) -> tuple[str, ...]:
    return _numbered(first, first + count)


@functools.lru_cache(maxsize=1)  # reading a wide file asks for the same names three times
def _numbered(first: int, end: int) -> tuple[str, ...]:
    return tuple(f"x{place}" for place in range(first, end))
