"""The instructions with which a processor multiplies bytes and adds them up in fours.

LLVM does not find them in plain arithmetic. Every way gives the same sums, if no weight is beyond `MOST_WEIGHT`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils

SUMS = 16
MOST_WEIGHT = 64  # two products with values of 255 then fit in 16 bits

_BYTE, _WORD, _LANE = map(ir.IntType, (8, 16, 32))
_SUMS = ir.VectorType(_LANE, SUMS)


class Products(NamedTuple):
    """One processor's way. `add` takes the code, and three vectors of `SUMS` lanes: totals, values and weights.

    It returns the totals, each with its lane's four unsigned values times its four signed weights added.
    """

    add: Callable[[Any, Any, Any, Any], Any]
    at_once: int  # how many such totals its registers can work on


def products_for(context: Any) -> Products:
    """Return the quickest way on the processor that numba is compiling for."""
    _, processor, features = context.codegen().magic_tuple()
    if "+avx512vnni" in features.split(","):
        return Products(_in_fours, 8)
    return Products(_in_pairs if "+avx2" in features.split(",") or processor == "x86-64-v3" else _as_words, 4)


def _call(code: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return code.call(cgutils.get_or_insert_function(code.module, kind, name), arguments)


def _lanes(code: Any, first: Any, second: Any, chosen: range) -> Any:
    return code.shuffle_vector(first, second, ir.VectorType(_LANE, len(chosen))([*chosen]))


def _in_fours(code: Any, totals: Any, values: Any, weights: Any) -> Any:
    return _call(code, "llvm.x86.avx512.vpdpbusd.512", _SUMS, totals, values, weights)


def _in_pairs(code: Any, totals: Any, values: Any, weights: Any) -> Any:
    bytes_, words, sums = ir.VectorType(_BYTE, 2 * SUMS), ir.VectorType(_WORD, SUMS), ir.VectorType(_LANE, SUMS // 2)
    halves = []
    for half in (range(SUMS // 2), range(SUMS // 2, SUMS)):
        factors = (code.bitcast(_lanes(code, whole, whole, half), bytes_) for whole in (values, weights))
        pairs = _call(code, "llvm.x86.avx2.pmadd.ub.sw", words, *factors)
        halves.append(_call(code, "llvm.x86.avx2.pmadd.wd", sums, pairs, words(1)))
    return code.add(totals, _lanes(code, halves[0], halves[1], range(SUMS)))


def _as_words(code: Any, totals: Any, values: Any, weights: Any) -> Any:
    words, wide = ir.VectorType(_WORD, 2 * SUMS), ir.VectorType(_LANE, 2 * SUMS)
    values, weights, eight = code.bitcast(values, words), code.bitcast(weights, words), words(8)
    low = code.mul(code.and_(values, words(255)), code.ashr(code.shl(weights, eight), eight))
    pairs = code.sext(code.add(low, code.mul(code.lshr(values, eight), code.ashr(weights, eight))), wide)
    return code.add(totals, code.add(*(_lanes(code, pairs, pairs, range(first, 2 * SUMS, 2)) for first in (0, 1))))
