"""The user's own data: a file, a Python function, or arrays passed from Python."""

import contextlib
import functools
import itertools
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from runner.datasets.base import TEST, TRAIN, UNUSED, Table, TableSpec, dataset
from runner.errors import BadInput, Doubt, Failure, Inapplicable, LacksClass
from runner.isolation import isolated
from runner.settings import (
    FLAG,
    NULL,
    PATH,
    TEXT,
    Keywords,
    list_of,
    one_of,
    params_setting,
    setting,
)
from runner.streams import stream
from runner.user_code import UserFunction, load_function, with_keywords

if TYPE_CHECKING:
    from runner.datasets.readers.formats import Sheet

FORMATS = ("text", "excel", "arff", "libsvm", "npz", "matlab", "hdf5")
_PATHS = replace(list_of(PATH, "a list of paths such as [a.csv,b.csv]"), is_path=True)
_MOST_DRAWS = 50  # in search of a class that one draw lacks


@dataclass(frozen=True)
class OwnTable(TableSpec):
    """Its readers are imported late, which spares the other datasets pandas."""

    def read_memory(
        self, data: Any, source: str, test: Any = None, labels: tuple[str, ...] = ()
    ) -> Table:
        """The table of a DataFrame or a pair (x, y), with any test rows in the same form."""
        from runner.datasets.readers.formats import from_memory
        from runner.datasets.readers.questions import in_one_round
        from runner.datasets.readers.table import Source, TableReader

        sources = [Source(from_memory(data, source))]
        if test is not None:
            sheet = from_memory(test, "The test data")
            names = _test_names(sheet, sources[0].sheet, test)
            sources.append(Source(replace(sheet, names=names, part=TEST)))

        def read(spec: OwnTable) -> Table:
            try:
                return reader.read(sources, spec)
            except Doubt as doubt:
                if {"test_path": None} not in doubt.answers:
                    raise
                raise BadInput(
                    "The test data lacks the column of classes, so it cannot score a neuron. Add "
                    "that column, or train without it and then call predict on its rows."
                ) from None

        reader = TableReader(labels)
        return in_one_round(read, self)


def _test_names(test: "Sheet", training: "Sheet", given: Any) -> list[str]:
    """Name what has no names of its own after the training data: an array's columns, and y."""
    names, trained = list(test.names or ()), training.names or []
    x = given[0] if isinstance(given, tuple) else given
    is_alike = len(names) == len(trained) and test.ends_in_target == training.ends_in_target
    if is_alike and not hasattr(x, "columns"):
        return trained
    if test.ends_in_target and training.ends_in_target:
        names[-1] = trained[-1]
    return names


@dataset("file")
@dataclass(frozen=True)
class File(OwnTable):
    path: str | None = setting(
        NULL | PATH, "your table, as text, a workbook, ARFF, LIBSVM or arrays"
    )
    fold_paths: tuple[str, ...] | None = setting(
        NULL | _PATHS, "files that each validate in turn, while the others train"
    )
    validation_path: str | None = setting(NULL | PATH, "a file of validation rows")
    test_path: str | None = setting(NULL | PATH, "a file of test rows")
    target_path: str | None = setting(NULL | PATH, "a file with the label of each row")
    validation_target_path: str | None = setting(NULL | PATH, "the same for validation_path")
    test_target_path: str | None = setting(NULL | PATH, "the same for test_path")
    format: str | None = setting(
        NULL | one_of(*FORMATS), "the kind of file, where its name does not say"
    )
    header: bool | None = setting(
        NULL | FLAG, "whether the table starts with names, where its cells do not say"
    )
    decimal: str | None = setting(
        NULL | one_of("point", "comma"), "the decimal mark, where the numbers do not say"
    )
    sheet: str | None = setting(
        NULL | TEXT, "the sheet of a workbook, or the file in a zip, that has several"
    )
    charset: str | None = setting(NULL | TEXT, "the character set of a text file, such as cp1251")

    def checked(self) -> Self:
        if self.fold_paths:
            self._check_folds(self.fold_paths)
        elif self.path is None:
            raise Inapplicable(
                "dataset.path is needed: your table, as text, a workbook, ARFF, LIBSVM or arrays. "
                "Add dataset.path=..."
            )
        if self.target_path and self.target not in (None, -1):
            raise Inapplicable("dataset.target and target_path both give the classes. Keep one.")
        for role in ("validation", "test"):
            if getattr(self, f"{role}_target_path") and not getattr(self, f"{role}_path"):
                raise Inapplicable(
                    f"dataset.{role}_target_path has the labels of dataset.{role}_path. Add that."
                )
        return self

    def _check_folds(self, paths: tuple[str, ...]) -> None:
        if len(paths) < 2:
            raise BadInput(
                "dataset.fold_paths needs two files or more. For one, use dataset.validation_path."
            )
        for path in paths:
            if [*paths, self.path, self.validation_path, self.test_path].count(path) > 1:
                raise BadInput(
                    f"{path} is named twice, but a fold needs a file of its own. "
                    "Check dataset.fold_paths and the other paths."
                )
        for key in ("test_fraction", "validation_fraction", "split", "removed_to"):
            is_set = self.split is not None if key == "split" else getattr(self, key)
            if is_set:
                raise Inapplicable(
                    f"dataset.{key} would set rows aside that dataset.fold_paths has in its folds. "
                    "Remove it. Further rows go in dataset.test_path or dataset.validation_path."
                )
        if self.target_path:
            raise Inapplicable(
                "The files in dataset.fold_paths must hold their own classes, and so must "
                "dataset.path. Remove dataset.target_path."
            )

    def folds_for(self, folds: int | None) -> int | None:
        if self.fold_paths is None:
            return folds
        if folds not in (None, len(self.fold_paths)):
            raise Inapplicable(
                f"dataset.fold_paths has {len(self.fold_paths)} files, but folds={folds} was "
                "given. Remove folds, which follows from the files."
            )
        return len(self.fold_paths)

    def load(self, key: int) -> Table:
        from runner.datasets.readers.formats import read_file
        from runner.datasets.readers.questions import in_one_round
        from runner.datasets.readers.table import Source, TableReader

        sheets_in, reader = functools.cache(read_file), TableReader()

        def read(spec: File) -> Table:
            sources = []
            for part, (path, labels_path) in enumerate(spec.files):
                if path is None:
                    continue
                sheets = sheets_in(Path(path), spec.format, spec.sheet, part, spec.charset)
                if spec.reader_version == 1 and sheets[0].has_guessed_charset:
                    sheets = sheets_in(Path(path), spec.format, spec.sheet, part, "cp1252")
                labels = None
                if labels_path is not None:
                    labels = sheets_in(Path(labels_path), None, None, part, spec.charset)[0]
                    if len(sheets) > 1 or sheets[0].ends_in_target:
                        raise BadInput(f"{path} has labels of its own. Remove {labels_path}.")
                sources += [Source(sheet, labels) for sheet in sheets]
            folds = []
            for fold, path in enumerate(spec.fold_paths or ()):
                sheet, *more = sheets_in(Path(path), spec.format, spec.sheet, TRAIN, spec.charset)
                if more:
                    raise BadInput(
                        f"{path} holds several sets of rows. Save one in each fold's file."
                    )
                # Outside the cross-validation, dataset.path trains in the place of the folds.
                folds.append(Source(replace(sheet, part=UNUSED if spec.path else TRAIN), fold=fold))
            return reader.read(sources + folds if spec.path else folds + sources, spec)

        table, checksum = in_one_round(read, self), 0
        for path in filter(None, itertools.chain(*self.files, self.fold_paths or ())):
            checksum = zlib.crc32(Path(path).read_bytes(), checksum)
        return replace(table, files_hash=f"{checksum:08x}")

    @property
    def files(self) -> list[tuple[str | None, str | None]]:
        """The rows and the labels to train on, to validate on and to test on."""
        return [
            (self.path, self.target_path),
            (self.validation_path, self.validation_target_path),
            (self.test_path, self.test_target_path),
        ]


