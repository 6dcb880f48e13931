"""Asking the examiner for files and for the case's details."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QMessageBox, QWidget

from sigverify_gui.casework.state import Details

_SUFFIXES = "png jpg jpeg jfif tif tiff bmp webp gif heic pdf"
IMAGES = f"Images and PDFs ({' '.join(f'*.{one} *.{one.upper()}' for one in _SUFFIXES.split())});;All files (*)"
LISTS = "CSV lists (*.csv *.CSV *.tsv *.txt);;All files (*)"
PROFILES = "Sigverify profiles (*.sigprofile);;All files (*)"
_DETAILS = {"identifier": "Case", "known_writer": "Known writer", "examiner": "Examiner"}


def choose_folder(parent: QWidget, title: str) -> list[Path]:
    folder = QFileDialog.getExistingDirectory(parent, title)
    return [Path(folder)] if folder else []


def choose_images(parent: QWidget, title: str) -> list[Path]:
    options = QFileDialog.Option.HideNameFilterDetails
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, filter=IMAGES, options=options)[0]]


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, filter=kinds)[0]
    return Path(name) if name else None


def choose_output(parent: QWidget, title: str, suggestion: str) -> Path | None:
    """Ask where to write. The suffix is added before the dialog asks about replacing a file."""
    suffix = Path(suggestion).suffix[1:]
    dialog = QFileDialog(parent, title, filter=f"{suffix.upper()} (*.{suffix})", defaultSuffix=suffix)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(suggestion)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def edit_details(parent: QWidget, details: Details) -> Details:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Case details")
    dialog.setMinimumWidth(420)
    form, fields = (QFormLayout(dialog), {name: QLineEdit(getattr(details, name), maxLength=200) for name in _DETAILS})
    for name, field in fields.items():
        form.addRow(_DETAILS[name], field)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    edited = Details(**{name: field.text().strip() for name, field in fields.items()}) if dialog.exec() else details
    dialog.deleteLater()
    return edited


def confirm(parent: QWidget, title: str, question: str) -> bool:
    answers = QMessageBox.StandardButton
    return QMessageBox.question(parent, title, question, answers.Yes | answers.Cancel, answers.Cancel) == answers.Yes
