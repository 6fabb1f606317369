"""Read LIBSVM files, which list each row's class and then its inputs that are not zero."""

import io
import re
from dataclasses import replace

from runner.datasets.base import numbered_features
from runner.datasets.readers.formats.arrays import from_memory
from runner.datasets.readers.formats.sheet import Sheet

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
# The last pair may be cut short, where the sample ends.
_ROW = re.compile(rf"{_NUMBER}(\s+qid:\d+)?(\s+\d+:{_NUMBER})++(\s+[\d:+-]+|[eE][-+]?)?")
_ROW_OF_ZEROS = re.compile(rf"({_NUMBER}(\s+qid:\d+)?)?")


def is_libsvm(lines: list[str]) -> bool:
    """Whether the first line with more than a class or a comment reads like `+1 3:0.5`."""
    for line in lines:
        row = line.partition("#")[0].strip()
        if not _ROW_OF_ZEROS.fullmatch(row):
            return _ROW.fullmatch(row) is not None
    return False


def read_libsvm(content: bytes, source: str) -> Sheet:
    import scipy.sparse
    from sklearn.datasets import load_svmlight_file

    x, y = load_svmlight_file(io.BytesIO(content.replace(b"\r", b"\n")), zero_based=True)
    first = 0 if (x.indices == 0).any() else 1  # the format counts from 1, and scikit-learn from 0
    shape = x.shape[0], x.shape[1] - first
    matrix = scipy.sparse.csr_array((x.data, x.indices - first, x.indptr), shape=shape)
    sheet = from_memory((matrix, y), source)
    names = numbered_features(shape[1], first)
    return replace(sheet, names=[*names, "y"], omits_zeros=True)
