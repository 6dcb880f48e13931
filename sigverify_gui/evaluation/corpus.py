"""A corpus: writers, each with genuine signatures and skilled forgeries."""

from dataclasses import dataclass
from pathlib import Path

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.imaging.source import entries, expand, printable


@dataclass(frozen=True)
class CorpusWriter:
    name: str
    genuine: tuple[Path, ...]
    forged: tuple[Path, ...]


@dataclass(frozen=True)
class Corpus:
    name: str
    writers: tuple[CorpusWriter, ...]


def open_corpus(path: Path) -> Corpus:
    """List a folder that holds a folder per writer, each with `genuine/` and `forged/`."""
    writers = tuple(
        CorpusWriter(printable(folder.name), _files(folder / "genuine"), _files(folder / "forged"))
        for folder in entries(path)
        if (folder / "genuine").is_dir()
    )
    if not writers:
        raise SigverifyError(f"{path.name} holds no writer: each needs a folder with genuine/ and forged/ in it.")
    return Corpus(printable(path.resolve().name), writers)


def _files(folder: Path) -> tuple[Path, ...]:
    return tuple(expand([folder])) if folder.is_dir() else ()
