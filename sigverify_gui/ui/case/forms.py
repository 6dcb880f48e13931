"""The forms in which the examiner describes a case and its items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QPlainTextEdit, QWidget

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import SetDetails, logo_from
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.dates import PartialDate, possible_dates
from sigverify_gui.case.state import CaseState, Details, Item, Letterhead, Notes, Paper
from sigverify_gui.text.wording import some_of
from sigverify_gui.ui.case.options import SCRIPTS
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.controls import NumberBox, button, described, label, row

Rows = list[tuple[str, QWidget | QLayout]]
_DETAILS = {
    "identifier": ("Case", "Your reference for the case. It heads every page of the report."),
    "examiner": ("Examiner", "Who did the examination."),
    "reviewer": ("Reviewer", "Who checked it."),
}
_PAPERS: dict[str, Paper] = {"A4": "a4", "Letter": "letter"}
_KINDS = {"As declared for the case": None, "An original: ink on paper": True, "A copy or a print": False}


def _line(name: str, help_text: str, text: str) -> QLineEdit:
    return described(QLineEdit(text, maxLength=200), name, help_text)


def _choice(name: str, help_text: str, options: dict[str, Any], chosen: object) -> QComboBox:
    box = described(QComboBox(), name, help_text)
    box.addItems(list(options))
    box.setCurrentIndex(list(options.values()).index(chosen))
    return box


def edit_details(parent: QWidget, state: CaseState) -> SetDetails | None:
    lines = {key: _line(*words, getattr(state.details, key)) for key, words in _DETAILS.items()}
    writer = _line("Known writer", "The person whose signatures the references are.", state.people[0].name)
    request = described(QPlainTextEdit(tabChangesFocus=True), "Request", "What you were asked to examine, and by whom.")
    request.setPlainText(state.details.request)
    request.setFixedHeight(70)
    laboratory = _line(
        "Laboratory", "It heads the report, and is remembered for new cases.", state.letterhead.laboratory
    )
    paper, logo = _choice("Paper", "The report's page size.", _PAPERS, state.letterhead.paper), state.letterhead.logo
    said = label("Set" if logo else "None", "muted")

    def set_logo(choosing: bool) -> None:
        nonlocal logo
        path = dialogs.choose_file(said.window(), "Choose the logo", dialogs.IMAGES) if choosing else None
        try:
            logo = logo_from(path) if path else logo * choosing
            said.setText(path.name if path else "Set" if logo else "None")
        except SigverifyError as error:
            said.setText(f"⚠ {error}")

    choose = button("Choose…", "Choose a picture of the laboratory's logo.", lambda: set_logo(True))
    remove = button("Remove", "Print no logo.", lambda: set_logo(False))
    for one in (choose, remove):
        one.setAutoDefault(False)
    rows: Rows = [(_DETAILS[key][0], line) for key, line in lines.items()]
    rows.insert(1, ("Known writer", writer))
    rows += [
        ("Request", request),
        ("Laboratory", laboratory),
        ("Logo", row((said, 1), choose, remove)),
        ("Paper", paper),
    ]
    if not dialogs.filled_in(parent, "Case details", rows):
        return None
    details = Details(
        **{key: line.text().strip() for key, line in lines.items()}, request=request.toPlainText().strip()
    )
    letterhead = Letterhead(laboratory.text().strip(), logo, _PAPERS[paper.currentText()])
    return SetDetails(details, letterhead, (replace(state.people[0], name=writer.text().strip()),))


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


def ask_authoriser(parent: QWidget, state: CaseState) -> str:
    said = (
        "The report is stored in the case without its DRAFT mark, and the case becomes read-only. "
        "Any further work starts a new draft."
    ) + "\n\n⚠ You have not written an opinion." * (not state.opinion)
    if typed := list(dict(state.unrecorded)):
        said += f"\n\n⚠ Your view of {some_of(typed)} is typed but not recorded, and will not be in the report."
    name = _line("Authorised by", "The name that the report is signed off in.", state.details.examiner)
    rows: Rows = [("", label(said)), ("Authorised by", name)]
    while dialogs.filled_in(parent, "Authorise the report", rows, "Authorise"):
        if name.text().strip():
            return name.text().strip()
        name.setPlaceholderText("A name is needed")
    return ""
