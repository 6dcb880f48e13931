"""The Validation view's tab of error rates on simulated exhibits, and the example that stands beside it."""

from collections.abc import Iterator
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.parallel import Progress
from sigverify_gui.evaluation.exhibits.conditions import GROUPS
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.figures.scene import Figure
from sigverify_gui.lab.exhibits import example
from sigverify_gui.lab.section import Section
from sigverify_gui.ui.validation.run import LabRun
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import choices, column, label, row
from sigverify_gui.ui.widgets.table_grid import TableGrid

_VIEWS = {
    "Rates": "The error rates under each condition.",
    "Intervals": "Their 95% intervals.",
    "Plot": "The wrong and the withheld verdicts under each condition.",
}
_CANVAS_TEXT_PX = 70  # a canvas's title and caption
_COLUMN_PX = 68
_EXAMPLE_JOB = "example"
_stock = cache(Stock)  # so that the fonts are searched once


class ExhibitsPage(QWidget):
    """The tables and the plot of the exhibits experiment.

    `beside` holds the example and the table's note. It is not in this page's layout, and the owner places it.
    """

    def __init__(self, run: LabRun) -> None:
        super().__init__()
        self._run = run
        self._section: Section | None = None
        self.tables = TableGrid(scrolling=True), TableGrid(scrolling=True)
        self.plot, self.example = Canvas(), Canvas(on_paper=True)
        self.example.setFixedHeight(220)
        self.note, self._empty = label(style="caption"), label(style="muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.views = choices(self, _VIEWS, self._show_view, flat=True)
        self._stack = QStackedWidget()
        plotted = QWidget()
        plotted.setLayout(column((self.plot, 100), None))
        for view in (*self.tables, plotted):
            self._stack.addWidget(view)
        self._results, self.beside = QWidget(), QWidget()
        self._results.setLayout(column(row(*self.views.buttons(), None, spacing=2), (self._stack, 1)))
        self.setLayout(column((self._results, 1), (self._empty, 1), margin=6))
        self.beside.setLayout(column(self.example, self.note, None, spacing=12))
        for table in self.tables:
            table.horizontalHeader().setMinimumSectionSize(_COLUMN_PX)
            table.currentCellChanged.connect(self._select)

    def show_section(self, section: Section | None, otherwise: str) -> None:
        """Show the experiment's results, or a sentence in their place."""
        self._results.setVisible(bool(section))
        self._empty.setVisible(not section)
        self._empty.setText(otherwise)
        if section is self._section:
            return
        self._section = section
        self.example.show_figure(None)
        if section:
            for grid, table in zip(self.tables, section.tables, strict=True):
                grid.setRowCount(0)
                grid.show_table(table)
            self.plot.show_figure(section.figures[0])
            self.plot.setMaximumHeight(section.figure_height_px + _CANVAS_TEXT_PX)
            treated = [number for number, key in enumerate(section.tables[0].keys) if key != "clean"]
            self.tables[0].setCurrentCell(min(treated, default=0), 0)
            self._show_view()

    def showEvent(self, event: QShowEvent) -> None:
        if not self.example.figure:
            self._fetch_example()

    def _show_view(self) -> None:
        view = self.views.checkedId()
        self._stack.setCurrentIndex(view)
        if self._section:
            table = self._section.tables[view if view < len(self.tables) else 0]
            self.note.setText(table.note.replace("\n", "\n\n"))

    def _select(self, number: int) -> None:
        """Select the same row in both tables, and show an example of its condition."""
        if number < 0:
            return
        if behind := [table for table in self.tables if table.currentRow() != number]:
            behind[0].setCurrentCell(number, 0)
        elif self.isVisible():
            self._fetch_example()

    def _fetch_example(self) -> None:
        study = self._run.study
        if not (study and self._section):
            return
        key = self._section.tables[0].keys[self.tables[0].currentRow()]
        if key in GROUPS:
            self._run.jobs.cancel(_EXAMPLE_JOB)
            self.example.show_figure(None, "Choose a single condition to see an example of it.")
            return

        def work(_: Progress) -> Iterator[tuple[Figure | None, str]]:
            try:
                yield example(study, key, _stock()), ""
            except NotAssessable as error:
                yield None, str(error)

        self.example.show_figure(None, "Simulating…")
        self._run.jobs.start(work, lambda shown: self.example.show_figure(*shown), _EXAMPLE_JOB, beside=True)
