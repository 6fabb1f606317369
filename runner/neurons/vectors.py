"""The arithmetic on whole rows, fast and with the same bits on every processor.

A plain loop must add in sequence, and `fastmath` lets the vector width choose the order. These
sums keep a fixed number of lanes, which LLVM maps onto whatever registers there are.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from runner.examples import Floats, Inputs
from runner.neurons.jit import compiled

_DOUBLE, _INDEX, _LANE = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_CACHE_LINE = 64
_LANES = (32, 8, 1)  # a row is covered in blocks of these sizes, the largest first


def _row(context: Any, builder: Any, kind: Any, matrix: Any, row: Any) -> tuple[Any, Any]:
    """The address and length of a row of a C-ordered matrix."""
    array = context.make_array(kind)(context, builder, matrix)
    length = builder.extract_value(array.shape, 1)
    return builder.gep(array.data, [builder.mul(row, length)]), length


def _load(builder: Any, address: Any, offset: Any, lanes: int) -> Any:
    vector = ir.VectorType(address.type.pointee, lanes)
    pointer = builder.bitcast(builder.gep(address, [offset]), vector.as_pointer())
    loaded = builder.load(pointer, align=1)
    doubles = ir.VectorType(_DOUBLE, lanes)
    if vector == doubles:
        return loaded
    # A byte written into the low bits of 2**52 is that much more than it: cheaper than converting.
    integers = ir.VectorType(_INDEX, lanes)
    shifted = builder.or_(builder.zext(loaded, integers), integers([0x433 << 52] * lanes))
    return builder.fsub(builder.bitcast(shifted, doubles), doubles([2.0**52] * lanes))


def _fold(builder: Any, vector: Any) -> Any:
    """Add the upper half of the lanes to the lower half until one is left."""
    while (half := vector.type.count // 2) > 0:
        masks = [ir.VectorType(_LANE, half)(list(range(at, at + half))) for at in (0, half)]
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, mask) for mask in masks))
    return builder.extract_element(vector, _LANE(0))


@intrinsic  # type: ignore[untyped-decorator]
def _dot(_: Any, w: Any, x: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights = context.make_array(w)(context, builder, arguments[0]).data
        inputs, length = _row(context, builder, x, *arguments[1:])
        total, start = cgutils.alloca_once_value(builder, _DOUBLE(0)), _INDEX(0)
        for lanes in _LANES:
            stop = builder.and_(length, _INDEX(-lanes))
            with builder.if_then(builder.icmp_signed("<", start, stop)):
                sums = cgutils.alloca_once_value(builder, ir.VectorType(_DOUBLE, lanes)(None))
                with cgutils.for_range_slice(builder, start, stop, _INDEX(lanes)) as (at, _):
                    factors = (_load(builder, side, at, lanes) for side in (weights, inputs))
                    builder.store(builder.fadd(builder.load(sums), builder.fmul(*factors)), sums)
                folded = _fold(builder, builder.load(sums))
                builder.store(builder.fadd(builder.load(total), folded), total)
            start = stop
        return builder.load(total)

    return types.float64(w, x, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _add_multiple(_: Any, w: Any, step: Any, x: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        weights = context.make_array(w)(context, builder, arguments[0]).data
        inputs, length = _row(context, builder, x, *arguments[2:])
        start = _INDEX(0)
        for lanes in _LANES:
            stop, kind = builder.and_(length, _INDEX(-lanes)), ir.VectorType(_DOUBLE, lanes)
            steps = builder.insert_element(kind(None), arguments[1], _LANE(0))
            steps = builder.shuffle_vector(steps, steps, ir.VectorType(_LANE, lanes)(None))
            with cgutils.for_range_slice(builder, start, stop, _INDEX(lanes)) as (at, _):
                change = builder.fmul(steps, _load(builder, inputs, at, lanes))
                moved = builder.fadd(_load(builder, weights, at, lanes), change)
                place = builder.bitcast(builder.gep(weights, [at]), kind.as_pointer())
                builder.store(moved, place, align=1)
            start = stop

    return types.void(w, types.float64, x, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, x: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        inputs, length = _row(context, builder, x, *arguments)
        byte = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [byte, _LANE, _LANE, _LANE])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        stride = _INDEX(_CACHE_LINE * 8 // x.dtype.bitwidth)
        past_end = builder.add(length, builder.sub(stride, _INDEX(1)))  # a row may start mid-line
        with cgutils.for_range_slice(builder, _INDEX(0), past_end, stride) as (at, _):
            address = builder.bitcast(builder.gep(inputs, [at]), byte)
            builder.call(fetch, [address, _LANE(0), _LANE(3), _LANE(1)])

    return types.void(x, types.int64), emit


@compiled
def prefetch(x: Inputs, row: int) -> None:
    """Ask for a row that will be needed soon. Shuffled rows would otherwise wait on memory."""
    _prefetch(x, row)


@compiled
def excess(w: Floats, x: Inputs, row: int, level: float, one: float, doubt: float) -> float:
    """w·x + (bias - level), where the bias is the last weight and its input is `one`.

    Whole numbers may multiply to more than a float holds. A sum within `doubt` of zero is then
    redone in integers: they wrap around on the way, and still end on the true, small value.
    """
    d = x.shape[1]
    total: float = _dot(w, x, row) + (w[d] - level) * one
    if abs(total) < doubt:
        exact = (np.int64(w[d]) - np.int64(level)) * np.int64(one)
        for j in range(d):
            exact += np.int64(w[j]) * np.int64(x[row, j])
        return float(exact)
    return total


@compiled
def add_row(w: Floats, step: float, x: Inputs, row: int, bias_input: float) -> None:
    _add_multiple(w, step, x, row)
    w[x.shape[1]] += step * bias_input


@compiled
def add(total: Floats, times: float, w: Floats) -> None:
    for j in range(len(w)):
        total[j] += times * w[j]


@compiled
def copy(target: Floats, source: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@compiled
def shrink_weights(w: Floats, factor: float) -> None:
    for j in range(len(w) - 1):
        w[j] *= factor


@compiled
def distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) * (a[j] - b[j])
    return float(np.sqrt(total))
