"""Finding the files that ship with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def _shipped(folder: str) -> Path:
    """A shipped folder is inside the package once installed, and beside it in a checkout."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder


def resource(name: str) -> Path:
    """Return a file or folder that ships with the program."""
    return _shipped("resources") / name


def manual_folder() -> Path:
    """Return the folder of the manual's pages and pictures."""
    return _shipped("docs") / "manual"
