"""The forms in which the examiner describes a case and its laboratory, records a review, and authorises the report."""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox, QFormLayout, QLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import RecordReview, SetDetails, logo_from
from sigverify_gui.case.audit.log import now_in_iso
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import CaseState, Letterhead, Paper, Review
from sigverify_gui.text.unsettled import unsettled_in_words
from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.ui.widgets.controls import button, described, label, row

Rows = list[tuple[str, QWidget | QLayout]]
_PAPERS: dict[str, Paper] = {"A4": "a4", "Letter": "letter"}
FORM_WIDTH = 640


def _line(name: str, help_text: str, text: str) -> QLineEdit:
    return described(QLineEdit(text, maxLength=200, placeholderText=help_text), name, help_text)


def _paragraphs(name: str, help_text: str, text: str, lines: int) -> QPlainTextEdit:
    box = described(QPlainTextEdit(tabChangesFocus=True, placeholderText=help_text), name, help_text)
    box.setPlainText(text)
    box.setFixedHeight(lines * box.fontMetrics().lineSpacing() + 18)
    return box


def _typed(box: QLineEdit | QPlainTextEdit) -> str:
    return (box.text() if isinstance(box, QLineEdit) else box.toPlainText()).strip()


class _CasePage(QWidget):
    def __init__(self, state: CaseState) -> None:
        super().__init__()
        details, self._state = state.details, state
        self._boxes: dict[str, QLineEdit | QPlainTextEdit] = {
            "identifier": _line("Case", "Your reference for the case. It heads every page.", details.identifier),
            "examiner": _line("Examiner", "Who did the examination.", details.examiner),
            "instructed_by": _line("Instructed by", "Who asked for it, and for which party.", details.instructed_by),
            "request": _paragraphs("Request", "The question that you were asked.", details.request, 6),
            "continuity": _paragraphs(
                "Continuity", "How the exhibits were received, kept and returned.", details.continuity, 9
            ),
        }
        self._writers = [
            _line(
                "Known writer" if len(state.people) == 1 else f"Known writer {place}",
                "Whose references they are.",
                person.name,
            )
            for place, person in enumerate(state.people, 1)
        ]
        first, *others = self._boxes.values()
        form = QFormLayout(self)
        for box in (first, *self._writers, *others):
            form.addRow(box.accessibleName(), box)

    def action(self, letterhead: Letterhead) -> SetDetails:
        details = replace(self._state.details, **{key: _typed(box) for key, box in self._boxes.items()})
        named = zip(self._state.people, self._writers, strict=True)
        people = tuple(replace(person, name=_typed(box)) for person, box in named)
        return SetDetails(details, letterhead, people, self._state.people)


class _LaboratoryPage(QWidget):
    def __init__(self, letterhead: Letterhead) -> None:
        super().__init__()
        self._logo = letterhead.logo
        self._name = _line("Laboratory", "It heads the report.", letterhead.laboratory)
        self._address = _line("Address", "It stands under the name.", letterhead.address)
        self._qualifications = _paragraphs(
            "Qualifications", "Your training and experience.", letterhead.qualifications, 3
        )
        self._declaration = _paragraphs(
            "Declaration", "The words that you sign, as your court requires them.", letterhead.declaration, 3
        )
        self._scale = _paragraphs(
            "Conclusions", "The laboratory's scale, one step to a line.", "\n".join(letterhead.scale), 7
        )
        self._scale.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._paper = described(QComboBox(), "Paper", "The report's page size.")
        self._paper.addItems(list(_PAPERS))
        self._paper.setCurrentIndex(list(_PAPERS.values()).index(letterhead.paper))
        self._logo_state = label("Set" if self._logo else "None", "muted")
        choose = button("Choose…", "Choose a picture of the laboratory's logo.", self._choose_logo)
        remove = button("Remove", "Print no logo.", lambda: self._set_logo(b"", "None"))
        for push in (choose, remove):
            push.setAutoDefault(False)
        form = QFormLayout(self)
        form.addRow(label("Enter these once: they are remembered for new cases.", "muted"))
        form.addRow("Laboratory", self._name)
        form.addRow("Address", self._address)
        form.addRow("Logo", row((self._logo_state, 1), choose, remove))
        for box in (self._paper, self._qualifications, self._declaration, self._scale):
            form.addRow(box.accessibleName(), box)

    def sizeHint(self) -> QSize:
        """Wide enough for a step of the scale to keep to its line."""
        return super().sizeHint().expandedTo(QSize(FORM_WIDTH, 0))

    def _set_logo(self, logo: bytes, words: str) -> None:
        self._logo = logo
        self._logo_state.setText(words)

    def _choose_logo(self) -> None:
        if path := dialogs.choose_file(self.window(), "Choose the logo", dialogs.IMAGES):
            try:
                self._set_logo(logo_from(path), path.name)
            except SigverifyError as error:
                self._logo_state.setText(f"⚠ {error}")

    def letterhead(self) -> Letterhead:
        scale = tuple(dict.fromkeys(filter(None, map(str.strip, _typed(self._scale).splitlines()))))
        return Letterhead(
            _typed(self._name),
            self._logo,
            _PAPERS[self._paper.currentText()],
            _typed(self._address),
            _typed(self._qualifications),
            _typed(self._declaration),
            () if scale == Letterhead().scale else scale,
        )


