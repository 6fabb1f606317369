"""The arithmetic on whole rows, fast and with the same bits on every processor.

A plain loop must add in sequence, and `fastmath` lets the vector width choose the order. These
sums keep a fixed number of lanes, which LLVM maps onto whatever registers there are.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from runner.examples import Floats, Inputs, is_sparse
from runner.neurons.fast import lazy, sparse
from runner.neurons.fast.jit import compilable, kernel, kernel_with
from runner.neurons.state import Integers, LazyWeights, RowBytes, Rows, SparseRows
from runner.streams import draw

_DOUBLE, _INDEX, _LANE = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_BYTE, _CACHE_LINE = ir.IntType(8), 64
_LANES = (32, 8, 1)  # a row is covered in blocks of these sizes, the largest first


def _for_row(context: Any, builder: Any, kinds: Any, values: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Given (w, x, row): w's address, the row's, and its length; once as pixels, once as floats.

    The caller's code lands in a branch for each, so one compilation serves both.
    """
    w, x = (context.make_array(kinds[i])(context, builder, values[i]) for i in (0, 1))
    length = builder.sub(builder.extract_value(w.shape, 0), _INDEX(1))
    size = builder.extract_value(x.shape, 1)
    address = builder.gep(x.data, [builder.mul(values[2], size)])
    with builder.if_else(builder.icmp_signed("==", size, length)) as branches:
        for branch, kind in zip(branches, (_BYTE, _DOUBLE), strict=True):
            with branch:
                yield w.data, builder.bitcast(address, kind.as_pointer()), length


def _spans(builder: Any, length: Any) -> Iterator[tuple[int, Any, Any]]:
    """Each block size, with where its blocks start and stop. An empty span is skipped."""
    start = _INDEX(0)
    for lanes in _LANES:
        stop = builder.and_(length, _INDEX(-lanes))
        with builder.if_then(builder.icmp_signed("<", start, stop)):
            yield lanes, start, stop
        start = stop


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


def _fold(builder: Any, pieces: list[Any]) -> Any:
    """Add the upper half of the lanes to the lower half until one is left."""
    while (half := len(pieces) // 2) > 0:
        pieces = [builder.fadd(pieces[i], pieces[half + i]) for i in range(half)]
    (vector,) = pieces
    while (half := vector.type.count // 2) > 0:
        masks = [ir.VectorType(_LANE, half)(list(range(at, at + half))) for at in (0, half)]
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, mask) for mask in masks))
    return builder.extract_element(vector, _LANE(0))


