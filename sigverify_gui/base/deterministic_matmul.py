"""The single-precision matrix product that scores rest on.

A BLAS orders and fuses its sums to suit the processor, so its last bits vary. This one adds each entry's terms
in order, and keeps a tile of entries in vector registers, which numba cannot be led to do from plain loops.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.extending import intrinsic

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.kernels import kernel, summing_kernel

_ROWS, _COLUMNS = 4, 16  # of a tile


@kernel
def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right` for C-ordered float32 matrices, with the same bits on every processor."""
    rows = len(left)
    columns = right.shape[1]
    if left.shape[1] != len(right):
        raise ValueError("the matrices do not fit")
    out = np.empty((rows, columns), np.float32)
    if rows >= _ROWS and columns >= _COLUMNS:
        for row in range(0, rows, _ROWS):  # the last tiles overlap their neighbours
            for column in range(0, columns, _COLUMNS):
                _fill_tile(out, left, right, min(row, rows - _ROWS), min(column, columns - _COLUMNS))
        return out
    for row in range(rows):
        for column in range(columns):
            total = np.float32(0)
            for term in range(len(right)):
                total += left[row, term] * right[term, column]
            out[row, column] = total
    return out


@summing_kernel
def squared_length(vector: Floats) -> float:
    total = 0.0
    for index in range(len(vector)):
        total += np.float64(vector[index]) * vector[index]
    return total


def _tile_code(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    out, left, right = (context.make_array(signature.args[at])(context, code, arguments[at]) for at in range(3))
    top, column = arguments[3:]
    terms, columns = cgutils.unpack_tuple(code, right.shape)
    vector = ir.VectorType(ir.FloatType(), _COLUMNS)
    lane = ir.IntType(32)

    def entry(matrix: Any, width: Any, down: Any, across: Any) -> Any:
        return code.gep(matrix.data, [code.add(code.mul(down, width), across)])

    def entries(matrix: Any, down: Any) -> Any:
        return code.bitcast(entry(matrix, columns, down, column), vector.as_pointer())

    sums = [(code.add(top, top.type(row)), cgutils.alloca_once_value(code, vector(None))) for row in range(_ROWS)]
    with cgutils.for_range(code, terms) as term:
        factors = code.load(entries(right, term.index), align=4)
        for row, total in sums:
            scalar = code.insert_element(vector(None), code.load(entry(left, terms, row, term.index)), lane(0))
            repeated = code.shuffle_vector(scalar, scalar, ir.VectorType(lane, _COLUMNS)(None))
            code.store(code.fadd(code.load(total), code.fmul(repeated, factors)), total)
    for row, total in sums:
        code.store(code.load(total), entries(out, row), align=4)


def _typed_tile(_: Any, out: Any, left: Any, right: Any, row: Any, column: Any) -> Any:
    fits = all((matrix.dtype, matrix.ndim, matrix.layout) == (numba.float32, 2, "C") for matrix in (out, left, right))
    return (numba.void(out, left, right, numba.intp, numba.intp), _tile_code) if fits else None


_fill_tile = intrinsic(_typed_tile)