def edit_details(parent: QWidget, state: CaseState) -> SetDetails | None:
    """A case that has no letterhead, as one from the command line, is offered the one that is remembered."""
    of_case = _CasePage(state)
    of_laboratory = _LaboratoryPage(preferences.letterhead() if state.letterhead == Letterhead() else state.letterhead)
    pages = described(QTabWidget(), "Details", "What the report says of this case, and of the laboratory.")
    pages.addTab(of_case, "This &case")
    pages.addTab(of_laboratory, "&Laboratory")
    if not dialogs.filled_in(parent, "Case details", [("", pages)]):
        return None
    return of_case.action(of_laboratory.letterhead())


def _named(parent: QWidget, title: str, rows: Rows, name: QLineEdit, verb: str) -> str:
    """Show a form until it has a name or is cancelled, and return the name."""
    while dialogs.filled_in(parent, title, rows, verb):
        if _typed(name):
            return _typed(name)
        name.setPlaceholderText("A name is needed")
    return ""


def ask_review(parent: QWidget, state: CaseState) -> RecordReview | None:
    said = "The report names a reviewer only after this. The review covers the case as it stands, and no later change."
    name = _line(
        "Reviewed by", "Somebody other than the examiner.", state.review.by if state.review else state.details.reviewer
    )
    note = _paragraphs("Note", "What was reviewed, and any disagreement. The report prints it.", "", 4)
    rows: Rows = [("", label(said)), ("Reviewed by", name), ("Note", note)]
    while reviewer := _named(parent, "Record a review", rows, name, "Record"):
        if reviewer.casefold() != state.details.examiner.strip().casefold():
            break
        name.clear()
        name.setPlaceholderText("The examiner cannot be the reviewer")
    return RecordReview(Review(reviewer, now_in_iso(), _typed(note))) if reviewer else None


def ask_authoriser(parent: QWidget, now: Snapshot) -> str:
    """List what is unsettled, and return the name to authorise in; nothing if the form was cancelled."""
    matters = unsettled_in_words(now)
    annex = "with its annex" if now.state.report_options.annex else "with no annex"
    said = (
        f"The report is stored in the case {annex}, and loses its DRAFT mark. The case becomes read-only, and any "
        "further work starts a new draft."
    )
    name = _line("Authorised by", "The name that the report is signed off in.", now.state.details.examiner)
    rows: Rows = [("", label("Still unsettled" if matters else "Nothing is unsettled", "section"))]
    if matters:
        rows.append(("", label("\n".join(f"⚠ {matter}" for matter in matters), "warning")))
    rows += [("", label(said)), ("Authorised by", name)]
    return _named(parent, "Authorise the report", rows, name, "Authorise")
