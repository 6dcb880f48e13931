"""A convolution in whole numbers, which is nearly all of the separator's work.

The libraries that may ship are fast at this only on processors with special instructions. This one keeps a tile of sums
in vector registers, and multiplies in pairs, which every x86 processor does in one step.
"""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.kernels import kernel

Features = NDArray[np.int16]
"""(rows + 2, columns + 2, channels) values from 0 to 255, within a border of zeros."""

_CELLS, _CHANNELS = 4, 16  # of a tile


@dataclass(frozen=True)
class Convolution(Record):
    """One layer. Its outputs are padded to a multiple of 16 channels."""

    weights: Indices  # (tiles of channels, kernel rows, pairs of inputs, 16, 2)
    biases: Indices
    scales: Floats
    stride: int
    zero: int

    @classmethod
    def of(cls, weights: Indices, biases: Indices, shifts: Indices, stride: int, zero: int) -> "Convolution":
        """Take (outputs, inputs, size, size) weights, with an even number of inputs.

        Each sum is divided by 2 to the power of its shift, rounded half to even, added to `zero` and held to 0 to 255.
        """
        spare, size = -len(weights) % _CHANNELS, weights.shape[2]
        by_row = np.pad(weights.transpose(0, 2, 3, 1), [(0, spare), (0, 0), (0, 0), (0, 0)])
        tiled = by_row.reshape(len(by_row) // _CHANNELS, _CHANNELS, size, -1, 2).transpose(0, 2, 3, 1, 4)
        scales = np.pad(2.0**-shifts, (0, spare)).astype(np.float32)
        biases = np.pad(biases, (0, spare)).astype(np.int32)
        return cls(np.ascontiguousarray(tiled, np.int16), biases, scales, stride, zero)

    def __call__(self, features: Features) -> Features:
        rows, columns = ((side - 2) // self.stride for side in features.shape[:2])
        out = np.empty((rows + 2, columns + 2, len(self.biases)), np.int16)
        _convolve(out, features, self.weights, self.biases, self.scales, self.stride, self.zero)
        return out


@kernel
def _convolve(
    out: Features, features: Features, weights: Indices, biases: Indices, scales: Floats, stride: int, zero: int
) -> None:
    tiles, size, pairs = weights.shape[:3]
    if 2 * pairs != size * features.shape[2]:
        raise ValueError("the layer does not fit")
    first = 1 - (size - 1) // 2
    for row in range(1, len(out) - 1):
        for column in range(1, out.shape[1] - 1, _CELLS):
            for tile in range(tiles):
                place = row, column, tile, first + (row - 1) * stride, first, stride, zero
                _fill_tile(out, features, weights, biases, scales, place)
    _clear_border(out)


@kernel
def _clear_border(features: Features) -> None:
    rows, columns, channels = features.shape
    for row in range(rows):
        for column in range(0, columns, 1 if row == 0 or row == rows - 1 else columns - 1):
            for channel in range(channels):
                features[row, column, channel] = 0


@kernel
def joined(coarse: Features, fine: Features) -> Features:
    """Return some features enlarged to twice their size, with as many channels of finer ones after them."""
    rows, columns, channels = fine.shape
    out = np.empty((rows, columns, 2, channels), np.int16)
    for row in range(rows):
        for column in range(columns):
            for channel in range(channels):
                out[row, column, 0, channel] = coarse[(row + 1) // 2, (column + 1) // 2, channel]
                out[row, column, 1, channel] = fine[row, column, channel]
    return out.reshape(rows, columns, 2 * channels)


def _tile_code(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    out, features, weights, biases, scales = (
        context.make_array(signature.args[at])(context, code, arguments[at]) for at in range(5)
    )
    row, column, tile, top, first, stride, zero = cgutils.unpack_tuple(code, arguments[5])
    number, lane = row.type, ir.IntType(32)
    sums, reals, values = (ir.VectorType(kind, _CHANNELS) for kind in (lane, ir.FloatType(), ir.IntType(16)))
    pairs, products = (ir.VectorType(kind, 2 * _CHANNELS) for kind in (ir.IntType(16), lane))

    def entry(array: Any, kind: Any, *indices: Any) -> Any:
        """Point at a C-ordered array's entry, as another type. Indices that are left out are 0."""
        flat, shape = number(0), cgutils.unpack_tuple(code, array.shape)
        for side, index in zip(shape, [*indices, *[number(0)] * len(shape)], strict=False):
            flat = code.add(code.mul(flat, side), index)
        return code.bitcast(code.gep(array.data, [flat]), kind.as_pointer())

    def repeated(scalar: Any, vector: Any) -> Any:
        return code.shuffle_vector(code.insert_element(vector(None), scalar, lane(0)), vector(None), sums(None))

    def held(value: Any, comparison: str, limit: Any, compare: Any) -> Any:
        return code.select(compare(comparison, value, limit), value, limit)

    channel, last = code.mul(tile, number(_CHANNELS)), code.sub(code.extract_value(out.shape, 1), number(2))
    # A tile that would pass the last column works that column out again.
    columns = [held(code.add(column, number(cell)), "<", last, code.icmp_signed) for cell in range(_CELLS)]
    lefts = [code.add(first, code.mul(code.sub(one, number(1)), stride)) for one in columns]
    totals = [cgutils.alloca_once_value(code, code.load(entry(biases, sums, channel), align=4)) for _ in columns]
    with cgutils.for_range(code, code.extract_value(weights.shape, 1)) as down:
        starts = [entry(features, lane, code.add(top, down.index), left) for left in lefts]
        with cgutils.for_range(code, code.extract_value(weights.shape, 2)) as pair:
            factors = code.sext(code.load(entry(weights, pairs, tile, down.index, pair.index), align=2), products)
            for start, total in zip(starts, totals, strict=True):
                two = code.bitcast(repeated(code.load(code.gep(start, [pair.index]), align=2), sums), pairs)
                each = code.mul(code.sext(two, products), factors)
                halves = (code.shuffle_vector(each, each, sums([*range(at, 2 * _CHANNELS, 2)])) for at in (0, 1))
                code.store(code.add(code.load(total), code.add(*halves)), total)
    rint = cgutils.get_or_insert_function(code.module, ir.FunctionType(reals, [reals]), f"llvm.rint.v{_CHANNELS}f32")
    for one, total in zip(columns, totals, strict=True):
        scaled = code.fmul(code.sitofp(code.load(total), reals), code.load(entry(scales, reals, channel), align=4))
        level = code.fadd(code.call(rint, [scaled]), repeated(code.sitofp(zero, ir.FloatType()), reals))
        level = held(held(level, ">", reals(None), code.fcmp_ordered), "<", reals(255.0), code.fcmp_ordered)
        code.store(code.fptosi(level, values), entry(out, values, row, one, channel), align=2)


def _typed_tile(_: Any, out: Any, features: Any, weights: Any, biases: Any, scales: Any, place: Any) -> Any:
    arrays = out, features, weights, biases, scales
    kinds = numba.int16, numba.int16, numba.int16, numba.int32, numba.float32
    fits = all((array.dtype, array.layout) == (kind, "C") for array, kind in zip(arrays, kinds, strict=True))
    return (numba.void(*arrays, numba.types.UniTuple(numba.intp, 7)), _tile_code) if fits else None


_fill_tile = intrinsic(_typed_tile)
