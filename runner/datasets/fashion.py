"""Some or all classes of Fashion-MNIST, on the official split."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from runner.datasets import fashion_files
from runner.datasets.base import TEST, TRAIN, DatasetSpec, Table, class_list, dataset
from runner.errors import BadInput, Inapplicable, nearest
from runner.examples import Labels
from runner.settings import NULL, PATH, Allowed, setting, whole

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
    classes: tuple[str, ...] | str = setting(
        class_list(Allowed("", class_name), "by name, by label"), "the classes"
    )
    path: str | None = setting(NULL | PATH, "a folder with the four official IDX files")
    test_size: int | None = setting(NULL | whole(0, 10**4), "the most test images to use")

    is_large: ClassVar[bool] = True

    def checked(self) -> "Fashion":
        for name in self.classes if isinstance(self.classes, tuple) else ():
            if self.classes.count(name) > 1:
                raise Inapplicable(f"dataset.classes names {name} twice. Name each class once.")
        if "rest" in self.classes and len(self.classes) > len(NAMES):
            raise Inapplicable("dataset.classes leaves no class for rest. Remove that.")
        return self

    def load(self, key: int) -> Table:
        classes = self.classes if isinstance(self.classes, tuple) else NAMES
        wanted = tuple(label for label, name in enumerate(NAMES) if {name, "rest"} & set(classes))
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
        places = [
            classes.index(name if name in classes else "rest")
            for name in (NAMES[label] for label in wanted)
        ]
        y = np.array(places, np.uint8)[np.searchsorted(wanted, labels)]
        return Table(images, y, PIXELS, classes, 255, part, image_shape=(28, 28))


def select(parts: fashion_files.Parts, wanted: tuple[int, ...]) -> tuple[Labels, Labels, Labels]:
    """The images with the wanted labels, those labels, and the part that each belongs to."""
    chosen = [(images, labels, np.isin(labels, wanted)) for images, labels in parts]
    return (
        np.concatenate([images[rows] for images, _, rows in chosen]),
        np.concatenate([labels[rows] for _, labels, rows in chosen]),
        np.repeat(np.array([TRAIN, TEST], np.uint8), [rows.sum() for _, _, rows in chosen]),
    )
