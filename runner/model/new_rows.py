"""What `neuron predict` is given, as rows for a trained neuron: tables, e-mails or images."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from runner.datasets import fashion, formats, mail, meaning
from runner.datasets.meaning import UNLABELLED
from runner.errors import BadInput
from runner.examples import Inputs, Labels
from runner.model.prediction import Predictor


@dataclass
class NewRows:
    sources: dict[str, list[Any]]  # columns that say where each row came from
    x: Inputs
    y: Labels  # UNLABELLED where the class is not known
    divisor: int = 1
    notes: list[str] = field(default_factory=list)


def read_rows(paths: Sequence[Path], predictor: Predictor, reading: dict[str, Any]) -> NewRows:
    """`reading` holds `header`, `decimal` and `sheet`, for a table that does not say."""
    for path in paths:
        if not path.exists():
            raise BadInput(f"There is no file {path}. Check the path.")
    is_mail = all(p.is_dir() or p.suffix.lower() in (".eml", ".mbox") for p in paths)
    if predictor.image_shape or (is_mail and predictor.spec.dataset.name == "spam"):
        if given := [name for name, value in reading.items() if value is not None]:
            raise BadInput(f"--{given[0]} is for tables. Remove it.")
        return (_pictures if predictor.image_shape else _messages)(paths, predictor)
    if is_mail:
        raise BadInput(f"This neuron takes a table, and {paths[0]} is not one. Name a CSV file.")
    try:
        return _tables(paths, predictor, reading)
    except BadInput as error:
        is_for_mail = predictor.spec.dataset.name == "spam"
        raise BadInput(f"{error}{' If it is an e-mail, name it NAME.eml.' * is_for_mail}") from None


def _tables(paths: Sequence[Path], predictor: Predictor, reading: dict[str, Any]) -> NewRows:
    header = {"true": True, "false": False, None: None}[reading["header"]]
    files, numbers, x, y, notes = [], list[int](), [], [], []
    for path in paths:
        for sheet in formats.read_file(path, None, reading["sheet"]):
            frame = meaning.settle_header(sheet, header, reading["decimal"])
            if sheet.delimiter == ":":
                meaning.widen(frame, (predictor.layout or {}).get("columns", ()))
            inputs, classes = predictor.encode(frame)
            x.append(inputs)
            y.append(np.full(len(inputs), UNLABELLED, np.uint8) if classes is None else classes)
            files += [str(path)] * len(inputs)
            numbers += range(1, len(inputs) + 1)
            notes += frame.notes
    sources: dict[str, list[Any]] = {"file": files} if len(paths) > 1 else {}
    return NewRows(sources | {"row": numbers}, np.concatenate(x), np.concatenate(y), notes=notes)


def _messages(paths: Sequence[Path], predictor: Predictor) -> NewRows:
    words = mail.word_pattern(getattr(predictor.spec.dataset, "words", None) or mail.WORDS)
    found = [(f, mail.features(m, words)) for path in paths for f, m in mail.read_messages(path)]
    if not found:
        raise BadInput(f"There is no mail in {paths[0]}. Name .eml or .mbox files.")
    files, features = zip(*found, strict=True)
    classes = {name: y for y, name in enumerate(predictor.classes)}
    y = [classes.get(file.parent.name.lower(), UNLABELLED) for file in files]
    sources = {"file": list(map(str, files))}
    sources |= dict(zip(mail.FEATURES, map(list, zip(*features, strict=True)), strict=True))
    return NewRows(sources, np.array(features, np.float64), np.array(y, np.uint8))


def _pictures(paths: Sequence[Path], predictor: Predictor) -> NewRows:
    from runner.datasets.pictures import is_picture, read_picture

    files = [
        file
        for path in paths
        for file in (sorted(filter(is_picture, path.rglob("[!.]*"))) if path.is_dir() else [path])
    ]
    if not files or not all(map(is_picture, files)):
        raise BadInput("This neuron takes images. Name PNG or JPEG files, or a folder of them.")
    pixels, changes = zip(*map(read_picture, files), strict=True)
    counts = Counter(change for each in changes for change in each)
    notes = [f"{count:,} of {len(files):,} images were {what}." for what, count in counts.items()]
    y = [_class_of(file.parent.name, predictor.classes) for file in files]
    sources = {"file": list(map(str, files))}
    return NewRows(sources, np.array(pixels), np.array(y, np.uint8), 255, notes)


def _class_of(folder: str, classes: tuple[str, str]) -> int:
    """By name only: a folder called 1 could mean the positive class or trousers."""
    try:
        name = fashion.class_name(folder if not folder.isdigit() else "")
    except BadInput:
        return UNLABELLED
    name = name if name in classes else "rest"
    return classes.index(name) if name in classes else UNLABELLED
