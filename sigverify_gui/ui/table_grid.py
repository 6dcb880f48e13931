"""One of the lab's tables, in the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from sigverify_gui.lab.section import Table
from sigverify_gui.ui.parts import described

ROW_PX = 17


class TableGrid(QTableWidget):
    """It is as tall as its rows, and hidden without a table. Its note is its tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setFrameShape(QTableWidget.Shape.NoFrame)
        self.setStyleSheet("QTableWidget, QHeaderView { font-size: 11px; }")
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_PX)
        self.verticalHeader().setDefaultSectionSize(ROW_PX)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        described(self, "Table", "Nothing has been measured yet.")

    def show_table(self, table: Table | None) -> None:
        self.setVisible(bool(table))
        if table is None:
            return
        described(self, table.title, table.note)
        self.setColumnCount(len(table.columns))
        self.setRowCount(len(table.rows))
        self.setHorizontalHeaderLabels([name.replace(" ", "\n", 1) for name in table.columns])
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for number, cells in enumerate(table.text()):
            for place, (text, numeric) in enumerate(zip(cells, table.columns.values(), strict=True)):
                item = QTableWidgetItem(text)
                side = Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(number, place, item)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + ROW_PX * len(table.rows) + 2)
