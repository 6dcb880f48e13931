"""The forms in which the examiner describes a case and its items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QPlainTextEdit, QWidget

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import SetDetails, logo_from
from sigverify_gui.case.actions.items import SetNotes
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
