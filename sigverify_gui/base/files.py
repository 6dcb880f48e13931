"""Finding the files that ship with the program, and writing users' files whole."""

import os
import secrets
from pathlib import Path

from sigverify_gui.base.errors import SigverifyError

_PACKAGE = Path(__file__).parent.parent


def resource(name: str) -> Path:
    """Return a shipped file: inside the package once installed, beside it in a checkout."""
    installed = _PACKAGE / "resources"
    return (installed if installed.is_dir() else _PACKAGE.parent / "resources") / name


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that it is either complete or as it was before."""
    partial = path.parent / f".{secrets.token_hex(6)}.partial"
    try:
        with partial.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        if partial.exists():
            partial.unlink()
        raise SigverifyError(f"{path.name} could not be written: {error.strerror}.") from error


def make_folder(path: Path) -> None:
    """Make a folder and its parents, unless they are there."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SigverifyError(f"The folder {path.name} could not be made: {error.strerror}.") from error
