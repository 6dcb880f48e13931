"""Copying or saving a figure at print quality, for a report that is finished elsewhere."""

import os
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import write_whole
from sigverify_gui.figures.scene import Figure
from sigverify_gui.ui.widgets import dialogs


def _png(figure: Figure, captioned: bool = True) -> bytes:
    from sigverify_gui.report.chart import figure_png  # slow to import

    return figure_png(figure, captioned)


def copy_figure(figure: Figure, captioned: bool = True) -> None:
    QGuiApplication.clipboard().setImage(QImage.fromData(_png(figure, captioned)))


def save_figure(figure: Figure, path: Path) -> None:
    """Write a new file. A figure cannot know which files are evidence, so it replaces none."""
    if os.path.lexists(path):
        raise SigverifyError(f"{path.name} already exists. A figure never replaces a file, which may be an original.")
    write_whole(path, _png(figure))


def figure_menu(parent: QWidget, figure: Figure) -> QMenu:
    def attempt(save: bool, captioned: bool = True) -> None:
        try:
            if not save:
                copy_figure(figure, captioned)
            elif path := dialogs.choose_output(parent, "Save the figure", _suggested_name(figure)):
                save_figure(figure, path)
        except SigverifyError as error:
            dialogs.ask(parent, "The figure", str(error), {"ok": ("OK", QMessageBox.ButtonRole.AcceptRole)})

    menu = QMenu(parent)
    menu.addAction("&Copy figure", lambda: attempt(save=False))
    menu.addAction("Copy &without its caption", lambda: attempt(save=False, captioned=False))
    menu.addAction("&Save figure…", lambda: attempt(save=True))
    return menu


def _suggested_name(figure: Figure) -> str:
    words = "".join(letter if letter.isalnum() else " " for letter in figure.title[:60]).split()
    return f"{'-'.join(words) or 'figure'}.png"
