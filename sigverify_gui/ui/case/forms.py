"""The forms in which the examiner describes a case and its items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QWidget

from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.state import Item, Notes
from sigverify_gui.ui.case.options import SCRIPTS
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.controls import NumberBox, described, label

Rows = list[tuple[str, QWidget | QLayout]]
_KINDS = {"As declared for the case": None, "An original: ink on paper": True, "A copy or a print": False}


def _line(name: str, help_text: str, text: str) -> QLineEdit:
    return described(QLineEdit(text, maxLength=200), name, help_text)


def _choice(name: str, help_text: str, options: dict[str, Any], chosen: object) -> QComboBox:
    box = described(QComboBox(), name, help_text)
    box.addItems(list(options))
    box.setCurrentIndex(list(options.values()).index(chosen))
    return box


def edit_notes(parent: QWidget, items: Sequence[Item]) -> SetNotes | None:
    """Of several items, only what is changed here is changed in each."""
    shown = items[0].notes if len({item.notes for item in items}) == 1 else Notes()
    source = _line("Source", "Where the item came from.", shown.provenance)
    date = _line("Date", "When it was signed, in your own words.", shown.date)
    kind = _choice("Scanned from", "The report says which.", _KINDS, shown.original)
    dpi = described(NumberBox(" dpi", 0, 20000, shown.dpi or 0, 50), "Scale", "For millimetres only; no score uses it.")
    dpi.setSpecialValueText("As the file says")
    title = f"Notes on {items[0].label}" if len(items) == 1 else f"Notes on {len(items):,} items"
    if not dialogs.filled_in(
        parent, title, [("Source", source), ("Date", date), ("Scanned from", kind), ("Scale", dpi)]
    ):
        return None
    new = Notes(source.text().strip(), date.text().strip(), _KINDS[kind.currentText()], dpi.value() or None)
    changes = {name: value for name, value in vars(new).items() if value != getattr(shown, name)}
    return SetNotes(tuple(replace(item, notes=replace(item.notes, **changes)) for item in items))


def ask_script(parent: QWidget, corpus: str) -> str | None:
    """Return a corpus's script, which is empty for another or a mixture; None if the form was cancelled."""
    script = described(QComboBox(placeholderText="Choose…"), "Script", "The script that the signatures are written in.")
    script.addItems([*SCRIPTS[:-1], "Another, or several"])
    said = (
        f"In which script are the signatures of {corpus}? A case in a script that its profile never saw gets no ratio."
    )
    rows: Rows = [("", label(said)), ("Script", script)]
    while dialogs.filled_in(parent, "Save the profile", rows):
        if script.currentIndex() >= 0:
            return script.currentText() if script.currentText() in SCRIPTS else ""
    return None
