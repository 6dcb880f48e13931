"""The strip along the bottom, and the banner that reports what went wrong."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl, SignalInstance
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QWidget

from sigverify_gui.figures import wording
from sigverify_gui.ui.jobs import JobRunner
from sigverify_gui.ui.parts import button, column, label, row
from sigverify_gui.ui.workspace import Workspace


class JobProgress(QWidget):
    """The stage, the bar and Cancel while a runner is busy; otherwise a message."""

    def __init__(self, jobs: JobRunner, cancel: Callable[[], None], in_line: bool = False) -> None:
        super().__init__()
        self._jobs = jobs
        self.message, self._bar = label(style="muted", wrap=not in_line), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(130)
        self.cancel = button("Cancel", "Stop the work under way.", cancel)
        self.setLayout((row if in_line else column)(self.message, self._bar, self.cancel))
        jobs.progressed.connect(self._progress)

    def _progress(self, stage: str, done: int, total: int) -> None:
        self.message.setText(f"{stage}…")
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self.show_state()

    def show_state(self, when_idle: str = "") -> None:
        busy = self._jobs.running()
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if not busy:
            self.message.setText(when_idle)


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self._report: tuple[Path, object] | None = None  # with the state that it describes
        self.progress = JobProgress(workspace.jobs, workspace.cancel, in_line=True)
        self._summary = label(style="muted", wrap=False)
        self.setContentsMargins(8, 0, 8, 0)
        self.resume = button("Resume", "Go on with the work that was cancelled.", workspace.resume)
        self._open = button("Open", "Open the report in the system's PDF viewer.", self._open_report)
        strip = QWidget()
        strip.setLayout(row(self.progress, self.resume, self._open, None))
        self.addWidget(strip, 1)
        self.addPermanentWidget(self._summary)
        self.setFixedHeight(self.resume.sizeHint().height() + 8)
        workspace.changed.connect(self._show)
        workspace.exported.connect(self._exported)
        self._show()

    def _exported(self, path: Path) -> None:
        self._report = path, self._workspace.now.state

    def _open_report(self) -> None:
        if self._report:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._report[0]))

    def _show(self) -> None:
        now, busy, paused = self._workspace.now, self._workspace.jobs.running(), self._workspace.paused
        report = self._report[0] if self._report and self._report[1] == now.state and not busy else None
        self.progress.show_state("Paused." if paused else f"Exported {report.name[:60]}." if report else "")
        self.resume.setVisible(paused and not busy)
        self._open.setVisible(bool(report))
        parts = [
            "Demo: generated signatures" if now.state.generated else "",
            wording.counted(len(now.model.digests), "distinct reference") if now.model else "",
            f"Profile: {now.state.profile.name[:40]}",
        ]
        self._summary.setText("  ·  ".join(filter(None, parts)))


class Notice(QFrame):
    """A message that stays until it is dismissed, and blocks nothing."""

    def __init__(self, noticed: SignalInstance) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = label()
        self.setLayout(row((self.text, 1), button("Dismiss", "Hide this message.", self.hide), margin=6))
        self.hide()
        noticed.connect(self._say)

    def _say(self, message: str) -> None:
        self.text.setText(f"⚠ {message}")
        self.show()
