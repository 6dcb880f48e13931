"""Finding the files that ship with the program, and writing users' files whole."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sigverify_gui.base.errors import SigverifyError

_PACKAGE = Path(__file__).parent.parent


def _shipped(folder: str) -> Path:
    """A shipped folder is inside the package once installed, and beside it in a checkout."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder


def resource(name: str) -> Path:
    """Return a file or folder that ships with the program."""
    return _shipped("resources") / name


def manual_folder() -> Path:
    """Return the folder of the manual's pages and pictures."""
    return _shipped("docs")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a new, empty file to fill. It then takes the place of `path`, which is never seen half-written."""
    partial = path.parent / f".{secrets.token_hex(6)}.partial"
    try:
        partial.touch(exist_ok=False)
        yield partial
        with partial.open("ab") as stream:
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise SigverifyError(f"{path.name} could not be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that it is either complete or as it was before."""
    with replacing(path) as partial:
        partial.write_bytes(content)


def make_folder(path: Path) -> None:
    """Make a folder and its parents, unless they are there."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SigverifyError(f"The folder {path.name} could not be made: {error.strerror}.") from error


def is_folder(path: Path) -> bool:
    """Unlike `Path.is_dir`, never raises: a path that cannot be looked at is then reported when it is opened."""
    return os.path.isdir(path)  # noqa: PTH112


def protect(originals: Iterable[Path | None], output: Path) -> None:
    """Refuse an output that is one of the originals, under any name."""
    if os.path.exists(output):  # noqa: PTH110
        for original in originals:
            if original and os.path.exists(original) and output.samefile(original):  # noqa: PTH110
                raise SigverifyError(f"{output.name} is one of the originals, and is never written to.")
