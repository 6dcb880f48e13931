"""The forms in which the examiner describes a case and its items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QWidget

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.dates import PartialDate, possible_dates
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
    title = f"Notes on {items[0].label}" if len(items) == 1 else f"Notes on {len(items):,} items"
    new, typed, problem = shown, shown.date_in_words, ""
    while True:
        if (entered := _notes_form(parent, title, new, typed, problem)) is None:
            return None
        new, typed = entered
        try:
            if typed == shown.date_in_words:  # free text from an older case stays until it is changed
                break
            signed = _one_date(parent, typed)
            if signed or not typed:
                new = replace(new, date="", signed=signed)
                break
            problem = ""
        except SigverifyError as error:
            problem = str(error)
    changes = {name: value for name, value in vars(new).items() if value != getattr(shown, name)}
    if "signed" in changes:
        changes["date"] = ""
    return SetNotes(tuple(replace(item, notes=replace(item.notes, **changes)) for item in items))


def _notes_form(parent: QWidget, title: str, notes: Notes, typed: str, problem: str) -> tuple[Notes, str] | None:
    """Return the notes but for their date, and that as it was typed; None if the form was cancelled."""
    date = _line("Date signed", "Whole or in part: 14 May 2019, May 2019 or 2019.", typed)
    date.setPlaceholderText("14 May 2019, May 2019 or 2019")
    exhibit = _line("Exhibit number", "Your own number for the document.", notes.exhibit)
    source = _line("Source", "Where the item came from.", notes.provenance)
    received = _line("Received", "How, when and from whom it reached you.", notes.received)
    kind = _choice("Scanned from", "The report says which.", _KINDS, notes.original)
    dpi = described(NumberBox(" dpi", 0, 20000, notes.dpi or 0, 50), "Scale", "For millimetres only; no score uses it.")
    dpi.setSpecialValueText("As the file says")
    rows: Rows = [("", label(f"⚠ {problem}", "warning"))] if problem else []
    rows += [(field.accessibleName(), field) for field in (date, exhibit, source, received, kind, dpi)]
    if not dialogs.filled_in(parent, title, rows):
        return None
    entered = replace(
        notes,
        provenance=source.text().strip(),
        original=_KINDS[kind.currentText()],
        dpi=dpi.value() or None,
        exhibit=exhibit.text().strip(),
        received=received.text().strip(),
    )
    return entered, date.text().strip()


def _one_date(parent: QWidget, typed: str) -> PartialDate | None:
    """Return the date that some text means, asking if it can mean two; None for no text or no answer."""
    dates = possible_dates(typed) if typed else []
    if len(dates) < 2:
        return next(iter(dates), None)
    answers = {"back": ("Go back", dialogs.Role.RejectRole)}
    answers |= {date.iso: (str(date), dialogs.Role.AcceptRole) for date in dates}
    answer = dialogs.ask(parent, "Which date?", f"“{typed}” can be read in two ways. Which is meant?", answers)
    return next((date for date in dates if date.iso == answer), None)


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