@dataset("custom")
@dataclass(frozen=True)
class Custom(OwnTable):
    file: str = setting(
        PATH, "a Python file whose load() or load(rng) returns (x, y) or a DataFrame"
    )
    params: Keywords | None = params_setting("dataset", "load")

    def load(self, key: int) -> Table:
        data, is_drawn = self._call(key)
        try:
            table = self._read(data)
        except LacksClass as lack:
            if not is_drawn:
                raise
            table = self._read_with_absent_classes(data, lack)
        return replace(table, is_drawn=is_drawn)

    def _call(self, key: int) -> tuple[Any, bool]:
        """Return what the user's function gives, and whether another key would give other rows."""
        with isolated(key) as draws:
            load = load_function(self.file, "load", ())
            name = self._name_of_generator(load)
            offered = {name: np.random.RandomState(divmod(key, 2**32))} if name else {}
            try:
                data = with_keywords(load, "dataset", self.params, offered)()
            except Failure as failure:
                if name in (None, "rng"):
                    raise
                raise Failure(
                    f"{failure}\nIts first parameter, {name}, was given a numpy RandomState. If it "
                    f"is a value of yours, add dataset.params.{name}=VALUE."
                ) from None
        return data, draws.happened or name is not None

    def _name_of_generator(self, load: UserFunction) -> str | None:
        """Find the parameter named rng, or else a first one that has no other value."""
        if self.reader_version == 1:  # version 0.1 passed nothing, even to load(rng=None)
            return None
        if "rng" in load.further:
            return "rng"
        first = next(iter(load.further.values()), None)
        if first is None or first.kind != first.POSITIONAL_OR_KEYWORD:
            return None
        is_set = self.params is not None and first.name in self.params.arguments()
        return first.name if first.default is first.empty and not is_set else None

    def _read(self, data: Any, labels: tuple[str, ...] = ()) -> Table:
        test = None
        if isinstance(data, tuple) and len(data) == 4:
            data, test = data[:2], data[2:]
        return self.read_memory(data, f"{self.file}: load()", test, labels)

    def _read_with_absent_classes(self, data: Any, lack: LacksClass) -> Table:
        """Keep a draw that lacks a class, as dropping it would bias the trials.

        Further draws tell only what the classes are called.
        """
        labels = set(lack.labels)
        for number in range(_MOST_DRAWS):
            other, _ = self._call(stream(0, number, "classes"))
            try:
                labels |= set(self._read(other).classes)
            except LacksClass as also:
                labels |= also.labels
            if isinstance(self.classes, tuple):
                labels.discard("rest")  # it stands for the others
            with contextlib.suppress(LacksClass):
                return self._read(data, tuple(sorted(labels)))
        raise lack


@dataclass(frozen=True, eq=False)
class Given:
    """Data from a Python caller. Two specs are equal only if they hold the very same object."""

    data: Any  # a DataFrame or a pair (x, y); or a Table, which is taken as it is
    test: Any = None


@dataset("arrays")
@dataclass(frozen=True)
class Arrays(OwnTable):
    given: Given | None = field(default=None, repr=False)

    def load(self, key: int) -> Table:
        if self.given is None:
            raise BadInput(
                "dataset=arrays is data passed to runner.run(data=...) in Python, and is not "
                "stored. Save it to a file and use dataset=file."
            )
        if isinstance(self.given.data, Table):
            return self.given.data
        return self.read_memory(self.given.data, "data", self.given.test)
