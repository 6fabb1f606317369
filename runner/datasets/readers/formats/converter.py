"""Turn a MATLAB or HDF5 file on standard input into plain NumPy arrays on standard output.

It runs as a program of its own, so it imports nothing from this package.
"""

import io
import math
import struct
import sys
import zlib
from typing import Any

import numpy as np

TOO_LARGE, POINTS_ELSEWHERE = 71, 72  # exit statuses
_COMPRESSED = 15  # the type of a compressed variable in a MATLAB file
_BLOCK = 2**14


def read_matlab(content: bytes, most_bytes: int) -> dict[str, Any]:
    import scipy.io

    file = io.BytesIO(content)
    if scipy.io.matlab.matfile_version(file)[0] == 1:  # the older format has no compression
        _measure_matlab(content, most_bytes)
    for _, shape, kind in scipy.io.whosmat(file):
        if kind in ("cell", "struct") and 8 * math.prod(shape) > most_bytes:
            sys.exit(TOO_LARGE)
    arrays = {}
    for name, value in scipy.io.loadmat(file).items():
        if name.startswith("__"):
            continue
        if value.dtype.names and value.size == 1:  # a struct, as in data.X and data.y
            for field in value.dtype.names:
                arrays[f"{name}/{field}"] = _without_cells(value[field].item())
        else:
            arrays[name] = _without_cells(value)
    return arrays


def _measure_matlab(content: bytes, most_bytes: int) -> None:
    """Unpack each variable a block at a time, keeping nothing, and stop at the limit."""
    tag = struct.Struct("<II" if content[126:128] == b"IM" else ">II")
    size, position = 0, 128
    while position + tag.size <= len(content):
        kind, length = tag.unpack_from(content, position)
        position += tag.size
        end = min(position + length, len(content))
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            for start in range(position, end, _BLOCK):
                size += len(stream.decompress(content[start : min(start + _BLOCK, end)]))
                if size > most_bytes:
                    sys.exit(TOO_LARGE)
        position = end


def _without_cells(value: Any) -> Any:
    """A cell array of single words or numbers as a plain array."""
    if value.dtype == object and all(np.size(cell) == 1 for cell in value.flat):
        return np.array([np.asarray(cell).item() for cell in value.flat]).reshape(value.shape)
    return value


def read_hdf5(content: bytes, most_bytes: int) -> dict[str, Any]:
    import h5py

    with h5py.File(io.BytesIO(content)) as file:
        datasets = _datasets(file, most_bytes)
        return {name: _values(dataset) for name, dataset in datasets.items()}


def read_matlab_hdf5(content: bytes, most_bytes: int) -> dict[str, Any]:
    """MATLAB's format 7.3, which stores each array with its axes reversed."""
    import h5py
    import scipy.sparse

    arrays = {}
    with h5py.File(io.BytesIO(content)) as file:
        for name, dataset in _datasets(file, most_bytes).items():
            group = dataset.parent
            if name.startswith("#") or dataset.attrs.get("MATLAB_class") == b"char":
                continue
            if "MATLAB_sparse" not in group.attrs:
                arrays[name] = _values(dataset).T
            elif name.endswith("/jc"):
                parts = group["data"][()], group["ir"][()], dataset[()]
                shape = int(group.attrs["MATLAB_sparse"]), len(dataset) - 1
                arrays[name.removesuffix("/jc")] = scipy.sparse.csc_array(parts, shape=shape)
    return arrays


def _datasets(file: Any, most_bytes: int) -> dict[str, Any]:
    """Every dataset that the file itself holds. `visititems` follows no link out of it."""
    import h5py

    found = {}

    def collect(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape is not None:
            found[name] = item

    file.visititems(collect)
    size = 0
    for dataset in found.values():
        if dataset.external or dataset.is_virtual:
            sys.exit(POINTS_ELSEWHERE)
        cells = max(math.prod(dataset.shape), math.prod(dataset.chunks or ()))
        size += cells * dataset.dtype.itemsize
    if size > most_bytes:
        sys.exit(TOO_LARGE)
    return found


def _values(dataset: Any) -> Any:
    import h5py

    if h5py.check_string_dtype(dataset.dtype) and dataset.dtype == object:
        return np.array(dataset.asstr()[()], str)
    return np.asarray(dataset[()])


def send(arrays: dict[str, Any], most_bytes: int) -> None:
    """Write each array's name and its parts, one .npy after another. Objects are left out."""
    for name, array in arrays.items():
        parts = [array]
        if hasattr(array, "tocsc"):
            if 8 * array.shape[0] > most_bytes:
                sys.exit(TOO_LARGE)
            array = array.tocsc()
            array.check_format()  # a row number out of range would crash whoever used it
            parts = [array.data, array.indices, array.indptr, np.array(array.shape)]
        if not array.dtype.hasobject:
            for part in (np.array(name), np.array(len(parts)), *parts):
                saved = io.BytesIO()  # NumPy cannot write to a pipe
                np.save(saved, part, allow_pickle=False)
                sys.stdout.buffer.write(saved.getbuffer())


def receive(sent: bytes) -> dict[str, Any]:
    """The arrays that `send` wrote."""
    import scipy.sparse

    stream = io.BytesIO(sent)
    arrays = {}
    while stream.tell() < len(sent):
        name = str(np.load(stream))
        parts = [np.load(stream) for _ in range(int(np.load(stream)))]
        if len(parts) == 1:
            arrays[name] = parts[0]
        else:
            arrays[name] = scipy.sparse.csc_array(tuple(parts[:3]), shape=tuple(parts[3]))
    return arrays


if __name__ == "__main__":
    readers = {"matlab": read_matlab, "matlab_hdf5": read_matlab_hdf5, "hdf5": read_hdf5}
    limit = int(sys.argv[2])
    send(readers[sys.argv[1]](sys.stdin.buffer.read(), limit), limit)
