"""Two classes of Fashion-MNIST, or one against the rest, on the official split."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from runner.datasets import fashion_files
from runner.datasets.base import TEST, TRAIN, DatasetSpec, Table, dataset
from runner.errors import BadInput, Inapplicable, nearest
from runner.examples import Labels
from runner.settings import NULL, PATH, Allowed, list_of, setting, whole

NAMES = (
    *("t_shirt", "trouser", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "ankle_boot"),
)
SHIPPED_PAIR = Path(__file__).parent / "data" / "trousers_and_boots.npz"
SHIPPED_LABELS = (1, 9)
PIXELS = tuple(f"pixel_{row}_{column}" for row in range(28) for column in range(28))

_SPELLINGS = {"rest": "rest", "tshirttop": "t_shirt", "top": "t_shirt", "boot": "ankle_boot"}
_SPELLINGS |= {name.replace("_", ""): name for name in NAMES}
_SPELLINGS |= {f"{spelling}s": name for spelling, name in _SPELLINGS.items()}
_SPELLINGS |= {str(label): name for label, name in enumerate(NAMES)}


def class_name(value: Any) -> str:
    spelling = re.sub(r"(?<=\w)[ _/-]", "", str(value).strip().lower())
    if spelling not in _SPELLINGS:
        raise BadInput(
            f"dataset.classes: Fashion-MNIST has no class {value!r}; its labels are 0 to 9. "
            + nearest(value, (*NAMES, "rest"))
        )
    return _SPELLINGS[spelling]


@dataset("fashion")
@dataclass(frozen=True)
class Fashion(DatasetSpec):
    classes: tuple[str, str] = setting(
        list_of(Allowed("", class_name), "[negative,positive], by name or label, or rest", 2),
        "the two classes",
    )
    path: str | None = setting(NULL | PATH, "a folder with the four official IDX files")
    test_size: int | None = setting(NULL | whole(0, 10**4), "the most test images to use")

    is_large: ClassVar[bool] = True

    def checked(self) -> "Fashion":
        if self.classes[0] == self.classes[1]:
            raise Inapplicable(f"dataset.classes names {self.classes[0]} twice. Name two classes.")
        return self

    def load(self, key: int) -> Table:
        named = [NAMES.index(name) for name in self.classes if name != "rest"]
        wanted = tuple(range(10) if "rest" in self.classes else sorted(named))
        if self.path is not None:
            images, labels, part = select(fashion_files.read_folder(Path(self.path)), wanted)
        elif wanted == SHIPPED_LABELS:
            with np.load(SHIPPED_PAIR) as shipped:
                images, labels, part = shipped["images"], shipped["labels"], shipped["part"]
        else:
            images, labels, part = select(fashion_files.find(), wanted)
        if self.test_size is not None:  # the test images come last
            end = np.count_nonzero(part == TRAIN) + self.test_size
            images, labels, part = images[:end], labels[:end], part[:end]
        is_positive = labels != named[0] if self.classes[1] == "rest" else labels == named[-1]
        y = is_positive.astype(np.uint8)
        return Table(images, y, PIXELS, self.classes, 255, part, image_shape=(28, 28))


def select(parts: fashion_files.Parts, wanted: tuple[int, ...]) -> tuple[Labels, Labels, Labels]:
    """The images with the wanted labels, those labels, and the part that each belongs to."""
    chosen = [(images, labels, np.isin(labels, wanted)) for images, labels in parts]
    return (
        np.concatenate([images[rows] for images, _, rows in chosen]),
        np.concatenate([labels[rows] for _, labels, rows in chosen]),
        np.repeat(np.array([TRAIN, TEST], np.uint8), [rows.sum() for _, _, rows in chosen]),
    )
