"""The arithmetic of vectors.py for rows that are mostly zeros. It visits only what is stored.

Each product goes to the lane that it has in a dense row, so both kinds of rows give the same bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from runner.examples import Floats
from runner.neurons.fast.jit import compilable
from runner.neurons.state import Integers, SparseRows

_WIDE, _NARROW = 32, 8  # the lanes of vectors.py; what is left of a row has a single lane
_ROWS_AHEAD = 6


@intrinsic  # type: ignore[untyped-decorator]
def _empty_lanes(_: Any) -> Any:
    """A zero for each lane, on the stack: compiled code here cannot make an array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.DoubleType(), _WIDE + _NARROW)
        lanes = cgutils.alloca_once_value(builder, kind(None))
        return builder.bitcast(lanes, ir.DoubleType().as_pointer())

    return types.CPointer(types.float64)(), emit


@intrinsic  # type: ignore[untyped-decorator]
def _fetch(_: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        fetch_line(builder, builder.gep(first, [arguments[1]]))

    return types.void(array, types.int64), emit


def fetch_line(builder: Any, address: Any) -> None:
    """Emit a request for the cache line that holds this address."""
    word, byte = ir.IntType(32), builder.bitcast(address, ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [byte.type, word, word, word])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(fetch, [byte, word(0), word(3), word(1)])


@compilable
def _fold_eight(lanes: Any, first: int) -> float:
    even = (lanes[first] + lanes[first + 4]) + (lanes[first + 2] + lanes[first + 6])
    odd = (lanes[first + 1] + lanes[first + 5]) + (lanes[first + 3] + lanes[first + 7])
    return float(even + odd)


@compilable
def dot(w: Floats, x: SparseRows, row: int) -> float:
    """Return w·x, without the bias."""
    width = len(w) - 1
    wide_end, narrow_end = width & -_WIDE, width & -_NARROW
    lanes, rest = _empty_lanes(), 0.0
    for at in range(x.starts[row], x.starts[row + 1]):
        j = x.columns[at]
        product = w[j] * x.values[at]
        if j < wide_end:
            lanes[j & (_WIDE - 1)] += product
        elif j < narrow_end:
            lanes[_WIDE + (j & (_NARROW - 1))] += product
        else:
            rest += product
    for i in range(8):
        lanes[i] = (lanes[i] + lanes[i + 16]) + (lanes[i + 8] + lanes[i + 24])
    return _fold_eight(lanes, 0) + _fold_eight(lanes, _WIDE) + rest


def whole_dot(w: Floats, x: SparseRows, row: int) -> np.int64:
    total = np.int64(0)
    for at in range(x.starts[row], x.starts[row + 1]):
        total += np.int64(w[x.columns[at]]) * np.int64(x.values[at])
    return total


@compilable
def add_multiple(w: Floats, x: SparseRows, row: int, step: float) -> None:
    for at in range(x.starts[row], x.starts[row + 1]):
        w[x.columns[at]] += step * x.values[at]


def add_row(w: Floats, step: float, x: SparseRows, row: int, bias_input: float) -> None:
    """For a layer that learns as a whole, whose weights put nothing off."""
    add_multiple(w, x, row, step)
    w[-1] += step * bias_input


def fill_dots(z: Floats, first: int, vectors: Floats, size: int, x: SparseRows) -> None:
    """Here the scattered weights cost most to read, so the vectors take turns."""
    for i in range(len(vectors)):
        w = vectors[i, :size]
        for row in range(len(x.starts) - 1):
            z[i, first + row] = dot(w, x, row)


def prefetch(x: SparseRows, order: Integers, first: int, count: int) -> None:
    ahead = first + _ROWS_AHEAD
    for place in range(ahead, min(ahead + min(count, 64), len(order))):
        _fetch(x.starts, order[min(place + _ROWS_AHEAD, len(order) - 1)])
        start = np.int64(x.starts[order[place]])
        # The first few cache lines. The processor follows a longer row by itself.
        for line in range(5):
            _fetch(x.values, start + 8 * line)
        for line in range(3):
            _fetch(x.columns, start + 16 * line)
