"""What `neuron predict` is given, as rows for a trained neuron: tables, e-mails or images."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runner.config.params import as_text
from runner.datasets import fashion, mail, mailboxes
from runner.datasets.readers.encoding import UNLABELLED
from runner.datasets.readers.formats import Sheet, from_memory, read_file
from runner.datasets.readers.formats.sheet import MOST_MEGABYTES
from runner.datasets.readers.frame import name_key
from runner.datasets.readers.layout import Layout, text_column, without_text
from runner.datasets.readers.matching import header_in
from runner.datasets.readers.unseen import NewRows
from runner.datasets.spam import Spam
from runner.errors import BadInput, Doubt
from runner.examples import is_sparse
from runner.files import read_text
from runner.model.prediction import Predictor
from runner.names import joined


def read_rows(paths: Sequence[Path], predictor: Predictor, reading: dict[str, Any]) -> NewRows:
    """Read the files. `reading` holds the options for tables, such as `header`."""
    for path in paths:
        if not path.exists():
            raise BadInput(f"There is no file {path}. Check the path.")
    dataset = predictor.spec.dataset
    is_mail = all(map(mailboxes.is_mail, paths))
    if isinstance(dataset, fashion.Fashion):
        _refuse_options(reading)
        return _pictures(paths, predictor.classes)
    if is_mail and isinstance(dataset, Spam):
        _refuse_options(reading)
        return _messages(paths, dataset.words or mail.WORDS, predictor.classes)
    if is_mail:
        raise BadInput(f"This neuron takes a table, and {paths[0]} is not one. Name a CSV file.")
    try:
        return _tables(paths, predictor, reading)
    except Doubt as doubt:
        options = [
            f"--{key} {shlex.quote(as_text(value))}"
            for one in doubt.answers
            for key, value in one.items()
        ]
        raise BadInput(f"{doubt} For `neuron predict`, that is {joined(options, 'or')}.") from None


def _refuse_options(reading: dict[str, Any]) -> None:
    for name, value in reading.items():
        if value is not None:
            raise BadInput(f"--{name} is for tables. Remove it.")


def _tables(paths: Sequence[Path], predictor: Predictor, reading: dict[str, Any]) -> NewRows:
    header = None if reading["header"] is None else reading["header"] == "true"
    found, files = [], []
    for path in paths:
        for sheet in read_file(path, None, reading["sheet"], charset=reading["charset"]):
            sheet = _as_messages(sheet, path, predictor.layout) or sheet
            told = header_in(sheet, predictor.layout) if predictor.layout else None
            found.append(
                predictor.read(sheet, told if header is None else header, reading["decimal"])
            )
            files += [str(path)] * len(found[-1].y)
    if len(found) == 1:
        return found[0]

    sources = {"file": files} if len(paths) > 1 else {}
    sources["row"] = [row for rows in found for row in rows.sources["row"]]
    names = [name for name in found[0].ids if all(name in rows.ids for rows in found)]
    return NewRows(
        sources,
        _stacked([rows.x for rows in found]),
        np.concatenate([rows.y for rows in found]),
        notes=[note for rows in found for note in rows.notes],
        ids={name: [one for rows in found for one in rows.ids[name]] for name in names},
    )


def _as_messages(sheet: Sheet, path: Path, layout: Layout | None) -> Sheet | None:
    """A plain list with a message on each line, whose spaces do not part any columns."""
    if not (layout and sheet.delimiter == " " and text_column(layout) and not without_text(layout)):
        return None
    name = layout["columns"][layout["inputs"][0]["column"]]
    lines = [line for line in read_text(path, MOST_MEGABYTES).splitlines() if line.strip()]
    if name_key(lines[0]) == name_key(name):
        del lines[0]
    return from_memory(pd.DataFrame({name: lines}), sheet.source)


def _stacked(pieces: list[Any]) -> Any:
    if not any(map(is_sparse, pieces)):
        return np.concatenate(pieces)
    from scipy import sparse

    return sparse.vstack(list(map(sparse.csr_array, pieces)), format="csr")


def _messages(paths: Sequence[Path], words: tuple[str, ...], classes: tuple[str, ...]) -> NewRows:
    pattern = mail.word_pattern(words)
    files, x, y = [], [], []
    for path in paths:
        for file, message in mailboxes.read_messages(path):
            name = mailboxes.class_name(file, classes)
            files.append(str(file))
            x.append(mail.features(message, pattern))
            y.append(classes.index(name) if name else UNLABELLED)
    if not files:
        raise BadInput(f"There is no mail in {paths[0]}. Name .eml or .mbox files.")
    sources: dict[str, list[Any]] = {"file": files}
    for j, name in enumerate(mail.FEATURES):
        sources[name] = [row[j] for row in x]
    return NewRows(sources, np.array(x, np.float64), np.array(y, np.uint8))


def _pictures(paths: Sequence[Path], classes: tuple[str, ...]) -> NewRows:
    from runner.datasets.pictures import is_picture, read_picture  # spares tables Pillow

    files = []
    for path in paths:
        files += sorted(filter(is_picture, path.rglob("[!.]*"))) if path.is_dir() else [path]
    if not files or not all(map(is_picture, files)):
        raise BadInput("This neuron takes images. Name PNG or JPEG files, or a folder of them.")
    x = []
    counts: Counter[str] = Counter()
    for file in files:
        pixels, changes = read_picture(file)
        x.append(pixels)
        counts.update(changes)
    notes = [f"{count:,} of {len(files):,} images were {what}." for what, count in counts.items()]
    y = [_class_of(file.parent.name, classes) for file in files]
    sources = {"file": list(map(str, files))}
    return NewRows(sources, np.array(x), np.array(y, np.uint8), 255, notes)


def _class_of(folder: str, classes: tuple[str, ...]) -> int:
    """The class of the images in a folder of that name, or UNLABELLED."""
    if folder.isdigit():  # 1 could mean the positive class, or trousers
        return UNLABELLED
    try:
        name = fashion.class_name(folder)
    except BadInput:
        return UNLABELLED
    if name not in classes:
        name = "rest"
    return classes.index(name) if name in classes else UNLABELLED
