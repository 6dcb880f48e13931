"""The Report tab: the examiner's conclusions and opinion, a preview of the PDF, and the log."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, QTimer
from PySide6.QtGui import QPixmap, QTextCursor
from PySide6.QtWidgets import QCheckBox, QLabel, QPlainTextEdit, QScrollArea, QSpinBox, QTableView, QWidget

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.actions.annotations import SetOpinion, SetReportOptions
from sigverify_gui.case.audit.log import LogEntry
from sigverify_gui.case.audit.review import changes_since_review
from sigverify_gui.case.state import ReportOptions
from sigverify_gui.imaging.files.page import page_count, read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.text.log import sentence
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case import report_forms
from sigverify_gui.ui.case.answers import KEEP_TYPING_MS
from sigverify_gui.ui.case.conclusions import ConclusionsView
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.controls import button, column, described, label, row, style_table, tip
from sigverify_gui.ui.widgets.painting import to_image
from sigverify_gui.ui.widgets.parts import Parts
from sigverify_gui.ui.widgets.picture_list import Index

LONGEST_SHOWN = 600
_PARTS = {
    "Opinion": "Your own conclusions and reasons, which the report keeps apart from the measurements.",
    "Preview": "The report's pages, as they will be exported.",
    "Log": "Every action and every result, in order.",
}


class OpinionView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.text = described(QPlainTextEdit(tabChangesFocus=True), "Opinion", _PARTS["Opinion"])
        self.text.setPlaceholderText("The program measures and shows. The opinion is yours: write your reasons here.")
        self._pause = QTimer(self, singleShot=True, interval=KEEP_TYPING_MS)
        self._pause.timeout.connect(self._keep)
        self.text.textChanged.connect(lambda: None if self._pause.isActive() else self._pause.start())
        workspace.settling.connect(lambda: self._keep() if self._pause.isActive() else None)
        self._last: str | None = None
        workspace.opened.connect(lambda: setattr(self, "_last", None))
        self.conclusions = ConclusionsView(workspace)
        self.setFocusProxy(self.text)
        self.setLayout(column(self.conclusions, (self.text, 1)))

    def redraw(self) -> None:
        opinion = self.workspace.now.state.opinion
        self.text.setReadOnly(bool(self.workspace.case.read_only))
        if opinion != self._last and opinion != self.text.toPlainText().strip():  # as after an undo
            self.text.setPlainText(opinion)
            self.text.moveCursor(QTextCursor.MoveOperation.End)
            self._pause.stop()
        self._last = opinion

    def _keep(self) -> None:
        self._pause.stop()
        self.workspace.do(SetOpinion(self.text.toPlainText().strip()))
        self._last = self.workspace.now.state.opinion


class PreviewView(Panel):
    """The report is typeset in memory, so a preview leaves nothing on the disk."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sheet, self.said = QLabel(alignment=Qt.AlignmentFlag.AlignHCenter), label(style="muted")
        self.scroller = described(QScrollArea(widgetResizable=True), "Preview", "One page of the report.")
        self.scroller.setObjectName("desk")
        self.scroller.setWidget(self.sheet)
        self.sheet.setMargin(8)
        self.page = described(QSpinBox(minimum=1, maximum=1, prefix="Page "), "Page", "Go to a page of the report.")
        self.page.valueChanged.connect(self._turn)
        back = button("Previous", "Go back a page.", self.page.stepDown)
        on = button("Next", "Go on a page.", self.page.stepUp)
        self.pdf: Source | None = None
        self._made_for: object = None
        self.setFocusProxy(self.scroller)
        self.setLayout(column((self.scroller, 1), row(back, self.page, on, (self.said, 1))))

    def redraw(self) -> None:
        workspace, stored = self.workspace, self.workspace.case.report
        wanted = (stored.sidecar,) if stored else (workspace.case.contents.document, workspace.now.log[-1:])
        if wanted == self._made_for or workspace.jobs.running("preview"):
            return
        self.pdf, self._made_for = None, None
        self.sheet.clear()
        now = workspace.recorded
        obstacle = None if stored else now.why_no_report
        self.said.setText(obstacle or "Typesetting…")

        def work(progress: Progress) -> Iterator[tuple[Source, int]]:
            from sigverify_gui.report.case_report import render_report

            pdf = Source.from_bytes("The report", (stored or render_report(now, progress)).pdf)
            yield pdf, page_count(pdf)

        if not obstacle:
            self._made_for = wanted
            workspace.jobs.start(work, self._typeset, "preview")

    def _typeset(self, made: tuple[Source, int]) -> None:
        self.pdf, pages = made
        self.page.setMaximum(pages)
        self.said.setText(f"of {pages}")
        self._turn()

    def _turn(self) -> None:
        pdf, number, density = self.pdf, self.page.value(), self.devicePixelRatioF()
        width = round((self.scroller.width() - 32) * density)

        def work(_: Progress) -> Iterator[Pixels]:
            assert pdf is not None
            image = read_page(pdf, number, 2 * width).image
            yield np.asarray(image.resize((width, width * image.height // image.width)))

        def show(pixels: Pixels) -> None:
            picture = QPixmap.fromImage(to_image(pixels))
            picture.setDevicePixelRatio(density)
            self.sheet.setPixmap(picture)
            self.scroller.verticalScrollBar().setValue(0)

        if pdf:
            self.workspace.jobs.start(work, show, "preview page", beside=True)


class _Entries(QAbstractTableModel):
    log: tuple[LogEntry, ...] = ()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.log)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return ("Time", "Entry")[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.log[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(sentence(entry)[:LONGEST_SHOWN])
        cells = entry.row.time[:19].replace("T", " "), sentence(entry)[:LONGEST_SHOWN]
        return cells[index.column()] if role == Qt.ItemDataRole.DisplayRole else None


class LogView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table, self._entries = described(QTableView(), "Log", _PARTS["Log"]), _Entries(self)
        self.table.setModel(self._entries)
        style_table(self.table)
        self.table.setColumnWidth(0, self.fontMetrics().horizontalAdvance("0000-00-00 00:00:00") + 24)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.last = label(style="caption")
        self.last.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusProxy(self.table)
        self.setLayout(column((self.table, 1), self.last))

    def redraw(self) -> None:
        log = self.workspace.now.log
        if log is not self._entries.log:
            self._entries.beginResetModel()
            self._entries.log = log
            self._entries.endResetModel()
            self.table.scrollToBottom()
        self.last.setText(f"Each entry's hash covers all before it. The last is {log[-1].hash}" if log else "")


class ReportView(Panel):
    def __init__(self, workspace: Workspace, details: Callable[[], None], authorise: Callable[[], None]) -> None:
        super().__init__(workspace)
        self.opinion, self.preview, self.log = OpinionView(workspace), PreviewView(workspace), LogView(workspace)
        self.details = button(
            "Case details…", "The names, the request, continuity, and the laboratory's standing text.", details
        )
        self.authorise = button("Authorise…", "Store the final report, and make the case read-only.", authorise)
        self.review = button("Review…", "Record that somebody has reviewed the case as it stands.", self._review)
        self.annex = described(QCheckBox("Annex"), "Annex", "Add the technical pages, the files' hashes and the log.")
        self.page_pictures = described(
            QCheckBox("Page pictures"), "Page pictures", "Show where on its page each questioned signature lies."
        )
        for tick in (self.annex, self.page_pictures):
            tick.clicked.connect(self._tick)
        self.reviewed = label(style="muted")
        self.reviewed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        views = zip(_PARTS.items(), (self.opinion, self.preview, self.log), strict=True)
        named = {name: (view, help_text) for (name, help_text), view in views}
        pages = Parts(named, self.details, self.review, self.authorise, margin=0)
        pages.turning.connect(self._turning)
        self.parts, self.turn_to = pages.parts, pages.turn_to
        bottom = row(label("Include:", wrap=False), self.annex, self.page_pictures, (self.reviewed, 1), spacing=12)
        self.setFocusProxy(self.opinion)
        self.setLayout(column((pages, 1), bottom, margin=8))

    def _tick(self) -> None:
        self.workspace.do(SetReportOptions(ReportOptions(self.annex.isChecked(), self.page_pictures.isChecked())))

    def _review(self) -> None:
        self.workspace.settle()
        if action := report_forms.ask_review(self, self.workspace.now.state):
            self.workspace.do(action)

    def _turning(self, part: QWidget) -> None:
        self.workspace.settle()
        self.setFocusProxy(part)

    def redraw(self) -> None:
        now, editable = self.workspace.now, not self.workspace.case.read_only
        for control in (self.details, self.annex, self.page_pictures):
            control.setEnabled(editable)
        for control in (self.review, self.authorise):
            control.setEnabled(editable and not now.why_no_report)
        self.annex.setChecked(now.state.report_options.annex)
        self.page_pictures.setChecked(now.state.report_options.page_pictures)
        if now.state.review is None:
            self.reviewed.setText("Not reviewed")
        elif changes_since_review(now):
            self.reviewed.setText(f"⚠ Changed since {now.state.review.by} reviewed it")
        else:
            self.reviewed.setText(f"Reviewed by {now.state.review.by}")
