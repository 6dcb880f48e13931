"""How loops are compiled.

Matching makes thousands of close choices, so a last bit that differed between processors would show in a score.
Single precision is therefore only used where its result is fixed: in a `kernel`, or in `deterministic_matmul.product`.
Double precision is too fine to tip a choice, and may be summed in any order.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from sigverify_gui.base.shipped_kernels import ShippedKernel, are_shipped, prepare_to_load

Function = TypeVar("Function", bound=Callable[..., Any])
# Kernels in other packages may call the kernels in these files.
_SHARED_KERNEL_FILES = ("base/kernels.py", "base/deterministic_matmul.py", "imaging/tracing/line.py")
_kernels: list[Any] = []
COMPILING = "Compiling for this computer, once only"


def kernel(function: Function) -> Function:
    """Compile a function on first use, keep the result on disk, and release the GIL while it runs.

    Its arithmetic is done as written, so every processor gives the same bits.
    """
    return _compiled(function, False)


def summing_kernel(function: Function) -> Function:
    """A kernel for sums in double precision, which may be reordered so that they vectorise."""
    return _compiled(function, {"reassoc", "contract", "nsz"})


@cache
def _stamp(folder: Path) -> list[tuple[str, int]]:
    """Return the name and modification time of every file that a folder's compiled kernels may depend on.

    A cached kernel has other files' kernels and constants built in, but numba would watch only its own file.
    """
    package = Path(__file__).parent.parent
    files = {*folder.glob("*.py"), *(package / name for name in _SHARED_KERNEL_FILES)}
    return [(file.name, file.stat().st_mtime_ns) for file in sorted(files)]


class _KeptKernel(FunctionCache):  # type: ignore[misc]
    """numba's own store of one kernel, watching every file that it depends on, and quicker to load from."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        prepare_to_load(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compiled(function: Function, fastmath: set[str] | bool) -> Function:
    compiled = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy", no_cfunc_wrapper=True)(function)
    if are_shipped():
        compiled._cache = ShippedKernel(function)
    else:
        with suppress(RuntimeError):  # with the package and the home folder both read-only, it compiles at each start
            compiled._cache = _KeptKernel(function)
    _kernels.append(compiled)
    return cast(Function, compiled)


class _Compilations(event.Listener):  # type: ignore[misc]
    def __init__(self, progress: Callable[[str, int, int], None]) -> None:
        self._progress = progress

    def on_start(self, _: object) -> None:
        if threading.current_thread() is not threading.main_thread():
            self._progress(COMPILING, sum(bool(compiled.overloads) for compiled in _kernels), len(_kernels))

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def reporting_compilation(progress: Callable[[str, int, int], None]) -> Iterator[None]:
    """Report how many kernels are ready whenever a worker has to compile. Loading from the disk is not reported.

    `progress` may cancel that worker by raising.
    """
    with event.install_listener("numba:compile", _Compilations(progress)):
        yield
