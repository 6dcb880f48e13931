"""The strip along the bottom, and the banner that reports what went wrong."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from sigverify_gui.figures import wording
from sigverify_gui.ui.parts import button, label, row
from sigverify_gui.ui.workspace import Workspace


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self._report: tuple[Path, object] | None = None  # with the state that it describes
        self.message, self._summary = label(style="muted", wrap=False), label(style="muted", wrap=False)
        self.message.setContentsMargins(8, 0, 0, 0)
        self.message.setMinimumWidth(1)
        self._summary.setContentsMargins(0, 0, 8, 0)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel = button("Cancel", "Stop the work under way.", workspace.cancel)
        self.resume = button("Resume", "Go on with the work that was cancelled.", workspace.resume)
        self._open = button("Open", "Open the report in the system's PDF viewer.", self._open_report)
        for widget in (self.message, self._bar, self.cancel, self.resume, self._open):
            self.addWidget(widget)
        self.addPermanentWidget(self._summary)
        self.setFixedHeight(self.cancel.sizeHint().height() + 8)
        workspace.jobs.progressed.connect(self._progress)
        workspace.changed.connect(self._show)
        workspace.exported.connect(self._exported)
        self._show()

    def _progress(self, stage: str, done: int, total: int) -> None:
        self.message.setText(f"{stage}…")
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self._show()

    def _exported(self, path: Path) -> None:
        self._report = path, self._workspace.now.state

    def _open_report(self) -> None:
        if self._report:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._report[0]))

    def _show(self) -> None:
        now, busy, paused = self._workspace.now, self._workspace.jobs.running(), self._workspace.paused
        report = self._report[0] if self._report and self._report[1] == now.state and not busy else None
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy)
        self.resume.setVisible(paused and not busy)
        self._open.setVisible(bool(report))
        if not busy:
            self.message.setText("Paused." if paused else f"Exported {report.name}." if report else "")
        parts = [
            "Demo: generated signatures" if now.state.generated else "",
            wording.counted(len(now.model.digests), "distinct reference") if now.model else "",
            f"Profile: {now.state.profile.name[:40]}",
        ]
        self._summary.setText("  ·  ".join(filter(None, parts)))


class Notice(QFrame):
    """A message that stays until it is dismissed, and blocks nothing."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = label()
        self.setLayout(row((self.text, 1), button("Dismiss", "Hide this message.", self.hide), margin=6))
        self.hide()
        workspace.noticed.connect(self._say)

    def _say(self, message: str) -> None:
        self.text.setText(f"⚠ {message}")
        self.show()
