"""Array types, and the base of the records that hold arrays."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the pixels of a picture."""


class Record:
    """Base of a frozen dataclass whose arrays are read-only too.

    It keeps read-only views, so the caller's own arrays stay writable.
    """

    def __post_init__(self) -> None:
        values = vars(self)
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                values[name] = view = value.view()
                view.setflags(write=False)


def same(first: Any, second: Any) -> bool:
    """Say whether two records or tuples are equal, which `==` cannot once they hold arrays."""
    if first is second or type(first) is not type(second):
        return first is second
    if isinstance(first, np.ndarray):
        return np.array_equal(first, second) or (first.dtype.kind == "f" and np.array_equal(first, second, True))
    if isinstance(first, tuple | list):
        return len(first) == len(second) and all(map(same, first, second))
    if names := _compared_fields(first.__class__):
        return all(same(getattr(first, name), getattr(second, name)) for name in names)
    return bool(first == second)


@cache
def _compared_fields(kind: type) -> tuple[str, ...]:
    return tuple(part.name for part in fields(kind) if part.compare) if is_dataclass(kind) else ()
