"""What every dataset is: settings, defaults that suit it, and a way to load a table."""

import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from runner.datasets.readers.layout import Layout
from runner.examples import Inputs, Labels
from runner.neurons.specs import Named
from runner.registry import Registry
from runner.settings import AUTO, NULL, Allowed, defaults_of, number, one_of, setting, whole

TRAIN, VALIDATION, TEST = range(3)
MOST_CELLS = 10**8  # rows times features


@dataclass(frozen=True, eq=False)
class Table:
    """All rows as loaded. The inputs are `x / divisor`."""

    x: Inputs
    y: Labels
    features: tuple[str, ...]
    classes: tuple[str, str] = ("0", "1")
    divisor: int = 1
    part: Labels | None = None  # TRAIN, VALIDATION or TEST, where the source fixes it
    image_shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()  # what the reader decided, for the user to check
    layout: Layout | None = None  # how a file's columns became the features

    @functools.cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.x.shape, self.divisor, self.features)).encode())
        for array in (self.x, self.y, self.part):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]


@dataclass(frozen=True)
class Pace:
    """The learning rate and epochs that suit a dataset and a kind of neuron."""

    learning_rate: float
    epochs: int


def _cut(value: Any) -> float | None:
    return {True: 0.5, False: None}[value] if isinstance(value, bool) else number().convert(value)


def fraction(default: Any, meaning: str) -> Any:
    return setting(default, number(0, 0.95), meaning)


@dataclass(frozen=True)
class DatasetSpec(Named):
    scale: str = setting(
        AUTO, one_of("none", "standard", "minmax"), "scaling, fitted on the training rows only"
    )
    binarize: float | None = setting(
        None,
        NULL | Allowed("a number, or true for 0.5", _cut),
        "inputs from this value upwards become 1, the others 0",
    )
    degree: int = setting(1, whole(1, 20), "add the products of up to this many inputs")
    validation_fraction: float = fraction(0.0, "the share of training rows set aside to validate")
    noise: float = setting(
        0.0, number(0, 0.5), "the share of training and validation labels that are flipped"
    )
    max_train_rows: int | None = setting(
        None, NULL | whole(2, 10**9), "train on a stratified sample of at most this many rows"
    )

    is_drawn: ClassVar[bool] = False  # whether each trial has rows of its own
    is_large: ClassVar[bool] = False  # whether a run takes longer to train than to log
    usual_scale: ClassVar[str] = "none"
    usual_order: ClassVar[str] = "shuffle"
    # By the activation: "step", "sigmoid", or "squared" for those that take smaller steps.
    paces: ClassVar[dict[str, Pace]] = {
        "step": Pace(1.0, 100),
        "sigmoid": Pace(0.01, 100),
        "squared": Pace(0.001, 100),
    }

    def load(self, key: int) -> Table:
        """The rows. `key` names the random stream of a dataset that is drawn."""
        raise NotImplementedError

    def checked(self) -> Self:
        """The spec in its canonical form, once settings that involve each other are checked."""
        return self

    def pace(self, kind: str) -> Pace:
        return self.paces[kind]

    @property
    def test_share(self) -> float:
        return float(getattr(self, "test_fraction", 0.0))

    @property
    def source(self) -> Self:
        """Only what `load` depends on, so that a sweep over the rest loads once."""
        later: dict[str, Any] = {"name": self.name}
        if self.test_share:
            later["test_fraction"] = 0.0
        return replace(self, **defaults_of(DatasetSpec) | later)


DATASETS: Registry[type[DatasetSpec]] = Registry("dataset")
Definition = TypeVar("Definition", bound=type[DatasetSpec])


def dataset(*names: str) -> Callable[[Definition], Definition]:
    def register(definition: Definition) -> Definition:
        for name in names:
            DATASETS.add(name, definition)
        return definition

    return register


def numbered_features(count: int) -> tuple[str, ...]:
    return tuple(f"x{place}" for place in range(1, count + 1))
