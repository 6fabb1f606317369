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


def _add_to(builder: Any, place: Any, value: Any) -> None:
    builder.store(builder.fadd(builder.load(place), value), place)


def _fold(builder: Any, vector: Any) -> Any:
    """Add the upper half of the lanes to the lower half until one is left."""
    while (half := vector.type.count // 2) > 0:
        masks = [ir.VectorType(_LANE, half)(list(range(at, at + half))) for at in (0, half)]
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, mask) for mask in masks))
    return builder.extract_element(vector, _LANE(0))


@intrinsic  # type: ignore[untyped-decorator]
def _dots(_: Any, vectors: Any, x: Any, row: Any) -> Any:
    """The dot product of a row with each of a tuple of vectors, reading the row once."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = cgutils.unpack_tuple(builder, arguments[0])
        weights = [context.make_array(vectors[0])(context, builder, a).data for a in arrays]
        inputs, length = _row(context, builder, x, *arguments[1:])
        totals = [cgutils.alloca_once_value(builder, _DOUBLE(0)) for _ in weights]
        start = _INDEX(0)
        for lanes in _LANES:
            stop, zeros = builder.and_(length, _INDEX(-lanes)), ir.VectorType(_DOUBLE, lanes)(None)
            with builder.if_then(builder.icmp_signed("<", start, stop)):
                partials = [cgutils.alloca_once_value(builder, zeros) for _ in weights]
                with cgutils.for_range_slice(builder, start, stop, _INDEX(lanes)) as (at, _):
                    block = _load(builder, inputs, at, lanes)
                    for w, partial in zip(weights, partials, strict=True):
                        _add_to(builder, partial, builder.fmul(_load(builder, w, at, lanes), block))
                for total, partial in zip(totals, partials, strict=True):
                    _add_to(builder, total, _fold(builder, builder.load(partial)))
            start = stop
        return context.make_tuple(builder, signature.return_type, list(map(builder.load, totals)))

    return types.UniTuple(types.float64, len(vectors))(vectors, x, types.int64), emit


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
def dot(w: Floats, x: Inputs, row: int) -> float:
    total: float = _dots((w,), x, row)[0]
    return total


@compiled
def two_dots(w: Floats, v: Floats, x: Inputs, row: int) -> tuple[float, float]:
    totals: tuple[float, float] = _dots((w, v), x, row)
    return totals


@compiled
def whole_dot(w: Floats, x: Inputs, row: int, bias_term: tuple[float, float]) -> float:
    """In integers. They may wrap around on the way, and still end on a small sum's true value."""
    total = np.int64(bias_term[0]) * np.int64(bias_term[1])
    for j in range(x.shape[1]):
        total += np.int64(w[j]) * np.int64(x[row, j])
    return float(total)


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
