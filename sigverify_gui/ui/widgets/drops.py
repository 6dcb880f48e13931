"""Files that arrive by drag and drop, or from the clipboard."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDropEvent


def dropped_paths(event: QDropEvent) -> list[Path]:
    return local_paths(event.mimeData())


def local_paths(content: QMimeData | None) -> list[Path]:
    return [_path(url) for url in content.urls() if url.isLocalFile()] if content else []


def _path(url: QUrl) -> Path:
    """Return a local URL's path.

    Outside Windows a name is bytes, and Qt's decoding would lose any that are not UTF-8.
    """
    if os.name == "nt":
        return Path(url.toLocalFile())
    return Path(os.fsdecode(unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded))))


def take_copy(event: QDropEvent) -> None:
    """Accept a drop as a copy. Accepted as a move, it would tell the file manager to delete the originals."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
