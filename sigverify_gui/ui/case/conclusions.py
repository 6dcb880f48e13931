"""The examiner's conclusion on each signature in the report, beneath the program's finding."""

from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QScrollArea, QWidget

from sigverify_gui.case.actions.annotations import SetConclusion
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Conclusion, Item
from sigverify_gui.figures.verification.standings import standing_in_words
from sigverify_gui.text import strength
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.controls import column, described, label, row

MOST_LISTED, MOST_IN_VIEW, SPACING = 200, 4, 8
MADE_AT_ONCE = 5  # rows; each takes a millisecond or two
NONE_YET = "No conclusion yet"


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the list must never change a conclusion


class _Shown(NamedTuple):
    label: str
    person: int | None
    title: str
    finding: str
    scale: tuple[str, ...]
    chosen: str
    editable: bool


def _to_show(now: Snapshot, item: Item, editable: bool) -> _Shown:
    finding, person = now.finding(item), now.person_of(item)
    title = f"{item.label} · {now.known(item).person.title}" if person and len(now.state.people) > 1 else item.label
    ratio = finding.log10_lr if finding else None
    found = standing_in_words(now, item) if ratio is None else strength.headline(ratio)
    chosen = now.conclusion(item) or NONE_YET
    return _Shown(item.label, person, title, found, now.state.letterhead.scale, chosen, editable and person is not None)


class _Row(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: _Shown | None = None
        self._title, self._finding = label(style="section", wrap=False), label(style="muted", wrap=False)
        self._finding.setMinimumWidth(1)
        self.choice = _Choice(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.choice.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.choice.activated.connect(self._conclude)
        self.setLayout(column(row(self._title, (self._finding, 1)), self.choice, spacing=2))

    def show_item(self, shown: _Shown) -> None:
        if shown == self._shown and self.choice.currentText() == shown.chosen:
            return
        self._shown, steps = shown, list(dict.fromkeys([NONE_YET, *shown.scale, shown.chosen]))
        self._title.setText(shown.title)
        self._finding.setText(f"The program: {shown.finding}")
        described(self.choice, f"Conclusion on {shown.label}", "Your conclusion, on the laboratory's scale.")
        self.choice.clear()
        self.choice.addItems(steps)
        self.choice.setCurrentIndex(steps.index(shown.chosen))
        self.choice.setEnabled(shown.editable)

    def _conclude(self, index: int) -> None:
        if self._shown and self._shown.person is not None:
            conclusion = Conclusion(self.choice.itemText(index), self._shown.person) if index else None
            self._workspace.do(SetConclusion(self._workspace.now.state.by_label[self._shown.label], conclusion))


class ConclusionsView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rows: list[_Row] = []
        self._list, holder = column(None, spacing=SPACING), QWidget()
        holder.setLayout(self._list)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setWidget(holder)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._too_many = label("Pick rows of the batch for the report, to conclude on them.", "muted")
        self._more = QTimer(self, singleShot=True, interval=5)
        self._more.timeout.connect(self.redraw_if_seen)
        self.setLayout(column(self._scroller, self._too_many))

    def redraw(self) -> None:
        now, editable = self.workspace.now, not self.workspace.case.read_only
        too_many = len(now.state.reported) > MOST_LISTED
        items = () if too_many else now.state.reported
        self._too_many.setVisible(too_many)
        self._scroller.setVisible(bool(items))
        while len(self.rows) > len(items):
            spare = self.rows.pop()
            spare.hide()
            spare.deleteLater()
        if len(items) > len(self.rows) + MADE_AT_ONCE:
            items = items[: len(self.rows) + MADE_AT_ONCE]
            self._more.start()
        while len(self.rows) < len(items):
            self.rows.append(_Row(self.workspace))
            self._list.insertWidget(len(self.rows) - 1, self.rows[-1])
            self.rows[-1].ensurePolished()
        for shown_in, item in zip(self.rows, items, strict=True):
            shown_in.show_item(_to_show(now, item, editable))
        self._scroller.setFixedHeight(sum(shown.sizeHint().height() + SPACING for shown in self.rows[:MOST_IN_VIEW]))
