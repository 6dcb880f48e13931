"""The compiled kernels that ship with the self-contained program.

numba's own store cannot be shipped: it must be writable, and is tied to the folder, the processor and the release of
the system that filled it. This one holds a folder for each level of processor, of which the launcher picks one.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from sigverify_gui.base.resources import resource

SHIPPED = resource("kernels")
STAMP = "build.txt"  # names the code and libraries that the kernels were compiled from


def are_shipped() -> bool:
    return bool(numba.config.CPU_NAME) and SHIPPED.is_dir()


def prepare_to_load(context: Any) -> None:
    """Start numba's runtime, which is all that a compiled kernel needs.

    numba itself would first import everything that it can compile, and SciPy with it, which takes half a second.
    """
    rtsys.initialize(context)


@cache
def _stamp() -> str:
    return (SHIPPED / STAMP).read_text()


class ShippedKernel(NullCache):  # type: ignore[misc]
    """One kernel's cache. A type signature that did not ship is compiled once, and kept in the user's own cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        level = numba.config.CPU_NAME
        name = f"{function.__module__}.{function.__qualname__}"
        self._own = Path(numba.config.CACHE_DIR or Path(user_cache_dir("Sigverify", False), _stamp()), level)
        self._stores = [IndexDataCacheFile(str(folder), name, _stamp()) for folder in (SHIPPED / level, self._own)]

    def load_overload(self, signature: Any, context: Any) -> Any:
        prepare_to_load(context)
        for store in self._stores:
            with suppress(OSError, EOFError, UnpicklingError):
                if stored := store.load(signature):
                    return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # those are addresses in this process
            with suppress(OSError, EOFError, UnpicklingError):
                self._own.mkdir(parents=True, exist_ok=True)
                self._stores[-1].save(signature, compiled._reduce())
