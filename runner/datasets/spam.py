"""Spam or ham: the shipped SpamAssassin table, or a user's own mail."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from runner.datasets import mail, mailboxes
from runner.datasets.base import DatasetSpec, Table, dataset, fraction
from runner.datasets.mailboxes import mailbox_name
from runner.errors import BadInput
from runner.examples import Floats
from runner.files import read_text
from runner.settings import NULL, PATH, TEXT, list_of, setting

SHIPPED_TABLE = Path(__file__).parent / "data" / "spamassassin.csv"
CLASSES = ("ham", "spam")
_HEADER = ",".join((*mail.FEATURES, "spam"))


@dataset("spam")
@dataclass(frozen=True)
class Spam(DatasetSpec):
    path: str | None = setting(
        NULL | PATH, "a folder that holds your own spam/ and ham/, or a bundle's table of them"
    )
    words: tuple[str, ...] | None = setting(
        NULL | list_of(TEXT, "a list such as [free,winner]"),
        "the suspicious words or phrases, for your own mail",
    )
    test_fraction: float = fraction("the share of rows set aside to test")

    def checked(self) -> Self:
        if self.words is not None and self.path is None:
            raise BadInput(
                "dataset.words needs mail to search, and the shipped table holds only numbers. "
                "Add dataset.path=FOLDER, a folder with spam/ and ham/ in it."
            )
        return self

    def load(self, key: int) -> Table:
        rows = read_table(Path(self.path or SHIPPED_TABLE), self.words)
        return Table(rows[:, :3].copy(), rows[:, 3].astype(np.uint8), mail.FEATURES, CLASSES)


def read_table(path: Path, words: tuple[str, ...] | None) -> Floats:
    """From a folder of mail, or from a file that `save_table` wrote."""
    if not path.is_file():
        return extract(path, words)
    header, *lines = read_text(path, most_megabytes=100).splitlines() or [""]
    with contextlib.suppress(ValueError):
        if header == _HEADER and lines:
            rows = np.loadtxt(lines, delimiter=",", ndmin=2).reshape(len(lines), 4)
            if np.isfinite(rows).all() and set(rows[:, 3].tolist()) == {0, 1}:
                return rows
    raise BadInput(
        f"{path} is not a folder with spam/ and ham/ in it. For a table, use dataset=file."
    )


def save_table(rows: Floats, target: Path) -> None:
    np.savetxt(target, rows, "%.10g", ",", header=_HEADER, comments="")


def extract(folder: Path, words: tuple[str, ...] | None = None) -> Floats:
    """A row for each message: the three features and the class."""
    pattern = mail.word_pattern(words or mail.WORDS)
    rows = []
    for target, name in enumerate(CLASSES):
        found = [
            (*mail.features(message, pattern), target)
            for place in _places(folder, name)
            for _, message in mailboxes.read_messages(place)
        ]
        if not found:
            raise BadInput(
                f"There is no mail in {folder / name}. dataset.path must be a folder with "
                "spam and ham in it, each a mailbox or a folder of mail."
            )
        rows += found
    return np.array(rows, np.float64)


def _places(folder: Path, name: str) -> list[Path]:
    """The folder of one class's mail or, if there is none, the mailboxes of that name."""
    places = sorted(path for path in folder.glob("*") if mailbox_name(path) == name)
    return [path for path in places if path.is_dir() and path.name.lower() == name] or places
