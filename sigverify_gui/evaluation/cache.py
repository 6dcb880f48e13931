"""Raw scores on disk, found again by the content of the files and by the settings."""

import hashlib
import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sigverify_gui.base.files import make_folder, write_whole
from sigverify_gui.version import ENGINE_VERSION

Arrays = dict[str, NDArray[Any]]


def cached(folder: Path | None, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
    """Return what `compute` gives for inputs with this `repr`, from the folder if it is there."""
    if folder is None:
        return compute()
    path = folder / f"{hashlib.sha256(repr((ENGINE_VERSION, inputs)).encode()).hexdigest()[:32]}.npz"
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        arrays = compute()  # absent or damaged
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    make_folder(folder)
    write_whole(path, content.getvalue())
    return arrays
