"""The one way in which loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordered sums let loops vectorise. Infinities and NaN keep their meaning, unlike under full fast-math.
_ARITHMETIC = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile a function on first use, keep the result on disk, and release the GIL while it runs."""
    compiled = numba.njit(nogil=True, fastmath=_ARITHMETIC, error_model="numpy")(function)
    with suppress(RuntimeError):  # with the package and the home folder both read-only, it is compiled at each start
        compiled.enable_caching()
    return cast(Function, compiled)
