"""Raw scores on disk, found again by the content of the files and by the settings."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sigverify_gui.base.files import make_folder, write_whole
from sigverify_gui.base.resources import resource
from sigverify_gui.imaging.separation.network import WEIGHTS
from sigverify_gui.version import ENGINE_VERSION, __version__

Arrays = dict[str, NDArray[Any]]
_HASH_BYTES = 32  # each file begins with the SHA-256 of the rest, so that a damaged one is scored again


@cache
def _weights() -> str:
    return hashlib.sha256(resource(WEIGHTS).read_bytes()).hexdigest()


def cached(folder: Path | None, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
    """Return what `compute` gives for inputs with this `repr`, from the folder if it is there."""
    if folder is None:
        return compute()
    key = ENGINE_VERSION, __version__, _weights(), inputs  # no other release's scores are ever reused
    path = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.scores"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_HASH_BYTES:]).digest() == stored[:_HASH_BYTES]:
            return dict(np.load(io.BytesIO(stored[_HASH_BYTES:]), allow_pickle=False))
    arrays = compute()
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    make_folder(folder)
    write_whole(path, hashlib.sha256(content.getvalue()).digest() + content.getvalue())
    return arrays
