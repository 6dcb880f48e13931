"""One of the lab's tables, in the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget

from sigverify_gui.lab.section import Table
from sigverify_gui.ui.widgets.controls import described, fill, style_table

ROW_PX = 17


class TableGrid(QTableWidget):
    """Shows a `Table`, with its note as the tooltip.

    Unless it is `scrolling`, it is as tall as its rows, and hidden while it has no table.
    """

    def __init__(self, scrolling: bool = False) -> None:
        super().__init__()
        self._scrolling = scrolling
        style_table(self)
        self.setStyleSheet("QTableWidget, QHeaderView { font-size: 11px; } QHeaderView::section { padding: 2px; }")
        self.verticalHeader().setMinimumSectionSize(ROW_PX)
        self.verticalHeader().setDefaultSectionSize(ROW_PX)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        described(self, "Table", "Nothing has been measured yet.")

    def show_table(self, table: Table | None) -> None:
        if not self._scrolling:
            self.setVisible(bool(table))
        if table:
            described(self, table.title, table.note)
            self.setColumnCount(len(table.columns))
            self.setHorizontalHeaderLabels([name.replace(" ", "\n", 1) for name in table.columns])
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            fill(self, table.text())
            self._style_cells(table)
            if not self._scrolling:
                self.setFixedHeight(self.horizontalHeader().sizeHint().height() + ROW_PX * len(table.rows) + 2)

    def _style_cells(self, table: Table) -> None:
        """Set numbers to the right, and totals in bold."""
        bold = self.font()
        bold.setBold(True)
        for place, form in enumerate(table.columns.values()):
            side = Qt.AlignmentFlag.AlignRight if form else Qt.AlignmentFlag.AlignLeft
            cells = [self.item(number, place) for number in range(len(table.rows))]
            for item in filter(None, [self.horizontalHeaderItem(place), *cells]):
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                if item.row() in table.totals:
                    item.setFont(bold)
