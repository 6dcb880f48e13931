"""The examiner's conclusion on each signature in the report, beside the program's finding."""

from functools import partial

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QHeaderView

from sigverify_gui.case.actions.annotations import SetConclusion
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Conclusion, Item
from sigverify_gui.figures.verification.standings import standing_in_words
from sigverify_gui.text import strength
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.controls import column, described, fill, label, plain_table, tip

MOST_LISTED, MOST_IN_VIEW, ROW_PX = 200, 5, 44
NONE_YET = "No conclusion yet"


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the list must never change a conclusion


def _cells(now: Snapshot, item: Item) -> tuple[str, str]:
    finding, name = now.finding(item), item.title
    if len(now.state.people) > 1 and now.person_of(item):
        name += f"\n{now.known(item).person.title}"
    if finding and finding.log10_lr is not None:
        return name, strength.headline(finding.log10_lr)
    return name, standing_in_words(now, item)


class ConclusionsView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        heads = "Signature", "The program's finding", "Your conclusion"
        self.table = plain_table("Conclusions", "Your conclusion on each signature in the report.", heads, 2)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().setDefaultSectionSize(ROW_PX)
        self.table.setSelectionMode(self.table.SelectionMode.NoSelection)
        self.table.setColumnWidth(0, 150)
        self.table.setColumnWidth(1, 220)
        self.choices: list[QComboBox] = []
        self._labels: list[str] = []
        self._shown: object = None
        self._too_many = label("Pick rows of the batch for the report, to conclude on them.", "muted")
        self.setLayout(column(self.table, self._too_many))

    def redraw(self) -> None:
        now, editable = self.workspace.now, not self.workspace.case.read_only
        too_many = len(now.state.reported) > MOST_LISTED
        items = () if too_many else now.state.reported
        self._too_many.setVisible(too_many)
        self.table.setVisible(bool(items))
        self._labels = [item.label for item in items]
        rows, chosen = [_cells(now, item) for item in items], [now.conclusion(item) for item in items]
        can_choose = [editable and now.person_of(item) is not None for item in items]
        if self._shown == (shown := (rows, chosen, can_choose, now.state.letterhead.scale)):
            return
        self._shown = shown
        del self.choices[len(items) :]
        fill(self.table, rows)
        for place, item in enumerate(items):
            if place == len(self.choices):
                self.choices.append(
                    _Choice(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                )
                self.choices[place].activated.connect(partial(self._conclude, place))
                self.table.setCellWidget(place, 2, self.choices[place])
            box = described(self.choices[place], f"Conclusion on {item.label}", "A step of the laboratory's scale.")
            steps = list(dict.fromkeys([NONE_YET, *now.state.letterhead.scale, chosen[place] or NONE_YET]))
            box.clear()
            box.addItems(steps)
            box.setCurrentIndex(steps.index(chosen[place] or NONE_YET))
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)
            box.setEnabled(can_choose[place])
            if words := chosen[place]:
                box.setToolTip(tip(words))
        header = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header + ROW_PX * min(len(items), MOST_IN_VIEW) + 4)

    def _conclude(self, place: int, index: int) -> None:
        now = self.workspace.now
        item = now.state.by_label[self._labels[place]]
        if (person := now.person_of(item)) is not None:
            self._shown = None  # so that a choice that is refused is put back
            self.workspace.do(
                SetConclusion(item, Conclusion(self.choices[place].itemText(index), person) if index else None)
            )
