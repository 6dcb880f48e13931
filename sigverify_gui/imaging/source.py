"""Files as evidence: a name, a hash, and the bytes on demand."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.files import is_folder

LARGEST_FILE_MB = 1024
_CLUTTER = re.compile(r"[.].*|icon\r|.*[.](db|ini|lnk|txt|md|log|csv|xml|json|sigcase)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Source:
    """One file's content. A file that could not be read has no content, and says why."""

    name: str
    sha256: str
    content: bytes = field(repr=False, compare=False)
    problem: str | None = None
    origin: Path | None = field(default=None, compare=False)  # only so that it is never written to

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> "Source":
        return cls(name, hashlib.sha256(content).hexdigest(), content)

    @classmethod
    def from_path(cls, path: Path) -> "Source":
        """Read a file once, so that later changes to it cannot alter the case. Never raises."""
        name = printable(path.name)
        try:
            if path.stat().st_size > LARGEST_FILE_MB << 20:
                return cls(name, "", b"", f"the file is larger than the limit of {LARGEST_FILE_MB} MB")
            if not path.is_file():
                return cls(name, "", b"", "it is not an ordinary file")
            return replace(cls.from_bytes(name, path.read_bytes()), origin=path.absolute())
        except OSError as error:
            return cls(name, "", b"", f"the file could not be opened ({error.strerror})")

    def refuse(self, cause: str) -> NotAssessable:
        """Return the error that names this file and the cause."""
        return NotAssessable(f"{self.name}: {cause}.")


def printable(name: str) -> str:
    """Return a file name as valid text. Bytes that the file system could not decode become escapes."""
    return name.encode("utf-8", "backslashreplace").decode()


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Sort key that puts `2.png` before `10.png`."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds, by name, without hidden files, the system's own, and plain notes."""
    try:
        found = sorted(folder.iterdir(), key=lambda path: natural_order(path.name))
    except OSError as error:
        raise SigverifyError(f"The folder {folder.name} could not be opened: {error.strerror}.") from error
    return [path for path in found if not _CLUTTER.fullmatch(path.name)]


def expand(paths: Iterable[Path]) -> list[Path]:
    """Return the paths in order, with each folder replaced by the files directly in it.

    Any other kind of file is kept, so that one which cannot be read is reported and not passed over.
    """
    files: list[Path] = []
    for path in paths:
        files += [entry for entry in entries(path) if not is_folder(entry)] if is_folder(path) else [path]
    return files
