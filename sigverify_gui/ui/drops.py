"""Files that arrive by drag and drop, or from the clipboard."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDropEvent


def dropped_paths(event: QDropEvent) -> list[Path]:
    return local_paths(event.mimeData())


def local_paths(content: QMimeData | None) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()] if content else []


def take_copy(event: QDropEvent) -> None:
    """Accept a drop as a copy. Accepted as a move, it would tell the file manager to delete the originals."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
