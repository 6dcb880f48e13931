"""Asking the examiner for a file, a number or a choice. Each kind of dialog starts in the folder it last used."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLayout,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.widgets.controls import NumberBox, column, described

_SUFFIXES = "png jpg jpeg jfif tif tiff bmp webp gif heic pdf"
IMAGES = f"Images and PDFs ({' '.join(f'*.{one} *.{one.upper()}' for one in _SUFFIXES.split())});;All files (*)"
LISTS = "CSV lists (*.csv *.CSV *.tsv *.txt);;All files (*)"
PROFILES = "Sigverify profiles (*.sigprofile);;All files (*)"
CASES = "Sigverify cases (*.sigcase);;All files (*)"
Role = QMessageBox.ButtonRole


def _chosen(dialog: QFileDialog, purpose: str, suggestion: str = "") -> list[Path]:
    dialog.setDirectory(preferences.text(f"folders/{purpose}") or preferences.text("folders/inputs") or ".")
    dialog.selectFile(suggestion)
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences.remember(f"folders/{purpose}", str(paths[0].parent))
    return paths


def choose_folder(parent: QWidget, title: str) -> list[Path]:
    options = QFileDialog.Option.ShowDirsOnly
    return _chosen(QFileDialog(parent, title, fileMode=QFileDialog.FileMode.Directory, options=options), "inputs")


def choose_images(parent: QWidget, title: str) -> list[Path]:
    mode, options = QFileDialog.FileMode.ExistingFiles, QFileDialog.Option.HideNameFilterDetails
    return _chosen(QFileDialog(parent, title, filter=IMAGES, fileMode=mode, options=options), "inputs")


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, filter=kinds, fileMode=QFileDialog.FileMode.ExistingFile)
    return next(iter(_chosen(dialog, "inputs" if kinds in (IMAGES, LISTS) else "outputs")), None)


def choose_output(parent: QWidget, title: str, suggestion: str) -> Path | None:
    """Ask where to write. The suffix is added before the dialog asks about replacing a file."""
    suffix = Path(suggestion).suffix[1:]
    dialog = QFileDialog(parent, title, filter=f"{suffix.upper()} (*.{suffix})" if suffix else "", defaultSuffix=suffix)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    return next(iter(_chosen(dialog, "outputs", suggestion)), None)


def ask(parent: QWidget, title: str, question: str, answers: dict[str, tuple[str, Role]]) -> str | None:
    """Return the key of the answer whose button was pressed. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, title, question, parent=parent, textFormat=Qt.TextFormat.PlainText)
    buttons = {box.addButton(text, role): key for key, (text, role) in answers.items()}
    box.setDefaultButton(next(iter(buttons)))
    box.exec()
    box.deleteLater()
    return next((key for pressed, key in buttons.items() if pressed is box.clickedButton()), None)


def tell(parent: QWidget, title: str, paragraphs: list[str]) -> None:
    """Show some text that can be selected and copied."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    text = described(QPlainTextEdit("\n\n".join(paragraphs), readOnly=True, tabChangesFocus=True), title, title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(text, buttons, margin=10))
    dialog.resize(640, 380)
    dialog.exec()
    dialog.deleteLater()


def confirm(parent: QWidget, title: str, question: str, verb: str) -> bool:
    return ask(parent, title, question, {"no": ("Cancel", Role.RejectRole), "yes": (verb, Role.AcceptRole)}) == "yes"


def confirm_replacing(parent: QWidget, path: Path) -> bool:
    return confirm(parent, "Replace a file", f"{path.name} already exists. Replace it?", "&Replace")


def save_or_discard(parent: QWidget, why: str) -> str | None:
    answers = {
        "save": ("&Save…", Role.AcceptRole),
        "discard": ("&Discard", Role.DestructiveRole),
        "stay": ("Cancel", Role.RejectRole),
    }
    return ask(parent, "Close this case", f"{why} Save it before closing?", answers)


def finish_or_drop(parent: QWidget, names: list[str]) -> str | None:
    answers = {
        "finish": ("&Finish first", Role.AcceptRole),
        "drop": ("&Drop it", Role.DestructiveRole),
        "stay": ("Cancel", Role.RejectRole),
    }
    return ask(parent, "Still writing", f"{', '.join(names)} is still being written. Finish that first?", answers)


def recover_or_discard(parent: QWidget, path: Path) -> str | None:
    changed = datetime.fromtimestamp(path.stat().st_mtime)
    answers = {
        "open": ("&Open it", Role.AcceptRole),
        "discard": ("&Discard it", Role.DestructiveRole),
        "later": ("&Later", Role.RejectRole),
    }
    question = f"A case that was never given a name is still here. It was last changed on {changed:%Y-%m-%d at %H:%M}."
    return ask(parent, "An unnamed case", question, answers)


def filled_in(parent: QWidget, title: str, rows: list[tuple[str, QWidget | QLayout]], verb: str = "") -> bool:
    """Show a form, and say whether it was accepted. Its fields can still be read until the next event."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(460)
    form = QFormLayout(dialog)
    for name, field in rows:
        form.addRow(name, field) if name else form.addRow(field)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.button(QDialogButtonBox.StandardButton.Ok).setText(verb or "OK")
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def ask_length_mm(parent: QWidget) -> float | None:
    length = described(NumberBox(" mm", 0.1, 2000, 10), "Length", "The real length of the line that you drew.")
    length.selectAll()
    return length.value() if filled_in(parent, "Set the scale", [("The line is really", length)]) else None
