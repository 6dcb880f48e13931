"""A convolution in whole numbers, which is nearly all of the separator's work.

The libraries that may ship are fast at this only on processors with special instructions. This one keeps a tile of sums
in vector registers, and multiplies whole rows of bytes at a step.
"""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.extending import intrinsic

from sigverify_gui.base.arrays import Floats, Indices, Pixels, Record
from sigverify_gui.base.kernels import kernel
from sigverify_gui.imaging.separation.byte_products import MOST_WEIGHT, SUMS, products_for

Features = Pixels
"""(rows + 2, columns + 2, channels) values from 0 to 255, within a border of zeros."""


@dataclass(frozen=True)
class Convolution(Record):
    """One layer. Its outputs are padded to a multiple of 16 channels."""

    weights: Indices  # (tiles of channels, kernel rows, fours of inputs, 16, 4)
    biases: Indices
    scales: Floats
    stride: int
    zero: int

    @classmethod
    def of(cls, weights: Indices, biases: Indices, shifts: Indices, stride: int, zero: int) -> "Convolution":
        """Take (outputs, inputs, size, size) weights, with a multiple of four inputs.

        Each sum is divided by 2 to the power of its shift, rounded half to even, added to `zero` and held to 0 to 255.
        """
        if np.abs(weights).max() > MOST_WEIGHT:
            raise ValueError("a weight is too large")
        spare, size = -len(weights) % SUMS, weights.shape[2]
        by_row = np.pad(weights.transpose(0, 2, 3, 1), [(0, spare), (0, 0), (0, 0), (0, 0)])
        tiled = by_row.reshape(len(by_row) // SUMS, SUMS, size, -1, 4).transpose(0, 2, 3, 1, 4)
        scales = np.pad(2.0**-shifts, (0, spare)).astype(np.float32)
        biases = np.pad(biases, (0, spare)).astype(np.int32)
        return cls(np.ascontiguousarray(tiled, np.int8), biases, scales, stride, zero)

    def __call__(self, features: Features) -> Features:
        rows, columns = ((side - 2) // self.stride for side in features.shape[:2])
        out = np.empty((rows + 2, columns + 2, len(self.biases)), np.uint8)
        _convolve(out, features, self.weights, self.biases, self.scales, self.stride, self.zero)
        return out


@kernel
def _convolve(
    out: Features, features: Features, weights: Indices, biases: Indices, scales: Floats, stride: int, zero: int
) -> None:
    tiles, size, fours = weights.shape[:3]
    if 4 * fours != size * features.shape[2]:
        raise ValueError("the layer does not fit")
    first = 1 - (size - 1) // 2
    for row in range(1, len(out) - 1):
        for tile in range(tiles):
            _fill_row(
                out, features, weights, biases, scales, (row, tile, first + (row - 1) * stride, first, stride, zero)
            )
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
    out = np.empty((rows, columns, 2, channels), np.uint8)
    # Eight channels move at a time. Every layer has a multiple of that.
    words, coarse_words, fine_words = out.view(np.uint64), coarse.view(np.uint64), fine.view(np.uint64)
    for row in range(rows):
        for column in range(columns):
            for word in range(channels // 8):
                words[row, column, 0, word] = coarse_words[(row + 1) // 2, (column + 1) // 2, word]
                words[row, column, 1, word] = fine_words[row, column, word]
    return out.reshape(rows, columns, 2 * channels)


def _row_code(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    out, features, weights, biases, scales = (
        context.make_array(signature.args[at])(context, code, arguments[at]) for at in range(5)
    )
    row, tile, top, first, stride, zero = cgutils.unpack_tuple(code, arguments[5])
    number, lane = row.type, ir.IntType(32)
    sums, reals, values = (ir.VectorType(kind, SUMS) for kind in (lane, ir.FloatType(), ir.IntType(8)))
    products = products_for(context)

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

    channel, last = code.mul(tile, number(SUMS)), code.sub(code.extract_value(out.shape, 1), number(2))
    rint = cgutils.get_or_insert_function(code.module, ir.FunctionType(reals, [reals]), f"llvm.rint.v{SUMS}f32")
    totals = [cgutils.alloca_once(code, sums) for _ in range(products.at_once)]
    with cgutils.for_range_slice(code, number(1), code.add(last, number(1)), number(len(totals))) as (column, _):
        # A tile that would pass the last column works that column out again.
        columns = [held(code.add(column, number(cell)), "<", last, code.icmp_signed) for cell in range(len(totals))]
        lefts = [code.add(first, code.mul(code.sub(one, number(1)), stride)) for one in columns]
        for total in totals:
            code.store(code.load(entry(biases, sums, channel), align=4), total)
        with cgutils.for_range(code, code.extract_value(weights.shape, 1)) as down:
            starts = [entry(features, lane, code.add(top, down.index), left) for left in lefts]
            with cgutils.for_range(code, code.extract_value(weights.shape, 2)) as four:
                factors = code.load(entry(weights, sums, tile, down.index, four.index), align=1)
                for start, total in zip(starts, totals, strict=True):
                    inputs = repeated(code.load(code.gep(start, [four.index]), align=1), sums)
                    code.store(products.add(code, code.load(total), inputs, factors), total)
        for one, total in zip(columns, totals, strict=True):
            scaled = code.fmul(code.sitofp(code.load(total), reals), code.load(entry(scales, reals, channel), align=4))
            level = code.fadd(code.call(rint, [scaled]), repeated(code.sitofp(zero, ir.FloatType()), reals))
            level = held(held(level, ">", reals(None), code.fcmp_ordered), "<", reals(255.0), code.fcmp_ordered)
            code.store(code.trunc(code.fptosi(level, sums), values), entry(out, values, row, one, channel), align=1)


def _typed_row(_: Any, out: Any, features: Any, weights: Any, biases: Any, scales: Any, place: Any) -> Any:
    arrays = out, features, weights, biases, scales
    kinds = numba.uint8, numba.uint8, numba.int8, numba.int32, numba.float32
    fits = all((array.dtype, array.layout) == (kind, "C") for array, kind in zip(arrays, kinds, strict=True))
    return (numba.void(*arrays, numba.types.UniTuple(numba.intp, 6)), _row_code) if fits else None


_fill_row = intrinsic(_typed_row)
