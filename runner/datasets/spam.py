"""Spam or ham: the shipped SpamAssassin table, or a user's own mail."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from runner.datasets.base import DatasetSpec, Pace, Table, dataset, fraction
from runner.errors import BadInput
from runner.examples import Floats
from runner.settings import NULL, PATH, TEXT, list_of, setting

SHIPPED_TABLE = Path(__file__).parent / "data" / "spamassassin.csv"
CLASSES = ("ham", "spam")


@dataset("spam")
@dataclass(frozen=True)
class Spam(DatasetSpec):
    path: str | None = setting(None, NULL | PATH, "a folder that holds your own spam/ and ham/")
    words: tuple[str, ...] | None = setting(
        None,
        NULL | list_of(TEXT, "a list such as [free,winner]"),
        "the suspicious words or phrases, for your own mail",
    )
    test_fraction: float = fraction(0.2, "the share of rows set aside to test")

    usual_scale: ClassVar[str] = "standard"
    paces: ClassVar[dict[str, Pace]] = {
        "step": Pace(1.0, 20),
        "sigmoid": Pace(0.003, 20),
        "squared": Pace(0.0002, 20),
    }

    def checked(self) -> Self:
        if self.words is not None and self.path is None:
            raise BadInput(
                "dataset.words needs mail to search, and the shipped table holds only numbers. "
                "Add dataset.path=FOLDER, a folder with spam/ and ham/ in it."
            )
        return self

    def load(self, key: int) -> Table:
        from runner.datasets.mail import FEATURES

        if self.path is None:
            rows = np.loadtxt(SHIPPED_TABLE, delimiter=",", skiprows=1)
        else:
            rows = extract(Path(self.path), self.words)
        return Table(rows[:, :3].copy(), rows[:, 3].astype(np.uint8), FEATURES, CLASSES)


def extract(folder: Path, words: tuple[str, ...] | None = None) -> Floats:
    """A row for each message: the three features and the class."""
    from runner.datasets import mail

    pattern = mail.word_pattern(words or mail.WORDS)
    inside = {path.name.lower(): path for path in folder.glob("*") if path.is_dir()}
    rows = []
    for target, name in enumerate(CLASSES):
        messages = mail.read_messages(inside[name]) if name in inside else ()
        found = [(*mail.features(message, pattern), target) for _, message in messages]
        if not found:
            raise BadInput(
                f"There is no mail in {folder / name}. dataset.path must be a folder with "
                "spam/ and ham/ in it, each holding .eml or .mbox files."
            )
        rows += found
    return np.array(rows, np.float64)
