"""Find out what kind of file it is, and hand it to the reader of that format."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

from runner.datasets.base import TRAIN
from runner.datasets.readers.formats import array_files, packing
from runner.datasets.readers.formats.arff import is_arff, read_arff
from runner.datasets.readers.formats.arrays import from_memory
from runner.datasets.readers.formats.charsets import to_utf8
from runner.datasets.readers.formats.libsvm import is_libsvm, read_libsvm
from runner.datasets.readers.formats.sheet import MOST_MEGABYTES, Sheet, unreadable
from runner.datasets.readers.formats.text import read_delimited
from runner.datasets.readers.formats.workbook import read_workbook
from runner.errors import BadInput
from runner.files import read_bytes

__all__ = ["Sheet", "from_memory", "read_file"]

_TEXT_READERS = {"text": read_delimited, "arff": read_arff, "libsvm": read_libsvm}
_ARRAY_READERS = {
    "npz": array_files.read_numpy,
    "matlab": array_files.read_matlab,
    "hdf5": array_files.read_hdf5,
}
_FORMAT_OF_SUFFIX = {".arff": "arff", ".npz": "npz", ".npy": "npz"}
_FORMAT_OF_SUFFIX |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel")
_FORMAT_OF_SUFFIX |= dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm")
# Octave and others save text under these names too.
_FORMAT_OF_BINARY_SUFFIX = {".mat": "matlab", ".h5": "hdf5", ".hdf5": "hdf5"}
_FORMAT_OF_START = {
    rb"\x93NUMPY": "npz",
    rb"MATLAB \d\.\d MAT-file": "matlab",
    rb"\x89HDF\r\n": "hdf5",
    rb"\xd0\xcf\x11\xe0\xa1\xb1": "excel",
}


def read_file(
    path: Path, kind: str | None, sheet: str | None, part: int = TRAIN, charset: str | None = None
) -> list[Sheet]:
    """The tables in a file. Only a file of named arrays can hold more than one."""
    source = str(path)
    file = packing.unpack(read_bytes(path, MOST_MEGABYTES), path, sheet)
    if not file.content or file.content.isspace():
        raise BadInput(f"{path} is empty. Check that it was saved or downloaded whole.")
    kind = kind or _evident_format(file)
    if file.sheet is not None and kind != "excel":
        raise BadInput(
            f"dataset.sheet is for workbooks and zip files, and {path} is neither. Remove it."
        )
    if charset is not None and kind is not None and kind not in _TEXT_READERS:
        raise BadInput(f"dataset.charset is for text files, and {path} is not one. Remove it.")
    try:
        with warnings.catch_warnings(action="ignore"):  # they speak to a library's programmers
            if kind == "excel":
                sheets = [read_workbook(file.content, source, file.sheet)]
            elif kind in _ARRAY_READERS:
                sheets = _ARRAY_READERS[kind](file.content, source)
            else:
                content, notes = to_utf8(file.content, path, charset)
                kind = kind or _text_format(content)
                sheets = [
                    replace(
                        _TEXT_READERS[kind](content, source),
                        notes=notes,
                        has_guessed_charset=bool(notes),
                    )
                ]
    except BadInput:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise unreadable(source, kind or "text", error) from None
    return [replace(found, part=max(found.part, part)) for found in sheets]


def _evident_format(file: packing.Unpacked) -> str | None:
    """The format that a file's first bytes or its name give away, if any."""
    if file.kind is not None:
        return file.kind
    for start, kind in _FORMAT_OF_START.items():
        if re.match(start, file.content):
            return kind
    suffix = Path(file.name).suffix.lower()
    if suffix in _FORMAT_OF_BINARY_SUFFIX and b"\0" in file.content[:1000]:
        return _FORMAT_OF_BINARY_SUFFIX[suffix]
    return _FORMAT_OF_SUFFIX.get(suffix)


def _text_format(content: bytes) -> str:
    lines = content[:100_000].decode(errors="ignore").splitlines()
    if is_arff(lines):
        return "arff"
    return "libsvm" if is_libsvm(lines) else "text"
