"""The examiner's choice of what is grouped."""

from typing import NamedTuple

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.ui.widgets.controls import described, tip

LIST_WIDTH = 150


class Scope(NamedTuple):
    person: int | None = None  # whose references are in it
    questioned: bool = False
    ticked: bool = False


def scopes(now: Snapshot) -> dict[Scope, str]:
    """Return what a case offers to group, each with its name."""
    offered = {}
    people = [known.person for known in now.reference_sets.values() if known.items]
    for person in people:
        references = f"{person.title}'s references" if len(now.state.people) > 1 else "The references"
        offered[Scope(person.number)] = references
        if now.state.questioned:
            offered[Scope(person.number, questioned=True)] = f"{references} and the questioned"
    if now.state.questioned:
        offered[Scope(questioned=True)] = "The questioned signatures"
    return {**offered, Scope(ticked=True): "Ticked items"}


class ScopeChooser(QObject):
    """A box of scopes, and a list to tick. Until the examiner chooses, it follows the selected item's person."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.box = described(QComboBox(), "What to group", "Which of the case's signatures are grouped.")
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setMinimumContentsLength(14)
        self.box.activated.connect(self._choose)
        self.ticks = described(QListWidget(), "Items to group", "Tick the signatures to group.")
        self.ticks.setUniformItemSizes(True)
        self.ticks.setFixedWidth(LIST_WIDTH)
        self.ticks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.ticks.itemChanged.connect(self._tick)
        self._offered: dict[Scope, str] = {}
        self.forget()

    def forget(self) -> None:
        self._chosen: Scope | None = None
        self._ticked: set[str] = set()
        self._listed: object = None

    def update(self, now: Snapshot, subject: Item | None) -> tuple[list[Item], ReferenceSet | None]:
        """Show the case's choices. Return the chosen items, and the references among them if they are a person's."""
        if (offered := scopes(now)) != self._offered:
            self._offered = offered
            self.box.clear()
            self.box.addItems(list(offered.values()))
        preferred = self._chosen, Scope(now.known(subject).person.number), *offered
        scope = next(scope for scope in preferred if scope and scope in offered)
        self.box.setCurrentIndex(list(offered).index(scope))
        self.ticks.setVisible(scope.ticked and bool(now.state.items))
        if scope.ticked:
            items = [*now.state.references, *now.state.questioned]
            self._list(items)
            return [item for item in items if item.label in self._ticked], None
        known = None if scope.person is None else now.reference_sets[scope.person]
        return [*(known.items if known else ()), *(now.state.questioned if scope.questioned else ())], known

    def _list(self, items: list[Item]) -> None:
        if items == self._listed:
            return
        self._listed = items
        with QSignalBlocker(self.ticks):
            self.ticks.clear()
            for item in items:
                entry = QListWidgetItem(f"{item.label}  {item.region.name}", self.ticks)
                entry.setData(Qt.ItemDataRole.UserRole, item.label)
                entry.setToolTip(tip(item.title))
                entry.setCheckState(Qt.CheckState.Checked if item.label in self._ticked else Qt.CheckState.Unchecked)

    def _choose(self, index: int) -> None:
        self._chosen = list(self._offered)[index]
        self.changed.emit()

    def _tick(self, entry: QListWidgetItem) -> None:
        label = entry.data(Qt.ItemDataRole.UserRole)
        if entry.checkState() == Qt.CheckState.Checked:
            self._ticked.add(label)
        else:
            self._ticked.discard(label)
        self.changed.emit()
