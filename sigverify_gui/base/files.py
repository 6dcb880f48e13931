"""Writing users' files whole, and never over evidence."""

import ctypes
import glob
import hashlib
import os
import secrets
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sigverify_gui.base.errors import SigverifyError

CASE_APPLICATION_ID, _APPLICATION_ID_AT = b"SigC", 68  # in an SQLite file's header
UNFINISHED = ".sigverify-unfinished"
ABANDONED_S = 600
LONGEST_KEPT = 40  # characters of a file's name, in that of its unfinished copy
HELD_WAITS_S = (0.05, 0.1, 0.2, 0.4, 0)  # after each try at replacing a file that another program has open
_REFUSED_BY_WINDOWS = (5, 32, 33)  # access denied, sharing violation, lock violation


def unfinished_path(path: Path) -> Path:
    """Return a free name beside a file, to write it under. It is not hidden, since a kill can leave it behind."""
    return path.with_name(f"{_short_name(path)}.{secrets.token_hex(4)}{UNFINISHED}")


def _short_name(path: Path) -> str:
    """Return a file's name or, if that leaves no room for more, its beginning and a hash of the whole."""
    if len(path.name) <= LONGEST_KEPT:
        return path.name
    return f"{path.name[:LONGEST_KEPT]}~{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}"


def remove_unfinished(folder: Path, of: Path | None = None) -> None:
    """Delete what killed writers left in a folder. The caller vouches that nobody is now writing the file `of`."""
    own = f"{glob.escape(_short_name(of))}.{'?' * 8}{UNFINISHED}*" if of else None
    with suppress(OSError):
        for path in folder.glob(f"*{UNFINISHED}*"):
            with suppress(OSError):
                if (own and path.match(own)) or time.time() - path.stat().st_mtime > ABANDONED_S:
                    path.unlink()


@contextmanager
def replacing(path: Path, with_case: bool = False) -> Iterator[Path]:
    """Yield a new, empty file to fill. It then takes the place of `path`, which is never seen half-written."""
    if not with_case:
        protect_case(path)
    unfinished = unfinished_path(path)
    try:
        unfinished.touch(exist_ok=False)
        yield unfinished
        with unfinished.open("ab") as stream:
            os.fsync(stream.fileno())
        _replace(path, unfinished)
        sync_folder(path.parent)
    except OSError as error:
        raise SigverifyError(f"{path.name} could not be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _replace(path: Path, new: Path) -> None:
    """Rename a file over another. Windows refuses while that is open, as it briefly is for a virus scanner."""
    for wait_s in HELD_WAITS_S:
        try:
            new.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _REFUSED_BY_WINDOWS or not path.is_file():
                raise
        if not os.access(path, os.W_OK):
            raise SigverifyError(f"{path.name} could not be written: it is read-only.")
        time.sleep(wait_s)
    raise SigverifyError(
        f"{path.name} could not be written: it seems to be open in another program, such as Excel or a PDF viewer. "
        "Close it there, or choose another name."
    )


def hide(path: Path) -> None:
    """Hide a file on Windows, where a leading dot does not. A drive that cannot do so leaves it in sight."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetFileAttributesW(str(path), stat.FILE_ATTRIBUTE_HIDDEN)


def sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows and some shares cannot open a folder for that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that it is either complete or as it was before."""
    with replacing(path) as unfinished:
        unfinished.write_bytes(content)


def make_folder(path: Path) -> None:
    """Make a folder and its parents, unless they are there."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SigverifyError(f"The folder {path.name} could not be made: {error.strerror}.") from error


def is_folder(path: Path) -> bool:
    """Unlike `Path.is_dir`, never raises: a path that cannot be looked at is then reported when it is opened."""
    return os.path.isdir(path)  # noqa: PTH112


def is_same_file(first: Path, second: Path) -> bool:
    """Say whether two names lead to one file. A name on a drive that has dropped leads to none."""
    with suppress(OSError):
        return first.samefile(second)
    return False


def holds_case(path: Path) -> bool:
    """Say whether a file is a case, whatever it is called."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(_APPLICATION_ID_AT + 4)[_APPLICATION_ID_AT:] == CASE_APPLICATION_ID
    return False


def protect_case(output: Path) -> None:
    """Refuse to write anything but a case over a case."""
    if holds_case(output):
        raise SigverifyError(f"{output.name} is a case, and is never replaced by another kind of file.")


def protect(originals: Iterable[Path | None], output: Path) -> None:
    """Refuse an output that is one of the originals, under any name."""
    if not os.path.exists(output):  # noqa: PTH110
        return
    if any(original and is_same_file(output, original) for original in originals):
        raise SigverifyError(f"{output.name} is one of the originals, and is never written to.")
