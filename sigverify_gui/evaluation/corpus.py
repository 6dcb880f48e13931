"""A corpus: writers, each with genuine signatures and skilled forgeries."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.listing import LABELS, Listed, read_listing
from sigverify_gui.imaging.files.source import entries, expand, natural_order, printable

MOST_FILES = 1_000_000
_CEDAR = re.compile(r"(original|forgeries)_([0-9]+)_[0-9]+[.]\w+", re.IGNORECASE)


@dataclass(frozen=True)
class CorpusWriter:
    name: str
    genuine: tuple[Path, ...]
    forged: tuple[Path, ...]


@dataclass(frozen=True)
class Corpus:
    name: str
    writers: tuple[CorpusWriter, ...]
    script: str = "Latin"
    in_order: bool = True  # each writer's files are named in the order in which they were written

    @property
    def files(self) -> list[Path]:
        return [file for writer in self.writers for file in writer.genuine + writer.forged]


def open_corpus(path: str | PathLike[str]) -> Corpus:
    """List a corpus: a folder per writer, a CSV list, or the published layout of CEDAR or SigComp2011."""
    path = Path(path)
    folder = path.is_dir()
    listed = (_by_writer(path) or _sigcomp(path) or list(_cedar(path, depth=2))) if folder else read_listing(path)
    if not listed:
        raise SigverifyError(
            f"{printable(path.name)} is not a corpus: it needs a folder for each writer, with genuine/ and forged/ in "
            "it. If it holds several corpora, or a training and a test set, choose one of them."
        )
    if len(listed) > MOST_FILES:
        raise SigverifyError(f"{printable(path.name)} lists more than the limit of {MOST_FILES:,} files.")
    files: dict[str, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    spellings: dict[str, str] = {}
    for writer, genuine, file in listed:
        # One person under two spellings would be fitted on and tested as two, or parted from their forgeries.
        if (first := spellings.setdefault(_plain_name(writer), writer)) != writer:
            raise SigverifyError(
                printable(f"{path.name} has the writers “{first}” and “{writer}”; spell them alike, or clearly apart.")
            )
        genuine_files, forged_files = files[printable(writer)]
        if file:
            (genuine_files if genuine else forged_files).append(file)
    writers = (CorpusWriter(name, *map(tuple, files[name])) for name in sorted(files, key=natural_order))
    return Corpus(printable(path.resolve().name if folder else path.stem), tuple(writers))


def _plain_name(writer: str) -> str:
    """Return a name without what typing or a spreadsheet varies: case, spaces, width, 007 for 7, and 7.0."""
    letters = "".join(unicodedata.normalize("NFKC", writer).casefold().split())
    return re.sub(r"^0+|[.,]00?$", "", letters)


def _folders(path: Path) -> list[Path]:
    return [entry for entry in entries(path) if entry.is_dir() and entry.name != "__MACOSX"]


def _by_writer(path: Path) -> list[Listed]:
    """List a corpus with a folder for each writer.

    A folder with neither genuine/ nor forged/ in it is kept as a writer with no files, so that the run reports it.
    """
    writers = _folders(path)
    listed: list[Listed] = [
        (writer.name, LABELS[kind.name.lower()], file)
        for writer in writers
        for kind in _folders(writer)
        if kind.name.lower() in LABELS
        for file in expand([kind])
    ]
    return listed and listed + [(writer.name, True, None) for writer in writers]


def _sigcomp(path: Path) -> list[Listed]:
    named = [(folder, *re.subn("_forg$", "", folder.name, flags=re.IGNORECASE)) for folder in _folders(path)]
    if not any(forged for _, _, forged in named):
        return []
    return [(writer, not forged, file) for folder, writer, forged in named for file in expand([folder])]


def _cedar(path: Path, depth: int) -> Iterator[Listed]:
    for entry in entries(path):
        if match := _CEDAR.fullmatch(entry.name):
            yield match[2], match[1].lower() == "original", entry
    for folder in _folders(path) if depth else []:
        yield from _cedar(folder, depth - 1)
