"""Read the files that hold arrays by name: NumPy's, MATLAB's and HDF5."""

import importlib
import io
import subprocess
import sys

import numpy as np

from runner.datasets.readers.formats import converter
from runner.datasets.readers.formats.arrays import from_memory, from_named_arrays
from runner.datasets.readers.formats.sheet import (
    MOST_UNPACKED_MEGABYTES,
    Sheet,
    unpacks_huge,
    unreadable,
)
from runner.errors import BadInput

_MOST_SECONDS = 120


def read_numpy(content: bytes, source: str) -> list[Sheet]:
    """The sheets of an .npz or .npy file."""
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return [from_memory(loaded, source)]
        arrays = dict(loaded)
    except BadInput:
        raise
    except ValueError:  # NumPy's own message would advise allowing pickles
        raise BadInput(
            f"{source} cannot be read as npz: it is damaged, or holds Python objects, which are "
            "not safe to load. Save it again with arrays of numbers or text."
        ) from None
    return from_named_arrays(arrays, source)


def read_matlab(content: bytes, source: str) -> list[Sheet]:
    if content.startswith(b"MATLAB 7.3"):
        _need_h5py(source)
        return _converted(content, source, "matlab", "matlab_hdf5")
    return _converted(content, source, "matlab", "matlab")


def read_hdf5(content: bytes, source: str) -> list[Sheet]:
    if content.startswith(b"MATLAB"):
        return read_matlab(content, source)
    _need_h5py(source)
    return _converted(content, source, "hdf5", "hdf5")


def _need_h5py(source: str) -> None:
    try:
        importlib.import_module("h5py")
    except ImportError:
        raise BadInput(
            f"{source} is an HDF5 file, and its reader is not installed. In the project's folder, "
            "run: pip install '.[hdf5]'"
        ) from None


def _converted(content: bytes, source: str, kind: str, reader: str) -> list[Sheet]:
    """Read the file in another process: a damaged one can crash these libraries, or hang them."""
    limit = MOST_UNPACKED_MEGABYTES * 10**6
    command = [sys.executable, "-P", "-W", "ignore", converter.__file__, reader, str(limit)]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise unreadable(source, kind, "it is damaged") from None
    if done.returncode == converter.TOO_LARGE:
        raise unpacks_huge(source, MOST_UNPACKED_MEGABYTES)
    if done.returncode == converter.POINTS_ELSEWHERE:
        raise BadInput(f"{source} keeps its data in other files. Save it with the data inside.")
    if done.returncode != 0:
        raise unreadable(source, kind, "it is damaged, or of another kind")
    return from_named_arrays(converter.receive(done.stdout), source)