def _span_sums(builder: Any, weights: list[Any], inputs: Any, span: tuple[int, Any, Any]) -> Any:
    """Sum the products over one span, for each vector of weights.

    The lanes never meet before the end. So where their sums would not all fit in the registers,
    they can be taken a few at a time, in several passes.
    """
    lanes, start, stop = span
    width = min(lanes, _LANES[0] // len(weights))
    pieces: list[list[Any]] = [[] for _ in weights]
    for offset in range(0, lanes, width):
        sums = [
            cgutils.alloca_once_value(builder, ir.VectorType(_DOUBLE, width)(None)) for _ in weights
        ]
        first = builder.add(start, _INDEX(offset))
        with cgutils.for_range_slice(builder, first, stop, _INDEX(lanes)) as (at, _):
            block = _load(builder, inputs, at, width)
            for w, partial in zip(weights, sums, strict=True):
                _add_to(builder, partial, builder.fmul(_load(builder, w, at, width), block))
        for own, partial in zip(pieces, sums, strict=True):
            own.append(builder.load(partial))
    return [_fold(builder, own) for own in pieces]


@intrinsic  # type: ignore[untyped-decorator]
def dots(_: Any, vectors: Any, x: Any, row: Any) -> Any:
    """The dot product of a row with each of a tuple of vectors, reading the row once."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = cgutils.unpack_tuple(builder, arguments[0])
        weights = [context.make_array(vectors[0])(context, builder, a).data for a in arrays]
        totals = [cgutils.alloca_once_value(builder, _DOUBLE(0)) for _ in weights]
        values = (arrays[0], *arguments[1:])
        for _, inputs, length in _for_row(context, builder, (vectors[0], x), values):
            for span in _spans(builder, length):
                sums = _span_sums(builder, weights, inputs, span)
                for total, partial in zip(totals, sums, strict=True):
                    _add_to(builder, total, partial)
        return context.make_tuple(builder, signature.return_type, list(map(builder.load, totals)))

    return types.UniTuple(types.float64, len(vectors))(vectors, x, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _add_multiple(_: Any, w: Any, x: Any, row: Any, step: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for weights, inputs, length in _for_row(context, builder, (w, x), arguments):
            for lanes, start, stop in _spans(builder, length):
                kind = ir.VectorType(_DOUBLE, lanes)
                steps = builder.insert_element(kind(None), arguments[3], _LANE(0))
                steps = builder.shuffle_vector(steps, steps, ir.VectorType(_LANE, lanes)(None))
                with cgutils.for_range_slice(builder, start, stop, _INDEX(lanes)) as (at, _):
                    change = builder.fmul(steps, _load(builder, inputs, at, lanes))
                    moved = builder.fadd(_load(builder, weights, at, lanes), change)
                    place = builder.bitcast(builder.gep(weights, [at]), kind.as_pointer())
                    builder.store(moved, place, align=1)

    return types.void(w, x, types.int64, types.float64), emit


@intrinsic  # type: ignore[untyped-decorator]
def whole_dot(_: Any, w: Any, x: Any, row: Any) -> Any:
    """The dot product in integers. They may wrap around, and still end on a small sum's value."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(x, types.NamedTuple):
            return context.compile_internal(builder, sparse.whole_dot, signature, arguments)
        one = ir.VectorType(_INDEX, 1)
        total = cgutils.alloca_once_value(builder, one(None))
        for *addresses, length in _for_row(context, builder, (w, x), arguments):
            with cgutils.for_range(builder, length) as loop:
                pair = (builder.fptosi(_load(builder, a, loop.index, 1), one) for a in addresses)
                builder.store(builder.add(builder.load(total), builder.mul(*pair)), total)
        return builder.extract_element(builder.load(total), _LANE(0))

    return types.int64(w, x, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def fetch_row(_: Any, x: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = context.make_array(x)(context, builder, arguments[0])
        size = builder.extract_value(rows.shape, 1)
        first = builder.gep(rows.data, [builder.mul(arguments[1], size)])
        past_end = builder.add(size, _INDEX(_CACHE_LINE - 1))  # a row may start mid-line
        with cgutils.for_range_slice(builder, _INDEX(0), past_end, _INDEX(_CACHE_LINE)) as (at, _):
            sparse.fetch_line(builder, builder.gep(first, [at]))

    return types.void(x, types.int64), emit


def as_bytes(x: Inputs) -> RowBytes:
    rows = np.ascontiguousarray(x).view(np.uint8)
    rows.flags.writeable = False  # to Numba, an array that may be written is another type
    return rows


def as_rows(x: Inputs) -> Rows:
    """The inputs in a form that machine code takes."""
    if not is_sparse(x):
        return as_bytes(x)
    # Unsigned places spare a check for negatives at each use.
    values = np.require(x.data, np.float64, ("C", "W"))
    return SparseRows(values, x.indices.astype(np.uint32), x.indptr.astype(np.uint64))


def aligned(vectors: Floats) -> Floats:
    """Copy vectors so that each starts on a cache line, which makes wide rows a third faster.

    The rows of the copy may be longer than the vectors.
    """
    count, size = vectors.shape
    if size <= 32:
        return np.array(vectors, order="C")
    padded = size + -size % 8
    block = np.empty(count * padded + 8)
    copy = block[-block.ctypes.data % 64 // 8 :][: count * padded].reshape(count, padded)
    copy[:, :size] = vectors
    return copy


@kernel_with({SparseRows: sparse.prefetch})
def prefetch(x: RowBytes, order: Integers, first: int, count: int) -> None:
    """Ask for the rows that will be needed soon. Shuffled rows would otherwise wait on memory."""
    ahead = first + (2 if x.shape[1] > 512 else 12)
    for place in range(ahead, min(ahead + min(count, 64), len(order))):
        fetch_row(x, order[place])


compilable(draw)


@kernel
def swap_in(order: Integers, start: int, stop: int, key: int, draws: int) -> None:
    """Fill these places with rows drawn from those not yet placed: Fisher and Yates's shuffle."""
    for place in range(start, stop):
        chance = draw(np.uint64(key), np.uint64(draws + place - start))
        other = place + int(chance * (len(order) - place))
        order[place], order[other] = order[other], order[place]


@kernel_with({LazyWeights: lazy.add_row, SparseRows: sparse.add_row})
def add_row(w: Floats, step: float, x: RowBytes, row: int, bias_input: float) -> None:
    _add_multiple(w, x, row, step)
    w[-1] += step * bias_input


@kernel_with({LazyWeights: lazy.add})
def add(total: Floats, times: float, w: Floats) -> None:
    for j in range(len(w)):
        total[j] += times * w[j]


@kernel_with({LazyWeights: lazy.copy})
def copy(target: Floats, source: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@kernel_with({LazyWeights: lazy.shrink})
def shrink(w: Floats, factor: float) -> None:
    """Multiply the weights, but not the bias."""
    for j in range(len(w) - 1):
        w[j] *= factor


@kernel_with({LazyWeights: lazy.settle})
def settle(w: Floats) -> None:
    """Do what `add` and `shrink` have put off. With dense rows they put nothing off."""


@kernel
def distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) * (a[j] - b[j])
    return float(np.sqrt(total))
