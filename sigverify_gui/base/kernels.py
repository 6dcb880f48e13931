"""How loops are compiled.

Matching makes thousands of close choices, so a last bit that differed between processors would show in a score.
Single precision is therefore only used where its result is fixed: in a `kernel`, or in `products.product`.
Double precision is too fine to tip a choice, and may be summed in any order.

A stored kernel is renewed only when its own file changes. After editing one, touch the files whose kernels call it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from sigverify_gui.base.shipped_kernels import ShippedKernel, are_shipped

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function on first use, keep the result on disk, and release the GIL while it runs.

    Its arithmetic is done as written, so every processor gives the same bits.
    """
    return _compiled(function, False)


def summing_kernel(function: Function) -> Function:
    """A kernel for sums in double precision, which may be reordered so that they vectorise."""
    return _compiled(function, {"reassoc", "contract", "nsz"})


def _compiled(function: Function, liberties: set[str] | bool) -> Function:
    compiled = numba.njit(nogil=True, fastmath=liberties, error_model="numpy", no_cfunc_wrapper=True)(function)
    if are_shipped():
        compiled._cache = ShippedKernel(function)
    else:
        with suppress(RuntimeError):  # with the package and the home folder both read-only, it compiles at each start
            compiled.enable_caching()
    return cast(Function, compiled)
