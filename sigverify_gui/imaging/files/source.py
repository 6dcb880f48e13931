"""Files as evidence: a name, a hash, and the bytes on demand."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.base.files import is_folder
from sigverify_gui.base.lru_cache import LruCache
from sigverify_gui.base.messages import Argument, Message, message
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.imaging.refusals import refused

LARGEST_FILE_MB = 1024
MOST_HELD_MB = 64
CACHED_FROM_MB = 1
_CLUTTER = re.compile(
    r"[.].*|icon\r|.*[.](db|ini|lnk|txt|md|log|csv|xml|json|sigcase|sigverify-unfinished)(-journal)?",
    re.IGNORECASE | re.DOTALL,
)
_WORKING_FILE = re.compile(r"~\$.*|.*[.]tmp", re.IGNORECASE | re.DOTALL)


_fetched: LruCache[str, bytes] = LruCache(len, 32 << 20, 2)  # so that a long PDF is not fetched again for each page


@dataclass
class _Content:
    place: bytes | Callable[[], bytes] = b""
    origin: Path | None = None


@dataclass(frozen=True)
class Source:
    """One file's content. A file that could not be read has no content, and says why."""

    name: str
    sha256: str
    problem: Message | None = None

    @cached_property
    def _content(self) -> _Content:
        """Where the bytes are. It is not a field, because it is no part of what a case compares or stores."""
        return _Content()

    @classmethod
    def from_bytes(cls, name: str, content: bytes, origin: Path | None = None) -> "Source":
        source = cls(name, hashlib.sha256(content).hexdigest())
        source._content.place, source._content.origin = content, origin
        return source

    @classmethod
    def from_path(cls, path: Path) -> "Source":
        """Read a file once, so that later changes to it cannot alter the case. Never raises."""
        name = printable(path.name)
        try:
            if path.stat().st_size > LARGEST_FILE_MB << 20:
                return cls(name, "", message("refusal.large-file", megabytes=LARGEST_FILE_MB))
            if not path.is_file():
                return cls(name, "", message("refusal.not-a-file"))
            return cls.from_bytes(name, path.read_bytes(), path.absolute())
        except OSError as error:
            return cls(name, "", message("refusal.unopened", cause=str(error.strerror)))

    @property
    def origin(self) -> Path | None:
        """The file that it was read from, so that this is never written to."""
        return self._content.origin

    @property
    def content(self) -> bytes:
        place = self._content.place
        if isinstance(place, bytes):
            return place
        content = _fetched.get(self.sha256) or place()
        return _fetched.put(self.sha256, content) if len(content) > CACHED_FROM_MB << 20 else content

    def let_go(self, fetch: Callable[[], bytes]) -> None:
        """Stop holding the content in memory. `fetch` must give the same bytes, or raise `SigverifyError`."""
        self._content.place = fetch

    def hold(self, content: bytes | None = None) -> None:
        """Take the content back into memory, because the place that it is fetched from is about to go."""
        self._content.place = content or self.content

    def refuse(self, key: str, **arguments: Argument) -> NotAssessable:
        """Return the error that names this file and one of the catalogue's refusals."""
        return refused(key, self.name, **arguments)


def read_sources(files: Sequence[Path], progress: Progress = silent) -> list[Source]:
    """Hash every file. Once much is held in memory, the rest are read again when needed, and checked."""

    def read_again(path: Path, first: Source) -> bytes:
        second = Source.from_path(path)
        if second.sha256 != first.sha256:
            raise first.refuse("changed")
        return second.content

    sources = list[Source]()
    held = 0
    for source in in_parallel(Source.from_path, files, "Opening files", progress):
        held += len(source.content)
        if sources and source.origin and held > MOST_HELD_MB << 20:
            source.let_go(partial(read_again, source.origin, source))
        sources.append(source)
    return sources


def printable(name: str) -> str:
    """Return a file name as valid text. Bytes that the file system could not decode become escapes."""
    return name.encode("utf-8", "backslashreplace").decode()


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Sort key that puts `2.png` before `10.png`."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def is_working_file(name: str) -> bool:
    """Say whether a name is of the kind that Word or Excel keeps beside a document while it is open."""
    return bool(_WORKING_FILE.fullmatch(name))


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds, by name, without hidden files, the system's and Office's own, and plain notes."""
    try:
        found = sorted(folder.iterdir(), key=lambda path: natural_order(path.name))
    except OSError as error:
        raise SigverifyError(f"The folder {folder.name} could not be opened: {error.strerror}.") from error
    return [path for path in found if not (_CLUTTER.fullmatch(path.name) or is_working_file(path.name))]


def expand(paths: Iterable[Path]) -> list[Path]:
    """Return the paths in order, with each folder replaced by the files directly in it.

    Any other kind of file is kept, so that one which cannot be read is reported and not passed over.
    """
    files: list[Path] = []
    for path in paths:
        files += [entry for entry in entries(path) if not is_folder(entry)] if is_folder(path) else [path]
    return files
