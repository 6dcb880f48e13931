"""The Batch tab: every questioned page as a row, over a histogram of the scores."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QLineEdit, QTableView

from sigverify_gui.base.arrays import Indices
from sigverify_gui.case.actions.annotations import Pick
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.verdict import point_at
from sigverify_gui.figures.verification.batch import Batch, own_warnings
from sigverify_gui.figures.verification.standings import STANDINGS, is_borderline, marked
from sigverify_gui.imaging.files.source import natural_order
from sigverify_gui.text import strength, wording
from sigverify_gui.ui.app import exports
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel, Prepared
from sigverify_gui.ui.widgets import theme
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import button, column, described, label, row, style_table, tip
from sigverify_gui.ui.widgets.picture_list import Index
from sigverify_gui.ui.widgets.thumbnails import THUMBNAIL, thumbnail

COLUMNS = {
    "Item": 150,
    "File": 120,
    "Result": 132,
    "Score": 60,
    "Ratio": 56,
    "Warnings": 70,
    "Person": 104,
}  # with their widths
ITEM, FILE, RESULT, SCORE, RATIO, WARNINGS, PERSON = range(7)
Roles = Qt.ItemDataRole
_ANSWERED = {Roles.DisplayRole, Roles.AccessibleTextRole, Roles.DecorationRole, Roles.ForegroundRole, Roles.ToolTipRole}


class _Rows(QAbstractTableModel):
    def __init__(self, table: QTableView, workspace: Workspace) -> None:
        super().__init__(table)
        self.items: list[Item] = []
        self.shared = 0, 0  # the letters with which every file's name begins, and ends
        self._table, self._workspace = table, workspace

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Roles.DisplayRole) -> Any:
        return (
            list(COLUMNS)[section] if orientation == Qt.Orientation.Horizontal and role == Roles.DisplayRole else None
        )

    def data(self, index: Index, role: int = Roles.DisplayRole) -> Any:
        if role not in _ANSWERED:  # Qt asks for seven roles of every cell that it paints
            return None
        now, item, place = self._workspace.now, self.items[index.row()], index.column()
        if role == Roles.DisplayRole and place == FILE:
            return self._fitted(item.region.name)
        if role in (Roles.DisplayRole, Roles.AccessibleTextRole):
            return self._cell(now, item, place)
        if role == Roles.DecorationRole and place == ITEM:
            return thumbnail(now.reading(item), self._table.devicePixelRatioF())
        if role == Roles.ForegroundRole and place == RESULT:
            return theme.colour(STANDINGS[standing(now, item)][1])
        if role == Roles.ToolTipRole:
            finding = now.finding(item)
            said = [str(finding.reason or ""), *(one.message for one in finding.caveats)] if finding else []
            return tip(" ".join(filter(None, [f"{item.title}.", *said])))
        return None

    def _fitted(self, name: str) -> str:
        """Return a name whole if it fits, and otherwise the part of it that differs from the other names."""
        metrics, room, (start, end) = self._table.fontMetrics(), self._table.columnWidth(FILE) - 20, self.shared
        if metrics.horizontalAdvance(name) > room:
            name = f"{'…' if start else ''}{name[start : len(name) - end]}{'…' if end else ''}"
        return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)

    @staticmethod
    def _cell(now: Snapshot, item: Item, place: int) -> str:
        if place in (ITEM, FILE):
            return item.region.name if place == FILE else item.label + " ★" * (item.label in now.state.picked)
        if place == PERSON:
            return person.title if (person := now.shown_person(item)) else ""
        finding = now.finding(item)
        if place == RESULT:
            return marked(standing(now, item))[0]
        if place == SCORE:
            return (
                wording.signed(finding.score, 2)
                if finding and finding.score is not None and now.decision(item) != "none"
                else ""
            )
        if place == RATIO:
            return strength.ratio(finding.log10_lr) if finding and finding.log10_lr is not None else ""
        close = is_borderline(now, item)
        return ", ".join(["borderline"] * close + own_warnings(finding)).replace("-", " ")


class BatchView(Panel):
    def __init__(self, workspace: Workspace, open_row: Callable[[], None]) -> None:
        super().__init__(workspace)
        self._batch = Prepared[Batch](self)
        self._names: tuple[object, list[str], Indices] = None, [], np.empty(0, int)
        self._syncing = False
        self.summary, self.chance, self.histogram = (
            label(style="section"),
            label(style="caption"),
            Canvas(titled=False, captioned=False),
        )
        self.histogram.setFixedHeight(128)
        self.histogram.pointed.connect(self._drag)
        self.table = described(QTableView(), "Batch", "Click a heading to sort. Double-click or Enter opens a row.")
        self.rows = _Rows(self.table, workspace)
        self._dress_table()
        self.table.doubleClicked.connect(lambda _: open_row())
        for key in ("Return", "Enter"):
            QShortcut(QKeySequence(key), self.table, open_row).setContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.selectionModel().currentRowChanged.connect(self._picked)
        self.table.selectionModel().selectionChanged.connect(self._show_buttons)
        self.only = described(QComboBox(), "Show only", "Show only the rows with one kind of result.")
        self.only.addItems(["Every result", *map(wording.standing_name, Standing)])
        self.search = described(
            QLineEdit(placeholderText="Filter by name or label"), "Filter", "Show only matching rows."
        )
        self.only.currentIndexChanged.connect(self.redraw)
        self.search.textChanged.connect(self.redraw)
        self.order = described(QComboBox(), "Order", "Sort the rows. A click on a heading does so too.")
        self.order.addItems(["As added", "By file", "Worst first", "By score", "By ratio", "By warnings", "By person"])
        self.order.activated.connect(self._sort_by)
        self.shown = label(style="muted", wrap=False)
        workspace.opened.connect(self._show_all)
        self.setFocusProxy(self.table)
        self.pick = button(
            "Pick for the report", "Star the selected rows. The report then covers only those.", self._pick
        )
        self.csv = button("Export CSV…", "Write every row for a spreadsheet.", lambda: exports.table(self, workspace))
        self.report = button(
            "Summary report…", "Write a PDF that lists every row.", lambda: exports.report(self, workspace, True)
        )
        filters, actions = (
            row((self.search, 1), self.shown, self.only, self.order),
            row(self.pick, None, self.csv, self.report),
        )
        self.setLayout(column(self.summary, self.histogram, self.chance, filters, (self.table, 1), actions, margin=10))

    def _dress_table(self) -> None:
        self.table.setModel(self.rows)
        style_table(self.table)
        self.table.setIconSize(THUMBNAIL)
        self.table.setWordWrap(False)
        self.table.verticalHeader().setDefaultSectionSize(THUMBNAIL.height() + 4)
        header = self.table.horizontalHeader()
        for place, width in enumerate(COLUMNS.values()):
            header.resizeSection(place, width)
        header.moveSection(PERSON, RESULT)
        header.setStretchLastSection(True)
        header.setSortIndicator(ITEM, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.redraw)

    def _sort_by(self, place: int) -> None:
        self.table.horizontalHeader().setSortIndicator(place, Qt.SortOrder.AscendingOrder)
        self.table.scrollToTop()

    def worst_first(self) -> None:
        self._sort_by(RESULT)

    @property
    def batch(self) -> Batch | None:
        return self._batch.latest

    def _show_all(self) -> None:
        self.search.clear()
        self.only.setCurrentIndex(0)

    def redraw(self) -> None:
        now = self.workspace.now
        self._batch.of(now.revision, lambda _: Batch.of(now))
        batch = self.batch if self.batch and self.batch.items is now.state.questioned else None
        if batch or not now.state.questioned or not self.batch:
            self._arrange(now, batch)
        self.summary.setText(batch.in_words(now) if batch and batch.items else "")
        self.chance.setText(batch.by_chance(now) if batch else "")
        absent = "The scores appear here." if now.state.questioned else "Drop a folder or a long PDF on the window."
        self.histogram.show_figure(batch.histogram(now) if batch else None, absent)
        self.order.setCurrentIndex(self.table.horizontalHeader().sortIndicatorSection())
        self.shown.setText(f"{len(self.rows.items):,} shown" * bool(self.search.text() or self.only.currentIndex()))
        self.table.setColumnHidden(PERSON, len(now.state.people) == 1)
        self.rows.shared = batch.shared_letters if batch else (0, 0)
        self._show_buttons()
        self.table.viewport().update()

    def _sorted(self, now: Snapshot, batch: Batch) -> Indices:
        header = self.table.horizontalHeader()
        place, sought = header.sortIndicatorSection(), self.search.text().casefold().strip()
        if (place == FILE or sought) and self._names[0] is not batch.items:
            by_name = sorted(range(len(batch.items)), key=lambda at: natural_order(batch.items[at].region.name))
            self._names = batch.items, [item.title.casefold() for item in batch.items], np.array(by_name, int)
        if place in (FILE, RESULT):
            order = self._names[2] if place == FILE else batch.worst_first(now)
            order = order[::-1] if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else order
        else:  # rows without a number stay at the end either way
            values = {SCORE: batch.scores, RATIO: batch.ratios, WARNINGS: batch.warnings, PERSON: batch.people}.get(
                place, np.arange(len(batch.items))
            )
            order = np.argsort(
                -values if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else values, kind="stable"
            )
        if self.only.currentIndex():
            order = order[batch.standings(now)[order] == self.only.currentIndex() - 1]
        return order[np.array([sought in title for title in self._names[1]], bool)[order]] if sought else order

    def _arrange(self, now: Snapshot, batch: Batch | None) -> None:
        items = [batch.items[at] for at in self._sorted(now, batch).tolist()] if batch else []
        chosen, self._syncing = self.selected(), True
        if items != self.rows.items:
            scrolled = self.table.verticalScrollBar().value()
            self.rows.beginResetModel()
            self.rows.items = items
            self.rows.endResetModel()
            self.table.verticalScrollBar().setValue(scrolled)
        current = self.workspace.selection.questioned
        if current and (self.selected() != chosen or (current not in chosen and not self.table.hasFocus())):
            self._select(chosen if current in chosen else [current], current)
        self._syncing = False

    def _select(self, items: list[Item], current: Item) -> None:
        places, model = {item.label: at for at, item in enumerate(self.rows.items)}, self.table.selectionModel()
        rows, selection = sorted(places[item.label] for item in items if item.label in places), QItemSelection()
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if rows else ():
            selection.select(self.rows.index(int(run[0]), 0), self.rows.index(int(run[-1]), PERSON))
        self.table.setAutoScroll(False)
        model.setCurrentIndex(
            self.rows.index(places.get(current.label, -1), 0), QItemSelectionModel.SelectionFlag.NoUpdate
        )
        model.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.table.setAutoScroll(True)

    def selected(self) -> list[Item]:
        ranges = self.table.selectionModel().selection().toList()
        return [item for one in ranges for item in self.rows.items[one.top() : one.bottom() + 1]]

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and not self._syncing:
            self.workspace.select(questioned=self.rows.items[index.row()], on_reference=False)

    def _show_buttons(self) -> None:
        now = self.workspace.now
        self.pick.setText("Unpick" if now.state.picked else "Pick for the report")
        self.pick.setEnabled(
            bool(now.state.picked or self.table.selectionModel().hasSelection()) and not self.workspace.case.read_only
        )
        for control in (self.csv, self.report):
            control.setEnabled(not now.why_no_report)

    def _pick(self) -> None:
        self.workspace.do(Pick(() if self.workspace.now.state.picked else tuple(self.selected())))

    def _drag(self, score: float, _: float) -> None:
        if rates := self.workspace.now.rates(self.workspace.selection.questioned):
            supported = rates.curve.thresholds[rates.first : rates.last + 1]
            self.workspace.preview(point_at(rates, rates.first + int(np.abs(supported - score).argmin())))
